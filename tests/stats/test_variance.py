"""Sandwich variances against those of statsmodels."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from statsmodels.regression.linear_model import WLS
from statsmodels.stats.sandwich_covariance import cov_cluster, cov_cluster_2groups

from regreport.stats import variance
from regreport.stats.groups import Groups
from regreport.stats.units import Dependence

ROWS, BINS = 600, 6


@pytest.fixture
def panel(rng):
    """Rows with an effect and a slope of their cluster, and of their block."""
    clusters, blocks, codes = (rng.integers(0, count, ROWS) for count in (25, 15, BINS))
    values = rng.normal(size=ROWS)
    for units in (clusters, blocks):
        values += rng.normal(size=25)[units] + rng.normal(size=25)[units] * (codes - 2.5)
    return values, rng.uniform(0.3, 3, ROWS), clusters, blocks, codes


def covariance_of(fit, kind, clusters, blocks):
    if kind == "rows":
        return Dependence(), fit.cov_HC0
    if kind == "clusters":
        return Dependence.of(clusters), cov_cluster(fit, clusters, use_correction=False)
    if kind == "blocks":
        return Dependence.of(None, blocks, 1.5), 1.5 * cov_cluster(fit, blocks, use_correction=False)
    return Dependence.of(clusters, blocks), cov_cluster_2groups(fit, clusters, blocks, use_correction=False)[0]


@pytest.mark.parametrize("kind", ["rows", "clusters", "blocks", "both"])
def test_the_variances_of_group_means(panel, kind):
    values, weight, clusters, blocks, codes = panel
    fit = WLS(values, np.eye(BINS)[codes], weight).fit()
    dependence, expected = covariance_of(fit, kind, clusters, blocks)
    groups = Groups.of(weight, dependence, codes, BINS)
    assert_allclose(variance.of_totals(groups.sums(fit.resid)) / groups.total**2, np.diag(expected))


@pytest.mark.parametrize("kind", ["rows", "clusters", "blocks", "both"])
def test_the_covariance_of_a_fitted_line(panel, kind, monkeypatch):
    monkeypatch.setattr(variance, "_UNITS_AT_ONCE", 7)
    values, weight, clusters, blocks, codes = panel
    basis = np.vander(np.arange(BINS, dtype=float), 2)
    fit = WLS(values, basis[codes], weight).fit()
    dependence, expected = covariance_of(fit, kind, clusters, blocks)
    meat = variance.of_scores(Groups.of(weight, dependence, codes, BINS).sums(fit.resid), basis)
    assert_allclose(fit.normalized_cov_params @ meat @ fit.normalized_cov_params, expected)


@pytest.mark.parametrize("at_once", [7, 10_000])
def test_a_pattern_that_all_clusters_share_adds_no_variance(panel, at_once, monkeypatch):
    monkeypatch.setattr(variance, "_UNITS_AT_ONCE", at_once)
    values, weight, clusters, blocks, codes = panel
    groups = Groups.of(weight, Dependence.of(clusters, blocks), codes, BINS)
    plain, shifted = (variance.of_scores(groups.sums(values + shift), np.ones((BINS, 1))) for shift in (0, 50))
    assert_allclose(shifted, plain)


def test_blocks_never_take_from_the_variance_of_clusters():
    clusters, blocks = np.repeat([0, 1], 3), np.tile([0, 1, 2], 2)
    sums = Groups.of(np.ones(6), Dependence.of(clusters, blocks)).sums(np.repeat([1.0, -1.0], 3))
    assert variance.of_totals(sums) == variance.of_scores(sums, np.ones((1, 1))) == 18


def test_the_inflation_applies_to_single_rows_too():
    sums = Groups.of(np.ones(2), Dependence.of(None, None, 1.5)).sums(np.array([2.0, -2.0]))
    assert variance.of_totals(sums) == variance.of_scores(sums, np.ones((1, 1))) == 12


def test_units_are_counted_by_their_weight():
    weight, codes = np.array([1.0, 1, 1, 1, 1, 3]), np.array([0, 0, 0, 0, 1, 1])
    rows = Groups.of(weight, Dependence(), codes, 3).weights
    assert_allclose(variance.effective_rows(rows), [4, 16 / 10, 0])
    assert variance.overall_units(rows) == pytest.approx(64 / 14)
    coarse, fine = np.array([0, 0, 0, 1, 1, 1]), np.arange(6)
    for pair in ((coarse, fine), (fine, coarse)):
        weights = Groups.of(weight, Dependence.of(*pair), codes, 3).weights
        assert_allclose(variance.effective_units(weights), [16 / 10, 1, 0])
        assert variance.overall_units(weights) == pytest.approx(64 / 34)


@pytest.mark.parametrize("groupings", [0, 1, 2])
def test_the_units_outside_a_group_are_those_of_the_other_rows(panel, groupings):
    _, weight, clusters, blocks, codes = panel
    dependence = [Dependence(), Dependence.of(clusters), Dependence.of(clusters, blocks)][groupings]
    expected = [Groups.of(weight * (codes != code), dependence).units[0] for code in range(BINS)]
    assert_allclose(variance.units_outside(Groups.of(weight, dependence, codes, BINS).weights), expected)


def test_without_cells_only_the_rows_own_squares_are_shared_by_clusters_and_blocks(panel):
    values, weight, clusters, blocks, _ = panel
    both, terms = Dependence.of(clusters, blocks), weight * values
    found = variance.of_totals(Groups.of(weight, Dependence(both.clusters, both.blocks)).sums(values))
    assert_allclose(found, sum((np.bincount(units, terms) ** 2).sum() for units in (clusters, blocks)) - terms @ terms)


def test_parts_have_plain_weights_only_if_both_do():
    plain, uneven = (Groups.of(np.array(weight)).weights for weight in ([1.0, 0], [1.0, 2]))
    assert [(plain + other).plain for other in (plain, uneven)] == [True, False]
