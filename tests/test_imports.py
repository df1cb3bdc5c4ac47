"""Imports point one way, as docs/architecture.md draws it."""

import ast

import pytest
from helpers import ROOT

PACKAGE = ROOT / "regreport"
FILES = sorted(PACKAGE.rglob("*.py"))

# Lowest first. A part may import only from the lines above its own.
ORDER = [
    "__version__ errors limits resources blas streams",
    "schema outputs",
    "wording.words config",
    "wording.conditions summarise options",
    "inference privacy",
    "metrics dots",
    "wording tables",
    "checks scoring",
    "scope ranking",
    "exhibits",
    "analysis backtest",
    "read",
    "audit",
    "pipeline read.large render",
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
    "read": {"inference", "metrics", "checks", "scoring", "exhibits", "analysis"},
    "render": {"read", "inference", "checks", "scoring", "exhibits", "analysis"},  # a page depends on its result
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
