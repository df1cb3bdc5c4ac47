"""What users filed with an earlier release opens, whole."""

import json
import shutil

import jsonschema
import pytest
from helpers import ROOT

import regreport
from regreport.audit import stored as filed
from regreport.schema import results
from regreport.schema.migrations import UnreadableResultError, read_result

STORED = ROOT / "tests/stored"


@pytest.fixture
def stored():
    return json.loads((STORED / "report-1.json").read_bytes())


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
    stored = json.loads((STORED / "report-2.json").read_bytes())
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


@pytest.mark.parametrize("ending", ["html", "json", "pdf"])
def test_a_report_of_format_2_keeps_all_that_it_said(ending):
    stored = json.loads((STORED / "report-2.json").read_bytes())
    assert stored.pop("schema_version") == 2
    assert holds(results.to_dict(filed.open_earlier(STORED / f"report-2.{ending}").result), stored)


@pytest.mark.parametrize("ending", ["html", "pdf"])
def test_a_report_of_format_2_is_not_called_false(ending):
    found = regreport.verify(STORED / f"report-2.{ending}", STORED / "sales-1.csv", previous=STORED / "report-1.json")
    assert (found.exit_code, found.differs) == (3, [])
    assert any("point metrics were recomputed" in text for text in found.agrees)


def test_the_review_of_format_2_runs_with_the_same_settings(tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    recorded = json.loads((STORED / "report-2.json").read_bytes())["provenance"]["settings"]
    assert holds(regreport.evaluate(config=tmp_path / "review-2.toml").to_dict()["provenance"]["settings"], recorded)


def test_the_problems_of_one_model_outweigh_the_doubts_of_another(stored):
    for model, tally in zip(stored["models"].values(), [{}, {"problem": 1}], strict=True):
        model.update(tally=tally, checks=[])
    assert migrated(stored)["outcome"] == "problems"


def test_format_1_ruled_a_fault_out_only_by_a_pass(stored):
    checks = [check for model in migrated(stored)["models"].values() for check in model["checks"]]
    assert {check["status"] for check in checks if check["ruled_out"]} == {"pass"}


def test_the_population_of_format_1_leaves_out_gross_errors_and_small_or_nameless_levels(stored):
    sizes = {"small": 9, "least": 10, "large": 40, "(small levels, pooled)": 30, "cut sh…": 30}
    for model in stored["models"].values():
        model["gross_rows"] = 2
        model["segments"] = {"town": [{"label": label, "rows": rows, "metrics": {}} for label, rows in sizes.items()]}
    population, used = migrated(stored)["population"], stored["rows"]["used"]
    assert population["town"] == {"total": used, "rows": [40, 10], "edges": [], "levels": ["large", "least"]}
    assert population["predicted"]["total"] == used - 2


@pytest.mark.parametrize("alters_target", [False, True])
def test_the_review_before_format_2_is_comparable_unless_its_target_was_another(alters_target):
    stored = json.loads((STORED / "report-2.json").read_bytes())
    stored["changes"]["settings"] = [{"name": "unit", "before": "€", "now": "$", "alters_target": alters_target}]
    records = migrated(stored)["track_record"]
    assert [(record["review"], record["comparable"]) for record in records] == [(1, not alters_target), (2, True)]


@pytest.mark.parametrize(("limit", "name"), [("MOST_BYTES", "report-1.json"), ("MOST_PAGE_BYTES", "report-1.html")])
def test_a_file_beyond_the_limit_of_size_is_refused(monkeypatch, limit, name):
    size = (STORED / name).stat().st_size
    monkeypatch.setattr(filed, limit, size)
    assert filed.open_report(STORED / name).text
    monkeypatch.setattr(filed, limit, size - 1)
    with pytest.raises(regreport.InputError, match="far larger"):
        filed.open_report(STORED / name)
