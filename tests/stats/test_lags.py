"""Correlations from one period to the next."""

import numpy as np
import pytest
from noise import NOISES, assert_valid, autoregression
from scipy import stats
from statsmodels.regression.linear_model import OLS
from statsmodels.stats.sandwich_covariance import cov_cluster
from statsmodels.tsa.stattools import acf

from regreport.stats.lags import PeriodSums, across_periods, within_series
from regreport.stats.units import Periods


def rows_of(table, weight=None):
    """The table has a row for each series and a column for each period."""
    series, period = np.divmod(np.arange(table.size), table.shape[1])
    weight = np.ones(table.size) if weight is None else weight.ravel()
    centred = table.ravel() - np.average(table.ravel(), weights=weight)
    return Periods(period, np.arange(table.shape[1] * 1.0)), series, centred, weight


def across(table, weight=None):
    periods, _, centred, weight = rows_of(np.atleast_2d(table), weight)
    sums = (periods.sums(terms) for terms in (weight * centred, weight, weight**2))
    return across_periods(PeriodSums(periods.times, *sums, np.average(centred**2, weights=weight), weight.sum(), True))


def within(table, weight=None):
    return within_series(*rows_of(table, weight))


def p_value(lag):
    return 2 * stats.t.sf(abs(lag.value) / lag.error, lag.df)


class TestAcrossPeriods:
    def test_it_is_the_autocorrelation_with_its_bias_taken_out(self, rng):
        values = autoregression(rng.normal(size=80), 0.6)
        found, standard = across(values), stats.zscore(values)
        assert found.value == pytest.approx(acf(values, adjusted=True, nlags=1)[1] + 1 / 80)
        assert found.error == pytest.approx(stats.sem(standard[1:] * standard[:-1]))
        assert (found.df, found.variance_share) == (78, pytest.approx(1))

    def test_it_concerns_the_means_and_says_how_much_they_carry(self, rng):
        table = autoregression(rng.normal(size=60), 0.6) + rng.normal(size=(5, 60))
        weight = np.repeat(rng.uniform(0.1, 0.9, (5, 1)), 60, axis=1)
        found, means = across(table, weight), np.average(table, axis=0, weights=weight)
        assert found.value == pytest.approx(across(means).value)
        assert found.variance_share == pytest.approx(
            means.var() / np.average((table - means.mean()) ** 2, weights=weight)
        )

    def test_its_value_and_error_have_limits(self):
        found = across(np.tile([1.0, -1.0], 101)[:-1][:200])
        assert (found.value, found.error) == (-0.99, pytest.approx(0.9 / np.sqrt(199)))
        assert across(np.repeat([1.0, -1.0], 200)).value == 0.99

    def test_it_needs_twelve_periods_with_weight(self, rng):
        values = rng.normal(size=12)
        assert across(values).df == 10
        assert across(values, np.arange(12.0)) is across(np.ones(30)) is None


class TestWithinSeries:
    @pytest.mark.parametrize("shape", [(40, 12), (3, 60), (20, 5)])
    @pytest.mark.parametrize("common", [0, 2])
    def test_pairs_are_clustered_by_series_and_by_period(self, rng, shape, common):
        shocks = rng.normal(size=shape) + common * rng.normal(size=shape[1])
        table = autoregression(shocks, 0.7) + 3 * rng.normal(size=(shape[0], 1))
        own, variances = table - table.mean(axis=1, keepdims=True), table.var(axis=1, ddof=1, keepdims=True)
        products = (own[:, 1:] * own[:, :-1] + variances / shape[1]) / variances.mean()
        fit = OLS(products.ravel(), np.ones(products.size)).fit()
        fewer, more = sorted(np.indices(products.shape).reshape(2, -1), key=np.max)
        first, second = cov_cluster(fit, more).item(), max(0, (cov_cluster(fit, fewer) - fit.cov_HC1).item())
        found = within(table)
        assert found.value == pytest.approx(fit.params[0])
        assert found.error == pytest.approx(max(np.sqrt(first + second), 0.9 / np.sqrt(products.size)))
        assert found.df == pytest.approx((first + second) ** 2 / (first**2 / more.max() + second**2 / fewer.max()))
        assert found.variance_share == pytest.approx(own.var() / table.var())

    def test_short_series_are_not_made_to_look_correlated(self, rng):
        assert abs(within(rng.normal(size=(5000, 3)) + rng.normal(size=(5000, 1))).value) < 0.02

    def test_rows_are_averaged_by_period_and_those_without_time_or_weight_left_out(self, rng):
        table = autoregression(rng.normal(size=(2, 30)), 0.5)
        periods, series, centred, _ = rows_of(table)
        shift, weight = rng.normal(size=60), rng.uniform(0.1, 1, 60)
        codes = np.concatenate([periods.codes, periods.codes, [30, 5]])
        values = np.concatenate([centred + 3 * shift, centred - shift, [99, 99]])
        weight, series = np.concatenate([weight, 3 * weight, [1, 0]]), np.concatenate([series, series, [0, 2]])
        found = within_series(Periods(codes, periods.times), series, values, weight)
        assert found.value == pytest.approx(within(table).value)

    @pytest.mark.parametrize(
        ("shape", "enough"), [((50, 2), False), ((11, 12), False), ((12, 3), True), ((1, 12), False), ((1, 13), True)]
    )
    def test_it_needs_twelve_units_and_series_of_three(self, rng, shape, enough):
        assert (within(rng.normal(size=shape)) is not None) == enough

    def test_constant_series_have_no_correlation(self):
        assert within(np.repeat([[1.0], [3.0]], 30, axis=1)) is None


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize("shape", [(1, 20), (4, 60), (40, 4)])
def test_independent_errors_are_seldom_correlated(rng, noise, shape):
    tables = NOISES[noise](rng, (250, *shape)) * rng.uniform(0.5, 2, (shape[0], 1))
    weight = rng.lognormal(0, 0.5, shape)
    assert_valid([p_value(within(table + np.arange(shape[0])[:, None], weight)) for table in tables])
    if shape[1] > 12:
        assert_valid([p_value(across(table, weight)) for table in tables])
