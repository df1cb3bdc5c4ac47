"""Drift against persistent noise: generalised least squares on the series itself, and simulation."""

import numpy as np
import pytest
from noise import NOISES, assert_valid, autoregression
from numpy.testing import assert_array_equal
from scipy import stats
from statsmodels.regression.linear_model import GLS

from regreport.stats.trend import find_trend


def covariances(count, fewest_lives):
    """Autoregressions whose ends are reflected, as the cosine transform has it, alone and under fresh noise."""
    neighbours = np.eye(count, k=1) + np.eye(count, k=-1)
    neighbours[0, 0] = neighbours[-1, -1] = 1
    for lives, shares in ((fewest_lives, [1]), (50, [0.1, 0.25, 0.5, 0.75])):
        for rho in np.sin(np.linspace(0, np.arcsin(np.exp(-lives / count)), 12)):
            lasting = (1 - rho**2) * np.linalg.inv((1 + rho**2) * np.eye(count) - rho * neighbours)
            yield from (share * lasting + (1 - share) * np.eye(count) for share in shares)


def p_by_least_squares(means, basis, fewest_lives=10):
    """The F test under the noise that leaves the least evidence, once it is charged its restricted deviance."""
    design, df = np.column_stack([np.ones(len(means)), basis]), basis.shape[1]
    spare, ratios, deviances = len(means) - 1 - df, [], []
    for covariance in covariances(len(means), fewest_lives):
        fit = GLS(means, design, covariance).fit()
        determinants = np.linalg.slogdet(covariance)[1] - np.linalg.slogdet(fit.normalized_cov_params)[1]
        ratios.append(fit.centered_tss / fit.ssr)
        deviances.append(spare * np.log(fit.ssr) + determinants)
    ratio = np.min(ratios * np.exp((deviances - np.min(deviances)) / spare))
    return stats.f.sf((ratio - 1) * spare / df, df, spare)


SHAPES = {
    "line": lambda at: 5 * at,
    "step": lambda at: 5.0 * (at > 0.3),
    "slow": lambda at: 12 * (2 * at - 1) ** 2,
    "fine": lambda at: 8 * np.cos(12 * np.pi * at),
}


@pytest.mark.parametrize(
    ("shape", "count", "columns", "price"),
    [
        ("line", 60, 1, 2),
        ("step", 10, 1, 2 * 9),
        ("step", 40, 1, 4 * 39),
        ("step", 60, 1, 6 * 39),
        ("slow", 12, 4, 4),
        ("fine", 48, 16, 6),
    ],
)
def test_the_best_shape_pays_for_the_choice(rng, shape, count, columns, price):
    """The line has half of the level. The other kinds share the rest, and a step pays for each place too."""
    at = (np.arange(count) + 0.5) / count
    means = SHAPES[shape](at) + 0.5 * autoregression(rng.normal(size=count), 0.3)
    found = find_trend(means)
    assert found.basis.shape == (count, columns)
    assert found.p == pytest.approx(price * p_by_least_squares(means, found.basis), rel=1e-5, abs=0)
    assert find_trend(7 - 1e-3 * means).p == pytest.approx(found.p, rel=1e-5, abs=0)


@pytest.mark.parametrize("shape", SHAPES)
def test_the_basis_spans_a_drift_without_noise(shape):
    means = SHAPES[shape]((np.arange(80) + 0.5) / 80)
    found = find_trend(means)
    design = np.column_stack([np.ones(80), found.basis])
    assert found.p < 1e-100
    assert design @ np.linalg.lstsq(design, means, rcond=None)[0] == pytest.approx(means, abs=1e-8)


def test_a_step_is_placed_where_it_is(rng):
    after = np.arange(120) >= 87
    assert_array_equal(find_trend(3 * after + rng.normal(size=120)).basis[:, 0], after)


@pytest.mark.parametrize("means", [np.zeros(20), np.full(21, 0.1), np.tile([1.0, -1.0], 10)])
def test_a_level_series_has_no_trend(means):
    found = find_trend(means)
    assert (found.p, found.basis.shape) == (1, (len(means), 1))


def test_overlapping_forecasts_may_wander_for_as_long_as_their_window(rng):
    means = np.linspace(0, 9, 30) + autoregression(rng.normal(size=30), 0.3)
    found = find_trend(means, 3)
    assert found.p == pytest.approx(2 * p_by_least_squares(means, found.basis, 3), rel=1e-5, abs=0)
    assert found.p > find_trend(means).p == find_trend(means, 30).p


@pytest.mark.parametrize(("windows", "sought"), [(9.9, False), (10, True)])
def test_a_step_is_sought_only_among_ten_windows(rng, windows, sought):
    after = np.arange(40) >= 12
    assert np.array_equal(find_trend(9 * after + rng.normal(size=40), windows).basis[:, 0], after) == sought


@pytest.mark.parametrize(("count", "rho"), [(10, 0.0), (50, 0.0), (50, 0.7)])
def test_normal_noise_seldom_passes_for_a_trend(rng, count, rho):
    assert_valid([find_trend(means).p for means in autoregression(rng.normal(size=(120, count)), rho)])


@pytest.mark.parametrize("noise", ["skewed", "heavy"])
def test_far_shocks_that_do_not_persist_seldom_pass_at_ordinary_levels(rng, noise):
    """At smaller levels, or if such shocks persist, this test alone is not valid."""
    assert_valid([find_trend(means).p for means in NOISES[noise](rng, (120, 40))], levels=(0.05, 0.2))
