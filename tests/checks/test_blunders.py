"""Faults of the model as a whole: the wrong unit, leakage, impossible values and no skill."""

import numpy as np
import pandas as pd
import pytest
from helpers import check, findings, model_of, problems, values
from pytest import approx
from scipy import stats
from simulated import noisy, prices

import regreport


def test_a_model_no_better_than_a_constant(rng):
    actual = rng.normal(size=500)
    assert check(model_of(actual=actual, predicted=rng.permutation(actual)), "baseline")["status"] == "problem"
    assert check(model_of(actual=actual, predicted=np.zeros(500)), "baseline")["status"] == "problem"
    assert check(model_of(actual=actual, predicted=actual + rng.normal(0, 0.3, 500)), "baseline")["status"] == "pass"


def test_a_constant_prediction_skips_its_checks_and_renders():
    report = regreport.evaluate(actual=[1, 2, 3], predicted=[2, 2, 2])
    model = report.to_dict()["models"]["predicted"]
    assert values(model, "r2") == [0] and report.outcome == "unproven"
    assert all("constant" in check(model, kind, "predicted")["summary"] for kind in ("slope", "curvature", "funnel"))
    assert "no check could run on 3 rows" in report.to_html()


@pytest.mark.parametrize("spoil", [lambda y: y, lambda y: y * 0.1 / 0.1 + 1e-3 - 1e-3, lambda y: y.astype(np.float32)])
def test_a_fit_that_is_perfect_but_for_round_off_is_leakage(rng, spoil):
    actual = np.append(0, rng.lognormal(3, 1, 300))
    model = model_of(actual=actual, predicted=spoil(actual))
    assert values(model, "smape") == approx([0], abs=1e-4)
    assert problems(model) == [("leakage", None)] and check(model, "leakage")["effect"] == 1
    assert "perfect fit" in check(model, "slope", "predicted")["summary"]


@pytest.mark.parametrize(
    ("spoil", "step"),
    [
        (lambda p: p / 1000, "Multiplying"),
        (lambda p: p * 12, "Dividing"),
        (lambda p: p / 2.54, "Multiplying"),
        (lambda p: p * 2.2046, "Dividing"),
        (np.log, "Raising e"),
        (np.log10, "Raising 10"),
    ],
)
def test_predictions_in_another_unit_are_one_finding(rng, spoil, step):
    table = prices(rng, 400)
    model = model_of(table.assign(predicted=spoil(table.predicted)))
    units, (before,) = check(model, "units"), values(model, "rmse")
    assert findings(model) == [("units", None)] and step in units["summary"]
    assert all(c["echo_of"] == {"kind": "units", "on": None} for c in model["checks"][1:] if c["status"] == "problem")
    assert before * (1 - units["gain"]) == approx(np.mean((table.actual - table.predicted) ** 2) ** 0.5, rel=0.02)


@pytest.mark.parametrize(("log", "step"), [(np.log, "natural log"), (np.log10, "base-10 log")])
def test_actuals_that_are_logarithms(rng, log, step):
    model = model_of(prices(rng, 400).assign(actual=lambda t: log(t.actual)))
    assert findings(model) == [("units", None)] and step in check(model, "units")["summary"]


@pytest.mark.parametrize(("column", "words"), [("actual", "in °C and the"), ("predicted", "in °F and the")])
def test_temperatures_on_two_scales(rng, column, words):
    table = noisy(rng, 400) - 40
    table[column] = 1.8 * table[column] + 32
    units = check(model_of(table), "units")
    after = 1.8 if column == "actual" else 1
    rmse = np.mean((table.actual - table.predicted) ** 2) ** 0.5
    assert words in units["title"] and rmse * (1 - units["gain"]) == approx(after, rel=0.1)


def rare_claims(rng):
    predicted = rng.uniform(20, 80, 400)
    return pd.DataFrame({"actual": (rng.random(400) < 0.02) * predicted * 50, "predicted": predicted})


@pytest.mark.parametrize(
    "make",
    [
        lambda rng: prices(rng, 400).assign(predicted=lambda t: t.predicted / 2),
        lambda rng: prices(rng, 400).assign(predicted=lambda t: t.predicted * 4),
        lambda rng: prices(rng, 400).assign(predicted=lambda t: t.predicted / 1.75),
        lambda rng: prices(rng, 400).assign(actual=lambda t: t.actual * 2.54 * rng.exponential(size=400)),
        lambda rng: prices(rng, 400).assign(predicted=lambda t: 30 / t.predicted),
        lambda rng: noisy(rng, 400).assign(predicted=lambda t: t.a / 100, actual=rng.normal(size=400)),
        lambda rng: noisy(rng, 400).assign(predicted=1.0),
        rare_claims,
    ],
    ids=["half", "four times", "near a mile", "an inch by chance", "backwards", "weak", "constant", "rare claims"],
)
def test_a_model_that_is_merely_poor_is_in_the_right_unit(rng, make):
    assert check(model_of(make(rng)), "units")["status"] == "pass"


@pytest.mark.parametrize(("copied", "status"), [(300, "problem"), (18, "minor"), (2, "pass"), (0, "pass")])
def test_copied_actuals_are_leakage(rng, copied, status):
    table = prices(rng, 1000)
    table["predicted"] = table.predicted.where(table.index >= copied, table.actual)
    model = model_of(table)
    leakage = check(model, "leakage")
    # The other residuals are all different, so ties explain three exact rows.
    assert (leakage["status"], leakage["effect"]) == (status, approx(max(copied - 3, 0) / 1000))
    assert leakage["p_value"] == approx(stats.poisson.sf(copied - 1, 3))
    assert leakage["effect_high"] == approx(stats.chi2.ppf(0.95, 2 * copied + 2) / 2 / 1000)
    assert findings(model) == [("leakage", None)] * (status == "problem") and model["gross_rows"] == 0
    assert ("rows 1, 2 and 3" in leakage["summary"]) == (status != "pass")


def test_among_mostly_exact_rows_the_others_are_no_long_tail(rng):
    table = noisy(rng, 1000).assign(predicted=lambda t: t.predicted.where(t.a > 0.8, t.actual))
    model = model_of(table)
    assert findings(model) == [("leakage", None)] and "long tail" not in model["verdict"]


def sticky_series(rng):
    """Prices that change once in ten weeks, and the last one as the forecast."""
    steps = rng.normal(size=(20, 41)) * (rng.random((20, 41)) < 0.1)
    price = rng.uniform(50, 500, (20, 1)) + steps.cumsum(axis=1)
    shop, week = np.divmod(np.arange(800), 40)
    return {"actual": price[:, 1:].ravel(), "predicted": price[:, :-1].ravel(), "cluster": shop, "time": week}


def rounded(predicted, noise):
    return {"actual": (predicted + noise).round(), "predicted": predicted.round()}


@pytest.mark.parametrize(
    "make",
    [
        lambda rng: {"actual": rng.poisson(rate := rng.lognormal(0, 1, 800)), "predicted": rate.round()},
        lambda rng: rounded(rng.uniform(0, 2000, 800), rng.normal(0, 0.8, 800)),
        lambda rng: {name: v / 10 for name, v in rounded(rng.uniform(0, 2000, 800), rng.normal(size=800)).items()},
        lambda rng: {name: v.clip(0, 60) for name, v in noisy(rng, 800)[["actual", "predicted"]].items()},
        sticky_series,
    ],
    ids=["counts", "whole numbers", "tenths", "a cap", "sticky series"],
)
def test_ties_are_no_leakage(rng, make):
    columns = make(rng)
    assert np.mean(columns["actual"] == columns["predicted"]) > 0.2
    assert check(model_of(**columns), "leakage")["status"] in ("pass", "inconclusive", "skipped")


@pytest.mark.parametrize(
    ("rows", "negative", "least_actual", "status"),
    [
        (200, 3, 0, "caution"),
        (200, 1, 0, "minor"),
        (200, 0, 0, "pass"),
        (200, 3, -0.1, "skipped"),
        (49, 3, 0, "skipped"),
    ],
)
def test_negative_predictions_of_a_target_that_never_is(rng, rows, negative, least_actual, status):
    table = noisy(rng, rows) - 35
    table.loc[:3, "actual"] = [1, 1, 1, least_actual]
    table.loc[:3, "predicted"] = np.where(np.arange(4) < negative, -0.01, 0)
    found = check(model_of(table), "range")
    assert found["status"] == status and found["effect"] == (None if status == "skipped" else approx(negative / rows))


def test_a_model_that_a_recalibration_would_save_is_told_that_first(rng):
    table = noisy(rng, 400)
    assert findings(model_of(table.assign(predicted=table.predicted + 12))) == [("bias", None), ("baseline", None)]
    assert findings(model_of(table.assign(predicted=rng.permutation(table.predicted))))[0] == ("baseline", None)


@pytest.mark.parametrize(("values", "status"), [(1, "pass"), (2, "problem")])
def test_an_actual_is_easy_to_predict_once_over_two_percent_of_the_rows_have_it(rng, values, status):
    table = noisy(rng, 1000)
    table.loc[:35, "actual"] = table.loc[:35, "predicted"] = 55.0 + np.arange(36) % values
    assert check(model_of(table), "leakage")["status"] == status


def test_small_amounts_left_on_the_log_scale(rng):
    table = prices(rng, 400) / 150
    assert "log scale" in check(model_of(table.assign(predicted=np.log(table.predicted))), "units")["title"]
