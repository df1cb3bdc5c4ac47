"""Imports point one way, as docs/architecture.md draws it."""

import ast
import re

import pytest
from helpers import ROOT

from regreport.checks.catalogue import CATALOGUE
from regreport.compute.plan import known_kinds, plan_for
from regreport.metrics import on_request
from regreport.metrics.criteria import usual_metrics
from regreport.schema.metrics import BEST_SHIFT
from regreport.settings.declared import Settings

PACKAGE = ROOT / "regreport"
FILES = sorted(PACKAGE.rglob("*.py"))

# Lowest first. A part may import only from the lines above its own.
ORDER = [
    "__version__ errors settings.limits render.resources render.streams",
    "schema.checks schema.defaults render.outputs",
    "settings.values settings.thresholds settings.formula",
    "settings.own_metrics settings.reviewer",
    "settings.declared",
    "schema",
    "wording.words",
    "settings wording.conditions wording.metric_values stats",
    "audit.privacy",
    "metrics compute.dots",
    "wording render.frames",
    "checks compute.scoring",
    "compute.scope compute.choice",
    "compute.descriptive",
    "domains",
    "compute.plan",
    "compute.analysis",
    "read",
    "audit.lineage audit.responses",
    "audit.register audit.track_record",
    "schema.migrations",
    "audit",
    "compute read.large render",
    "read.load",
    "report",
    "api audit.verify inventory",
    "__init__",
    "cli",
    "__main__",
]
HEIGHT = {part: height for height, line in enumerate(ORDER) for part in line.split()}
# What the order allows, and still must not happen.
COMPUTING = {"checks", "compute.scoring", "compute.descriptive", "compute.analysis"}
BARRED = {"read": {"metrics", *COMPUTING}, "render": {"read", *COMPUTING}}  # a page depends on its result
ONLY_IN = {"jinja2": {"render", "audit.verify"}, "matplotlib": {"render", "report"}, "distributed": {"read.large"}}


def part_of(names):
    if names[:1] == ["domains"] and {"pages", "figures"} & set(names[:3]):
        return "render"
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


def test_the_core_names_no_domain():
    """Neither a domain, nor a metric or a check that only a domain has."""
    settings = Settings()
    own = plan_for(settings).criteria.metrics.keys() - {metric.name for metric in usual_metrics(settings, [])}
    own -= {BEST_SHIFT, *(metric.name for metric in on_request.METRICS)}
    own |= set(known_kinds()) - {check.kind for check in CATALOGUE}
    assert {"mase", "cod", "gini", "regressivity"} <= own
    named = re.compile(rf"back-?test|\bvaluation|insurance|metric_set|(?<!scipy\.)\b({'|'.join(own)})\b", re.IGNORECASE)
    core = [f for f in FILES if f.relative_to(PACKAGE).parts[0] in ("metrics", "checks", "compute", "stats", "wording")]
    assert [(file.name, found[0]) for file in core if (found := named.search(file.read_text(encoding="utf-8")))] == []
