"""The register and the track record, over several reviews."""

import datetime
import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, visible_text

import regreport
from regreport.audit import track_record
from regreport.audit.register import with_register
from regreport.schema.checks import Check, CheckRef, Metric
from regreport.schema.register import Record
from regreport.settings.declared import Settings
from regreport.settings.reviewer import Response

OWN = {"title": "No owner is named", "severity": 2, "due": "2024-06-30"}
OPINION = {"decision": "Approved", "conditions": ["Report monthly."]}


def rows(bias, seed=0, count=3000):
    rng = np.random.default_rng(seed)
    predicted = rng.uniform(50, 150, count)
    return pd.DataFrame({"actual": predicted + bias + rng.normal(0, 5, count), "predicted": predicted})


def statuses(report):
    return {entry.id: entry.status for entry in report.result.register}


@pytest.fixture(scope="module")
def first():
    responses = [{"kind": "bias", "text": "To be refitted.", "owner": "Pricing", "due": "2025-01-31"}]
    return regreport.evaluate(rows(4), date="2024-01-31", findings=[OWN], opinion=OPINION, responses=responses)


def test_entries_carry_over_and_are_overdue_after_their_day(first):
    assert first.register[["id", "source"]].to_numpy().tolist() == [
        ["F1", "check"],
        ["F2", "reviewer"],
        ["C1", "condition"],
    ]
    second = regreport.evaluate(rows(4, 1), date="2025-01-31", previous=first)
    assert second.register.overdue.tolist() == [False, True, False] and set(second.register.raised) == {"2024-01-31"}
    assert second.register.response[0] == "To be refitted." and second.register.severity[1] == "2"
    assert "overdue F2. (by 2024-06-30)" in visible_text(second.to_html()).partition("Contents")[0]


def test_a_response_to_one_entry_does_not_move_the_date_of_another(first):
    model = first.result.models["predicted"]
    follower = Check("segment", "town", "problem", "", title="Off by town", echo_of=CheckRef("bias", None))
    late = replace(first.result.register[0], id="F7", kind="segment", on="town")
    before = replace(first.result, register=[first.result.register[0], late])
    answer = Response(kind="segment", text="Later.", due="2030-01-01")
    provenance = replace(first.result.provenance, settings=Settings(responses=[answer]))
    now = replace(
        first.result, models={"predicted": replace(model, checks=[*model.checks, follower])}, provenance=provenance
    )
    assert [entry.due for entry in with_register(now, before).register] == ["2025-01-31", "2030-01-01"]
    assert [entry.due for entry in with_register(now, None).register] == ["2030-01-01"]


def test_the_same_file_a_year_later_raises_nothing_twice(first):
    again = regreport.evaluate(rows(4, 1), previous=first, findings=[OWN], opinion=OPINION)
    assert list(statuses(again)) == ["F1", "F2", "C1"]


def test_a_closed_entry_is_shown_once_and_its_id_is_never_used_again(first):
    second = regreport.evaluate(rows(0, 1), previous=first, findings=[{"id": "F2", "status": "closed"}])
    assert statuses(second) == {"F1": "closed", "F2": "closed", "C1": "open"} and not second.register.overdue.any()
    third = regreport.evaluate(rows(0, 2), previous=second)
    assert statuses(third) == {"C1": "open"}
    assert statuses(regreport.evaluate(rows(4, 3), previous=third)) == {"F3": "open", "C1": "open"}


@pytest.mark.parametrize(
    ("data", "options"), [(rows(0, 1, 15), {}), (rows(4, 1), {"thresholds": {"pattern_share": 0.9, "bias_share": 0.9}})]
)
def test_neither_few_rows_nor_a_looser_threshold_close_an_entry(first, data, options):
    report = regreport.evaluate(data, previous=first, **options)
    assert statuses(report)["F1"] == "open" and "nor rule it out" in report.register.remark[0]


def test_an_accepted_bias_is_opened_again_when_it_changes_sign(first):
    accepted = regreport.evaluate(rows(4, 1), previous=first, findings=[{"id": "F1", "status": "accepted"}])
    assert statuses(regreport.evaluate(rows(4, 2), previous=accepted))["F1"] == "accepted"
    reversed_ = regreport.evaluate(rows(-4, 2), previous=accepted)
    assert statuses(reversed_)["F1"] == "open" and [f.change for f in reversed_.result.changes.findings] == ["reversed"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"findings": [{"id": "F9", "status": "closed"}]}, "no entry 'F9'"),
        ({"findings": [{"id": "F1", "status": "closed"}]}, "still finds it"),
        ({"findings": [{"id": "F1", "title": "Both"}]}, "either a title or the id"),
        ({"findings": [{"title": "Late", "due": "June"}]}, "YYYY-MM-DD"),
        ({"findings": [{"title": "Odd", "status": "done"}]}, "not valid"),
        ({"previous_models": {"predicted": "absent"}}, "earlier review has no model 'absent'"),
        ({"previous_models": {"predicted": "predicted"}, "previous": None}, "needs --previous"),
    ],
)
def test_a_slip_is_named(first, options, cause):
    with pytest.raises(regreport.InputError, match=cause):
        regreport.evaluate(rows(4, 1, 500), **{"previous": first} | options)


def test_a_promoted_challenger_keeps_its_own_record_and_none_of_the_champions():
    before = rows(0).rename(columns={"predicted": "new"}).eval("live = new - 4")
    last = regreport.evaluate(before, predicted=["live", "new"], date="2024-01-31")
    now = rows(0, 1).rename(columns={"predicted": "live"})
    result = regreport.evaluate(
        now, predicted="live", previous=last, previous_models={"live": "new"}, date="2025-01-31"
    ).result
    assert not result.changes.findings and result.outcome == "clear"
    assert [(entry.model, entry.status) for entry in result.register] == [("live (retired by 2025-01-31)", "open")]
    assert [record.metrics["mae"].value for record in result.track_record if record.model == "live"] == pytest.approx(
        [(before.actual - before.new).abs().mean(), (now.actual - now.live).abs().mean()]
    )


def test_a_long_track_record_keeps_its_ends_and_is_thinned_evenly(first):
    days = [datetime.date(2020, 1, 1) + datetime.timedelta(7 * week) for week in range(200)]
    result = replace(first.result, track_record=[])
    for day in days:
        now = replace(first.result, provenance=replace(first.result.provenance, date=day.isoformat()))
        result = track_record.with_track_record(now, result)
    reviews = [record.review for record in result.track_record]
    assert len(reviews) == 60 and reviews[0] == 1 and reviews[-12:] == list(range(189, 201))
    assert np.diff(reviews).max() <= 2 * 188 / 48


def test_a_record_in_another_unit_is_marked(first):
    report = regreport.evaluate(rows(4, 1), previous=first, unit="kg")
    assert [record.comparable for record in report.result.track_record] == [False, True]
    assert "2024-01-31 *" in visible_text(report.to_html()) and 'data-figure="track-record' not in report.to_html()


def test_aggregate_only_carries_over_no_small_level_and_no_median(first):
    entry = replace(first.result.register[0], kind="segment", on="town", title="Errors differ in HAMLET")
    record = Record(1, "2024-01-31", "predicted", 9, "clear", {"median_ratio": Metric(0.987654), "mae": Metric(2.5)})
    before = regreport.Report(replace(first.result, register=[entry], track_record=[record]), {}, None, [])
    text = json.dumps(regreport.evaluate(rows(4, 1, 100), previous=before, aggregate_only=True).to_dict())
    assert "segment on town" in text and "HAMLET" not in text and "0.987654" not in text


def test_a_hostile_earlier_report_stays_text(first, tmp_path):
    stored = first.to_dict()
    stored["register"][1] |= dict.fromkeys(["title", "owner", "due", "raised", "model"], "<script>{{7*7}}\x1b")
    record = stored["track_record"][0]
    stored["track_record"] += [record | {"date": "never"}, record | {"rows": 10**400}]
    stored["last_ids"] = {"F": -5}
    (tmp_path / "last.json").write_text(json.dumps(stored))
    report = regreport.evaluate(rows(4, 1, 300), previous=tmp_path / "last.json", findings=[{"title": "Next"}])
    assert report.to_html().count("<script") == 1 and "<script>{{7*7}}\ufffd" in visible_text(report.to_html())
    assert len(report.result.track_record) == 2 and "F3" in statuses(report)
    stored["register"][1]["id"] = "F1"
    (tmp_path / "last.json").write_text(json.dumps(stored))
    with pytest.raises(regreport.InputError, match="ids in the earlier report"):
        regreport.evaluate(rows(4, 1, 300), previous=tmp_path / "last.json")


def test_a_review_that_followed_a_report_in_memory_verifies(first, tmp_path):
    data, rules = rows(4, 1, 300), ["psi <= 0.5", "mae not worse than previous by 50%", "mae <= 9"]
    options = {"findings": [{"id": "F2", "status": "closed"}], "previous_models": {"predicted": "predicted"}}
    regreport.evaluate(data, previous=first, require=rules, **options).save(tmp_path / "now.html")
    first.save(tmp_path / "last.html", tmp_path / "last.json")
    earlier = [tmp_path / "last.html", tmp_path / "last.json", None, ROOT / "tests/stored/report-2.json"]
    assert [regreport.verify(tmp_path / "now.html", data, previous=path).exit_code for path in earlier] == [0, 0, 3, 1]


@pytest.mark.parametrize("name", ["report-2.html", "report-2.pdf"])
@pytest.mark.parametrize("previous", [None, ROOT / "tests/stored/report-1.json"])
def test_an_honest_report_of_format_2_is_not_called_false(name, previous):
    found = regreport.verify(ROOT / "tests/stored" / name, ROOT / "tests/stored/sales-1.csv", previous=previous)
    assert (found.exit_code, found.differs) == (3, [])
