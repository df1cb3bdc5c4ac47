"""Whether quantiles and intervals hold what they claim, and are in order."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import check, findings, loaded, model_of
from pytest import approx
from scipy import stats
from simulated import noisy, rows_in

from regreport.compute.pipeline import compute


def below(table, rows):
    """A quantile that has just so many actuals below it."""
    return table.actual + np.where(table.index < rows, 1, -1)


def holding(table, inside, level=0.9, **options):
    """An interval that holds the actual in just these rows."""
    reach = (table.actual - table.predicted).abs() * np.where(inside, 2, 0.5)
    return model_of(table, intervals={level: [table.predicted - reach, table.predicted + reach]}, **options)


@pytest.mark.parametrize(
    ("level", "held", "status"),
    [
        (0.9, 1690, "problem"),
        (0.9, 1710, "minor"),
        (0.9, 1790, "pass"),
        (0.9, 1910, "problem"),
        (0.98, 1930, "problem"),  # less than 5 points, but more than half of the tail
    ],
)
def test_coverage_is_a_binomial_test_of_a_gap_that_matters(rng, level, held, status):
    found = check(holding(noisy(rng, 2000), np.arange(2000) < held, level), "coverage")
    p = 2 * min(stats.binom.cdf(held, 2000, level), stats.binom.sf(held - 1, 2000, level))
    gap = abs(held / 2000 - level)
    assert (found["status"], found["effect"], found["p_value"]) == (status, approx(gap), approx(p, rel=1e-3, abs=0))
    assert found["effect_high"] == approx(gap + 1.645 * (level * (1 - level) / 2000) ** 0.5, rel=1e-3)


def test_several_claims_pay_for_each_other(rng):
    table = noisy(rng, 400)
    quantiles = {
        0.3: below(table, 90),
        0.6: table.actual + 2 * (table.index < 240) - 0.5,
    }
    found = check(model_of(table, predicted="predicted", quantiles=quantiles), "coverage")
    assert (
        found["p_value"] == approx(2 * 2 * stats.binom.cdf(90, 400, 0.3))
        and "30% quantile is too low" in found["title"]
    )


def test_the_level_that_fails_is_named_beside_the_other_rows(rng):
    table = noisy(rng, 1000).assign(town=np.arange(1000) // 200)
    inside = np.where(table.town == 3, table.index % 2 == 0, table.index % 10 > 0)
    model = holding(table, inside, segments="town")
    local = check(model, "coverage", "town")
    assert local["title"] == "The stated interval is wrong where town is “3”" and local["echo_of"] is None
    assert "holds 50% of the actuals, and 90% in the other rows" in local["summary"]
    assert local["p_value"] == approx(2 * 5 * stats.binom.cdf(100, 200, 0.9), rel=1e-3, abs=0)


def test_a_column_that_moves_with_the_one_where_coverage_fails_is_its_echo(rng):
    table = noisy(rng, 2000).assign(b=lambda t: -t.a + 0.5 * t.b)
    inside = rng.random(2000) < np.where(table.a > 0.6, 0.6, 1) * np.where(table.c < -0.6, 0.85, 1) * 0.99
    model = holding(table, inside, features=["b", "a", "c"])
    assert findings(model) == [("coverage", "a"), ("coverage", "c")]
    assert check(model, "coverage", "b")["echo_of"] == {"kind": "coverage", "on": "a"}
    (place,) = check(model, "coverage", "a")["places"]
    assert f"holds {inside[rows_in(table, place)].mean():.0%} of" in check(model, "coverage", "a")["summary"]


@pytest.mark.parametrize(
    ("rows", "on", "reason"), [(9, None, "10 rows"), (99, "predicted", "100 rows"), (60, "town", "20 rows")]
)
def test_coverage_needs_rows(rng, rows, on, reason):
    model = holding(noisy(rng, rows).assign(town=np.arange(rows) % 4), np.arange(rows) % 10 > 0, segments="town")
    assert check(model, "coverage", on)["status"] == "skipped" and reason in check(model, "coverage", on)["summary"]


def test_a_median_is_judged_by_its_sides_and_not_by_its_mean(rng):
    table = noisy(rng, 600)
    quantiles = {level: table.predicted + stats.norm.ppf(level) - 1 for level in (0.1, 0.5, 0.9)}
    model = model_of(name="q0.5", actual=table.actual, quantiles=quantiles)
    assert (
        findings(model) == [("coverage", None)] and check(model, "bias")["title"] == "The model under-predicts overall"
    )
    assert check(model, "bias")["places"][0]["shift"]["value"] == approx(np.median(table.actual - quantiles[0.5]))


@pytest.mark.parametrize(
    ("crossed", "status", "first"), [(0, "pass", None), (2, "minor", None), (200, "problem", True)]
)
def test_a_narrow_interval_must_lie_within_a_wide_one(rng, crossed, status, first):
    table = noisy(rng, 400)
    wide = np.where(table.index < crossed, 0.1, 1.645)
    intervals = {
        0.5: [table.predicted - 0.674, table.predicted + 0.674],
        0.9: [table.predicted - wide, table.predicted + 1.645],
    }
    model = model_of(table, intervals=intervals)
    assert (check(model, "crossing")["status"], check(model, "crossing")["effect"]) == (status, crossed / 400)
    assert findings(model)[:1] == ([("crossing", None)] if first else [])  # swapped columns would explain all else


@pytest.mark.parametrize(("level", "status"), [(0.8, "pass"), (0.98, "inconclusive")])
def test_coverage_passes_only_if_a_gap_is_ruled_out_in_every_claim(rng, level, status):
    table = noisy(rng, 400)
    quantiles = {0.4: below(table, 160), level: below(table, 400 * level)}
    assert check(model_of(table, predicted="predicted", quantiles=quantiles), "coverage")["status"] == status


def test_a_small_gap_in_an_interval_hides_no_large_one_in_a_quantile(rng):
    table = noisy(rng, 2000)
    model = holding(table, table.index < 1720, predicted="predicted", quantiles={0.3: below(table, 400)})
    found = check(model, "coverage")
    assert (found["status"], found["title"]) == ("problem", "The 30% quantile is too low")


@pytest.mark.parametrize(("assumed", "status"), [(True, "caution"), (False, "problem")])
def test_an_interval_whose_level_is_only_assumed_is_no_problem(rng, assumed, status):
    table = noisy(rng, 400).assign(low=lambda t: t.predicted - 1.96, high=lambda t: t.predicted + 1.96)
    given = loaded(table, intervals={0.8: ["low", "high"]})
    forecasts = [replace(forecast, assumed_level=assumed) for forecast in given.data.forecasts]
    model = compute(replace(given, data=replace(given.data, forecasts=forecasts))).models["predicted"]
    found = next(c for c in model.checks if (c.kind, c.on) == ("coverage", None))
    assert found.status == status and ("--interval" in found.summary) == assumed
    assert (model.outcome == "problems") != assumed
