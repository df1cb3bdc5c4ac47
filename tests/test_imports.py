"""Imports point one way, as docs/architecture.md draws it."""

import ast

import pytest
from helpers import ROOT

PACKAGE = ROOT / "regreport"
FILES = sorted(PACKAGE.rglob("*.py"))

# Lowest first. A part may import only from the lines above its own.
ORDER = [
    "__version__ errors settings.limits render.resources render.streams",
    "schema.checks schema.defaults render.outputs",
    "settings.values settings.thresholds settings.reviewer settings.formula",
    "settings.own_metrics",
    "settings.declared",
    "schema",
    "wording.words",
    "settings wording.conditions wording.metric_values stats",
    "audit.privacy",
    "metrics compute.dots",
    "wording render.frames",
    "checks compute.scoring",
    "compute.scope compute.comparison",
    "compute.exhibits",
    "compute.analysis domains",
    "read",
    "audit",
    "compute read.large render",
    "read.load",
    "report",
    "api audit.verify",
    "__init__",
    "cli",
    "__main__",
]
HEIGHT = {part: height for height, line in enumerate(ORDER) for part in line.split()}
# What the order allows, and still must not happen.
BARRED = {
    "checks": {"wording"},  # a finding is data
    "read": {"metrics", "checks", "compute.scoring", "compute.exhibits", "compute.analysis"},
    "render": {
        "read",
        "checks",
        "compute.scoring",
        "compute.exhibits",
        "compute.analysis",
    },  # a page depends on its result
}
ONLY_IN = {"jinja2": {"render", "audit.verify"}, "matplotlib": {"render"}, "distributed": {"read.large"}}


def part_of(names):
    return max((part for part in HEIGHT if names[: part.count(".") + 1] == part.split(".")), key=len, default=None)


def part_at(file):
    return part_of(list(file.relative_to(PACKAGE).with_suffix("").parts))


def imports_of(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, file
            yield from (f"{node.module}.{alias.name}".split(".") for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)


def test_imports_point_one_way():
    wrong = set()
    for file in FILES:
        own = part_at(file)
        assert own, f"{file} has no place in the order"
        for used in {part_of(names[1:]) or "__init__" for names in imports_of(file) if names[0] == "regreport"} - {own}:
            if HEIGHT[used] >= HEIGHT[own] or used in BARRED.get(own, ()):
                wrong.add(f"{file.relative_to(PACKAGE)} imports {used}")
    assert sorted(wrong) == []


@pytest.mark.parametrize("library", ONLY_IN)
def test_heavy_libraries_stay_in_their_parts(library):
    users = {part_at(file) for file in FILES if any(names[0] == library for names in imports_of(file))}
    assert users == ONLY_IN[library]
