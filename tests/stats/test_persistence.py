"""Memory, and the blocks of time that allow for it or for overlapping forecasts."""

from dataclasses import replace

import numpy as np
import pytest
from noise import NOISES, assert_valid, autoregression
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import toeplitz
from statsmodels.regression.linear_model import OLS
from statsmodels.tsa.stattools import acf

from regreport.domains.backtest.design import BacktestDesign
from regreport.metrics.design import Design
from regreport.schema.predictions import Backtest, Predictions
from regreport.stats.groups import Groups
from regreport.stats.persistence import allow_for_time, block_inflation, memory, winsorised
from regreport.stats.units import Periods


def periods_of(count, rows_each=1, undated=0):
    return Periods(np.append(np.repeat(np.arange(count), rows_each), np.full(undated, count)), np.arange(count * 1.0))


def memory_of(values):
    return memory(periods_of(len(values)), np.ones(len(values)), values)


def mean_in_time(values):
    weight = np.ones(len(values))
    return Groups.of(weight, allow_for_time(periods_of(len(values)), None, weight, [values])).average(values)


def backtest_of(cutoffs, horizons):
    cutoff, horizon = (grid.ravel() for grid in np.meshgrid(cutoffs, horizons, indexing="ij"))
    return Backtest(None, horizon, cutoff * 1.0, cutoff + horizon * 1.0, np.zeros(len(cutoff)))


class TestMemory:
    @pytest.mark.parametrize("rho", [0.0, 0.5, 0.8])
    def test_it_is_that_of_an_autoregression(self, rng, rho):
        assert memory_of(autoregression(rng.normal(size=100_000), rho)) == pytest.approx(
            (1 + rho) / (1 - rho), rel=0.15
        )

    def test_a_slow_swing_under_noise_gets_the_sum_of_its_correlations(self, rng):
        values = np.sign(np.sin(np.arange(400) / 15) + rng.normal(size=400))
        correlations = acf(values, nlags=100)[1:]
        assert memory_of(values) == pytest.approx(1 + 2 * correlations[: np.argmax(correlations <= 0)].sum())

    def test_a_short_series_gets_kendalls_correction(self):
        values = np.tile(np.repeat([1.0, -1.0], 4), 5)
        first = acf(values, nlags=1)[1]
        rho = first + (1 + 3 * first) / 40
        assert memory_of(values) == memory_of(1e-3 * values) == pytest.approx((1 + rho) / (1 - rho))

    def test_it_has_limits(self):
        assert memory_of(np.zeros(50)) == memory_of(np.tile([1.0, -1.0], 25)) == 1
        assert memory_of(np.arange(200.0)) == pytest.approx(1.99 / 0.01)

    def test_a_heavy_period_counts_no_more_than_a_light_one(self, rng):
        values = np.repeat(np.sign(autoregression(rng.normal(size=100), 0.7)), 2)
        values = np.append(values, -values)
        weight = np.tile(np.repeat(rng.lognormal(size=100), 2), 2)
        assert memory(periods_of(200, 2), weight, values) == pytest.approx(memory_of(values[::2]))

    def test_the_far_ends_are_pulled_in(self):
        values, weight = np.concatenate([[-1e9], np.arange(2.0, 200), [1e9]]), np.arange(1.0, 201)
        clipped = np.clip(values, 2, 198)
        assert_allclose(winsorised(values, weight), clipped - np.average(clipped, weights=weight))
        assert not winsorised(np.append(np.full(199, 0.1), 5), weight).any()


class TestBlocks:
    @pytest.mark.parametrize(("rho", "length"), [(0.0, 1), (0.3, 1), (0.5, 9), (0.9, 20)])
    def test_the_inflation_restores_the_long_run_variance(self, rho, length):
        long_run, shown = (1 + rho) / (1 - rho), toeplitz(rho ** np.arange(length)).sum() / length
        assert block_inflation(long_run, length) == pytest.approx(long_run / shown)

    def test_the_error_of_a_mean_is_that_of_newey_and_west(self, rng):
        values = autoregression(rng.normal(size=10_000), 0.6)
        expected = OLS(values, np.ones(10_000)).fit(cov_type="HAC", cov_kwds={"maxlags": 40}).bse
        assert_allclose(mean_in_time(values).error, expected, rtol=0.07)

    @pytest.mark.parametrize("noise", NOISES)
    @pytest.mark.parametrize("rho", [0.0, 0.4, 0.8])
    def test_a_persistent_mean_is_seldom_significant(self, rng, noise, rho):
        series = autoregression(NOISES[noise](rng, (150, 300)), rho)
        assert_valid([mean_in_time(values).p_value()[0] for values in series])

    def test_blocks_are_runs_of_periods_sized_for_the_most_persistent_series(self, rng):
        periods, weight = periods_of(600, 2, undated=3), np.ones(1203)
        lasting, fresh = autoregression(rng.normal(size=601), 0.5)[periods.codes], rng.normal(size=1203)
        found = allow_for_time(periods, np.arange(1203) % 2, weight, [fresh, lasting])
        longest, count = memory(periods, weight, lasting), found.blocks.count - 3
        assert count == 600 // round(4 * longest - 3)
        assert found.inflation == pytest.approx(block_inflation(longest, 600 / count))
        assert found.clusters.count == 2
        assert set(np.diff(found.blocks.codes)) == {0, 1}
        assert_array_equal(found.blocks.codes[:1200:2], found.blocks.codes[1:1200:2])
        assert np.bincount(found.blocks.codes)[count:].tolist() == [1, 1, 1]
        assert np.ptp(np.bincount(found.blocks.codes)[:count]) <= 2

    def test_a_drift_leaves_eight_blocks_and_a_bounded_inflation(self):
        found = allow_for_time(periods_of(200), None, np.ones(200), [np.arange(200.0)])
        assert (found.blocks.count, found.inflation) == (8, 3)

    @pytest.mark.parametrize(
        ("count", "rows_each", "undated", "blocks"), [(7, 2, 0, []), (8, 2, 0, [8]), (20, 2, 0, [20]), (20, 1, 2, [])]
    )
    def test_without_memory_a_period_is_a_block_if_there_are_enough(self, count, rows_each, undated, blocks):
        periods = periods_of(count, rows_each, undated)
        found = allow_for_time(periods, None, np.ones(len(periods.codes)), [(-1.0) ** periods.codes])
        assert ([units.count for units in found.partitions], found.inflation) == (blocks, 1)

    def test_without_a_time_only_clusters_count(self):
        assert [units.count for units in allow_for_time(None, np.arange(3), np.ones(3), []).partitions] == [3]


def design(backtest, weight=None, clusters=None):
    return (BacktestDesign if backtest else Design)(
        Predictions(None, [], weight, None, clusters=clusters, backtest=backtest)
    )


class TestOverlap:
    @pytest.mark.parametrize("backtest", [None, backtest_of(range(9), [1])])
    def test_one_step_forecasts_do_not_overlap(self, backtest):
        assert design(backtest).separate_rows() is design(backtest).within_series() is None
        assert design(backtest, np.ones(9)).growth(np.arange(9.0)).tolist() == [1] * 9

    @pytest.mark.parametrize(
        ("cutoffs", "kept"),
        [(range(7), [0, 3, 6]), ([0, 2, 4, 6], [0, 4]), ([0, 3, 9], [0, 3, 9]), ([0, 1], [0]), ([5], [5])],
    )
    def test_the_nearest_forecasts_are_thinned_until_their_windows_are_apart(self, cutoffs, kept):
        backtest = backtest_of(cutoffs, [3, 4])
        rows = design(backtest).separate_rows()
        assert backtest.cutoff[rows].tolist() == kept
        assert set(backtest.horizon[rows]) == {3}

    @pytest.mark.parametrize(("apart", "run"), [(1, 6), (2, 3), (6, 1)])
    def test_runs_of_cutoffs_restore_the_variance_of_a_random_walks_errors(self, apart, run):
        backtest = backtest_of(5 + apart * np.arange(12), [1, 6])
        found, shared_shocks = design(backtest).within_series(), np.maximum(6 - apart * np.arange(12), 0)
        assert_array_equal(found.blocks.codes, np.arange(24) // (2 * run))
        long_run, shown = 2 * shared_shocks.sum() - 6, toeplitz(shared_shocks[:run]).sum() / run
        assert found.inflation == pytest.approx(long_run / shown)

    @pytest.mark.parametrize(("power", "allowed"), [(0.5, 0.5), (-1, 0), (2, 1.5)])
    def test_errors_grow_as_a_power_of_the_horizon_whatever_one_gross_miss_does(self, rng, power, allowed):
        backtest, weight = backtest_of(range(100), [1, 2, 4]), rng.lognormal(size=300)
        errors = rng.choice([-3.0, 3.0], 300) * backtest.horizon ** float(power)
        errors[np.abs(errors).argmax()] = 1e9
        expected = backtest.horizon**allowed
        assert_allclose(design(backtest, weight).growth(errors), expected / np.average(expected, weights=weight))

    def test_the_growth_is_a_weighted_fit_to_the_horizons_with_errors(self):
        backtest = backtest_of(range(50), [1, 2, 4, 8])
        sizes, weights = np.array([0, 0.25, 0.75, 0.8]), np.array([1, 1, 9, 4])
        found = design(backtest, np.tile(weights * 1.0, 50)).growth(np.tile(sizes, 50))
        steps, logs = (np.repeat(np.log(column[1:]), weights[1:]) for column in (backtest.horizon[:4], sizes))
        assert np.log2(found[1] / found[0]) == pytest.approx(np.polyfit(steps, logs, 1)[0])

    def test_growth_needs_two_horizons(self):
        assert design(backtest_of(range(5), [3]), np.ones(5)).growth(np.ones(5)).tolist() == [1] * 5
        found = design(backtest_of(range(5), [1, 2]), np.ones(10)).growth(np.tile([1.0, 2], 5))
        assert_allclose(found[:2], [2 / 3, 4 / 3])

    def test_windows_are_counted_from_the_first_cutoff_to_the_last_date(self):
        backtest = backtest_of(range(10, 19), [1, 4])
        assert design(backtest).windows() == (22 - 10) / 4
        assert design(replace(backtest, step=np.nan * backtest.step)).windows() == np.inf
        assert design(None).windows() == design(backtest_of(range(9), [1])).windows() == np.inf

    def test_cutoffs_follow_from_the_horizons_if_they_are_not_given(self):
        backtest = backtest_of([3, 7], [1, 2])
        assert design(replace(backtest, cutoff=None)).cutoffs().times.tolist() == [3, 7]
        assert design(replace(backtest, cutoff=10 * backtest.cutoff)).cutoffs().times.tolist() == [30, 70]
        assert design(replace(backtest, horizon=None)).cutoffs() is None

    @pytest.mark.parametrize(
        ("series", "cutoffs", "horizons", "dates", "expected"),
        [
            (8, 3, [1, 2], 20, (3, True)),
            (8, 9, [1, 2], 20, (9, True)),
            (7, 8, [1, 2], 20, (8, False)),
            (7, 7, [1, 2], 20, (20, False)),
            (7, 3, [1, 2], 7, (7, True)),
            (8, 9, [1], 20, (20, True)),
        ],
    )
    def test_scores_rest_on_cutoffs_and_on_series_if_there_are_enough(self, series, cutoffs, horizons, dates, expected):
        codes = np.arange(series)
        periods, clusters = design(backtest_of(range(cutoffs), horizons), clusters=codes).units(periods_of(dates))
        assert (periods.count, clusters is not None) == expected
        assert design(None, clusters=codes).units(None)[1] is codes
