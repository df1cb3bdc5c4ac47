"""Drift, persistent errors and cycles."""

import numpy as np
import pandas as pd
import pytest
from helpers import check, findings, model_of, problems
from pytest import approx
from scipy.signal import lfilter
from simulated import BY_NAME, diagnosed, noisy


def test_row_order_is_never_time():
    table = BY_NAME["step in time"].table(2000, 0).sort_values("week")
    assert not {c["kind"] for c in model_of(table)["checks"]} & {"drift", "autocorrelation"}


def test_persistent_errors_are_measured_and_widen_the_intervals():
    table, model = diagnosed("persistent errors")
    assert check(model, "autocorrelation", "week")["effect"] == approx(0.8, abs=0.05)
    with_time, without = (m["metrics"]["bias"] for m in (model, model_of(table)))
    # The standard error of an AR(1) mean is √((1 + ρ) / (1 − ρ)) = 3 times as large.
    assert (with_time["high"] - with_time["low"]) / (without["high"] - without["low"]) == approx(3, rel=0.3)


def test_drift_is_found_in_a_few_long_series(rng):
    series, week = np.repeat(np.arange(4), 300), np.tile(np.arange(300), 4)
    predicted = rng.uniform(0, 30, 1200)
    model = model_of(
        actual=predicted + (week - 150) / 150 + rng.normal(size=1200), predicted=predicted, time=week, cluster=series
    )
    assert findings(model) == [("drift", "time")]


def series(rng, error, times):
    table = noisy(rng, len(times)).assign(t=times)
    return table.assign(actual=table.actual + error(np.arange(len(times))))


@pytest.mark.parametrize(("sign", "directions"), [(1, ["over", "under"]), (-1, ["under", "over"])])
def test_a_plain_trend_is_drift_and_explains_the_correlation(rng, sign, directions):
    table = series(rng, lambda i: sign * (i - 200) / 100, np.arange(400))
    model = model_of(table, time="t")
    drift = check(model, "drift", "t")
    assert findings(model) == [("drift", "t")] and [place["direction"] for place in drift["places"]] == directions
    assert drift["effect"] == approx(4 / 7, abs=0.06)  # the trend's variance is 4/3
    assert check(model, "autocorrelation", "t")["echo_of"] == {"kind": "drift", "on": "t"}


def test_a_drift_hides_no_other_fault(rng):
    table = series(rng, lambda i: (i - 300) / 100 + 0.6, np.arange(600))
    assert {("drift", "t"), ("bias", None)} <= set(problems(model_of(table, time="t")))


def test_errors_that_wander_are_no_drift(rng):
    table = series(rng, lambda i: lfilter([1], [1, -0.9], rng.normal(size=len(i))), np.arange(400))
    assert problems(model_of(table, time="t")) == [("autocorrelation", "t")]


def test_errors_that_swing_back(rng):
    table = series(rng, lambda i: 3 * np.diff(rng.normal(size=len(i) + 1)), np.arange(400))
    found = check(model_of(table, time="t"), "autocorrelation", "t")
    assert "swing back" in found["title"] and found["effect"] == approx(-9 / 19, abs=0.08)


def dates(step, periods):
    return pd.date_range("2001-01-01", periods=periods, freq=step)


@pytest.mark.parametrize(
    ("times", "length", "cycle"),
    [
        (dates("h", 480), 24, "the hour of the day"),
        (dates("D", 280), 7, "the day of the week"),
        (dates("MS", 240), 12, "the month of the year"),
        (np.arange(280) * 5, 7, "a cycle of 7 periods"),
        (np.arange(200), 4, "a cycle of 4 periods"),
        (np.arange(1820, 2020), 4, None),
        (dates("W", 280), 7, None),
        (dates("D", 480), 24, None),
    ],
    ids=["hours", "days", "months", "7 steps", "4 steps", "years", "weeks by 7", "days by 24"],
)
def test_cycles_are_sought_only_where_the_calendar_has_them(rng, times, length, cycle):
    table = series(rng, lambda i: np.where(i % length == 0, 0.5, 0) * length**0.5, times)
    table["actual"] -= 0.5 / length**0.5
    found = check(model_of(table, time="t"), "autocorrelation", "t")
    if cycle is None:
        assert "cycle" not in str(found["title"])
    else:
        residual = table.actual - table.predicted
        explained = 1 - residual.groupby(table.index % length).var().mean() / residual.var()
        assert cycle in found["summary"] and found["effect"] == approx(explained, rel=0.25)


def test_monthly_errors_that_happen_to_follow_the_weekday_are_no_cycle(rng):
    months = dates("MS", 240)
    table = series(rng, lambda i: 2.0 * (months.day_of_week == 3), months)
    assert "week" not in check(model_of(table, time="t"), "autocorrelation", "t")["summary"]


def test_times_over_half_a_year_apart_have_no_season(rng):
    times = dates("400D", 200)
    table = series(rng, lambda i: 2.0 * (times.month == 3), times)
    assert "month" not in check(model_of(table, time="t"), "autocorrelation", "t")["summary"]


def test_heavy_rows_that_differ_from_light_ones_are_no_correlation_and_no_cycle(rng):
    heavy = rng.random(280) < 0.3
    table = series(rng, lambda i: 2.0 * heavy, dates("D", 280))
    assert check(model_of(table, time="t", weight=1 + 9 * heavy), "autocorrelation", "t")["title"] is None


def test_a_smooth_season_is_named_though_it_makes_each_error_like_the_last(rng):
    step = np.arange(240)
    errors = 3 * np.sin(2 * np.pi * step / 12) + rng.normal(0, 2, 240)
    predicted = rng.normal(100, 20, 240)
    model = model_of(pd.DataFrame({"actual": predicted + errors, "predicted": predicted, "step": step}), time="step")
    found = check(model, "autocorrelation", "step")
    assert "cycle" in found["title"] and found["effect"] == pytest.approx(4.5 / 8.5, abs=0.1)
