"""Wins, margins, the shared scale, and the intervals of metrics that are no plain mean."""

import numpy as np
import pandas as pd
import pytest
from domain_cases import compared_of, ends, rows_of
from pytest import approx
from scipy import stats

from regreport.metrics import quantile
from regreport.metrics.cautions import mostly_zero
from regreport.metrics.comparison import compare, difference
from regreport.metrics.shared_scale import shared_divisor
from regreport.metrics.wins import find_wins


def scored(name, codes=None, **options):
    """The first model's, for all rows or for each of two groups."""
    compared = compared_of(**options)
    rows = compared.rows(compared.data.forecasts[0])
    found = compared.criteria.metrics[name].score(rows if codes is None else rows.by(codes, 2)).metrics()
    return found[0] if codes is None else found


@pytest.mark.parametrize(("name", "power"), [("mae", 1), ("rmse", 2)])
@pytest.mark.parametrize(("margin", "better"), [(-0.7, "b"), (0.1, "a")])
def test_a_margin_makes_the_second_models_score_worse_by_that_share(rng, name, power, margin, better):
    actual, errors = rng.normal(0, 9, 200), rng.normal(0, [[2], [3]], (2, 200))
    compared = compared_of(actual=actual, predicted={"a": actual - errors[0], "b": actual - errors[1]})
    found = difference(compared, *compared.data.forecasts, compared.criteria.metrics[name], 3, margin)
    losses = np.abs(errors * [[1], [1 + margin]]) ** power
    (first, second), paired = losses.mean(axis=1) ** (1 / power), stats.ttest_rel(*losses)
    interval = np.array(paired.confidence_interval(1 - 0.05 / 3)) / (first + second) ** (power - 1)
    assert (found.difference, found.low, found.high) == approx((first - second, *interval))
    assert found.p_value == approx(3 * paired.pvalue, abs=0, rel=1e-6) and found.better == better


def test_a_model_is_better_than_its_own_copy_only_by_a_margin(rng):
    actual, predicted = rng.normal(size=(2, 50))
    compared = compared_of(actual=actual, predicted={"a": predicted, "b": predicted})
    mae = compared.criteria.metrics["mae"]
    assert [difference(compared, *compared.data.forecasts, mae, 1, m).better for m in (0, 0.1)] == [None, "a"]


@pytest.mark.parametrize(
    ("loss", "metrics"), [(None, ["mae", "rmse", "crps"]), ("smape", ["mae", "rmse", "smape", "crps"])]
)
def test_models_are_compared_on_what_both_have_with_points_first(rng, loss, metrics):
    actual, a, b, c = rng.uniform(1, 9, (4, 30))
    found = compare(compared_of(actual=actual, predicted={"a": a, "b": b, "c": c}, sd={"a": a, "b": b}, loss=loss))
    assert [each.metric for each in found if each.b == "b"] == metrics
    assert [each.metric for each in found if each.a == "b"] == metrics[:-1]


def wins_of(errors, segment, **options):
    """Every model predicts about 0, so that only the segment parts the rows."""
    actual = np.zeros(len(segment))
    predicted = {name: actual - own for name, own in errors.items()}
    compared = compared_of(
        actual=actual + 100, predicted={k: v + 100 for k, v in predicted.items()}, segments=segment, **options
    )
    return find_wins(compared, 10 if options.get("aggregate_only") else 1)


@pytest.mark.parametrize(("p", "better"), [(0.012, "a"), (0.02, None)])
def test_a_leader_must_beat_every_rival_with_a_correction_for_places_and_models(p, better):
    noise = np.tile([-1.0, 1], 25)
    gap = noise + stats.t.isf(p / 2, 49) * stats.sem(noise)  # 0.05 over 2 places and over half of 3 models is 0.0167
    own, rival = np.tile(np.full(50, 5.0), 2), np.append(5 + gap, np.full(50, 4.0))
    wins = wins_of({"a": own, "b": rival, "c": -own - rival}, np.repeat(["x", "y"], 50))
    assert [(win.label, win.rows, win.better) for win in wins] == [("x", 50, better), ("y", 50, "b")]
    assert wins[1].mae == approx({"a": 5, "b": 4, "c": 9})


def test_places_are_scored_on_the_loss_with_weights_if_they_have_twenty_rows(rng):
    errors, weight, segment = rng.normal(size=59), rng.uniform(1, 3, 59), np.repeat(list("xyz"), [20, 19, 20])
    wins = wins_of({"a": errors, "b": -errors}, segment, weight=weight, loss="rmse")
    assert [win.label for win in wins] == ["x", "z"]
    assert wins[0].scores["a"] == approx(np.average(errors[:20] ** 2, weights=weight[:20]) ** 0.5)
    assert wins[0].mae["a"] == approx(np.average(np.abs(errors[:20]), weights=weight[:20]))


def test_only_the_twelve_largest_levels_are_shown_in_their_own_order():
    segment = np.repeat(list("abcdefghijklmn"), [30, 20, *range(31, 42), 21])
    errors = np.ones(len(segment))
    assert "".join(win.label for win in wins_of({"a": errors, "b": -errors}, segment)) == "acdefghijklm"


def test_a_shared_report_leaves_out_a_place_that_one_row_dominates_or_that_its_loss_would_expose():
    errors, segment = np.tile(np.arange(1.0, 31), 3), np.repeat(list("xyz"), 30)
    options = {"weight": np.append(999, np.ones(89)), "aggregate_only": True}
    assert [win.label for win in wins_of({"a": errors, "b": -errors}, segment, **options)] == ["y", "z"]
    errors[60:] = [*np.full(29, 5), 30]
    own = {"metrics": {"cost": "abs(residual) / 7"}, "loss": "cost", "aggregate_only": True}
    wins = wins_of({"a": errors, "b": -errors}, segment, **own)
    assert [(win.label, win.scores["a"]) for win in wins] == [("x", 2.21), ("y", 2.21)]


@pytest.mark.parametrize(("rows", "scale", "sized"), [(8, "auto", True), (7, "auto", False), (8, "absolute", False)])
def test_series_of_eight_rows_share_their_sizes_and_one_of_zeros_gets_the_median(rows, scale, sized):
    sizes, day = np.repeat([2.0, 0, 10, 4], rows), np.tile(np.arange(rows), 4)
    weight, actual = 1.0 + (sizes == 10), sizes * (-1) ** day
    given = rows_of(actual=actual, predicted=actual + 1, cluster=sizes, time=day, weight=weight, scale=scale)
    expected = np.where(sizes, sizes, 4) / (30 / 5)
    assert shared_divisor(given.data, given.settings) == approx(expected if sized else 1)


def test_a_relative_scale_is_that_of_the_models_mean_prediction(rng):
    a, b, weight = rng.uniform(50, 100, (3, 200))
    given = rows_of(
        actual=(a + b) / 2 * rng.normal(1, 0.1, 200), predicted={"a": a, "b": b}, weight=weight, scale="relative"
    )
    assert shared_divisor(given.data, given.settings) == approx((a + b) / np.average(a + b, weights=weight))


@pytest.mark.parametrize(("zeros", "rows", "expected"), [(11, 20, True), (10, 20, False), (5, 5, False)])
def test_actuals_are_mostly_zero_if_over_half_of_enough_rows_are(zeros, rows, expected):
    assert mostly_zero(np.append(np.zeros(zeros), -np.ones(rows - zeros))) == expected


@pytest.mark.parametrize(("formula", "floor"), [("actual", True), ("actual - 0.001", False)])
def test_the_interval_of_a_formula_stops_at_zero_if_no_row_is_below_it(formula, floor):
    low = scored("m", actual=[0, 0, 0, 1, 9], predicted=[1] * 5, metrics={"m": formula}).low
    assert low == 0 if floor else low < 0


def test_a_formula_that_is_the_loss_has_its_interval_on_the_log_scale():
    actual = np.array([1, 2, 3, 9, 30])
    found = scored("m", actual=actual, predicted=[0] * 5, metrics={"m": "abs(residual)"}, loss="m")
    assert ends(found) == approx(9 * np.exp(np.array([0, -1, 1]) * stats.t.ppf(0.975, 4) * stats.sem(actual) / 9))


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(("far", "shown"), [(0, True), (20, True), (30, False)])
def test_a_formula_is_withheld_if_one_row_has_nearly_all_of_its_variance(sign, far, shown):
    actual = 50 + sign * np.append(np.tile([-1.0, 1], 15), far) * bool(far)  # 20 has 0.93 of it, and 30 has 0.97
    found = scored("m", actual=actual, predicted=np.arange(31), metrics={"m": "actual"}, aggregate_only=True)
    assert (found.value is not None) == shown


def test_a_condition_that_is_undefined_in_a_row_has_no_share():
    assert scored("m", actual=[1, 4, -1], predicted=[1, 2, 3], metrics={"m": "sqrt(actual) > 1"}).value is None


def test_a_function_of_all_rows_is_called_on_each_level_and_its_rows_are_weighted(rng):
    actual, predicted, weight = rng.uniform(1, 5, (3, 12))
    metrics, codes = {"m": lambda y, p: (y - p) / y.max()}, np.arange(12) % 2
    found = scored("m", codes, actual=actual, predicted=predicted, weight=weight, metrics=metrics)
    expected = [np.average((actual - predicted)[i::2], weights=weight[i::2]) / actual[i::2].max() for i in (0, 1)]
    assert [level.value for level in found] == approx(expected) and all(level.low < level.value for level in found)


def standardised(values, weight):
    centred = values - np.average(values, weights=weight)
    return centred / np.average(centred**2, weights=weight) ** 0.5


def pearson(y, p, weight):
    return np.average(standardised(y, weight) * standardised(p, weight), weights=weight)


def spearman(y, p, weight):
    return pearson(*(np.sign(values[:, None] - values) @ weight for values in (y, p)), weight)


def kge(y, p, weight):
    spreads = np.sqrt(np.cov(p, aweights=weight) / np.cov(y, aweights=weight))
    return 1 - np.linalg.norm(1 - np.array([pearson(y, p, weight), spreads, (weight @ p) / (weight @ y)]))


def bias_percent(y, p, weight):
    return 100 * weight @ (y - p) / (weight @ y)


@pytest.mark.parametrize(
    ("statistic", "link"), [(pearson, np.arctanh), (spearman, np.arctanh), (kge, float), (bias_percent, float)]
)
def test_an_interval_on_request_follows_from_the_derivatives_by_each_weight(rng, statistic, link):
    p = -rng.gamma(4, 5, 40).round()
    y, even = (1.5 * p * rng.lognormal(0, 0.3, 40)).round(), np.ones(40)
    name, value = statistic.__name__, link(statistic(y, p, even))
    influence = [(link(statistic(y, p, even + 1e-6 * row)) - value) * 40e6 for row in np.eye(40)]
    found, reach = scored(name, actual=y, predicted=p, metrics=name), stats.t.ppf(0.975, 39) * stats.sem(influence)
    assert list(map(link, ends(found))) == approx(
        [value, value - reach, value + reach], rel=0.01 if statistic is bias_percent else 1e-4
    )
    weight, codes = rng.uniform(1, 4, 40), np.arange(40) % 2
    levels = scored(name, codes, actual=y, predicted=p, weight=weight, metrics=name)
    assert [level.value for level in levels] == approx([statistic(y[i::2], p[i::2], weight[i::2]) for i in (0, 1)])


@pytest.mark.parametrize(
    ("actual", "predicted", "undefined"),
    [
        ([1, 2, 4], [3, 3, 3], {"pearson", "spearman", "kge"}),
        ([3, 3, 3], [1, 2, 4], {"pearson", "spearman", "kge"}),
        ([-3, 1, 2], [1, 2, 4], {"bias_percent", "kge"}),
    ],
)
def test_a_metric_on_request_is_undefined_without_a_spread_or_a_total(actual, predicted, undefined):
    names = ["pearson", "spearman", "kge", "bias_percent"]
    assert {name for name in names if scored(name, actual=actual, predicted=predicted).value is None} == undefined


@pytest.mark.parametrize(("rows", "private", "shown"), [(199, True, False), (200, True, True), (30, False, True)])
def test_a_shared_report_gives_the_95th_percentile_only_with_ten_rows_beyond_it(rng, rows, private, shown):
    actual, predicted = rng.normal(size=(2, rows))
    assert (scored("p95_ae", actual=actual, predicted=predicted, aggregate_only=private).value is not None) == shown


@pytest.mark.parametrize(("first", "floor"), [(0, True), (-0.01, False)])
def test_the_interval_of_a_width_stops_at_zero_unless_ends_cross(first, floor):
    table = pd.DataFrame({"actual": [1, 2, 3, 4], "low": 0.0, "high": [first, 0.1, 0.1, 9]})
    found = quantile.width(rows_of(table, quantiles={0.1: "low", 0.9: "high"}), 0.8).metrics()[0]
    assert found.value == approx(table.high.mean()) and (found.low == 0 if floor else found.low < 0)


def test_an_actual_on_an_end_is_covered_and_an_infinite_end_has_no_mean():
    table = pd.DataFrame({"actual": [1, 2, 3, 4], "low": [1, 0, 5, 0], "high": [3, 2, 6, np.inf]})
    rows = rows_of(table.assign(predicted=2), predicted="predicted", quantiles={0.1: "low", 0.9: "high"})
    (low, high), (interval,) = quantile.quantile_scores(rows), quantile.interval_scores(rows)
    assert (low.pinball, high.pinball, interval.width) == (approx((0.2 + 1.8 + 0.4) / 4), None, None)
    assert (low.coverage, high.coverage, interval.coverage) == (0.5, 1, 0.75)


@pytest.mark.parametrize(
    ("members", "at", "note"), [(9, 1, "equals an end"), (9, 9, "equals an end"), (9, 5, None), (8, 5, "only 78%")]
)
def test_coverage_notes_why_right_draws_may_hold_another_share(members, at, note):
    draws = np.arange(20)[:, None] + np.arange(1.0, members + 1)
    (found,) = quantile.coverage(rows_of(actual=np.arange(20.0) + at, draws=draws), 0.8).metrics()
    assert note in found.note if note else found.note is None


@pytest.mark.parametrize(("heavy", "totals"), [(1, [True] * 3), (999, [False] * 2)])
def test_no_place_has_totals_if_they_would_give_a_withheld_one_away(heavy, totals):
    errors, options = np.tile(np.arange(1.0, 31), 3), {"metric_sets": "insurance", "aggregate_only": True}
    wins = wins_of({"a": errors, "b": -errors}, np.repeat(list("xyz"), 30), weight=[heavy] + [1] * 89, **options)
    assert [win.totals is not None for win in wins] == totals


@pytest.mark.parametrize(("zeros", "power", "note"), [(0, 1, None), (20, 2, "On RMSE, since most actuals are 0.")])
def test_skill_against_a_named_model_is_on_squares_only_among_zeros(rng, zeros, power, note):
    actual, a, b = rng.uniform(1, 9, (3, 30))
    actual[:zeros] = 0
    found = scored("skill", actual=actual, predicted={"a": a, "b": b}, baseline="b")
    assert (found.value, found.note) == (
        approx(1 - np.linalg.norm(actual - a, power) / np.linalg.norm(actual - b, power)),
        note,
    )
    assert scored("skill", actual=actual, predicted={"a": a, "b": actual}, baseline="b").value is None


@pytest.mark.parametrize(("level", "metrics"), [(0.9, ["wis"]), (0.8, [])])
def test_quantiles_are_compared_only_at_the_same_levels(rng, level, metrics):
    actual, a, b = rng.normal(size=(3, 30))
    found = compare(compared_of(actual=actual, quantiles={"a": {0.9: a}, "b": {level: b}}))
    assert [each.metric for each in found] == metrics
