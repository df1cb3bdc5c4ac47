"""Means, ratios, shares and medians with their intervals, against SciPy and statsmodels and in simulation."""

import numpy as np
import pytest
from noise import NOISES, assert_uniform, assert_valid
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from statsmodels.regression.linear_model import OLS, WLS

from regreport.schema.checks import Metric
from regreport.stats.confidence import ALPHA, ERRORS_IN_AN_INTERVAL, ONE_SIDED_Z
from regreport.stats.estimates import Estimate, Scores
from regreport.stats.groups import Groups
from regreport.stats.units import Dependence

SAMPLES = 2000


def estimate(value, error=1.0, df=20.0, skew=0.0):
    return Estimate(np.array([value]), np.array([error]), np.array([df]), skew)


def ends(scores):
    return [scores.low[0], scores.high[0]]


def samples(rows, weight=None, cluster_rows=None):
    """Many samples at once, each a group."""
    index = np.arange(SAMPLES * rows)
    dependence = Dependence.of(index // cluster_rows if cluster_rows else None)
    return Groups.of(np.ones(len(index)) if weight is None else weight, dependence, index // rows, SAMPLES)


def test_intervals_and_one_sided_bounds_are_at_95_percent():
    assert stats.norm.sf(ERRORS_IN_AN_INTERVAL / 2) == pytest.approx(0.025, abs=2e-5)
    assert ALPHA == 0.05
    assert stats.norm.sf(ONE_SIDED_Z) == pytest.approx(0.05, abs=2e-5)


class TestMeans:
    @pytest.mark.parametrize("rows", [2, 3, 25])
    def test_without_skew_it_is_students_test(self, rng, rows):
        values = rng.normal(-0.4, 1, rows)
        found, expected = Groups.of(np.ones(rows)).average(values), stats.ttest_1samp(values, 0)
        assert_allclose(found.p_value(), expected.pvalue)
        assert_allclose(ends(found.interval()), expected.confidence_interval(0.95))
        assert_allclose(found.farthest(), np.abs(expected.confidence_interval(0.9)).max())

    def test_clusters_of_one_size_give_the_interval_of_statsmodels(self, rng):
        clusters = np.arange(120) // 10
        values = rng.normal(size=12)[clusters] + rng.normal(size=120)
        fit = OLS(values, np.ones(120)).fit(cov_type="cluster", cov_kwds={"groups": clusters}, use_t=True)
        found = Groups.of(np.ones(120)).under(Dependence.of(clusters)).average(values)
        assert_allclose(ends(found.interval()), fit.conf_int()[0])

    def test_weights_give_whites_error_for_kishs_number_of_rows(self, rng):
        values, weight = rng.normal(size=50), rng.lognormal(size=50)
        fit, rows = WLS(values, np.ones(50), weight).fit(), weight.sum() ** 2 / (weight @ weight)
        found = Groups.of(weight).average(values)
        assert_allclose([found.value, found.error], [fit.params, fit.HC0_se * np.sqrt(rows / (rows - 1))])
        assert_allclose(found.df, rows - 1)

    def test_a_group_gets_what_its_rows_would_get_alone(self, rng):
        values, weight, codes = rng.exponential(size=90), rng.lognormal(size=90), rng.integers(0, 3, 90)
        whole = Groups.of(weight, Dependence.of(np.arange(90) // 3))
        for measure in (
            lambda groups: groups.average(values, skewed=True).interval(),
            lambda groups: groups.ratio(values, values + weight).interval(),
            lambda groups: groups.proportion(values > 1),
            lambda groups: groups.median(values),
        ):
            together = measure(whole.by(codes, 4))
            for code in range(3):
                alone = measure(whole.weighted(codes == code))
                assert_allclose(ends(alone), [together.low[code], together.high[code]])

    def test_rows_without_weight_are_no_members(self):
        groups = Groups.of(np.array([2.0, 0, 0.5, 1]))
        assert [rows.tolist() for rows in groups.members()] == [[0, 2, 3]]
        assert [rows.tolist() for rows in groups.by(np.array([1, 0, 1, 0]), 3).members()] == [[3], [0, 2], []]

    def test_a_tally_leaves_out_rows_without_weight(self):
        groups, marked = Groups.of(np.array([2.0, 0, 0.5, 1])), np.array([True, True, True, False])
        assert groups.tally(marked).tolist() == [2]
        assert groups.by(np.array([1, 0, 1, 0]), 3).tally(marked).tolist() == [0, 2, 0]

    @pytest.mark.parametrize(("weight", "clusters"), [([1, 1, 1], np.zeros(3, int)), ([20, 1, 1], None)])
    def test_one_unit_gives_neither_interval_nor_evidence(self, weight, clusters):
        found = Groups.of(np.array(weight, float), Dependence.of(clusters)).average(np.array([5.0, 6, 7]), skewed=True)
        assert np.isnan([*ends(found.interval()), *ends(found.log_interval())]).all()
        assert found.p_value() == 1

    def test_without_an_error_anything_but_zero_is_certain(self):
        assert estimate(0.0, 0.0).p_value() == 1
        assert estimate(1e-9, 0.0, skew=-0.5).p_value() < 1e-100

    def test_a_log_interval_is_students_for_the_logarithm(self):
        assert_allclose(np.log(ends(estimate(4.0, 2.0).log_interval())), stats.t.interval(0.95, 20, np.log(4), 0.5))
        assert np.isfinite(ends(estimate(1e-9).log_interval())).all()


class TestSkew:
    def test_it_is_that_of_the_rows_over_the_root_of_their_number(self, rng):
        values = rng.exponential(size=80)
        assert_allclose(Groups.of(np.ones(80)).average(values, skewed=True).skew, stats.skew(values) / np.sqrt(80))

    @pytest.mark.parametrize("sign", [1, -1])
    def test_a_mean_that_persists_is_less_skewed(self, sign):
        values = sign * np.arange(9.0) ** 3
        found = Groups.of(np.ones(9), Dependence(inflation=4)).average(values, skewed=True)
        assert_allclose(found.skew, stats.skew(values) / 3 / 4**1.5)

    def test_copies_of_a_row_in_one_cluster_change_nothing(self, rng):
        values, weight, clusters = rng.exponential(size=30) - 1.3, rng.uniform(1, 2, 30), np.arange(150) // 5
        once = Groups.of(weight).average(values, skewed=True)
        copied = Groups.of(weight[clusters], Dependence.of(clusters)).average(values[clusters], skewed=True)
        assert_allclose(ends(copied.interval()), ends(once.interval()))
        assert_allclose(copied.p_value(), once.p_value())

    def test_the_interval_is_longer_toward_the_tail(self):
        student, term = stats.t.ppf(0.975, 20), 0.3 * (2 * 1.959964**2 + 1) / 6
        assert_allclose(ends(estimate(0.0, 2.0, skew=0.3).interval()), [-2 * student, 2 * (student + term)])
        assert_allclose(ends(estimate(0.0, 2.0, skew=-0.3).interval()), [-2 * (student + term), 2 * student])

    @pytest.mark.parametrize("sign", [1, -1])
    def test_halls_transform_applies_away_from_the_tail(self, sign):
        t, skew = -3.0, 0.2
        hall = t + skew * t**2 / 3 + skew**2 * t**3 / 27 + skew / 6
        assert_allclose(estimate(sign * t, skew=sign * skew).p_value(), 2 * stats.t.cdf(hall, 20))
        assert_allclose(estimate(sign * t, skew=-sign * skew).p_value(), 2 * stats.t.cdf(t, 20))

    def test_a_larger_estimate_is_always_stronger_evidence(self):
        values = -np.linspace(0.3, 40, 400)
        p = Estimate(values, np.ones(400), np.full(400, 20.0), 1.0).p_value()
        assert (np.diff(p) < 0).all()
        assert_allclose(p[-1], 2 * stats.t.sf(40 / 3 - 1 / 6, 20))
        assert estimate(-0.1, skew=1.0).p_value() == 1


class TestUnderTheNull:
    def test_p_values_of_normal_rows_are_uniform(self, rng):
        assert_uniform(samples(6).average(rng.normal(size=6 * SAMPLES)).p_value())

    @pytest.mark.parametrize("noise", NOISES)
    @pytest.mark.parametrize("design", ["rows", "weights", "clusters"])
    def test_a_mean_is_seldom_significant(self, rng, noise, design):
        size = 120 * SAMPLES
        values = NOISES[noise](rng, size)
        if design == "clusters":
            values, groups = 0.3 * values + np.repeat(NOISES[noise](rng, size // 3), 3), samples(120, cluster_rows=3)
        else:
            groups = samples(120, rng.lognormal(0, 0.7, size) if design == "weights" else None)
        found = groups.average(values, skewed=True)
        interval = found.interval()
        assert_valid(found.p_value())
        assert 0.935 < np.mean((interval.low < 0) & (interval.high > 0)) < 0.98

    @pytest.mark.parametrize("cluster_rows", [None, 4])
    def test_intervals_of_shares_medians_and_ratios_cover(self, rng, cluster_rows):
        size = 80 * SAMPLES
        groups = samples(80, rng.uniform(0.5, 2, size), cluster_rows)
        normal = np.repeat(rng.normal(size=size), cluster_rows or 1)[:size] * 0.8 + 0.6 * rng.normal(size=size)
        bottom = rng.uniform(1, 3, size)
        for scores, truth in [
            (groups.proportion(normal < stats.norm.ppf(0.2)), 0.2),
            (groups.median(np.exp(normal)), 1),
            (groups.ratio(bottom * (3 + normal), bottom).interval(), 3),
        ]:
            assert 0.935 < np.mean((scores.low <= truth) & (truth <= scores.high)) < 0.985


class TestRatios:
    def test_the_error_is_that_of_a_weighted_mean_of_the_rows_ratios(self, rng):
        top, bottom = rng.normal(size=40), rng.lognormal(size=40)
        found, expected = Groups.of(np.full(40, 2.0)).ratio(top, -bottom), Groups.of(bottom).average(-top / bottom)
        assert_allclose(ends(found.interval()), ends(expected.interval()))

    def test_a_divisor_of_both_signs_counts_its_rows_by_their_sizes(self):
        top, bottom = np.array([1.0, 5, -2, 4]), np.array([3.0, -1, 2, 2])
        found, units = Groups.of(np.ones(4)).ratio(top, bottom), 8**2 / 18
        error = np.linalg.norm(top - 8 / 6 * bottom) / 6 * np.sqrt(units / (units - 1))
        assert_allclose([found.value, found.error, found.df], [[8 / 6], [error], [units - 1]])

    def test_two_rows_have_one_degree_of_freedom(self):
        assert Groups.of(np.ones(2)).ratio(np.array([1.0, 2]), np.array([2.0, 3])).df == 1

    def test_a_cluster_that_holds_most_of_the_divisor_leaves_no_interval(self, rng):
        clusters = np.arange(100) // 10
        bottom = np.where(clusters == 0, 1000.0, 1.0)
        assert np.isnan(Groups.of(np.ones(100), Dependence.of(clusters)).ratio(rng.random(100), bottom).error)


class TestShares:
    @pytest.mark.parametrize("hits", [0, 1, 11, 29, 30])
    def test_the_interval_is_clopper_and_pearsons(self, hits):
        found = Groups.of(np.full(30, 0.1)).proportion(np.arange(30) < hits)
        assert_allclose(ends(found), stats.binomtest(hits, 30).proportion_ci(), atol=1e-9)

    def test_persistence_makes_rows_worth_fewer_trials(self):
        assert_allclose(Groups.of(np.ones(30), Dependence(inflation=1.5)).share(np.arange(30) < 6), [[0.2], [20]])

    @pytest.mark.parametrize(("hit_clusters", "worth"), [(4, 9), (0, 10), (10, 10)])
    def test_rows_that_agree_within_clusters_are_worth_their_clusters(self, hit_clusters, worth):
        clusters = np.arange(200) // 20
        found = Groups.of(np.ones(200), Dependence.of(clusters)).share(clusters < hit_clusters, 0.01)
        assert_allclose(found, [[hit_clusters / 10], [worth * (stats.norm.ppf(0.005) / stats.t.ppf(0.005, 9)) ** 2]])

    def test_clusters_are_worth_from_one_trial_to_all_their_rows(self):
        rows = np.arange(40)
        assert Groups.of(np.ones(40), Dependence.of(rows // 4)).share(rows % 2 == 0)[1] == 40
        assert Groups.of(np.ones(40), Dependence.of(rows // 40)).share(rows % 2 == 0)[1] == 1
        assert Groups.of(np.ones(40), Dependence.of(rows // 20)).share(rows < 20)[1] == 1


class TestMedians:
    def test_the_interval_is_that_of_the_sign_test(self, rng):
        values = rng.permutation(100).astype(float)
        found = Groups.of(np.ones(100)).median(values)
        assert found.value == 49.5
        assert_allclose(ends(found), stats.quantile_test(values).confidence_interval(), atol=1)

    def test_ties_at_the_median_do_not_narrow_it(self):
        values = np.concatenate([np.arange(-44.0, 0), np.zeros(12), np.arange(1.0, 45)])
        assert ends(Groups.of(np.ones(100)).median(values)) == [-4, 4]

    def test_fewer_than_six_rows_give_no_interval(self):
        """All of five rows lie on one side of the median in 1 of 16 samples."""
        found = Groups.of(np.ones(11), codes=np.repeat([0, 2], [5, 6]), count=3).median(np.arange(11.0))
        assert_array_equal(
            [found.value, found.low, found.high], [[2, 0, 7.5], [np.nan, np.nan, 5], [np.nan] * 2 + [10]]
        )

    @pytest.mark.parametrize("level", [0.2, 0.9])
    def test_any_quantile_has_the_interval_of_its_binomial_share(self, level):
        found = Groups.of(np.ones(200)).quantile(np.arange(200.0), level)
        reach = stats.t.ppf(0.975, 199) * np.sqrt(level * (1 - level) / 199)
        assert_allclose(ends(found), np.floor(200 * (level + np.array([-reach, reach]))))

    @pytest.mark.parametrize("level", [0.1, 0.9])
    @pytest.mark.parametrize("rows", [28, 29])
    def test_an_outer_quantile_needs_rows_enough_to_have_one_beyond_it(self, level, rows):
        found = Groups.of(np.ones(rows)).quantile(np.arange(rows * 1.0), level)
        assert np.isfinite(found.low[0]) == (0.9**rows <= 0.05)

    def test_clusters_widen_it_to_that_of_their_own_shares_below_the_median(self):
        values = np.arange(400.0)
        found = Groups.of(np.ones(400), Dependence.of(np.arange(400) // 20)).median(values)
        shares = stats.ttest_1samp((values < 200).reshape(20, 20).mean(axis=1), 0).confidence_interval()
        assert_allclose(ends(found), np.floor(400 * np.array(shares)))


class TestScores:
    scores = Scores(np.array([2.0, 2.0, np.inf]), np.array([1.0, np.nan, 0]), np.array([5.0, 3.0, 1]))

    def test_a_negative_factor_swaps_the_ends(self):
        assert self.scores.scaled(-2, 1).metrics()[0] == Metric(-3, -9, -1)
        assert self.scores.scaled(2).within(3, 8).metrics()[0] == Metric(4, 3, 8)

    def test_a_root_is_taken_of_the_value_and_of_both_ends(self):
        assert Scores(*np.array([[9.0], [4], [25]])).root().metrics() == [Metric(3, 2, 5)]

    def test_what_is_not_a_number_is_null(self):
        assert self.scores.metrics()[1:] == [Metric(2), Metric(None, note="Undefined: too large to compute.")]
        assert Scores.bare(np.array([2.0])).metrics() == [Metric(2)]

    def test_a_reason_for_no_value_comes_before_other_notes(self):
        first = np.array([True, False, False])
        noted = self.scores.noted(np.ones(3, bool), "early").noted(np.ones(3, bool), "late").undefined(first, "why")
        assert noted.metrics()[:2] == [Metric(None, note="why"), Metric(2, note="early")]
