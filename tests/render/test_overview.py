"""Many reports on one page."""

import shutil
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from helpers import ROOT, visible_text
from made_up import a_model, a_result

import regreport
from regreport.inventory import _name_among
from regreport.schema.checks import Metric
from regreport.schema.register import Entry, Record
from regreport.schema.results import Ranking

STORED = ROOT / "tests/stored"


def rows(bias, count=3000):
    rng = np.random.default_rng(0)
    predicted = rng.uniform(50, 150, count)
    return pd.DataFrame({"actual": predicted + bias + rng.normal(0, 5, count), "predicted": predicted})


def test_the_worst_come_first_and_findings_are_overdue_by_the_overviews_date():
    late = [{"title": "=1+1 <b>", "due": "2024-06-30"}]
    reports = [
        regreport.evaluate(rows(0), title="sound"),
        regreport.evaluate(rows(0, 15), title="few"),
        regreport.evaluate(rows(4), title="biased"),
        regreport.evaluate(rows(0), title="failing", require="mae <= 1", findings=late, date="2024-01-31"),
    ]
    overview = regreport.overview(reports, date="2024-07-01")
    table = overview.table
    assert table[["title", "status", "open", "overdue"]].to_numpy().tolist() == [
        ["failing", "Requirements not met", 1, 1],
        ["biased", "Problems", 1, 0],
        ["few", "Unproven", 0, 0],
        ["sound", "Clear", 0, 0],
    ]
    assert table.mae[1] == pytest.approx(rows(4).eval("actual - predicted").abs().mean())
    text = visible_text(overview.to_html())
    assert "Red 2 Amber 1 Green 1 Open findings and conditions 2 Overdue 1" in text and "F1. =1+1 <b>" in text
    assert regreport.overview(reports, date="2024-06-30").table.overdue.sum() == 0


def test_reports_of_every_release_and_one_that_a_later_one_carries_on(cli, tmp_path):
    run = cli("overview", STORED / "report-1.json", STORED / "report-2.pdf", "-o", "all.html", "-o", "all.xlsx")
    assert run.exit_code == 0 and "Earlier reviews" in (tmp_path / "all.html").read_text(encoding="utf-8")
    sheets = pd.read_excel(tmp_path / "all.xlsx", None, engine="openpyxl")
    assert sheets["models"].superseded.tolist() == [False, True, True] and set(sheets["findings"].report) == {
        "report-2.pdf"
    }
    assert not any(c.data_type == "f" for s in openpyxl.load_workbook(tmp_path / "all.xlsx") for r in s.rows for c in r)


def test_a_review_counts_once_however_it_is_filed(tmp_path):
    report = None
    for year in (2021, 2022, 2023):
        report = regreport.evaluate(rows(4, year - 1900), previous=report, date=f"{year}-01-31")
        report.save(tmp_path / f"{year}.json")
    table = regreport.overview([tmp_path / "2021.json", tmp_path / "2023.json", report]).table
    assert table[["report", "superseded"]].to_numpy().tolist() == [["2023.json", False], ["2021.json", True]]


def test_a_report_that_cannot_be_read_is_named_and_nothing_is_written(cli, tmp_path):
    for folder in ("a", "b"):
        (tmp_path / folder).mkdir()
        shutil.copy(STORED / "report-1.html", tmp_path / folder / "r.html")
    (tmp_path / "b/r.html").write_text("<p>Minutes</p>")
    run = cli("overview", "a/r.html", "b/r.html")
    assert run.exit_code == 2 and "b/r.html" in run.stderr and not (tmp_path / "overview.html").exists()
    assert "input" in cli("overview", "a/r.html", "-o", "a/r.html").stderr
    assert ".html or .xlsx" in cli("overview", "a/r.html", "-o", "all.pdf").stderr


def test_several_targets_are_shown_the_way(cli, sales):
    assert "regreport overview" in cli("run", sales, "--actual", "actual", "--actual", "area").stderr
    with pytest.raises(regreport.InputError, match=r"overview\(\[evaluate"):
        regreport.evaluate(actual=np.ones((9, 2)), predicted=np.ones((9, 2)))


def filed(models, records=(), settings=None, **fields):
    return regreport.Report(a_result(models, settings, track_record=list(records), **fields), {}, None, [])


@pytest.mark.parametrize(
    ("earlier", "title", "superseded"), [(2, "Prices", True), (2, "Rents", False), (3, "Prices", False)]
)
def test_a_report_is_superseded_by_one_of_its_title_that_has_it_on_record(earlier, title, superseded):
    def record(review, mae):
        return Record(review, f"202{review}-01-31", "m", 100, "clear", {"mae": Metric(mae)})

    first = filed(a_model(), [record(1, 2)], {"title": "Prices"})
    second = filed(a_model(), [record(1, earlier), record(2, 5)], {"title": title})
    table = regreport.overview([first, second]).table
    assert dict(zip(table.report, table.superseded, strict=True)) == {"report 1": superseded, "report 2": False}


def test_only_open_entries_count_and_a_retired_models_go_to_those_under_review():
    given = [("open", "gone"), ("accepted", "a"), ("closed", "a")]
    entries = [Entry(id=s, source="check", title="", raised="", status=s, model=model) for s, model in given]
    models, ranking = dict.fromkeys(["a", "base"], a_model()), Ranking("", [], [], [])
    table = regreport.overview(filed(models, settings={"baseline": "base"}, register=entries, ranking=ranking)).table
    assert dict(zip(table.model, table.open, strict=True)) == {"a": 1, "base": 0}


def test_a_metric_does_not_replace_a_column_of_its_name():
    table = regreport.overview(filed(a_model(metrics={"rows": 0.5}), settings={"metrics": {"rows": "1"}})).table
    assert (table.rows[0], table["rows (metric)"][0]) == (100, 0.5)


def test_a_report_is_named_with_as_many_folders_as_tell_it_apart():
    paths = [Path("/", name) for name in ("a/x/r.html", "b/x/r.html", "b/y/r.html", "b/y/s.html")]
    assert [_name_among(path, paths) for path in paths] == ["a/x/r.html", "b/x/r.html", "y/r.html", "s.html"]


@pytest.mark.parametrize("given", [[], [STORED / "report-1.json", 3]])
def test_an_overview_needs_reports(given):
    with pytest.raises(regreport.InputError, match="a list of reports"):
        regreport.overview(given)
