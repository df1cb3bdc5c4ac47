"""What every check is given, and the figures of the places that it names."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from prepared import case_of, levels, swing
from pytest import approx

from regreport.checks import places, prepare
from regreport.checks.case import pattern_limit, unusable
from regreport.checks.examined import Region
from regreport.checks.skips import CONSTANT, FEW_ROWS, FEW_VALUES, SAME_ERROR
from regreport.checks.slopes import Slopes
from regreport.schema.checks import Side
from regreport.schema.findings import Skip
from regreport.schema.predictions import Labels
from regreport.stats.bins import bin_column
from regreport.stats.units import Units


def test_the_signal_is_centred_by_weight_and_keeps_its_first_sum_of_squares(rng):
    errors, weight = rng.normal(-2, 3, 40), rng.uniform(0.5, 2, 40)
    case, mean = case_of(errors, columns={"w": weight}, weight="w"), np.average(errors, weights=weight)
    assert case.signal.mean == approx(mean) and case.signal.values == approx(errors - mean)
    assert case.variance == approx(np.average((errors - mean) ** 2, weights=weight))
    left = case.corrected(0.75 * case.signal.values, [])
    assert left.signal.values == approx((errors - mean) / 4) and left.variance == case.variance


@pytest.mark.parametrize(
    ("predicted", "negative", "limit"), [(1000, 0, 0.02), (4, 0, 0.01), (4, 2, 0.01), (4, 3, 0.02)]
)
def test_a_pattern_matters_from_a_twentieth_of_the_mean_of_a_target_that_is_seldom_negative(predicted, negative, limit):
    case = case_of(2 * swing(200), float(predicted))
    actual = np.where(np.arange(200) < negative, -1.0, case.data.actual)
    level = prepare._mean_actual(actual, case.scale, case.kept)
    assert level == (approx(actual.mean()) if negative < 3 else np.inf)
    assert pattern_limit(case if negative < 3 else replace(case, mean_actual=level)) == approx(limit)


def test_the_level_is_on_the_error_scale():
    case = case_of(np.repeat([20.0, 200], 30) * (1 + swing(60)), np.repeat([100.0, 1000], 30), scale="relative")
    assert case.scaled == approx(20 * (1 + swing(60))) and case.mean_actual == approx(120)


@pytest.mark.parametrize(
    ("precision", "error", "exact"),
    [(np.float64, 1e-12, True), (np.float64, -1e-9, False), (np.float32, -1e-5, True), (np.float32, 1e-2, False)],
)
def test_a_row_is_exact_within_the_precision_of_its_prediction(precision, error, exact):
    predicted = -np.linspace(100.1, 900.7, 30).astype(precision).astype(float)
    round_off, found = prepare._round_off(bin_column("p", predicted, np.ones(30)), np.full(30, error))
    assert found.tolist() == [exact] * 30
    assert round_off / 900.7 == approx(1e-14 if precision is np.float64 else 2.4e-7, rel=1e-6, abs=0)


def test_whole_numbers_far_from_zero_are_not_taken_for_single_precision():
    predicted = 16_000_000 + np.arange(31.0)
    round_off, exact = prepare._round_off(bin_column("p", predicted, np.ones(31)), np.ones(31))
    assert round_off == approx(30e-5) and not exact.any()


@pytest.mark.parametrize(
    ("errors", "obstacle", "flat"),
    [
        (swing(9), Skip(FEW_ROWS, 10), Skip(FEW_ROWS, 10)),
        (swing(10), None, None),
        (np.full(20, 3), None, Skip(SAME_ERROR)),
    ],
)
def test_why_no_check_can_run(errors, obstacle, flat):
    case = case_of(errors, 100.0 + np.arange(len(errors)))
    assert (case.obstacle, case.flat, unusable(case, case.prediction)) == (obstacle, flat, flat)


def test_why_a_column_cannot_be_used():
    def known(rows):
        return np.where(np.arange(40) < rows, np.arange(40), np.nan)

    columns = {"nine": known(9), "ten": known(10), "twenty": known(20), "tiny": np.arange(40) * 1e-20}
    case = case_of(swing(40), 1000.3 + 1e-13 * (np.arange(40) // 10), columns, features=list(columns))
    reasons = [unusable(case, column) for column in (case.prediction, *case.features)]
    assert reasons == [Skip(CONSTANT), Skip(FEW_VALUES, 10), None, None, None]
    (gaps,) = case.gaps
    assert gaps.region(0).where == [Side("twenty", low=None, high=None)]
    assert gaps.region(1).where == [Side("twenty", levels=["(missing)"])]
    assert gaps.region(1).rows().tolist() == [False] * 20 + [True] * 20


def test_a_short_exposure_counts_by_its_total_and_a_long_one_by_its_root():
    years = np.tile([0.25, 0.25, 0.25, 0.25, 4], 4)
    case = case_of(swing(20) * years, 10 * years, {"years": years}, exposure="years")
    assert case.misses == approx(swing(20) * np.where(years < 1, 0.25, 2))
    assert case_of(swing(20), columns={"years": years}, weight="years").misses == approx(swing(20))


def test_gross_errors_weigh_nothing_and_are_never_sampled(rng):
    case = case_of(np.append(1e4, rng.normal(size=399)))
    assert case.kept.weight.tolist() == [0] + [1] * 399 and sorted(case.sample(399)) == list(range(1, 400))
    assert len(case.sample(100)) == approx(100, abs=25) and 0 not in case.sample(100)


@pytest.mark.parametrize(("codes", "same"), [([2, 2, 0, 1], True), ([2, 0, 0, 1], False), ([1, 1, 0, 0], False)])
def test_a_segment_is_the_clusters_if_it_parts_the_rows_alike(codes, same):
    assert prepare._are_the_same(np.array(codes), Units.of(np.array([0, 0, 1, 2]))) == same


def test_blocks_of_space_are_sized_on_what_the_shrunken_means_of_the_levels_leave():
    case = case_of(swing(80), columns={"g": levels([20, 60])}, segments="g")
    examined = prepare.Examined.of(case.data, 1)
    left = prepare._beyond_columns(np.repeat([4.0, -8], [20, 60]), np.ones(80), examined, case.data)
    assert left == approx(np.repeat([2, -2], [20, 60]))


class TestDependence:
    @staticmethod
    def panel(rng, series, days=40, **options):
        day, owner = np.divmod(np.arange(series * days), series)
        columns = {"day": day, "owner": owner, "half": owner % 2}
        return case_of(rng.normal(size=len(day)), columns=columns, cluster="owner", **options)

    @pytest.mark.parametrize(
        ("series", "days", "clusters", "groupings"), [(8, 40, True, 2), (7, 40, False, 1), (7, 7, True, 1)]
    )
    def test_a_few_series_over_time_are_taken_as_given(self, rng, series, days, clusters, groupings):
        dependence = self.panel(rng, series, days, time="day").kept.dependence
        assert (dependence.clusters is not None, len(dependence.groupings)) == (clusters, groupings)

    def test_a_segment_that_is_the_clusters_is_compared_over_rows(self, rng):
        case = self.panel(rng, 8, segments=["owner", "half"])
        assert [column.groups.units[0] for column in case.segments] == approx([40, 4])
        assert case.clusters.groups.count == 8 and self.panel(rng, 30, days=1).clusters is None

    @pytest.mark.parametrize(("days", "segments", "judged"), [(20, "half", 1), (19, "half", 0), (20, "owner", 0)])
    def test_series_are_levels_if_they_are_long_enough_and_no_segment_already(self, rng, days, segments, judged):
        case = self.panel(rng, 4, days, segments=segments)
        design = SimpleNamespace(
            data=case.data, series=Labels(case.data.clusters, list("abcd")), within_series=lambda: None
        )
        assert len(prepare._series(design, case.settings, case.kept)) == judged

    @pytest.mark.parametrize(
        ("options", "zeros", "kind"),
        [
            ({"scale": "auto", "time": "day"}, False, "series"),
            ({"scale": "auto", "time": "day"}, True, "absolute"),
            ({"scale": "auto"}, False, "absolute"),
            ({"time": "day"}, False, "absolute"),
        ],
    )
    def test_series_over_time_get_their_own_scales_unless_mostly_zero(self, rng, options, zeros, kind):
        day, owner = np.divmod(np.arange(160), 4)
        errors = np.where(zeros & (day % 2 == 0), -1, 10.0**owner * rng.uniform(size=160))
        assert case_of(errors, 1.0, {"day": day, "owner": owner}, cluster="owner", **options).scale.kind == kind


class TestPlaces:
    @pytest.mark.parametrize("sign", [1, -1])
    def test_a_place_has_its_mean_in_both_scales(self, sign):
        predicted, percent = np.repeat([100.0, 1000], 30), sign * np.repeat([20, 10], 30) + 5 * swing(60)
        case = case_of(predicted * percent / 100, predicted, scale="relative")
        (place,) = places.measure_places(case, None, [Region([])], by_loss=True)
        assert (place.residual.value, place.scaled.value) == approx((60 * sign, 15 * sign))
        assert (place.share, place.scaled_share) == approx(
            (60 * sign / (550 + 60 * sign), 15 * sign / (100 + 15 * sign))
        )
        assert (place.rows, place.direction, place.shift) == (60, "under" if sign > 0 else "over", None)

    def test_a_place_whose_actuals_are_zero_has_no_share(self):
        case = case_of(np.repeat([-5, 1], 20), 5.0, {"g": levels([20, 20])}, segments="g")
        (column,) = case.segments
        found = places.measure_places(case, column, [column.region(0), column.region(1)], by_loss=True)
        assert [place.share for place in found] == [None, approx(1 / 6)]

    @pytest.mark.parametrize("sign", [1, -1])
    def test_under_a_loss_a_place_and_the_rest_are_off_by_their_best_shift(self, sign):
        errors = sign * np.concatenate([np.tile([1, 1, 1, -5], 6), np.tile([-2, -2, -2, 4], 6)])
        case = case_of(errors, columns={"g": levels([24, 24])}, segments="g", loss="mae")
        (column,) = case.segments
        by_loss, plain = (places.measure_places(case, column, [column.region(0)], by_loss=b)[0] for b in (True, False))
        assert (by_loss.shift.value, by_loss.direction) == (sign, "under" if sign > 0 else "over")
        assert plain.shift is None and plain.direction != by_loss.direction
        assert places.mean_outside(case, [column.region(0)]) == -2 * sign

    def test_the_rest_is_the_weighted_mean_outside_every_region(self):
        columns = {"g": levels([10, 10, 10, 10]), "w": np.repeat([1, 1, 1, 3], 10)}
        case = case_of(np.repeat([5, 7, 2, -2], 10), columns=columns, segments="g", weight="w")
        assert places.mean_outside(case, [case.segments[0].region(level) for level in (0, 1)]) == approx(-1)

    @pytest.mark.parametrize(
        ("curve", "spans"),
        [
            ([3, 1, -1, -2, -2, 0.2], [(0, 1), (3, 5)]),  # half of a swing's mean square marks its core
            ([3, -3, 2, -2.5, 1, 1], [(0, 1), (1, 2), (3, 4)]),
            ([-10, 2.3, 0, 0, 2.2, 0], [(0, 1), (1, 2)]),
        ],
    )
    def test_the_swings_of_a_curve_are_the_cores_of_its_three_largest(self, curve, spans):
        bins = bin_column("x", np.repeat(np.arange(6.0), 10), np.ones(60))
        assert places.swings(bins, bins.weight, np.append(curve, 0.0)) == spans

    def test_a_swing_of_few_rows_is_widened_both_ways_and_then_overlaps_no_other(self):
        bins = bin_column("x", np.repeat(np.arange(7.0), 4), np.ones(28))
        assert places.swings(bins, bins.weight, np.array([0, 0, 0, 5, -4, 0, 0, 0.0])) == [(2, 5)]

    @pytest.mark.parametrize(("edge", "reach", "moved"), [(8, 2, 10), (12, 2, 10), (13, 1, 13), (0, 5, 0), (30, 5, 30)])
    def test_an_edge_moves_to_the_roundest_cut_in_reach(self, edge, reach, moved):
        bins = bin_column("x", np.arange(30.0), np.ones(30))
        bins = replace(bins, steps=np.where(np.arange(1, 30) % 10, 1.0, 10.0))
        assert places._rounder(bins, edge, reach) == moved


class TestSlopesOfALoss:
    def test_a_pinball_loss_has_a_slope_for_each_side_and_any_between_them_at_a_tie(self):
        errors = np.tile([2.0, -3, 0, 1], 5)
        slopes = case_of(errors, metrics={"cost": "max(3 * residual, -residual)"}, loss="cost").slopes
        assert slopes.least == approx(np.tile([3, -1, -1, 3], 5)) and slopes.most == approx(np.tile([3, -1, 3, 3], 5))
        assert slopes.tied.tolist() == (errors == 0).tolist() and slopes.has_many_ties

    def test_the_slopes_of_a_smooth_loss_are_put_on_the_error_scale(self):
        predicted, percent = np.repeat([100.0, 1000], 30), np.tile([10, -20, 15], 20)
        case = case_of(
            predicted * percent / 100, predicted, metrics={"cost": "residual ** 2"}, loss="cost", scale="relative"
        )
        slopes = Slopes.of(case.loss, predicted, case.scale, case.kept)
        assert slopes.least == approx(2 * percent) and not slopes.has_many_ties

    def test_ties_are_taken_so_that_each_groups_mean_is_nearest_zero(self):
        errors = np.repeat([1, 0, -1, 0, 1, -1], [4, 8, 8, 4, 6, 6])
        case = case_of(errors, columns={"g": levels([12, 12, 12])}, segments="g", loss="mae")
        groups = case.segments[0].groups
        assert case.slopes.nearest_zero(groups) == approx(np.repeat([1, -0.5, -1, 1, 1, -1], [4, 8, 8, 4, 6, 6]))

    def test_ties_alone_make_no_pattern(self):
        errors = np.repeat([1, 0, -1, 0], [30, 70, 10, 90])
        case = case_of(errors, columns={"g": levels([100, 100])}, segments="g", loss="mae")
        values = case.slopes.least_patterned(case.kept, case.segments)
        assert values == approx(np.repeat([1, -3 / 7, -1, 1 / 9], [30, 70, 10, 90]), abs=0.005)
