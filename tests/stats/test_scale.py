"""The scale on which errors are judged."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from regreport.stats.bins import bin_column
from regreport.stats.scale import absolute_scale, power_scale, series_scale


def scale_of(predicted, actual, declared="auto", weight=None):
    weight = np.ones(len(actual)) if weight is None else weight
    return power_scale(bin_column("predicted", predicted, weight), actual, weight, declared)


def signs(rows):
    return (-1.0) ** np.arange(rows)


@pytest.mark.parametrize("rows", [200, 3000])
@pytest.mark.parametrize(("kind", "power"), [("absolute", 0), ("counts", 0.5), ("relative", 1)])
def test_the_power_of_the_spread_is_recovered(rng, rows, kind, power):
    for _ in range(5):
        predicted = np.exp(rng.uniform(3, 7, rows))
        actual = predicted + 0.2 * predicted**power * rng.normal(size=rows)
        assert scale_of(predicted, actual, weight=rng.uniform(0.5, 2, rows)).kind == kind


def test_an_even_spread_is_seldom_given_a_scale(rng):
    predicted = rng.uniform(100, 200, (100, 120))
    assert sum(scale_of(p, p + rng.standard_t(4, 120)).kind != "absolute" for p in predicted) <= 3


@pytest.mark.parametrize(("rows", "kind"), [(100, "absolute"), (10_000, "relative")])
def test_a_slight_funnel_needs_many_rows(rows, kind):
    predicted = np.linspace(100, 150, rows)
    assert scale_of(predicted, predicted * (1 + 0.1 * signs(rows))).kind == kind


def test_a_scale_that_hardly_matters_is_not_chosen():
    predicted = np.linspace(100, 120, 10_000)
    assert scale_of(predicted, predicted * (1 + 0.1 * signs(10_000))).kind == "absolute"


def test_rows_count_by_their_weight():
    predicted, light = np.repeat(np.linspace(100, 1000, 300), 2), np.arange(600) % 2 == 1
    actual = predicted + np.where(light, 50, 0.1 * predicted)
    assert scale_of(predicted, actual, weight=np.where(light, 1e-6, predicted**2 / 1e5)).kind == "relative"
    assert scale_of(predicted, actual, weight=np.where(light, 1, 1e-6)).kind == "absolute"


def test_a_declared_scale_is_used():
    predicted = np.linspace(100, 1000, 600)
    actual = predicted * (1 + 0.1 * signs(600))
    for kind, divisor in [("absolute", 1), ("counts", np.sqrt(predicted)), ("relative", predicted / 100)]:
        found = scale_of(predicted, actual, kind)
        assert (found.kind, found.floor) == (kind, None)
        assert_allclose(found.divisor, divisor)


@pytest.mark.parametrize("floor", [20, 100, 250, 500])
def test_small_predictions_get_the_floor_that_their_errors_show(floor):
    predicted = np.linspace(1, 1000, 6000)
    found = scale_of(predicted, predicted + 0.1 * np.maximum(predicted, floor))
    assert (found.kind, found.floor) == ("relative", pytest.approx(floor, abs=12))
    assert found.floor == float(f"{found.floor:.2g}")
    assert_allclose(found.divisor, np.maximum(predicted, found.floor) / 100)


@pytest.mark.parametrize(("lowest", "floor"), [(5.0, None), (4.9, 20)])
def test_there_is_no_floor_unless_a_prediction_is_far_below_it(lowest, floor):
    predicted = np.append(lowest, np.repeat([20.0, 40, 80, 160], 100))
    assert scale_of(predicted, 1.1 * predicted).floor == floor


@pytest.mark.parametrize(("predicted", "floor"), [([-3, -1], 2), ([0, 0], 1), ([0, 0.4, 0.4, 0.4], 0.4)])
def test_a_declared_scale_never_divides_by_zero(predicted, floor):
    predicted = np.repeat(predicted, 40).astype(float)
    found = scale_of(predicted, predicted + signs(len(predicted)), "relative")
    assert found.floor == floor
    assert_allclose(found.divisor, floor / 100)


def test_exact_predictions_need_no_scale():
    assert scale_of(np.arange(100.0), np.arange(100.0)).kind == "absolute"


class TestSeries:
    def scale(self, spreads, rows=20, offsets=0.0, instead_of=None):
        series = np.repeat(np.arange(len(spreads)), rows)
        residual = (offsets + np.array(spreads) * signs(rows)[:, None]).T.ravel()
        return series_scale(series, residual, 0.5 + series, instead_of or absolute_scale(len(series)))

    def test_very_unequal_series_each_get_their_mean_absolute_error(self):
        found = self.scale([0.0, 0.5, 10, 100])
        assert found.kind == "series"
        assert_allclose(found.divisor[::20], [1, 0.5, 10, 100])

    @pytest.mark.parametrize(("ratio", "kind"), [(2.7, "absolute"), (2.75, "series")])
    def test_two_series_must_differ_by_a_factor_of_e(self, ratio, kind):
        assert self.scale([0.1, 0.1 * ratio]).kind == kind

    def test_rows_count_by_their_weight_within_a_series(self):
        series, residual, weight = (
            np.repeat([0, 1], 20),
            np.tile([1.0, -1, 99, -99], 10),
            np.tile([1, 1, 0.001, 0.001], 10),
        )
        weight[20:] = 1
        found = series_scale(series, residual, weight, absolute_scale(40))
        assert_allclose(found.divisor[[0, -1]], [1.099 / 1.001, 50])

    def test_short_series_get_no_scale(self):
        assert self.scale([1.0, 10, 100], rows=19).kind == "absolute"

    def test_a_series_that_is_off_is_not_a_wider_one(self):
        assert self.scale([1.0, 1, 1], offsets=np.array([0, 0, 100])).kind == "absolute"

    def test_a_scale_that_evens_the_series_out_is_kept(self):
        predicted = np.repeat([10.0, 100, 1000], 20)
        relative = scale_of(predicted, 1.1 * predicted, "relative")
        assert self.scale([1.0, 10, 100], instead_of=relative) is relative
