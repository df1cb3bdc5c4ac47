"""What enters the register and the track record, and what becomes of it."""

from dataclasses import replace

import pytest
from made_up import BIAS, METRICS, a_check, a_model, a_result

from regreport import InputError
from regreport.audit import register, responses, track_record
from regreport.audit.register import with_register
from regreport.schema.checks import Metric
from regreport.schema.register import Record
from regreport.schema.results import Ranking, Requirement
from regreport.settings.reviewer import Opinion, OwnFinding, Response


def review(models, before=None, **settings):
    return with_register(a_result(models, settings), before)


def test_ids_go_round_the_models_from_the_one_to_choose_and_pass_over_the_baseline():
    models = dict.fromkeys(["base", "a", "b"], a_model(a_check("bias"), a_check("drift")))
    result = a_result(models, {"baseline": "base"}, ranking=Ranking("", [], [], [], choice="b"))
    assert [(e.id, e.model, e.kind) for e in with_register(result, None).register] == [
        ("F1", "b", "bias"),
        ("F2", "a", "bias"),
        ("F3", "b", "drift"),
        ("F4", "a", "drift"),
    ]


@pytest.mark.parametrize(
    ("answer", "entered"),
    [
        ({"kind": "funnel"}, [("a", "x"), ("b", "x"), ("a", "z"), ("b", "z")]),
        ({"kind": "funnel", "on": "z"}, [("a", "z"), ("b", "z")]),
        ({"kind": "funnel", "model": "b"}, [("b", "x"), ("b", "z")]),
        ({"kind": "slope"}, []),
    ],
)
def test_a_caution_is_entered_once_a_response_names_it(answer, entered):
    model = a_model(a_check("funnel", "caution", "x"), a_check("funnel", "caution", "z"), a_check("slope", "minor"))
    found = review(dict.fromkeys("ab", model), responses=[Response(text="Known.", **answer)])
    assert [(entry.model, entry.on) for entry in found.register] == entered
    assert len(responses.unplaced(found)) == (not entered)


def test_responses_add_up_and_one_to_an_echo_goes_to_its_cause():
    given = [Response(kind="bias", text="One.", owner="Ann"), Response(kind="slope", text="Two.", status="accepted")]
    (entry,) = review(a_model(a_check("bias"), a_check("slope", echo_of=BIAS)), responses=given).register
    assert (entry.response, entry.owner, entry.status) == ("One. Two.", "Ann", "accepted")


@pytest.mark.parametrize(
    ("now", "status", "remark"),
    [
        ({"a": a_model(a_check("bias", "caution"))}, "accepted", None),
        ({"a": a_model(a_check("bias", "pass", ruled_out=True))}, "closed", register.RULED_OUT),
        ({"a": a_model(a_check("bias", "minor"))}, "accepted", register.UNDECIDED),
        ({"a": a_model()}, "accepted", register.UNDECIDED),
        ({"b": a_model()}, "accepted", register.RETIRED),
    ],
)
def test_an_entry_says_why_its_check_no_longer_finds_it(now, status, remark):
    accepted = [Response(kind="bias", text="Known.", status="accepted")]
    before = review({"a": a_model(a_check("bias")), "b": a_model()}, responses=accepted)
    (entry,) = review(now, before, responses=accepted).register
    assert (entry.status, entry.remark) == (status, remark)


@pytest.mark.parametrize(
    ("own", "advice", "kept"),
    [(None, "Refit.", "Refit."), (None, None, "Shift."), ("Retire it.", "Refit.", "Retire it.")],
)
def test_a_recommendation_follows_the_check_unless_the_reviewer_wrote_it(own, advice, kept):
    before = review(a_model(a_check("bias", advice="Shift.")), findings=[OwnFinding(id="F1", recommendation=own)])
    assert review(a_model(a_check("bias", advice=advice)), before).register[0].recommendation == kept


def test_an_entry_on_the_prediction_follows_its_models_new_name():
    before = review({"old": a_model(a_check("slope", on="old"), a_check("slope", on="x"))})
    found = review({"new": a_model(a_check("slope", on="new"), a_check("slope", on="x"))}, before).register
    assert [(e.id, e.model, e.on) for e in found] == [("F1", "new", "new"), ("F2", "new", "x")]


@pytest.mark.parametrize(("promise", "count"), [({}, 0), ({"owner": "Ann"}, 1), ({"due": "2030-01-01"}, 1)])
def test_a_response_to_a_requirement_is_entered_if_it_has_an_owner_or_a_date(promise, count):
    found = review(a_model(), responses=[Response(requirement="mae <= 1", model="m", text="Soon.", **promise)])
    assert [(e.title, e.response) for e in found.register] == [("Requirement mae <= 1 (m)", "Soon.")] * count


def test_a_response_stands_beside_the_requirement_of_its_own_rule_and_model():
    named = [("MAE<=1", None), ("mae <= 1", "a"), ("mae <= 1", "b"), ("mae <= 2", None)]
    given = [Response(requirement=rule, model=model, text="Soon.") for rule, model in named]
    result = a_result({}, {"responses": given}, requirements=[Requirement("mae <= 1", "a", "failed", "")])
    assert responses.to_requirement(result, result.requirements[0]) == given[:2]
    assert responses.unplaced(result) == given[2:]


def test_the_reviewers_entries_are_known_by_their_words_and_can_be_updated_at_once():
    titles = [OwnFinding(title=f"Point {number}") for number in range(1, 11)]
    before = review(
        a_model(), findings=[OwnFinding(id="F10", owner="Ann"), *titles], opinion=Opinion("", None, ["Point 1"])
    )
    found = review(a_model(), before, findings=[OwnFinding(title=" POINT  10", severity=1)]).register
    assert [entry.id for entry in found] == [*(f"F{number}" for number in range(1, 11)), "C1"]
    assert (found[9].owner, found[9].severity) == ("Ann", "1")


@pytest.mark.parametrize(("counter", "next_id"), [(7, "F8"), (0, "F2"), (10**12, "F100000001")])
def test_a_new_id_is_above_every_earlier_one(counter, next_id):
    before = replace(review(a_model(a_check("bias"))), last_ids={"F": counter})
    assert review(a_model(a_check("drift")), before).register[-1].id == next_id


def test_an_id_of_another_form_is_refused():
    before = review(a_model(a_check("bias")))
    with pytest.raises(InputError, match="ids in the earlier report"):
        review(a_model(), replace(before, register=[replace(before.register[0], id="X1")]))


@pytest.mark.parametrize(("was", "now", "hidden"), [(False, True, True), (True, True, False), (False, False, False)])
def test_titles_and_metrics_that_may_show_a_row_go_only_when_a_review_turns_aggregate_only(was, now, hidden):
    settings = {"aggregate_only": was, "metrics": {"own": "residual"}, "findings": [OwnFinding(title="Mine")]}
    model = a_model(a_check("bias"), metrics=dict.fromkeys(["mae", "own", "p95_ae", "median_ratio"], 1))
    before = track_record.with_track_record(review(model, **settings), None)
    found = track_record.with_track_record(review(a_model(), before, aggregate_only=now), before)
    assert [entry.title for entry in found.register] == ["bias" if hidden else "bias problem", "Mine"]
    assert list(found.track_record[0].metrics) == (["mae"] if hidden else list(model.metrics))


def test_a_record_keeps_the_first_metrics_that_can_be_followed_without_their_notes():
    useless = {"mse": Metric(1), "width_90": Metric(1), "mape": Metric(None), "bias": Metric(1, -1e200, 2)}
    given = useless | {f"m{number}": Metric(-1, -2, 0, "A note.") for number in range(15)}
    assert track_record.kept_metrics(given) == {f"m{number}": Metric(-1, -2, 0) for number in range(14)}


def test_the_metrics_of_intervals_leave_room_for_the_crps():
    names = [*(f"coverage_{level}" for level in range(1, 15)), "crps"]
    assert list(track_record.kept_metrics(dict.fromkeys(names, Metric(1)))) == [*names[:13], "crps"]


def carried(records, settings=None):
    now = a_result(a_model(), settings, metrics={"own": METRICS["mae"]})
    return track_record.with_track_record(now, a_result(a_model(), track_record=records)).track_record[:-1]


@pytest.mark.parametrize("absurd", [{"date": "20240131"}, {"rows": 0}, {"review": 0}, {"review": 2**31}])
def test_an_absurd_record_is_dropped(absurd):
    record = Record(1, "2024-01-31", "m", 1, None, {}, comparable=False)
    assert carried([record, replace(record, **absurd)]) == [record]


def test_a_redefined_metric_leaves_the_record():
    record = Record(1, "2024-01-31", "m", 9, None, {"own": Metric(1), "mae": Metric(2)})
    assert carried([record], {"metrics": {"own": "residual"}})[0].metrics == {"mae": Metric(2)}


@pytest.mark.parametrize("first", [2000, 2020], ids=["in order", "misdated"])
def test_too_many_records_cost_the_review_whose_neighbours_are_nearest(monkeypatch, first):
    monkeypatch.setattr(track_record, "MOST_RECORDS", 7)
    years = [first, 2010, 2011, 2012, 2022, 2023, 2024]
    records = [Record(number, f"{year}-01-31", "m", 9, None, {}) for number, year in enumerate(years, 1)]
    assert [record.review for record in carried(records)] == [1, 2, 4, 5, 6, 7]
