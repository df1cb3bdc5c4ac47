"""The metrics by period, and what the actuals look like."""

import numpy as np
import pandas as pd
import pytest
from helpers import visible_text

import regreport
from regreport.compute.actuals import describe_actuals
from regreport.compute.periods import periods_of
from regreport.schema.predictions import Labels, Predictions, Time
from regreport.settings.declared import Settings


def model_over(times, **options):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"when": times, "predicted": rng.uniform(50, 150, len(times))})
    table["actual"] = table.predicted + rng.normal(0, 5, len(times))
    return table, regreport.evaluate(table, time="when", **options).result.models["predicted"]


@pytest.mark.parametrize(
    ("times", "first", "count"),
    [
        (pd.date_range("2015-01-01", "2020-01-01", freq="7D", inclusive="both").union(["2020-01-01"]), "2015", 6),
        (pd.date_range("2015-01-01", "2019-12-31", freq="7D"), "2015 Q1", 20),
        (pd.date_range("1969-08-01", "1970-03-31"), "1969-08", 8),
        (pd.date_range("2024-01-03", "2024-03-03"), "week of 2024-01-01", 9),
        (pd.date_range("2024-01-01", periods=240, freq="h"), "2024-01-01", 10),
        (pd.date_range("2024-01-01", periods=60, freq="10min"), "2024-01-01 00:00", 10),
        (np.repeat(pd.to_datetime(["2021-06-30", "2022-06-30", "2023-06-30"]), 20), "2021", 3),
        (np.repeat(np.arange(2001, 2009), 10), "2001", 8),
        (np.arange(1, 700), "0 to under 100", 7),
    ],
)
def test_the_period_is_the_coarsest_that_gives_six(times, first, count):
    periods = model_over(times)[1].periods
    assert (periods[0].label, len(periods), sum(period.rows for period in periods)) == (first, count, len(times))


def test_each_period_has_the_metrics_of_its_own_rows():
    days = pd.Series(pd.date_range("2024-01-01", periods=250)).mask(np.arange(250) < 12)
    table, model = model_over(days)
    errors = (table.actual - table.predicted).groupby(table.when.dt.strftime("%Y-%m").fillna("(missing)"))
    assert {period.label: period.metrics["bias"].value for period in model.periods} == pytest.approx(
        errors.mean().to_dict()
    )


def test_aggregate_only_pools_small_periods_and_withholds_their_mean_errors():
    periods = model_over(pd.date_range("2023-12-31", periods=200), aggregate_only=True)[1].periods
    assert min(period.rows for period in periods) >= 10 and "2023-12" not in [period.label for period in periods]
    assert all("mae" in period.metrics and "bias" not in period.metrics for period in periods)


def test_the_actuals_are_described(rng):
    actual = np.minimum(rng.normal(100, 20, 1000), 130)
    report = regreport.evaluate(actual=actual, predicted=actual + rng.normal(size=1000), unit="$")
    found = report.result.actuals
    assert found.quantiles == pytest.approx(np.quantile(actual, [0.05, 0.25, 0.5, 0.75, 0.95], method="inverted_cdf"))
    assert (found.mean, found.lowest, found.highest) == pytest.approx((actual.mean(), actual.min(), 130))
    assert f"{np.mean(actual == 130):.1%} of the actuals are exactly $130, the highest" in visible_text(
        report.to_html()
    )
    hidden = regreport.evaluate(actual=actual, predicted=actual + 1, aggregate_only=True).result.actuals
    assert hidden.lowest is None and all(value == float(f"{value:.3g}") for value in hidden.quantiles)
    assert regreport.evaluate(actual=actual[:50], predicted=actual[:50] + 1, aggregate_only=True).result.actuals is None


@pytest.mark.parametrize(
    ("draw", "shared"),
    [
        (lambda rng: rng.normal(size=2000), []),
        (lambda rng: rng.poisson(3, 2000), []),
        (lambda rng: rng.integers(1, 6, 2000), []),
        (lambda rng: np.where(rng.random(2000) < 0.1, 50, rng.uniform(0, 99, 2000)), [(50, "within")]),
        (lambda rng: np.maximum(rng.normal(size=2000), 0), [(0, "floor")]),
    ],
)
def test_only_a_value_that_stands_out_is_remarked_on(rng, draw, shared):
    actual = draw(rng)
    found = regreport.evaluate(actual=actual, predicted=actual + rng.normal(size=2000)).result.actuals.shared
    assert [(item.value, item.place) for item in found] == shared


def rows_with(actual, **more):
    return Predictions(np.asarray(actual, dtype=float), [], np.ones(len(actual)), np.arange(len(actual)), **more)


def period_names(times, dates=False, settings=None, **more):
    """Of each row."""
    values = np.array(times, "datetime64[s]").astype(float) / 86_400 if dates else np.array(times, dtype=float)
    found = periods_of(rows_with(values, time=Time("t", values, dates), **more), settings or Settings())
    return found and [found.names[code] for code in found.codes]


@pytest.mark.parametrize(
    ("times", "names"),
    [
        (["1969-12-31T23:59:59", "1970-01-01"], ["1969", "1970"]),
        (["2024-03-31", "2024-04-01", "2024-12-31"], ["2024 Q1", "2024 Q2", "2024 Q4"]),
        (["2024-10-31", "2024-12-01"], ["2024-10", "2024-12"]),
        (["2024-01-07T23:59", "2024-01-08"], ["week of 2024-01-01", "week of 2024-01-08"]),
        (["2024-01-02T09:59", "2024-01-02T10:30"], ["2024-01-02 09:00", "2024-01-02 10:00"]),
        (["2024-01-02T09:07:59", "2024-01-02T09:08"], ["2024-01-02 09:07", "2024-01-02 09:08"]),
        (["2024-01-02T09:07:01", "2024-01-02T09:07:02", "2025-01-01"], ["2024", "2024", "2025"]),
        (["2024-01-02T09:07:01", "2024-01-02T09:07:02"], None),
    ],
)
def test_a_period_of_the_calendar_ends_where_the_next_begins(times, names):
    assert period_names(times, dates=True) == names


def test_other_times_go_in_round_steps_unless_each_has_a_period_to_itself():
    names = period_names(np.arange(-30, 30) / 100)
    assert [names[i] for i in (0, 29, 30, 59)] == [
        "-0.3 to under -0.2",
        "-0.1 to under 0",
        "0 to under 0.1",
        "0.2 to under 0.3",
    ]
    assert period_names(np.arange(2000, 2003, 0.25))[:3] == ["2000 to under 2000.5"] * 2 + ["2000.5 to under 2001"]
    assert period_names([0.5, np.nan, 70.25]) == ["0.5", "(missing)", "70.25"]
    assert period_names([3, 3, np.nan]) is None


@pytest.mark.parametrize(
    ("private", "segment", "given"), [(True, "t", False), (True, "town", True), (False, "t", True)]
)
def test_aggregate_only_gives_no_periods_beside_the_levels_of_the_same_column(private, segment, given):
    segments = {segment: Labels(np.zeros(40, int), ["a"])}
    assert (
        bool(period_names(np.arange(40) // 20, settings=Settings(aggregate_only=private), segments=segments)) == given
    )


@pytest.mark.parametrize(
    ("values", "changed", "shared"),
    [
        (2000, {1999: 21}, [(1999, "cap")]),  # a hundredth of the rows
        (2000, {1999: 20}, []),
        (100, {0: 10}, [(0, "floor")]),  # ten rows
        (100, {0: 9}, []),
        (1000, {500: 53}, [(500, "within")]),  # a twentieth of the rows
        (1000, {500: 52}, []),
        (100, {50: 20, 47: 5, 53: 5, 46: 9, 54: 9}, [(50, "within")]),  # four times each of three on either side
        (100, {50: 20, 47: 6}, []),
        (100, {50: 20, 53: 6}, []),
        (100, {1: 20, 0: 6}, []),
        (7, {6: 20}, [(6, "cap")]),
        (6, {5: 20}, [(5, "within")]),
        (100, {0: 30, 30: 20, 60: 40, 99: 10}, [(99, "cap"), (60, "within"), (0, "floor")]),
    ],
)
def test_a_shared_value_must_be_common_and_far_more_so_than_its_neighbours(values, changed, shared):
    actual = np.repeat(np.arange(values), [changed.get(value, 1) for value in range(values)])
    found = describe_actuals(rows_with(actual), Settings()).shared
    assert [(item.value, item.place) for item in found] == shared
    assert [item.share for item in found] == [np.mean(actual == value) for value, _ in shared]


@pytest.mark.parametrize("rows", [199, 200])
def test_aggregate_only_describes_the_actuals_if_ten_rows_lie_beyond_the_outer_quantiles(rows):
    found = describe_actuals(rows_with(np.arange(rows)), Settings(aggregate_only=True))
    assert (found and found.quantiles) == ([9, 49, 99, 149, 189] if rows == 200 else None)
