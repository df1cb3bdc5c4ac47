"""The summaries behind the figures and tables, against the rows that they describe."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import loaded, model_of
from pytest import approx
from scipy import stats

import regreport
from regreport.compute.dots import choose_dots
from regreport.settings.limits import MIN_GROUP_ROWS


@pytest.fixture(scope="module")
def table():
    """Ten predictions, errors of -10% to 30% of them, and days and towns of unequal size."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"predicted": np.tile(np.arange(100.0, 1001, 100), 200), "x": rng.uniform(size=2000)})
    table = table.assign(percent=rng.uniform(-10, 30, 2000), day=rng.integers(0, 300, 2000))
    table = table.assign(town=rng.choice(list("abc"), 2000, p=[0.1, 0.3, 0.6]))
    return table.eval("residual = predicted * percent / 100").eval("actual = predicted + residual")


@pytest.fixture(scope="module")
def result(table):
    return regreport.evaluate(table, features="x", segments="town", time="day", scale="relative").result


@pytest.fixture
def model(result):
    return result.models["predicted"]


def test_bands_and_the_fan_hold_the_means_and_quantiles_of_their_rows(table, model):
    profile, rows = model.profiles[0], table.groupby("predicted")
    found = [(band.centre, band.residual.value, band.scaled.value) for band in profile.bands]
    assert found == approx(rows[["residual", "percent"]].mean().reset_index().to_numpy())
    levels = [0.05, 0.25, 0.5, 0.75, 0.95]
    quantiles = [np.quantile(own, levels, method="averaged_inverted_cdf") for _, own in rows.residual]
    assert profile.fan.quantiles == approx(np.transpose(quantiles), rel=1e-4) and profile.scaled
    assert {each.on: bool(each.fan) for each in model.profiles} == {"predicted": True, "day": False, "x": False}


def test_a_curve_through_three_predictions_has_the_interval_of_each_mean(rng):
    predicted, errors = np.repeat([10.0, 20, 30], 100), rng.normal([[2], [5], [3]], 1, (3, 100))
    report = regreport.evaluate(actual=predicted + errors.ravel(), predicted=predicted, scale="absolute")
    curve = report.result.models["predicted"].profiles[0].curve
    y, low, high = (np.interp([10, 20, 30], curve.x, line) for line in (curve.y, curve.low, curve.high))
    assert y == approx(errors.mean(axis=1), abs=1e-3)
    assert [y - low, high - y] == approx(np.tile(stats.t.isf(0.025, 299) * stats.sem(errors, axis=1), (2, 1)), rel=0.02)


def test_the_histogram_and_the_normal_line_are_on_the_error_scale(table, model):
    shape, (low, centre, high) = model.distribution, table.percent.quantile([0.25, 0.5, 0.75])
    assert [shape.centre, shape.spread, shape.outside] == approx([centre, (high - low) / 1.349, 0], rel=0.005)
    assert shape.shares == approx(np.histogram(table.percent, shape.edges)[0] / 2000) and shape.scaled
    assert [shape.edges[0], shape.edges[-1]] == approx([-10, 30], abs=1.5) and len(shape.shares) > 25
    ranks = np.searchsorted(np.sort(table.percent), np.array(shape.quantiles) - 1e-4)
    assert shape.normal_scores == approx(stats.norm.ppf((ranks + 0.5) / 2000), abs=1e-4)
    assert ranks[0] == 0 and ranks[-1] == 1999
    said = [abs(float(number)) for number in re.findall(r"\d+(?:\.\d+)?", shape.summary)]
    assert sorted(said) == approx(sorted([90, *table.residual.quantile([0.05, 0.95]).abs()]), rel=0.01)


def test_wild_errors_lie_outside_the_histogram():
    predicted, errors = np.arange(100.0, 200), np.append(np.linspace(-1, 1, 97), [-50, 60, 70])
    report = regreport.evaluate(actual=predicted + errors, predicted=predicted, scale="absolute")
    shape = report.result.models["predicted"].distribution
    assert shape.outside == approx(0.03) and [shape.edges[0], shape.edges[-1]] == approx([-3.8, 3.8], abs=0.7)


def test_under_aggregate_only_quantiles_are_means_of_runs_of_rows_and_no_bar_has_fewer(rng):
    predicted, errors = np.tile([100.0, 200, 300], 60), np.sort(rng.laplace(0, 3, 180))
    report = regreport.evaluate(actual=predicted + errors, predicted=predicted, scale="absolute", aggregate_only=True)
    model = report.result.models["predicted"]
    shape, runs = model.distribution, errors.reshape(-1, MIN_GROUP_ROWS).mean(axis=1)
    drawn = np.round(stats.norm.cdf(shape.normal_scores) * len(runs) - 0.5).astype(int)
    assert shape.quantiles == approx(runs[drawn], rel=1e-4) and (drawn[0], drawn[-1]) == (1, len(runs) - 2)
    counts = np.histogram(errors, shape.edges)[0]
    assert counts.min() >= MIN_GROUP_ROWS and len(counts) > 8 and shape.shares == approx(counts / 180, rel=1e-4)
    assert model.profiles[0].fan.tail == next(tail for tail in (0.05, 0.1, 0.2) if 60 * tail >= MIN_GROUP_ROWS)


def test_of_many_levels_outside_the_limits_the_farthest_on_either_side_are_named():
    offsets = np.array([0] * 9 + [3, -4, 5, -6, 7, -8, 9, -10])
    town, predicted = np.repeat(offsets, 40), np.tile(np.arange(100.0, 140), 17)
    table = pd.DataFrame({"town": np.repeat(list("abcdefghijklmnopq"), 40), "predicted": predicted})
    table["actual"] = predicted + 20 + town + np.tile([-6, 6], 340) / 2
    chart = model_of(table, segments="town", scale="absolute")["control_charts"]["town"]
    assert [point["label"] for point in chart["points"]] == [None] * 11 + list("lmnopq")
    assert chart["centre"] == approx(20) and not any(point["mark"] for point in chart["points"][:9])


def test_dots_on_the_scale_of_each_series_are_over_its_mean_absolute_error(table, result, model):
    on_series = replace(result, models={"predicted": replace(model, scale=replace(model.scale, kind="series"))})
    dots = choose_dots(loaded(table, cluster="town").data, on_series)["predicted"]
    own = table.residual.abs().groupby(table.town).transform("mean").set_axis(table.actual)
    assert dots.divisor == approx(own[dots.actual].to_numpy())


def test_ranges_grow_with_the_prediction_and_are_checked_on_the_other_rows(model):
    assert [band.near for band in model.ranges] == approx([150, 350, 550, 750, 950])
    for band in model.ranges:
        assert [band.low / band.near, band.high / band.near] == approx([-0.08, 0.28], abs=0.01)
        assert band.coverage.value == approx(0.9, abs=0.07)
    assert model.ranges[0].fitted_rows + sum(band.checked_rows for band in model.ranges) == 2000


def test_a_control_chart_has_each_levels_mean_at_the_size_of_its_contrast_with_the_rest(table, model):
    chart, towns = model.control_charts["town"], table.groupby("town").percent
    assert [point.residual for point in chart.points] == approx(list(towns.mean()))
    sizes = 1 / (1 / towns.size() + 1 / (2000 - towns.size()))
    assert [point.size for point in chart.points] == approx(list(sizes), rel=0.1)
    assert [chart.centre, chart.variance] == approx([10, 40**2 / 12], rel=0.1) and chart.scaled


def test_autocorrelation_is_tested_on_the_means_of_periods_of_unequal_size(table, model):
    means = table.groupby("day").residual.mean()
    assert model.tests["durbin_watson"].statistic == approx((means.diff() ** 2).sum() / (means**2).sum())


def test_dots_are_whole_rows_from_all_over_the_table_with_the_largest_misses(table, result, model):
    worst = table.loc[table.residual.abs().nlargest(10).index]
    assert [(m.row, m.time) for m in model.largest_misses] == [(i + 1, str(day)) for i, day in worst.day.items()]
    dots = choose_dots(loaded(table, features="x", time="day").data, result)["predicted"]
    rows = table.reset_index().set_index("actual").loc[dots.actual]
    drawn = [dots.along("feature", "x"), dots.along("time", "day"), dots.residual / dots.divisor]
    assert drawn == approx(rows[["x", "day", "percent"]].to_numpy().T)
    assert set(worst.index) <= set(rows["index"]) and 1200 < len(rows) <= 1510
    assert np.bincount(rows["index"] // 500) == approx([len(rows) / 4] * 4, rel=0.1)
