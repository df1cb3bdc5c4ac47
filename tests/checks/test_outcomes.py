"""Problems, unproven or clear; and what a check that finds nothing rules out."""

import numpy as np
import pytest
from helpers import check, model_of
from pytest import approx
from scipy import stats
from simulated import noisy

import regreport


@pytest.mark.parametrize(
    ("rows", "bias", "outcome", "opening"),
    [
        (2000, 0, "clear", "No problem found in"),
        (40, 0, "unproven", "No problem found, but the model is unproven"),
        (40, 3, "problems", "1 problem found"),
    ],
)
def test_one_model(rng, rows, bias, outcome, opening):
    report = regreport.evaluate(noisy(rng, rows).assign(actual=lambda t: t.actual + bias), fail_on="any")
    assert report.outcome == report.result.models["predicted"].outcome == outcome
    assert report.verdict.startswith(opening) and report.passed == (outcome != "problems")
    (gate,) = report.result.requirements
    assert (not gate.ruled_out) == (outcome == "unproven")


@pytest.mark.parametrize(
    ("models", "baseline", "outcome", "words"),
    [
        (["predicted", "twin"], None, "clear", "both models are clear"),
        (["predicted", "biased"], None, "problems", "biased has problems; predicted is clear"),
        (["predicted", "biased"], "biased", "clear", "predicted is clear"),
        (["predicted", "twin"], "twin", "unproven", "predicted is unproven"),
    ],
)
def test_several_models_have_the_worst_outcome_but_for_the_baseline(rng, models, baseline, outcome, words):
    table = noisy(rng, 2000).assign(twin=lambda t: t.predicted + t.a / 100, biased=lambda t: t.predicted + 1)
    report = regreport.evaluate(table, predicted=models, baseline=baseline, fail_on="bias")
    assert report.outcome == outcome and words in report.verdict and report.passed == (outcome != "problems")


def test_several_models_on_few_rows_are_unproven(rng):
    report = regreport.evaluate(
        noisy(rng, 30).assign(twin=lambda t: t.predicted + 0.1), predicted=["predicted", "twin"]
    )
    assert report.outcome == "unproven" and "both models are unproven" in report.verdict


@pytest.mark.parametrize(("rows", "outcome"), [(3000, "clear"), (60, "unproven")])
def test_quantiles_alone_are_cleared_by_their_coverage(rng, rows, outcome):
    table = noisy(rng, rows)
    quantiles = {level: table.predicted + stats.norm.ppf(level) for level in (0.2, 0.8)}
    report = regreport.evaluate(actual=table.actual, quantiles=quantiles)
    assert report.outcome == outcome and "gap in coverage" in report.verdict


def test_a_model_that_leaves_many_rows_unpredicted_is_not_clear(rng):
    report = regreport.evaluate(noisy(rng, 2000).assign(predicted=lambda t: t.predicted.where(t.index >= 200)))
    assert report.outcome == "unproven" and "10% of the data could not be scored" in report.verdict


def test_a_bias_is_a_t_test_and_rules_out_what_its_upper_bound_does(rng):
    table, half = noisy(rng, 80), rng.normal(size=40)
    residual = np.append(half, -half) + 0.1  # without skew
    bias = check(model_of(actual=table.predicted + residual, predicted=table.predicted), "bias")
    farthest = 0.1 + stats.t.ppf(0.95, 79) * stats.sem(residual)
    assert bias["status"] == "inconclusive" and bias["p_value"] == approx(
        stats.ttest_1samp(residual, 0).pvalue, rel=0.05
    )
    assert bias["effect"] == approx(0.1**2 / np.mean(residual**2))
    assert bias["effect_high"] == approx(farthest**2 / (farthest**2 + residual.var()), rel=0.05)
    assert f"beyond ±{farthest / (table.predicted.mean() + 0.1):.1%} is ruled out" in bias["summary"]


def test_a_slope_rules_out_what_its_upper_bound_does(rng):
    table = noisy(rng, 90).assign(actual=lambda t: t.actual + 0.02 * (t.predicted - 55))
    fit = stats.linregress(table.predicted, table.actual - table.predicted)
    slope = check(model_of(table), "slope", "predicted")
    assert slope["status"] == "inconclusive" and slope["p_value"] == approx(fit.pvalue, rel=0.4)
    assert slope["effect_high"] == approx((abs(fit.rvalue) + 1.645 / 90**0.5) ** 2, rel=0.25)


@pytest.mark.parametrize(("rows", "status"), [(49, "inconclusive"), (50, "pass")])
def test_few_rows_rule_nothing_out_however_tight_the_bound(rng, rows, status):
    model = model_of(noisy(rng, rows), thresholds={"pattern_share": 0.9})
    assert [check(model, kind)["status"] for kind in ("bias", "outliers")] == [status] * 2


@pytest.mark.parametrize(
    ("shift", "status", "ruled_out"), [(0.07, "minor", True), (0.135, "minor", False), (0.15, "problem", False)]
)
def test_a_real_bias_matters_from_two_percent_of_the_squared_error(rng, shift, status, ruled_out):
    table = noisy(rng, 5000)
    table["actual"] = table.predicted + stats.zscore(table.actual - table.predicted) + shift
    model = model_of(table)
    assert (check(model, "bias")["status"], check(model, "bias")["ruled_out"]) == (status, ruled_out)
    assert model["outcome"] == ("clear" if status == "minor" else "problems")
