"""What an earlier release stored opens whole."""

import json
from dataclasses import fields

import jsonschema
import pytest
from helpers import ROOT, sales_table

import regreport
from regreport.schema import results
from regreport.schema.migrations import UnreadableResultError, read_result
from regreport.settings.thresholds import Thresholds


@pytest.fixture
def stored():
    return json.loads((ROOT / "tests/stored/report-1.json").read_bytes())


def migrated(stored):
    return results.to_dict(read_result(json.dumps(stored)))


def holds(new, old):
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    return all(holds(*pair) for pair in zip(new, old, strict=True)) if isinstance(old, list) else new == old


def test_format_1_opens_whole(stored):
    result = migrated(stored)
    assert (stored.pop("schema_version"), result["schema_version"]) == (1, 3)
    assert holds(result, stored)
    jsonschema.validate(result, results.json_schema())
    assert migrated(result) == result


def test_format_2_opens_whole_and_starts_a_register_and_a_track_record():
    stored = json.loads((ROOT / "tests/stored/report-2.json").read_bytes())
    result = migrated(stored)
    assert (stored.pop("schema_version"), result["schema_version"]) == (2, 3)
    assert holds(result, stored) and migrated(result) == result
    jsonschema.validate(result, results.json_schema())
    entries = {entry["id"]: entry for entry in result["register"]}
    assert (entries["F1"]["kind"], entries["F1"]["on"], entries["F1"]["response"]) == ("segment", "region", None)
    assert (entries["F2"]["kind"], entries["F2"]["owner"], entries["F2"]["due"]) == (
        "funnel",
        "Modelling team",
        "2026-06-30",
    )
    assert entries["C1"]["title"] == "Refit before the next review."
    (mae,) = (change for change in stored["changes"]["metrics"] if change["metric"] == "mae")
    assert [(r["date"], r["outcome"], r["metrics"]["mae"]["value"]) for r in result["track_record"]] == [
        (stored["changes"]["previous"]["date"], None, mae["before"]),
        ("2026-01-31", "problems", mae["now"]),
    ]


def test_the_problems_of_format_1_start_a_register(stored):
    checks = [(name, check) for name, model in stored["models"].items() for check in model["checks"]]
    problems = {(name, c["kind"], c["on"]) for name, c in checks if c["status"] == "problem" and not c["echo_of"]}
    result = migrated(stored)
    assert problems and problems == {(entry["model"], entry["kind"], entry["on"]) for entry in result["register"]}
    assert [record["model"] for record in result["track_record"]] == list(stored["models"])


def test_the_thresholds_that_format_1_omitted_are_restored(stored):
    defaults = stored["provenance"]["settings"]["thresholds"]
    stored["provenance"]["settings"]["thresholds"] = {"alpha": 0.01}
    assert holds(migrated(stored)["provenance"]["settings"]["thresholds"], defaults | {"alpha": 0.01})


@pytest.mark.parametrize(
    ("statuses", "outcome"),
    [
        ({}, "clear"),
        ({"bias": "minor", "funnel": "inconclusive"}, "clear"),
        ({"curvature": "inconclusive"}, "unproven"),
        ({"slope": "skipped"}, "unproven"),
        ({"baseline": "inconclusive"}, "unproven"),
        ({"funnel": "problem"}, "problems"),
    ],
)
def test_the_outcome_follows_from_the_statuses_of_the_time(stored, statuses, outcome):
    for name, model in stored["models"].items():
        for check in model["checks"]:
            check["status"] = statuses.get(check["kind"], "pass") if name == "rival" else "pass"
        given = [check["status"] for check in model["checks"]]
        model["tally"] = {status: given.count(status) for status in given}
    result = migrated(stored)
    assert [model["outcome"] for model in result["models"].values()] == ["clear", outcome]
    assert result["outcome"] == outcome


@pytest.mark.parametrize(("text", "cause"), [('{"schema_version": 99}', "format 99"), ("[]", "object"), ("{", "trunc")])
def test_what_cannot_be_read_is_explained(text, cause):
    with pytest.raises(UnreadableResultError, match=cause):
        read_result(text)


def test_setting_one_threshold_records_them_all():
    settings = regreport.evaluate(sales_table(), thresholds={"spread_ratio": 17}).to_dict()["provenance"]["settings"]
    assert settings["thresholds"] == {field.name: field.default for field in fields(Thresholds)} | {"spread_ratio": 17}
