"""The phrases, metrics and signals that the documents take from a result."""

from dataclasses import replace

import pytest
from written_results import computed, result_of, with_metrics

from regreport.render import headline, outcome
from regreport.render.outcome import Signal
from regreport.render.view import View
from regreport.schema.changes import Changes, MetricChange
from regreport.schema.checks import WITHHELD, Check, Metric, Place, Side
from regreport.schema.metrics import OWN, MetricDescription
from regreport.schema.register import Entry
from regreport.schema.results import Caution, Comparison, ErrorScale, QuantileScore, Requirement, Rows
from regreport.settings.reviewer import Response

POINT = ("mae", "rmse", "r2", "bias", "mape", "wape")


def view_of(settings=None, models="a", **changes):
    return View(result_of({name: {} for name in models}, settings=settings, **changes))


def compared(a, b, metric):
    return Comparison(a, b, metric, 1, None, None, None, None, None)


class TestPhrases:
    @pytest.mark.parametrize(
        ("settings", "running_title"),
        [
            ({}, "a and b · Review of predictions of actual"),
            ({"model_name": "Price"}, "Price · Review of Price"),
            ({"model_name": "Price", "model_version": "2", "title": "Audit"}, "Price, version 2 · Audit"),
        ],
    )
    def test_the_foot_of_a_page_names_the_model_the_title_and_the_date(self, settings, running_title):
        assert view_of(settings, "ab").running_title == f"{running_title} · {computed().provenance.date}"

    def test_a_title_cannot_leave_its_string_in_the_style_sheet(self):
        assert view_of({"model_name": 'é"<1'}).running_title_in_css.startswith("é\\22 \\3c 1\\20 ")

    @pytest.mark.parametrize(
        ("settings", "said"),
        [
            ({}, ""),
            ({"weight": "w"}, ", weighted by w"),
            ({"exposure": "years", "log_target": "e"}, ", per unit of years, with the logarithms undone"),
        ],
    )
    def test_what_was_evaluated(self, settings, said):
        assert view_of(settings).evaluated == f"a against actual{said}: 3 rows, none excluded."

    @pytest.mark.parametrize("column", [None, "model_column", "level_column", "draw_column"])
    def test_excluded_rows_are_set_against_those_read_unless_a_case_has_several(self, column):
        view = view_of(column and {column: "x"}, rows=Rows(1500, 300, {"filtered": 1150, "missing": 50}))
        lead = "Excluded" if column else "1,200 of 1,500 excluded"
        assert view.rows == f"300 rows. {lead} (filtered: 1,150; missing: 50)."

    @pytest.mark.parametrize(
        ("settings", "against"),
        [
            ({}, " only"),
            ({"features": list("xyz"), "time": "t"}, ", x, y, z and t"),
            ({"features": list("wxyz"), "segments": ["t"], "time": "t"}, ", 4 numeric features and t"),
            ({"segments": list("wxyz"), "coordinates": ["lon", "lat"]}, ", 4 segments and the location"),
        ],
    )
    def test_what_was_examined(self, settings, against):
        assert view_of(settings).examined == f"Errors against the prediction{against}."

    def test_the_stated_spread_was_examined_if_any_model_has_one(self):
        view = View(result_of({"a": {}, "b": {"calibration": object()}}))
        assert view.examined == "Errors against the prediction and the stated spread."

    @pytest.mark.parametrize(
        ("left_out", "sampled", "abridged_to", "said"),
        [
            ("xyz", None, None, " Not examined: x, y and z."),
            ("wxyz", None, None, " Not examined: 4 other columns."),
            ("xyz", 2000, 4, " The checks and the median use 2,000 sampled rows."),
        ],
    )
    def test_what_was_not_examined(self, left_out, sampled, abridged_to, said):
        scope = replace(computed().scope, not_examined=dict.fromkeys(left_out, ""), sampled_rows=sampled)
        assert view_of(scope=scope, abridged_to=abridged_to).examined.partition("only.")[2] == said

    def test_only_a_place_along_the_prediction_has_the_unit(self):
        place = Place([Side("a", low=5.0, high=None), Side("x", low=5.0, high=None)], 9, Metric(1), "under", Metric(1))
        assert view_of({"unit": "$"}).where("a", place) == "Prediction $5 or more and x 5 or more"

    def test_a_baseline_is_among_the_facts(self):
        assert view_of().facts == {} and view_of({"baseline": "b"}).facts["Baseline"].startswith("b. ")

    def test_only_the_settings_that_were_given_are_listed_and_no_text_of_the_reviewers(self):
        listed = view_of(
            {"unit": "€", "segments": ["Süd"], "trim": 0, "all_features": True, "purpose": "Loans"}
        ).settings
        assert [listed[name] for name in ("unit", "segments", "trim", "all_features")] == ["€", '["Süd"]', "0", "true"]
        assert not listed.keys() & {"purpose", "thresholds", "aggregate_only", "weight", "features", "quantiles"}

    def test_a_response_that_answers_nothing_keeps_its_subject(self):
        responses = [
            Response(kind="slope", on="x", model="a", text="A.", severity=0),
            Response(requirement="r", text="B."),
        ]
        assert view_of({"responses": responses}).other_responses == ["slope on x (a): A. Severity: 0.", "r: B."]


class TestValues:
    def test_a_value_that_is_absent_withheld_or_undefined_says_which(self):
        metrics = None, Metric(None, note=WITHHELD), Metric(None, note="Why."), Metric(2)
        assert [view_of({"unit": "$"}).value("mae", metric) for metric in metrics] == [
            "–",
            "withheld",
            "undefined",
            "$2.00",
        ]
        assert [view_of().interval("mae", metric) for metric in (None, Metric(2, 1, 3))] == ["", "1.00 to 3.00"]

    @pytest.mark.parametrize("rule", ["mae <= 5", "mae <= 9 warn at 5", "mae <= 5 warn at 4"])
    def test_a_value_has_the_digits_to_show_its_side_of_a_limit_or_a_warning(self, rule):
        view, metric = view_of({"require": [rule, "a: mae better than b"], "unit": "$"}), Metric(5.001, 4.999, 7)
        assert (view.value("mae", metric), view.interval("mae", metric)) == ("$5.001", "$4.999 to $7.00")
        assert (view.value("rmse", metric), view.unitless.value("mae", metric)) == ("$5.00", "5.00")

    def test_an_amount_is_in_the_targets_unit_unless_its_metric_has_another(self):
        view = view_of({"unit": "$"})
        assert [view.amount(2), view.amount(2, "mape"), view.signed(0), view.total(1e6 + 1e-5)] == [
            "$2.00", "2.00%", "$0", "$1,000,000",
        ]  # fmt: skip
        assert [view.total(0.001), view.value_to_scale(12_345, 0, rounded=True)] == ["$0.00100", "$12,300"]

    def test_only_a_checks_entry_is_found_by_its_check(self):
        entries = [
            Entry(id=id, source=source, title="", raised="", model="a", kind="slope", on=on)
            for id, source, on in (("F1", "check", "x"), ("F2", "reviewer", "y"))
        ]
        view = view_of(register=entries)
        assert [view.entry("a", Check("slope", on, "problem", "")) for on in "xy"] == [entries[0], None]


class TestChoiceOfMetrics:
    @pytest.mark.parametrize(
        ("fields", "chosen"),
        [
            ({}, ["mae", "rmse", "r2", "bias", "mape", "wis"]),
            ({"cautions": [Caution("mape", "")]}, ["mae", "rmse", "r2", "bias", "wape", "wis"]),
            ({"quantiles": [QuantileScore(0.9, 1, 0.9, None, None)]}, ["mae", "rmse", "r2", "bias", "wis"]),
        ],
    )
    def test_one_models_caution_or_quantiles_change_the_headline_of_all(self, fields, chosen):
        result = result_of({"a": with_metrics(*POINT), "b": with_metrics(*POINT, "wis", **fields)})
        assert headline.headline_metrics(result) == chosen

    def test_a_metric_is_explained_by_its_meaning_its_direction_or_its_formula(self):
        described = {
            "cost": MetricDescription("", "number", "3 e", OWN, "lower"),
            "mine": MetricDescription("", "number", "3 e", OWN),
            "gain": MetricDescription("", "number", "", better="higher"),
        }
        result = result_of({}, metrics=computed().metrics | described)
        meanings = [headline.meaning(result, name) for name in ("mae", *described, "unknown")]
        assert meanings == ["average miss", "the loss", "3 e", "higher is better", ""]

    @pytest.mark.parametrize(
        ("defined", "loss", "watched"),
        [
            (POINT, None, ["mae", "bias"]),
            (POINT, "rmse", ["rmse", "bias"]),
            (POINT, "mse", ["mae", "bias"]),
            (("r2", "rmse", "best_shift"), None, ["rmse", "best_shift"]),
            (("r2",), None, []),
        ],
    )
    def test_a_loss_and_the_direction_of_the_errors_are_followed_over_time(self, defined, loss, watched):
        assert headline.watched_metrics(result_of({"a": with_metrics(*defined)}, loss=loss)) == watched

    def test_a_domain_is_followed_by_its_own_ratio(self):
        result = computed(metric_sets="valuation")
        assert headline.watched_metrics(result)[-1] == headline.field_ratio(result) == "median_ratio"
        assert headline.field_ratio(computed()) is None

    @pytest.mark.parametrize(("kind", "shown"), [("absolute", ["mae"]), ("relative", ["mae", "scaled_mae"])])
    def test_tables_have_what_is_defined_and_the_scaled_mae_only_if_it_differs(self, kind, shown):
        families = {"mae": "point", "rmse": "point", "scaled_mae": "point", "width": "interval"}
        models = {
            name: with_metrics("mae", "scaled_mae", "width", scale=own and ErrorScale(own, None, False, "", ""))
            for name, own in (("a", "absolute"), ("b", kind), ("c", None))
        }
        described = {name: MetricDescription("", "number", "", family) for name, family in families.items()}
        pairs = [compared("a", "b", "mae"), compared("a", "b", "scaled_mae")]
        view = View(result_of(models, metrics=described, comparisons=pairs))
        assert view.metric_names() == view.metric_names("point") == list(view.pairs["a", "b"]) == shown
        assert view.metric_names("interval") == ["width"]

    @pytest.mark.parametrize(("loss", "shown"), [(None, ["rmse"]), ("mae", ["mae", "rmse"])])
    def test_a_comparison_that_misleads_in_a_domain_is_hidden_unless_it_is_on_the_loss(self, loss, shown):
        pairs = [compared("a", "b", metric) for metric in ("mae", "rmse")]
        result = result_of({"a": {}}, settings={"metric_sets": ["insurance"]}, comparisons=pairs, loss=loss)
        assert [pair.metric for pair in headline.shown_comparisons(result)] == shown

    def test_only_changes_in_headline_metrics_are_picked_out(self):
        moved = [MetricChange("a", name, 1, 2, 1, None, None) for name in ("mse", "mae")]
        changes = Changes(None, "", {}, moved, [], {}, [], [], [], [])
        assert (view_of(changes=changes).headline_changes, view_of().headline_changes) == (moved[1:], [])


class TestSignals:
    @pytest.mark.parametrize(
        ("own", "rules", "label"),
        [
            ("clear", [("a", "met", True), ("a", "failed", True)], "Requirements not met"),
            ("clear", [("a", "met", True), ("a", "warning", True)], "Warning"),
            ("clear", [("a", "met", True), ("a", "met", False)], "Not ruled out"),
            ("clear", [("b", "failed", False)], "Clear"),
            ("problems", [("a", "failed", True)], "Problems"),
        ],
    )
    def test_a_model_has_the_signal_of_the_worst_of_its_own_requirements(self, own, rules, label):
        rules = [Requirement("r", name, status, "", ruled_out) for name, status, ruled_out in rules]
        assert outcome.of_a_model(result_of({"a": {"outcome": own}, "b": {}}, requirements=rules), "a").label == label

    @pytest.mark.parametrize(("models", "label"), [("a", "Unproven"), ("ab", "Baseline")])
    def test_a_baseline_has_no_outcome_beside_another_model(self, models, label):
        assert outcome.of_a_model(view_of({"baseline": "a"}, models).result, "a").label == label

    def test_models_are_grouped_by_how_they_stand_on_a_rule(self):
        given = [
            ("a", "met", True),
            ("b", "met", False),
            ("c", "warning", True),
            ("d", "failed", True),
            ("e", "met", True),
        ]
        rules = [Requirement("r", name, status, "", ruled_out) for name, status, ruled_out in given]
        assert outcome.models_by_standing(rules) == {
            ("r", Signal("good", "met")): ["a", "e"],
            ("r", Signal("unsure", "met, not ruled out")): ["b"],
            ("r", Signal("unsure", "warning")): ["c"],
            ("r", Signal("bad", "failed")): ["d"],
        }

    @pytest.mark.parametrize(
        ("status", "overdue", "tone"),
        [("open", True, "bad"), ("open", False, "unsure"), ("closed", False, "good"), ("accepted", False, "plain")],
    )
    def test_only_a_closed_entry_is_green(self, status, overdue, tone):
        entry = Entry(id="F1", source="check", title="", raised="", status=status, overdue=overdue)
        assert outcome.of_an_entry(entry) == Signal(tone, "overdue" if overdue else status)
