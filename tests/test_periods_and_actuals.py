"""The metrics by period, and what the actuals look like."""

import numpy as np
import pandas as pd
import pytest
from helpers import visible_text

import regreport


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
