"""Which models, metrics, findings and columns of two reviews are set against each other, and with what outcome."""

import math

import numpy as np
import pytest
from made_up import BIAS, METRICS, a_check, a_model, a_result
from pytest import approx
from scipy import stats

from regreport import InputError
from regreport.audit import changes, lineage, metric_changes, population
from regreport.schema.changes import Bins, FindingChange
from regreport.schema.checks import Method, Metric, Place
from regreport.schema.metrics import OWN, MetricDescription
from regreport.schema.predictions import Forecast, FullData, Labels, Predictions
from regreport.schema.results import QuantileScore
from regreport.settings.thresholds import Thresholds


def compare(before, now, **columns):
    return changes.compare(lineage.Earlier(before, ""), now, columns)


def about(value):
    return Metric(value, value - 0.1, value + 0.1)


def scoring(metrics, **fields):
    described = {name: METRICS[name] for name in ("mae", "rmse", "wape", "wis")}
    described["mae_cost"] = MetricDescription("Cost", "number", "", OWN)
    return a_result(a_model(metrics=metrics), metrics=described, **fields)


def named(names, **settings):
    return a_result(dict.fromkeys(names, a_model()), settings)


@pytest.mark.parametrize(
    ("before", "now", "declared", "former"),
    [
        ("a", "b", {}, {"b": "a"}),
        ("a", "bc", {}, {}),
        ("ab", "c", {}, {}),
        ("ab", "bc", {}, {"b": "b"}),
        ("ab", "ab", {"a": "b"}, {"a": "b"}),
        ("ab", "ac", {"c": "b"}, {"a": "a", "c": "b"}),
    ],
)
def test_models_are_matched_by_name_or_as_declared(before, now, declared, former):
    assert lineage.former_names(named(before), named(now, previous_models=declared)) == former


@pytest.mark.parametrize(("declared", "cause"), [({"a": "b", "b": "b"}, "the same"), ({"z": "a"}, "this review")])
def test_a_wrong_declaration_is_refused(declared, cause):
    with pytest.raises(InputError, match=cause):
        lineage.former_names(named("ab"), named("ab", previous_models=declared))


def test_a_retired_model_is_renamed_only_if_another_has_its_name():
    names = [lineage.present_name(old, named("abc"), named("ad"), {"a": "b"}) for old in "abcd"]
    assert names == ["a (retired by 2025-01-31)", "a", "c", "d"]  # d sat out the last review


@pytest.mark.parametrize(
    ("before", "now", "names"),
    [
        ({"metrics": {"cost": "residual"}}, {"metrics": {"cost": "residual"}}, set()),
        ({"metrics": {"cost": "residual"}}, {"metrics": {"cost": "-residual"}}, {"cost"}),
        ({"metrics": {"gone": "residual"}}, {}, set()),
        ({"loss": "mae"}, {"loss": "mape"}, {"skill"}),
        ({}, {"loss": "rmse"}, {"skill"}),
        ({"metrics": {"old": "residual"}, "loss": "old"}, {"metrics": {"new": "residual"}, "loss": "new"}, set()),
    ],
)
def test_a_metric_is_redefined_by_another_formula_or_loss(before, now, names):
    described = dict.fromkeys(["cost", "skill", "mae"], METRICS["mae"])
    assert lineage.redefined(a_result({}, before), a_result({}, now, metrics=described)) == names


@pytest.mark.parametrize(
    ("name", "old", "new", "level", "compared"),
    [
        ("mae", 3, 2, 0.8, True),
        ("mae", None, 2, 0.9, False),
        ("mae", 3, None, 0.9, False),
        ("mae", -1e308, 1e308, 0.9, False),
        ("scaled_mae", 3, 2, 0.9, False),
        ("wis", 3, 2, 0.9, True),
        ("wis", 3, 2, 0.8, False),
        ("skill", Metric(3, note="On RMSE."), Metric(2, note="On RMSE."), 0.9, True),
        ("skill", Metric(3, note="On RMSE."), 2, 0.9, False),
        ("skill", 3, Metric(2, note="On RMSE."), 0.9, False),
    ],
)
def test_only_metrics_of_one_meaning_are_compared(name, old, new, level, compared):
    before = a_model(metrics={name: old}, quantiles=[QuantileScore(0.9, 1, 0.9, None, None)])
    now = a_model(metrics={name: new}, quantiles=[QuantileScore(level, 1, 0.9, None, None)])
    assert [change.difference for change in compare(a_result(before), a_result(now)).metrics] == [-1] * compared


@pytest.mark.parametrize("old", [Metric(10), Metric(10, 9), Metric(10, None, 11), Metric(10, -math.inf, 11)])
def test_a_difference_has_an_interval_only_if_both_sides_have_one(old):
    assert (metric_changes.difference(old, about(7)), metric_changes.difference(about(7), old)) == (
        Metric(-3),
        Metric(3),
    )


@pytest.mark.parametrize(
    ("now", "expected"),
    [
        (Metric(12, 11, 20), "worse"),
        (Metric(12, 9, 12.5), "unclear"),
        (Metric(8, 1, 9), "better"),
        (Metric(8, 7.5, 11), "unclear"),
        (Metric(2), "unclear"),
    ],
)
def test_the_trend_rests_on_the_end_of_the_interval_that_faces_no_change(now, expected):
    assert compare(scoring({"mae": about(10)}), scoring({"mae": now})).trends == {"m": expected}


@pytest.mark.parametrize(("loss", "expected"), [(None, "better"), ("mae_cost", "worse")])
def test_a_metric_of_the_users_sets_the_trend_only_as_the_loss(loss, expected):
    before, now = (scoring({"mae": about(a), "mae_cost": about(b)}, loss=loss) for a, b in [(10, 10), (5, 20)])
    assert compare(before, now).trends == {"m": expected}


@pytest.mark.parametrize(
    ("metric", "spread", "size", "expected"),
    [
        ("mae", 0.9, 0.9, "better"),
        ("mae", 0.8, 1, "unclear"),
        ("mae", 1, 0.8, "unclear"),
        ("wis", 0.8, 1, "unclear"),
        ("wape", 0.5, 0.5, "better"),
        ("wape", 1, 1.25, "unclear"),
    ],
)
def test_a_loss_must_fall_by_more_than_the_actuals_spread_and_size(metric, spread, size, expected):
    """It falls by a fifth. Predicting the mean has an MAE that follows the spread, and a WAPE of that over the size."""
    before = scoring({metric: about(10)}, mean_baseline={"mae": Metric(40), "wape": Metric(20)})
    now = scoring({metric: about(8)}, mean_baseline={"mae": Metric(40 * spread), "wape": Metric(20 * spread / size)})
    assert compare(before, now).trends == {"m": expected}


def test_each_model_has_a_trend_of_its_own():
    before = a_result({name: a_model(metrics={"mae": about(10)}) for name in "abc"})
    now = {"a": a_model(metrics={"mae": about(5)}), "b": a_model(a_check("slope"), metrics={"mae": about(5)})}
    assert compare(before, a_result(now | {"c": a_model()})).trends == {"a": "better", "b": "mixed"}


@pytest.mark.parametrize(
    ("change", "before", "now", "is_new"),
    [
        ("continuing", "caution", "problem", True),
        ("continuing", "problem", "problem", False),
        ("reversed", "problem", "problem", True),
        ("new", "pass", "caution", False),
    ],
)
def test_which_problems_are_new(change, before, now, is_new):
    assert FindingChange("m", "bias", None, change, before, now, None).is_new_problem == is_new


def off_by(residual, kind="bias"):
    place = Place([], 50, about(residual), "under" if residual > 0 else "over", about(residual))
    return a_model(a_check(kind, places=[place]))


@pytest.mark.parametrize(
    ("before", "now", "change"),
    [
        (off_by(2), off_by(-3), "reversed"),
        (off_by(-2), off_by(-3), "continuing"),
        (off_by(2, "segment"), off_by(-3, "segment"), "continuing"),
        (a_model(a_check("bias"), metrics={"bias": -2}), off_by(3), "reversed"),
        (a_model(a_check("bias"), metrics={"bias": 2}), off_by(3), "continuing"),
        (a_model(a_check("bias")), off_by(3), "continuing"),
    ],
)
def test_only_a_bias_of_the_opposite_sign_is_reversed(before, now, change):
    assert [found.change for found in compare(a_result(before), a_result(now)).findings] == [change]


def test_findings_follow_a_renamed_model_and_have_their_latest_title():
    before = a_model(a_check("bias"), a_check("funnel", on="old"), tally={"problem": 2})
    now = a_model(a_check("bias", "pass", ruled_out=True), a_check("funnel", "caution", "new"), a_check("drift"))
    found = compare(a_result({"old": before}), a_result({"new": now})).findings
    assert [(f.change, f.on, f.before, f.now, f.title) for f in found] == [
        ("new", None, None, "problem", "drift problem"),
        ("continuing", "new", "problem", "caution", "funnel caution"),
        ("resolved", None, "problem", "pass", "bias problem"),
    ]


def test_all_findings_of_a_new_model_are_new_and_a_baselines_are_left_out():
    faulty = a_model(a_check("bias"), a_check("slope", echo_of=BIAS), tally={"problem": 2})
    found = compare(a_result({"base": faulty}), a_result({"base": faulty, "new": faulty}, {"baseline": "base"}))
    assert [(f.model, f.kind, f.change) for f in found.findings] == [("new", "bias", "new")]


def test_a_caution_that_an_abridged_page_left_out_may_be_the_one_found_now():
    before = a_model(a_check("bias"), tally={"problem": 1, "caution": 1})
    found = compare(a_result(before), a_result(a_model(a_check("bias"), a_check("funnel", "caution")))).findings
    assert [(f.kind, f.change) for f in found] == [("bias", "continuing"), ("funnel", "undecided")]


@pytest.mark.parametrize(
    ("settings", "loosened"),
    [
        ({"thresholds": Thresholds(cod_low=4)}, ["uniformity"]),
        ({"thresholds": Thresholds(cod_low=6)}, []),
        ({"thresholds": Thresholds(cod_high=16)}, ["uniformity"]),
        ({"thresholds": Thresholds(cod_high=14)}, []),
        ({"loss": "mae"}, ["bias", "uniformity"]),
        ({"loss": "rmse"}, []),
    ],
)
def test_a_wider_range_or_another_loss_counts_as_loosened(settings, loosened):
    def review(settings, stated):
        methods = [Method(kind, "field", "", "", "", "number", s) for kind, s in [("bias", ""), ("uniformity", stated)]]
        return a_result(a_model(), settings, methods=methods)

    assert compare(review({}, "then"), review(settings, "now")).loosened == loosened


def test_settings_are_compared_by_their_effect():
    now = a_result(a_model(), {"tweedie_power": 1.5, "weight": "w", "features": ["x"], "author": "Ann"})
    found = compare(a_result(a_model()), now)
    assert {s.name: s.alters_target for s in found.settings} == {"weight": True, "features": False}
    assert found.alters_target


HALVES = Bins(1000, [500, 500], [0.0])


def split(above, rows=1000):
    return np.where(np.arange(rows) < above, 0.0, -1.0)


def psi_of(old, new):
    return stats.entropy(old, new) + stats.entropy(new, old)


def test_psi_is_tested_as_chi_squared_for_both_samples_sizes():
    found = population.stability(Bins(600, [100, 300, 150], [0.0, 5.0]), np.repeat([-1, 0, 5, np.nan], [9, 50, 30, 11]))
    psi = psi_of([100, 300, 150, 50], [9, 50, 30, 11])
    assert (found.psi, found.p_value) == approx((psi, stats.chi2.sf(psi * 600 * 100 / 700, 3)))


@pytest.mark.parametrize(("columns", "shifted"), [("a", ["a"]), ("ab", [])])
def test_the_test_of_a_shift_allows_for_the_number_of_columns(columns, shifted):
    assert 0.025 < stats.chi2.sf(500 * psi_of([500, 500], [452, 548]), 1) < 0.05
    before = a_result(a_model(), population=dict.fromkeys("ab", HALVES))
    assert compare(before, a_result(a_model()), **dict.fromkeys(columns, split(548))).slightly_shifted == shifted


def test_a_new_model_is_not_set_against_the_predictions_of_a_retired_namesake():
    before = a_result(dict.fromkeys("ab", a_model()), population={"a": HALVES, "b": Bins(1000, [100, 900], [0.0])})
    now = a_result(dict.fromkeys("ab", a_model()), {"previous_models": {"a": "b"}})
    found = compare(before, now, a=split(900), b=split(900))
    assert (found.psi, found.without_psi) == ({"a": 0}, ["b"])


@pytest.mark.parametrize(("pooled", "old", "new"), [(None, [60, 30, 10], [70, 0.5, 30]), (1, [60, 40], [70, 30])])
def test_an_absent_level_is_gone_unless_it_may_have_been_pooled(pooled, old, new):
    column = Labels(np.repeat([0, 1], [70, 30]), ["a", "other"], pooled)
    assert population.stability(Bins(100, [60, 30], levels=["a", "b"]), column).psi == approx(psi_of(old, new))


def test_bins_of_the_wrong_kind_or_with_a_level_twice_give_no_psi():
    levels = Labels(np.zeros(30, int), ["a"])
    assert population.stability(HALVES, levels) is None
    assert population.stability(Bins(30, [30], levels=["a"]), split(5)) is None
    assert population.stability(Bins(30, [15, 15], levels=["a", "a"]), levels) is None
    assert population.stability(Bins(30, [30], levels=["a"]), levels) == population.Stability(0, 1)


def test_the_largest_levels_with_labels_of_usual_length_are_kept(monkeypatch):
    monkeypatch.setattr(population, "MOST_LEVELS", 3)
    labels = Labels(np.repeat(range(5), [10, 12, 12, 30, 40]), ["small", "b", "a", "x" * 200, "x" * 201])
    assert population.describe({"s": labels}, 104) == {"s": Bins(104, [30, 12, 12], levels=["x" * 200, "a", "b"])}


@pytest.mark.parametrize(
    ("values", "edges"),
    [
        (np.arange(40) * 2 - 45.678, [-26, -6, 14]),
        (np.arange(20) / 50 + 0.1234, [0.32]),
        (np.r_[np.zeros(25), np.arange(15) / 5 + 7.654], [7.6]),
    ],
)
def test_edges_are_rounded_down_to_the_second_digit_of_the_gap_between_them(values, edges):
    assert population.describe({"x": values}, len(values))["x"].edges == edges


def test_a_column_of_fewer_than_20_values_is_not_described():
    assert population.describe({"x": np.r_[np.arange(19.0), np.full(9, np.nan)]}, 28) == {}


def test_of_a_sample_only_the_evenly_drawn_rows_are_counted():
    values, ones = np.array([1.0, 2, 3]), np.ones(3)
    whole = FullData(300, 2, np.array([True, False, True]), ones, 0)
    segments = {"s": Labels(np.array([0, 1, 2]), list("abc"))}
    data = Predictions(values, [Forecast("m", "mean", -values)], ones, ones, segments=segments, full_data=whole)
    found = population.columns_of(data, "y")
    assert [found["y"].tolist(), found["m"].tolist(), found["s"].codes.tolist()] == [[1, 3], [-1, -3], [0, 2]]
