"""The bootstrap of rows, clusters and blocks."""

from itertools import count

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from regreport.stats import resampling
from regreport.stats.resampling import bootstrap_error
from regreport.stats.units import INDEPENDENT, Dependence

ROWS = np.arange(60)


def error_of_the_mean(values, dependence=INDEPENDENT, rows=ROWS):
    return bootstrap_error(lambda drawn: values[drawn].mean(), rows, ROWS, dependence, 400)


def test_it_is_the_spread_of_the_resamples_with_bessels_correction_and_the_inflation():
    seen = []
    dependence = Dependence.of(ROWS // 15, None, 1.5)
    found = bootstrap_error(lambda drawn: seen.append(drawn) or drawn.mean(), ROWS, ROWS, dependence, 20)
    assert found**2 == approx(np.var(np.mean(seen, axis=1), ddof=1) * 4 / 3 * 1.5)
    assert all(np.ptp(np.bincount(drawn, minlength=60).reshape(4, 15), axis=1).max() == 0 for drawn in seen)


@pytest.mark.parametrize("most_units", [10, 1000])
def test_that_of_a_mean_is_its_standard_error_however_many_units_are_drawn(rng, monkeypatch, most_units):
    monkeypatch.setattr(resampling, "MOST_UNITS", most_units)
    values = rng.normal(size=60) * np.where(ROWS < 20, 100, 1)
    assert error_of_the_mean(values, rows=ROWS[20:]) == approx(stats.sem(values[20:]), rel=0.1)


@pytest.mark.parametrize("order", [1, -1])
def test_of_clusters_and_blocks_the_larger_error_counts(rng, order):
    effects, dependence = rng.normal(size=10), Dependence.of(*[ROWS // 6, ROWS % 6][::order])
    assert error_of_the_mean(effects[ROWS // 6], dependence) == approx(stats.sem(effects), rel=0.1)


@pytest.mark.parametrize(("undefined", "has_error"), [(2, True), (3, False)])
def test_it_needs_two_units_and_nine_resamples_in_ten(undefined, has_error):
    calls = count()
    found = bootstrap_error(
        lambda drawn: np.inf if next(calls) < undefined else drawn.mean(), ROWS, ROWS, INDEPENDENT, 20
    )
    assert np.isfinite(found) == has_error
    assert np.isnan(error_of_the_mean(ROWS, Dependence.of(ROWS // 60)))
