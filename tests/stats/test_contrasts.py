"""Differences between levels, against Welch's test and the analysis of variance, and the correction for many tests."""

from itertools import permutations

import numpy as np
import pytest
from noise import NOISES, assert_valid
from numpy.testing import assert_allclose
from scipy import stats

from regreport.stats.contrasts import contrast_levels, likeness_within
from regreport.stats.groups import Groups
from regreport.stats.multiplicity import penalties
from regreport.stats.units import Dependence


def levels_of(sizes, weight=None, clusters=None):
    codes = np.repeat(np.arange(len(sizes)), sizes)
    return Groups.of(np.ones(len(codes)) if weight is None else weight, Dependence.of(clusters), codes, len(sizes))


def contrast(*samples, unjudged=None):
    return contrast_levels(levels_of(list(map(len, samples))).sums(np.concatenate(samples)), unjudged)


def exactly(mean, rows, sd=1.0):
    return mean + sd * stats.zscore(np.arange(rows), ddof=1)


class TestContrasts:
    def test_a_small_wide_level_gets_welchs_test(self, rng):
        small, large = rng.normal(2, 3, 25), rng.normal(0, 1, 200)
        found, welch = contrast(small, large), stats.ttest_ind(small, large, equal_var=False)
        assert_allclose(found.gap / found.error, [welch.statistic, -welch.statistic])
        assert_allclose(found.df, welch.df)
        assert_allclose([*found.p_values(), found.overall_p()], welch.pvalue)
        assert_allclose(found.margin(0.05), np.ptp(welch.confidence_interval()) / 2)

    def test_a_small_narrow_level_must_pass_the_pooled_test_too(self):
        small, large = exactly(0.4, 25, 0.01), exactly(0, 200)
        error = np.concatenate([small, large]).std() * np.sqrt(1 / 25 + 1 / 200)
        found = contrast(small, large)
        assert_allclose(found.error, error)
        assert_allclose(found.p_values(), 2 * stats.norm.sf(0.4 / error))
        assert_allclose(found.margin(0.01), stats.norm.isf(0.005) * error)

    def test_with_clusters_it_is_welchs_test_of_their_means(self, rng):
        clusters = np.arange(300) // 10
        values = rng.normal(size=30)[clusters] + rng.normal(size=300)
        means = values.reshape(30, 10).mean(axis=1)
        found = contrast_levels(levels_of([80, 220], clusters=clusters).sums(values))
        assert_allclose(found.p_values(), stats.ttest_ind(means[:8], means[8:], equal_var=False).pvalue)

    def test_levels_that_span_all_the_clusters_have_all_of_them(self, rng):
        values = np.tile(rng.normal(size=100), 2)
        found = contrast_levels(levels_of([100, 100], clusters=np.arange(200) % 10).sums(values))
        assert_allclose(found.df, 18)

    def test_a_gap_is_from_the_weighted_mean_of_all_other_rows(self, rng):
        values, weight = rng.normal(size=95), rng.lognormal(size=95)
        found = contrast_levels(levels_of([30, 60, 5], weight).sums(values))
        expected = np.average(values[:30], weights=weight[:30]) - np.average(values[30:], weights=weight[30:])
        assert found.gap[0] == pytest.approx(expected)

    def test_the_explained_squares_are_those_between_less_those_of_noise(self):
        means, rows = np.array([0.0, 0.5, 2]), np.array([30, 50, 20])
        between = rows @ (means - np.average(means, weights=rows)) ** 2
        assert contrast(*(exactly(m, n, 2) for m, n in zip(means, rows, strict=True))).explained == pytest.approx(
            between - 2 * 2**2
        )
        assert contrast(exactly(1, 30), exactly(1, 30)).explained == 0

    def test_only_levels_with_enough_rows_and_units_are_judged(self, rng):
        found = contrast(exactly(9, 19), exactly(0, 20), exactly(9, 50), exactly(0, 50), np.ones(1), unjudged=2)
        assert found.judged.tolist() == [False, True, False, True, False]
        assert (found.p_values() == 1).tolist() == [True, False, True, False, True]
        assert not contrast(exactly(0, 100), exactly(9, 19)).judged.any()
        assert contrast(exactly(0, 100)).overall_p() == 1

    @pytest.mark.parametrize(
        ("sizes", "judged"),
        [([40, 60, 60], [False, True, True]), ([40, 120], [False, False]), ([60, 100], [True, True])],
    )
    def test_a_level_needs_three_clusters_and_so_do_the_other_rows(self, rng, sizes, judged):
        groups = levels_of(sizes, clusters=np.arange(160) // 20)
        assert contrast_levels(groups.sums(rng.normal(size=160))).judged.tolist() == judged

    def test_five_uneven_clusters_can_be_just_enough(self, rng):
        clusters = np.repeat(np.arange(10), [60, 10, 10, 10, 10] * 2)  # 100² / (60² + 4 × 10²) = 2.5 in each level
        found = contrast_levels(levels_of([100, 100], clusters=clusters).sums(np.tile(rng.normal(size=100), 2)))
        assert found.judged.all()
        assert_allclose(found.df, 2 * 1.5)

    def test_the_unit_of_the_weights_does_not_matter(self, rng):
        values, weight = rng.normal(size=90), rng.lognormal(size=90)
        plain, tiny = (contrast_levels(levels_of([30] * 3, unit * weight).sums(values)) for unit in (1, 1e-9))
        assert_allclose(tiny.p_values(), plain.p_values())

    def test_constant_levels(self):
        assert contrast(np.ones(30), np.ones(30)).overall_p() == 1
        assert contrast(np.ones(50), np.zeros(50)).overall_p() == pytest.approx(2 * stats.norm.sf(10), abs=0)


class TestCorrections:
    @pytest.mark.parametrize(("others", "price"), [([400], 1), ([400, 5], 2), ([40] * 9 + [5] * 3, 2 * 10)])
    def test_one_level_that_is_off_pays_for_all_that_were_judged(self, others, price):
        found = contrast(exactly(0.8, 40), *(exactly(0, rows) for rows in others))
        assert found.overall_p() == pytest.approx(price * found.p_values().min(), abs=0)

    @pytest.mark.parametrize("spread", [0.01, 3.0])
    def test_a_gap_at_its_reach_is_just_significant(self, spread):
        found = contrast(exactly(0.5, 30, spread), *[exactly(0, 60)] * 4)
        assert found.margin(5 * found.p_values()[0])[0] == pytest.approx(0.5)

    def test_many_levels_each_a_little_off_get_the_analysis_of_variance(self):
        samples = [exactly(0.015 * (-1) ** level, 5000 + 1000 * level) for level in range(8)]
        assert contrast(*samples).overall_p() == pytest.approx(2 * stats.f_oneway(*samples).pvalue, rel=0.01)
        assert contrast(*[exactly(0, 30)] * 3).overall_p() == 1

    @pytest.mark.parametrize("counts", [{"model": 7}, {"model": 5, "columns": 200, "search": 1}])
    def test_the_budgets_share_alpha_equally_and_spend_all_of_it(self, counts):
        found = penalties(budget for budget, count in counts.items() for _ in range(count))
        assert_allclose([count / found[budget] for budget, count in counts.items()], 1 / len(counts))


class TestLikeness:
    def test_it_is_the_sum_over_all_pairs_within_levels(self, rng):
        groups = levels_of([2, 3, 4, 1] * 15, rng.uniform(1, 2, 150))
        values = rng.uniform(-1, 1, 150) + 0.5 * rng.choice([-1, 1], 60)[groups.codes]
        terms, weight = groups.weight * values, groups.weight
        products, variances, pair_weight = 0, np.zeros(60), 0
        for level in range(60):
            for i, j in permutations(np.flatnonzero(groups.codes == level), 2):
                products, pair_weight = products + terms[i] * terms[j], pair_weight + weight[i] * weight[j]
                variances[level] += 2 * (terms[i] * terms[j]) ** 2
        error, df = np.sqrt(variances.sum()), variances.sum() ** 2 / (variances @ variances)
        found = likeness_within(groups, values)
        assert found.df == 1
        assert found.p == pytest.approx(stats.chi2.sf(df + products / error * stats.chi2.std(df), df))
        assert_allclose(
            [found.explained, found.upper], (products + np.array([0, 1.645 * error])) / pair_weight * weight.sum()
        )

    def test_it_recovers_the_variance_between_levels(self, rng):
        groups = levels_of([3] * 4000)
        found = likeness_within(groups, rng.normal(size=12_000) + 0.5 * rng.normal(size=4000)[groups.codes])
        assert found.explained / 12_000 == pytest.approx(0.25, rel=0.15)

    def test_rows_that_are_unlike_are_no_evidence(self):
        found = likeness_within(levels_of([2] * 8), np.tile([1.0, -1.0], 8))
        assert (found.p, found.explained) == (1, 0)
        assert found.upper == pytest.approx(1.645 * np.sqrt(8 * 4))

    def test_it_needs_pairs_of_independent_rows_in_many_levels(self):
        values = np.tile([1.0, -1.0], 20)
        assert likeness_within(levels_of([1] * 40), values) is None
        assert likeness_within(levels_of([2] * 7), values[:14]) is None
        assert likeness_within(levels_of([2] * 20), 0 * values) is None
        assert likeness_within(levels_of([2] * 20, clusters=np.arange(40) % 20), values) is None


@pytest.mark.parametrize("noise", NOISES)
class TestUnderTheNull:
    @pytest.mark.parametrize("design", ["three levels", "spreads", "weights", "clusters"])
    def test_levels_seldom_differ(self, rng, noise, design):
        sizes = [200, 170, 30] if design == "three levels" else [120, 80, 60, 60, 40, 40]
        weight = rng.lognormal(size=400) if design == "weights" else None
        clusters = np.arange(400) // 5 if design == "clusters" else None
        groups, values = levels_of(sizes, weight, clusters), NOISES[noise](rng, (200, 400))
        if design == "spreads":
            values *= np.array([1, 2, 0.5, 1, 2, 0.2])[groups.codes]
        elif design == "clusters":
            values += rng.normal(size=(200, 80))[:, clusters]
        assert_valid([contrast_levels(groups.sums(sample)).overall_p() for sample in values])

    def test_rows_of_a_level_are_seldom_alike(self, rng, noise):
        sizes = rng.integers(1, 8, 200)
        groups = levels_of(sizes, rng.uniform(0.5, 2, sizes.sum()))
        values = NOISES[noise](rng, (500, sizes.sum())) * rng.uniform(0.5, 1.5, 200)[groups.codes]
        scores = [likeness_within(groups, sample - np.average(sample, weights=groups.weight)) for sample in values]
        assert sum(score is not None for score in scores) > 250
        assert_valid([score.p for score in scores if score])
