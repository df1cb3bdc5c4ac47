"""Score tests and their bases, against regressions on the rows and in simulation."""

import numpy as np
import pytest
from noise import NOISES, assert_uniform, assert_valid, autoregression
from numpy.testing import assert_allclose
from scipy import stats
from statsmodels.regression.linear_model import OLS, WLS
from statsmodels.stats import multivariate

from regreport.stats.bins import bin_column
from regreport.stats.groups import Groups
from regreport.stats.persistence import allow_for_time
from regreport.stats.score import ScoreTest, either, explained_squares, fitted, hotelling_p, score_test
from regreport.stats.splines import Spline, inverse, knot_count, pieces, polynomial
from regreport.stats.units import INDEPENDENT, Dependence, Periods


def binned(x, weight=None, dependence=INDEPENDENT):
    weight = np.ones(len(x)) if weight is None else weight
    bins = bin_column("x", x, weight)
    return bins, Groups.of(weight, dependence, bins.codes, bins.count + 1)


def slope_test(x, values, **design):
    bins, groups = binned(x, **design)
    return score_test(groups.sums(values), polynomial(bins, 0), polynomial(bins, 1))


def p_of_chi2(statistic, df, rows):
    """A score statistic is rows × R², of which this is the F test."""
    return stats.f.sf(statistic / (rows - statistic) * (rows - df) / df, df, rows - df)


class TestAgainstOracles:
    """Columns have few distinct values here, so that binning loses nothing."""

    @pytest.mark.parametrize("wider", ["ends", "middle"])
    def test_it_is_the_weaker_of_the_plain_and_the_robust_score_test(self, rng, wider):
        x = rng.integers(-10, 11, 300).astype(float)
        spread = 1 + np.abs(x) / 3 if wider == "ends" else 4 - np.abs(x) / 3
        values = 5 + x + 0.003 * x**3 + 0.02 * x**2 + spread * rng.normal(size=300)
        line, cubic = (OLS(values, np.vander(x / 10, columns)).fit() for columns in (2, 4))
        plain = cubic.compare_lm_test(line)[0]
        # Wooldridge's regression of 1 on the products of the residuals and what is new in the columns.
        new = np.column_stack([OLS(x**power, line.model.exog).fit().resid for power in (2, 3)])
        robust = 300 - OLS(np.ones(300), new * line.resid[:, None]).fit().ssr
        bins, groups = binned(x)
        found = score_test(groups.sums(values), polynomial(bins, 1), polynomial(bins, 3))
        assert (robust < plain) == (wider == "ends")
        assert found.df == 2
        assert found.p == pytest.approx(p_of_chi2(min(plain, robust), 2, 298))
        assert stats.chi2.isf(found.p, 2) == pytest.approx(min(plain, robust), rel=0.05)

    def test_size_and_design_effect_follow_from_the_two_variances(self, rng):
        x = rng.integers(-10, 11, 300).astype(float)
        values = 0.3 * x + np.abs(x) * rng.normal(size=300)
        fit, new = OLS(values, np.vander(x, 2)).fit(), x - x.mean()
        noise = np.average((values - values.mean()) ** 2, weights=new**2)
        found = slope_test(x, values)
        assert found.explained == pytest.approx(fit.ess - noise)
        assert found.design_effect == pytest.approx(noise / values.var())
        assert found.noise == pytest.approx(noise)
        assert slope_test(x, rng.normal(size=300) / (1 + np.abs(x))).design_effect == 1

    def test_with_clusters_it_is_hotellings_test_of_their_own_coefficients(self, rng):
        x, clusters = np.tile(np.arange(-10.0, 11), 12), np.repeat(np.arange(12), 21)
        effects = rng.normal(0.5, 1, (12, 3))
        values = (effects[clusters] * np.vander(x / 10, 3)).sum(axis=1) + rng.normal(0, 0.1, len(x))
        own = np.polyfit(x[:21], values.reshape(12, 21).T, 2)[:2].T
        bins, groups = binned(x, dependence=Dependence.of(clusters))
        found = score_test(groups.sums(values), polynomial(bins, 0), polynomial(bins, 2))
        assert found.p == pytest.approx(multivariate.test_mvmean(own).pvalue)

    def test_hotellings_p_is_the_same_from_an_uncentred_covariance(self, rng):
        rows = rng.normal(0.4, 1, (15, 3))
        found = hotelling_p(rows.sum(axis=0), rows.T @ rows, 15, 15)
        assert found == pytest.approx(multivariate.test_mvmean(rows).pvalue)
        assert hotelling_p(np.ones(3), np.eye(3), 3.5) == hotelling_p(np.zeros(3), np.eye(3), 15) == 1

    def test_weights_count_rows_as_kish_does(self, rng):
        x, weight = rng.integers(0, 9, 60).astype(float), rng.lognormal(size=60)
        values = 0.2 * x + rng.normal(size=60)
        new, left = (WLS(column, np.ones(60), weight).fit().resid for column in (x, values))
        terms = weight * new * left
        pooled = np.average(new**2, weights=weight) * np.sum((weight * left) ** 2)
        statistic, rows = terms.sum() ** 2 / max(terms @ terms, pooled), weight.sum() ** 2 / (weight @ weight) - 1
        expected = stats.f.sf(statistic / (1 - statistic / 59) * (rows - 1) / rows, 1, rows - 1)
        for unit in (1e-12, 1, 1e12):
            assert slope_test(x * unit, values * unit, weight=weight).p == pytest.approx(expected)

    def test_the_fit_is_least_squares_with_a_mean_for_rows_without_a_value(self, rng):
        x, values, weight = rng.integers(0, 20, 100).astype(float), rng.normal(size=100), rng.lognormal(size=100)
        x[:10] = np.nan
        bins, groups = binned(x, weight)
        found = fitted(groups.sums(values), polynomial(bins, 2))[bins.codes]
        assert_allclose(found[10:], WLS(values[10:], np.vander(x[10:], 3), weight[10:]).fit().fittedvalues)
        assert_allclose(found[:10], np.average(values[:10], weights=weight[:10]))


class TestUpperBound:
    @pytest.mark.parametrize(("df", "statistic"), [(1, 9.0), (4, 30.0), (4, 900.0)])
    def test_it_inverts_the_noncentral_chi_square(self, df, statistic):
        explained, upper = explained_squares(np.full(df, np.sqrt(3 * statistic / df)), 3 * np.eye(df))
        assert explained == pytest.approx(3 * (statistic - df))
        assert stats.ncx2.cdf(statistic, df, upper / 3) == pytest.approx(0.05)

    @pytest.mark.parametrize("statistic", [1100.0, 1e6])
    def test_it_holds_for_a_very_strong_pattern(self, statistic):
        upper = explained_squares(np.full(4, np.sqrt(statistic / 4)), np.eye(4))[1]
        assert stats.ncx2.cdf(statistic, 4, upper) == pytest.approx(0.05, abs=0.004)

    def test_a_sample_quieter_than_noise_proves_no_more_than_a_usual_one(self):
        usual = explained_squares(np.ones(3), np.eye(3))[1]
        assert explained_squares(np.zeros(3), np.eye(3)) == (0, pytest.approx(usual))

    def test_unequal_variances_get_satterthwaites_degrees_of_freedom(self):
        unit, df = (81 + 1 + 4) / 12, 12**2 / (81 + 1 + 4)
        explained, upper = explained_squares(np.array([6.0, -5, 2]), np.diag([9.0, 1, 2]))
        assert (explained, stats.ncx2.cdf(65 / unit, df, upper / unit)) == pytest.approx((65 - 12, 0.05))

    def test_the_usual_bound_is_that_of_a_pattern_at_the_edge_of_significance(self):
        usual = ScoreTest(1, 0, 0, 3, noise=12).usual_upper
        assert stats.ncx2.cdf(stats.chi2.isf(0.05, 3), 3, usual / 4) == pytest.approx(0.05)

    def test_it_covers_when_one_direction_is_noisier(self, rng):
        variances, truth = np.array([9.0, 1, 1]), np.array([14.0, 3, 3])
        scores = truth + np.sqrt(variances) * rng.normal(size=(1000, 3))
        explained, upper = np.transpose([explained_squares(row, np.diag(variances)) for row in scores])
        assert explained.mean() == pytest.approx(truth @ truth, rel=0.06)
        assert 0.93 < np.mean(upper >= truth @ truth) < 0.99


class TestEdges:
    def test_nothing_new_leaves_nothing_to_test(self, rng):
        bins, groups = binned(np.tile([0.0, 1.0], 20))
        assert score_test(groups.sums(rng.normal(size=40)), polynomial(bins, 1), polynomial(bins, 2)) == ScoreTest(
            1, 0, 0, 0
        )
        assert slope_test(np.full(40, 3.0), rng.normal(size=40)) == ScoreTest(1, 0, 0, 0)

    @pytest.mark.parametrize("value", [0.0, 0.1, 1e9])
    def test_round_off_is_no_pattern(self, value):
        assert slope_test(np.arange(50.0), np.full(50, value)) == ScoreTest(1, 0, 0, 1)

    def test_the_unit_of_a_column_does_not_matter(self, rng):
        bins, groups = binned(rng.normal(size=50))
        sums, null, line = groups.sums(rng.normal(size=50)), polynomial(bins, 0), polynomial(bins, 1)
        assert score_test(sums, null, 1e-9 * line).p == pytest.approx(score_test(sums, null, line).p)

    def test_a_large_offset_hides_no_pattern(self, rng):
        x = rng.normal(size=300)
        values = 0.2 * x + rng.normal(size=300)
        assert slope_test(x, values + 3e5).p == pytest.approx(slope_test(x, values).p, rel=0.01)

    def test_two_directions_need_more_than_two_and_a_half_units(self, rng):
        clusters = np.repeat(np.arange(5), [60, 10, 10, 10, 10])  # 100² / (60² + 4 × 10²)
        bins, groups = binned(rng.normal(size=100), dependence=Dependence.of(clusters))
        assert not score_test(groups.sums(rng.normal(size=100)), polynomial(bins, 0), polynomial(bins, 2)).testable

    def test_a_direction_needs_more_than_one_unit(self, rng):
        x = np.tile(np.arange(20.0), 2)
        one, two = (
            slope_test(x, x + rng.normal(size=40), dependence=Dependence.of(np.arange(40) // rows)) for rows in (40, 20)
        )
        assert (one.testable, one.p, one.upper) == (False, 1, np.inf)
        assert two.testable
        assert not slope_test(np.arange(2.0), np.arange(2.0)).testable

    def test_a_look_at_two_shapes_costs_a_factor_of_two(self):
        simple = ScoreTest(0.01, 5, 20, 1)
        assert either(simple, ScoreTest(0.3, 8, 15, 4, design_effect=2)) == ScoreTest(0.02, 8, 20, 4, design_effect=2)
        assert either(simple, ScoreTest(0.001, 2, 30, 4)) == ScoreTest(0.002, 5, 30, 4)
        assert either(ScoreTest(0.7, 0, 1, 1), ScoreTest(0.8, 0, 1, 4)).p == 1
        assert either(simple, ScoreTest(0.001, 8, 30, 1)) == either(simple, ScoreTest(1, 8, np.inf, 4, False)) == simple


class TestUnderTheNull:
    def test_p_values_of_normal_rows_are_nearly_uniform(self, rng):
        bins, groups = binned(rng.integers(0, 10, 400).astype(float))
        null, line = polynomial(bins, 0), polynomial(bins, 1)
        assert_uniform([score_test(groups.sums(values), null, line).p for values in rng.normal(size=(500, 400))])

    @pytest.mark.parametrize("noise", NOISES)
    @pytest.mark.parametrize("design", ["few rows", "funnel", "weights", "clusters"])
    def test_a_curve_is_seldom_significant(self, rng, noise, design):
        rows, runs = (25 if design == "few rows" else 240), 200
        x, values = rng.lognormal(0, 0.5, rows), NOISES[noise](rng, (runs, rows))
        weight, dependence = None, INDEPENDENT
        if design == "funnel":
            values *= x
        elif design == "weights":
            weight = rng.lognormal(size=rows)
        elif design == "clusters":
            clusters = np.arange(rows) // 6
            x, dependence = x + 2 * rng.random(40)[clusters], Dependence.of(clusters)
            values += NOISES[noise](rng, (runs, 40))[:, clusters]
        bins, groups = binned(x, weight, dependence)
        null, curve = polynomial(bins, 0), Spline.over(bins, knot_count(rows)).basis()
        assert_valid([score_test(groups.sums(sample), null, curve).p for sample in values])

    def test_unrelated_persistent_series_are_seldom_significant(self, rng):
        periods, weight, p_values = Periods(np.arange(400), np.arange(400.0)), np.ones(400), []
        for x, values in autoregression(rng.normal(size=(150, 2, 400)), 0.7):
            p_values.append(slope_test(x.round(), values, dependence=allow_for_time(periods, None, weight, [values])).p)
        assert_valid(p_values)


class TestSplines:
    @pytest.mark.parametrize(
        ("rows", "fewer", "more"), [(30, 3, 4), (100, 4, 5), (250, 5, 7), (1500, 7, 9), (20_000, 9, 13)]
    )
    def test_more_rows_get_more_knots(self, rows, fewer, more):
        assert (knot_count(0), knot_count(rows - 1), knot_count(rows)) == (3, fewer, more)

    def test_a_line_is_in_standard_units(self, rng):
        x = 1e12 + rng.integers(0, 30, 200)
        bins = binned(x)[0]
        assert_allclose(polynomial(bins, 1)[bins.codes, 1], stats.zscore(x - 1e12), atol=1e-9)

    def test_knots_lie_at_quantiles_and_closer_in_the_tails(self):
        bins = binned(np.linspace(0, 1, 6000))[0]
        assert_allclose(Spline.over(bins, 5, even=True).knots, [0, 0.25, 0.5, 0.75, 1], atol=0.009)
        assert_allclose(Spline.over(bins, 5).knots, [0, 0.146, 0.5, 0.854, 1], atol=0.009)
        assert_allclose(Spline.over(bins, 5).knots[[0, -1]], bins.centres[[0, -1]])

    def test_few_values_each_get_a_knot(self):
        assert_allclose(Spline.over(binned(np.repeat([0.0, 1, 2, 4], [97, 1, 1, 1]))[0], 4).knots, [0, 0.25, 0.5, 1])

    def test_the_inverse_is_the_pseudo_inverse(self, rng):
        vectors = rng.normal(size=(4, 2))
        symmetric = vectors @ np.diag([1.0, -50]) @ vectors.T
        assert_allclose(inverse(symmetric), np.linalg.pinv(symmetric, 1e-12))

    def test_standard_units_are_weighted(self, rng):
        x, weight = rng.integers(0, 9, 50) * 1.0, rng.lognormal(size=50)
        bins = binned(x, weight)[0]
        assert_allclose(np.average(polynomial(bins, 2)[bins.codes, :3], axis=0, weights=weight), [1, 0, 1], atol=1e-9)

    def test_pieces_interpolate(self):
        assert_allclose(pieces(np.array([0.5, 2.5]), np.array([0.0, 1, 3])), [[0.5, 0.5, 0], [0, 0.25, 0.75]])

    @pytest.mark.parametrize("knots", [2, 5])
    def test_each_row_gets_the_curve_at_its_own_value(self, rng, knots):
        x = np.append(rng.normal(size=1000), [np.nan] * 5)
        bins = binned(x)[0]
        spline, at = Spline.over(bins, knots), bins.positions()[:-5]
        kink = spline.knots[1] if knots > 2 else 2.0

        def curve(at):
            return 1 + 2 * at - 3 * at**2 + 4 * np.maximum(at - kink, 0)

        coefficients = np.linalg.lstsq(spline.basis(), np.append(curve(bins.centres), 7), rcond=None)[0]
        assert_allclose(spline.per_row(coefficients), np.append(curve(at), [7] * 5), atol=1e-9)

    def test_a_constant_column_gets_a_constant(self):
        assert_allclose(Spline.over(binned(np.ones(9))[0], 3).per_row(np.array([2.0, 5, 7])), 2)
