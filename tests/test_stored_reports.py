"""What users filed with an earlier release opens, whole."""

import json
import shutil

import pytest
from helpers import ROOT

import regreport
from regreport.audit.stored import open_earlier
from regreport.schema import results

STORED = ROOT / "tests/stored"


def holds(new, old):
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    return all(holds(*pair) for pair in zip(new, old, strict=True)) if isinstance(old, list) else new == old


@pytest.mark.parametrize("ending", ["html", "json", "pdf"])
def test_a_report_of_format_2_keeps_all_that_it_said(ending):
    stored = json.loads((STORED / "report-2.json").read_bytes())
    assert stored.pop("schema_version") == 2
    assert holds(results.to_dict(open_earlier(STORED / f"report-2.{ending}").result), stored)


@pytest.mark.parametrize("ending", ["html", "pdf"])
def test_it_is_not_called_false(ending):
    found = regreport.verify(STORED / f"report-2.{ending}", STORED / "sales-1.csv", previous=STORED / "report-1.json")
    assert (found.exit_code, found.differs) == (3, [])
    assert any("point metrics were recomputed" in text for text in found.agrees)


def test_its_review_runs_with_the_same_settings(tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    recorded = json.loads((STORED / "report-2.json").read_bytes())["provenance"]["settings"]
    assert holds(regreport.evaluate(config=tmp_path / "review-2.toml").to_dict()["provenance"]["settings"], recorded)
