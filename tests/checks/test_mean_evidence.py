"""The evidence of the checks of the mean, against arithmetic."""

from dataclasses import replace

import numpy as np
import pytest
from prepared import Z, case_of, levels, swing
from pytest import approx
from scipy import stats

from regreport.checks.mean import bias, boxes, cluster_offsets, curves, pocket, segments
from regreport.checks.skips import FEW_ROWS, NO_LEVEL
from regreport.schema.checks import Check, Metric, Place, Side
from regreport.schema.findings import Skip
from regreport.settings.declared import Settings
from regreport.stats.contrasts import likeness_within

both_signs = pytest.mark.parametrize("sign", [1, -1])


class TestBias:
    @both_signs
    @pytest.mark.parametrize("predicted", [1000.0, 5.0])
    def test_it_is_a_t_test_against_the_lower_of_two_limits(self, sign, predicted):
        errors = sign * 0.5 + np.tile([-3, -1, 1, 3], 15)
        found, error = bias.measure(case_of(errors, predicted), None, 0.01), stats.sem(errors)
        level, farthest = predicted + sign * 0.5, 0.5 + stats.t.ppf(0.95, 59) * error
        limit = min(np.sqrt(0.02 * 5.25), 0.05 * level)
        assert found.p == approx(stats.ttest_1samp(errors, 0).pvalue)
        assert (found.effect, found.effect_high) == approx((0.25 / 5.25, farthest**2 / (farthest**2 + 5)))
        assert (found.size, found.bound, found.enough) == approx(
            (0.5 / limit, farthest / limit, (2 * Z * error / limit) ** 2)
        )
        assert (found.detail.farthest, found.detail.share) == approx((farthest, farthest / level))

    @both_signs
    @pytest.mark.parametrize(
        ("small", "large", "in_rows", "in_total"),
        [(9, 9, True, True), (16, -2, True, False), (16, -4, True, False), (-9, 9, False, True)],
    )
    def test_off_the_absolute_scale_the_total_must_allow_it_or_show_it(self, sign, small, large, in_rows, in_total):
        predicted, percent = np.repeat([100.0, 1000], 100), sign * np.repeat([small, large], 100) + 10 * swing(200)
        case = case_of(predicted * percent / 100, predicted, scale="relative")
        found = bias.measure(case, None, 0.01)
        assert (found.detail.in_rows, found.detail.in_total) == (in_rows, in_total)
        rows, total = (case.kept.average(errors, skewed=True) for errors in (percent, case.residual))
        row_limit, total_limit = (np.sqrt(0.02 * np.mean(errors**2)) for errors in (percent, case.residual))
        ends = total.interval(0.1)
        possible = max(ends.high[0] if sign > 0 else -ends.low[0], 0) / total_limit
        size = min(abs(percent.mean()) / row_limit, possible) if in_rows else abs(total.value[0]) / total_limit
        assert found.size == approx(size)
        assert found.p == approx(2 * (rows if in_rows else total).p_value()[0], rel=1e-6, abs=0)

    @pytest.mark.parametrize(
        ("low", "high", "like_medians"),
        [
            ([9, -1] * 5, [9, -1] * 5, True),
            ([9, 9, 9, 9, 0, 0, 0, 0, -1, -1], [9, 9, 9, 9, 0, 0, 0, 0, -1, -1], True),
            ([9] * 6 + [-1] * 4, [9] * 6 + [-1] * 4, False),
            ([9] * 4 + [-1] * 6, [9] * 4 + [-1] * 6, False),
            ([9] * 8 + [-1] * 2, [9] * 2 + [-1] * 8, False),
        ],
    )
    def test_predictions_look_like_medians_if_half_the_actuals_lie_on_each_side_throughout(
        self, low, high, like_medians
    ):
        case = case_of(low * 6 + high * 6, np.repeat([100.0, 200], 60))
        assert bias.measure(case, None, 0.01).detail.like_medians == like_medians

    @both_signs
    @pytest.mark.parametrize(
        ("mean", "reach", "cited", "suspected"),
        [(0.15, 0.1, True, True), (0.13, 0.1, True, False), (0.15, 0.2, False, False)],
    )
    def test_a_large_mean_error_in_the_metrics_is_not_ruled_out(self, sign, mean, reach, cited, suspected):
        metric = Metric(sign * mean, sign * mean - reach, sign * mean + reach)
        found = bias.measure(replace(case_of(swing(400)), mean_error=metric), None, 0.01)  # the limit is √0.02
        assert (found.detail.mean_error == metric, found.suspected, found.bound >= 1) == (cited, suspected, suspected)

    def test_under_a_loss_it_is_the_mean_slope(self):
        found = bias.measure(case_of(np.tile([1, 2, 3, -6], 25), loss="mae"), None, 0.01)
        assert (found.effect, found.size, found.detail.share) == (approx(0.25), approx(0.5 / 0.02**0.5), None)
        assert bias.measure(case_of(np.tile([1, 2], 20), loss="mae"), None, 0.01).effect == approx(1)

    @pytest.mark.parametrize(
        ("share", "effect", "loss", "gross"),
        [
            (-0.1, 0, None, True),
            (0.09, 0.5, None, False),
            (None, 0.1, None, True),
            (None, 0.09, None, False),
            (0.5, 0.5, "mae", False),
        ],
    )
    def test_a_gross_bias_is_a_tenth_of_the_actual_or_else_of_the_squared_error(self, share, effect, loss, gross):
        place = Place([], 100, Metric(1), "under", Metric(1), scaled_share=share)
        assert (
            bias.is_gross(Check("bias", None, "problem", "", effect=effect, places=[place]), Settings(loss=loss))
            == gross
        )


class TestSegments:
    @staticmethod
    def measured(offsets, sizes=None, predicted=1000.0, alpha=0.01, **options):
        sizes = sizes or [40] * len(offsets)
        case = case_of(
            np.repeat(offsets, sizes) + swing(sum(sizes)), predicted, {"g": levels(sizes)}, segments="g", **options
        )
        return case, segments.measure(case, case.segments[0], alpha)

    @both_signs
    def test_levels_are_set_against_the_median_one_and_named_by_their_weighted_squares(self, sign):
        offsets, sizes = sign * np.array([0, 0.1, -0.1, 2, -3]), np.array([60, 60, 80, 80, 20])
        case, found = self.measured(offsets, list(sizes))
        spread, overall = case.residual.std(), case.residual.mean()
        between = sizes @ ((offsets - overall) ** 2 - (1 - sizes / 300) / (sizes - 1)) / 300
        assert found.marks.flagged.tolist() == [False, False, False, True, True]
        assert (found.effect, found.size, found.share) == approx((3 / spread, 12 / spread, between / spread**2))
        highest = abs(offsets[4] - case.residual[:280].mean()) + Z * found.marks.contrasts.error[4]
        assert (found.effect_high, found.bound) == approx((highest / spread, 4 * highest / spread))
        assert [region.where[0].levels for region in found.regions] == [["d"], ["e"]]
        assert found.detail == segments.LevelsOff(5, 2, approx(sign * -62 / 220))

    def test_many_levels_that_are_each_a_little_off_count_by_the_spread_between_them(self):
        _, found = self.measured([0.4, -0.4] * 6 + [0], alpha=1e-4)
        assert not found.marks.outside.any() and len(found.regions) == 1
        assert (found.effect, found.size) == approx((found.share**0.5, 4 * found.share**0.5))

    @both_signs
    @pytest.mark.parametrize(
        ("odd", "reference"), [(0.2, Side("g", levels=["e"])), (-1.4, Side("g", levels=["e"])), (-1.6, None), (6, None)]
    )
    def test_a_level_that_stands_out_by_being_right_is_the_reference(self, sign, odd, reference):
        _, found = self.measured(sign * np.array([3, 3, 3, 3, odd]))
        assert found.detail.reference == reference
        assert found.marks.flagged.tolist() == [bool(reference)] * 4 + [not reference]

    @both_signs
    @pytest.mark.parametrize(
        ("offsets", "sizes", "flagged"), [([3, -1], [60, 20], 0), ([1, 3], [60, 20], 1), ([2, 0, 0], [40, 12, 12], 0)]
    )
    def test_of_two_levels_or_of_one_and_the_rest_the_gap_is_the_whole(self, sign, offsets, sizes, flagged):
        case, found = self.measured(sign * np.array(offsets), sizes)
        assert np.flatnonzero(found.marks.flagged).tolist() == [flagged]
        assert found.effect == approx(abs(offsets[0] - offsets[1]) / case.residual.std())

    def test_where_noise_dwarfs_the_mean_a_tenth_of_it_matters(self):
        _, found = self.measured([0, 0, 0.3], predicted=1.9)
        assert found.marks.limit == approx(0.2)

    @pytest.mark.parametrize(("offset", "alpha", "used"), [(3, 0.001, 0.006), (0, 0.001, 0.0005), (0, 0.1, 0.006)])
    def test_the_level_of_the_control_limits(self, offset, alpha, used):
        assert self.measured([0, 0, offset], alpha=alpha)[1].marks.alpha == approx(used)

    def test_small_levels_are_judged_together_as_a_second_look(self):
        case, found = self.measured([0.5, -0.5] * 10, [10] * 20)
        score = likeness_within(case.segments[0].groups, case.signal.values)
        between = np.sqrt((25 - 12.5) / 90 / 1.25)  # the mean product of two rows of a level, over the variance
        assert found.detail.too_small and (found.p, found.effect, found.size) == approx(
            (2 * score.p, between, 4 * between)
        )
        assert (found.effect_high, found.bound) == approx((np.sqrt(score.upper / 250), 4 * np.sqrt(score.upper / 250)))
        assert self.measured([1, -1], [10, 10])[1] == Skip(NO_LEVEL, 20)

    @pytest.mark.parametrize(("large", "off", "together"), [(40, 1, True), (40, 0, False), (200, 1, False)])
    def test_they_speak_for_the_column_if_they_hold_most_rows_and_differ(self, large, off, together):
        _, found = self.measured([0] + [off, -off] * 9, [large] + [10] * 18)
        assert bool(found.detail and found.detail.too_small) == together


class TestClusters:
    @staticmethod
    def measured(offsets, rows):
        owner = np.repeat(np.arange(len(offsets)), rows)
        case = case_of(np.repeat(offsets, rows) + swing(len(owner)), columns={"owner": owner}, cluster="owner")
        return cluster_offsets.measure(case, case.clusters, 0.01)

    def test_many_have_their_intraclass_correlation(self):
        found = self.measured([1, -1] * 10, 10)
        error = np.sqrt(20 * 2 * (20**2 - 5 * 16)) / (20 * 90) / 2
        assert (found.effect, found.size) == approx((4 / 9, 4 / 9 / 0.2))
        assert (found.effect_high, found.bound) == approx((4 / 9 + Z * error, (4 / 9 + Z * error) / 0.2))

    def test_a_few_are_compared_one_by_one(self):
        found, share = self.measured([1, -1] * 2, 30), (1 - 0.75 / 29) / 2
        assert (found.effect, found.size) == approx((share, share / 0.2)) and found.harmless


class TestCurves:
    X = np.repeat(np.arange(10.0), 10)

    @both_signs
    def test_a_slope_gives_the_calibration_and_the_outer_fifths(self, sign):
        case = case_of(sign * 0.2 * (self.X - 4.5) + swing(100), 500 + 2 * self.X)
        found = curves.measure_slope(case, case.prediction, 0.01)
        assert found.detail == curves.Slope(sign > 0, approx(1 + sign * 0.1))
        assert [self.X[region.rows()].mean() for region in found.regions] == [0.5, 8.5]

    def test_a_slope_is_described_by_its_halves_where_the_fifths_contradict_it(self):
        case = case_of(
            np.repeat([1, 1, -4, -4, -4, 4, 4, 4, -1, -1], 10) + swing(100), columns={"x": self.X}, features="x"
        )
        found = curves.measure_slope(case, case.features[0], 0.05)
        assert found.detail == curves.Slope(True, None)
        assert [self.X[region.rows()].mean() for region in found.regions] == [2, 7]

    @pytest.mark.parametrize(("square", "cube", "shape"), [(1, 0.6, "u"), (-1, 0.6, "arch"), (1, 0.9, "other")])
    def test_a_curve_is_a_parabola_if_that_explains_most_of_it(self, square, cube, shape):
        terms = np.linalg.qr(np.vander(self.X, 4, increasing=True))[0]
        pattern = 30 * (square * terms[:, 2] * np.sign(terms[0, 2]) + cube * terms[:, 3]) + self.X
        case = case_of(pattern + swing(100), columns={"x": self.X}, features="x")
        assert curves.measure_curvature(case, case.features[0], 0.01).detail.shape == shape

    @pytest.mark.parametrize(("clusters", "knots"), [(6, 3), (15, 5), (60, 7)])
    def test_a_spline_has_a_knot_for_every_three_clusters_at_most(self, clusters, knots):
        case = case_of(swing(300), 100.0 + np.arange(300), {"owner": np.arange(300) % clusters}, cluster="owner")
        assert len(curves.spline_for(case.prediction).knots) == knots


class TestPockets:
    @staticmethod
    def case(corners, rows=40):
        columns = {"x": np.repeat([0.0, 0, 1, 1], rows), "y": np.repeat([0.0, 1, 0, 1], rows)}
        return case_of(np.repeat(corners, rows) + swing(4 * rows), columns=columns, features=["x", "y"])

    @both_signs
    @pytest.mark.parametrize(("opposite", "named"), [(0, [3]), (1.8, [3]), (2.2, [3, 0]), (-3, [3])])
    def test_the_worst_corner_is_named_and_its_opposite_if_half_as_far_off(self, sign, opposite, named):
        corners = sign * np.array([opposite, -1, -1, 4])
        found = pocket.measure(self.case(corners), None, 0.01)
        assert [np.flatnonzero(region.rows())[0] // 40 for region in found.regions] == named
        assert found.detail == pocket.Interaction(("x", "y"), approx(np.delete(corners, named).mean()))

    def test_its_share_is_that_of_the_interaction_less_noise(self):
        case = self.case([0, 0, 0, 4])  # the interaction is ±1 in every row, and it and the noise are left
        assert pocket.measure(case, None, 0.01).effect == approx((160 - 2) / 640)

    def test_its_p_value_pays_for_every_box(self):
        case = self.case([0, 0, 0, 0.8])
        axes = [boxes.axis_of(column) for column in case.features]
        (box,) = boxes.scan_pairs(axes, case.signal.values, case.kept.weight)
        once, thrice = (pocket._test(case, box, tried, 1e-9).p for tried in (1, 3))
        assert box.tried == 1 and thrice == approx(3 * once) and once == approx(0.012, abs=0.003)

    @pytest.mark.parametrize(("rows", "found"), [(12, True), (11, False)])
    def test_every_corner_needs_twelve_rows_however_heavy(self, rows, found):
        sizes = [40, 40, 40, rows]
        columns = {"x": np.repeat([0, 0, 1, 1], sizes), "y": np.repeat([0, 1, 0, 1], sizes)}
        errors, columns["w"] = np.repeat([0, 0, 0, 3], sizes) + swing(120 + rows), np.repeat([1, 1, 1, 2], sizes)
        case = case_of(errors, columns=columns, features=["x", "y"], weight="w")
        assert isinstance(pocket.measure(case, None, 0.01), Skip) != found

    def test_it_needs_a_hundred_rows(self):
        assert pocket.measure(self.case([0, 0, 0, 4], 24), None, 0.01) == Skip(FEW_ROWS, 100)

    def test_of_too_many_columns_it_keeps_those_that_the_prediction_follows(self, monkeypatch):
        x, y, z = (np.arange(160) // step % 2 * 1.0 for step in (2, 4, 8))
        case = case_of(swing(160), 100 + x - 5 * y + 3 * z, {"x": x, "y": y, "z": z}, features=list("xyz"))
        monkeypatch.setattr(pocket, "MOST_COLUMNS", 3)
        assert [column.name for column in pocket.searched(case)] == ["predicted", "y", "z"]

    def test_each_condition_of_a_number_selects_the_rows_that_it_describes(self):
        x = np.append(np.repeat(np.arange(8.0), 12), [np.nan] * 4)
        axis = boxes.axis_of(case_of(swing(100), columns={"x": x}, features="x").features[0])
        spans = []
        for condition in (condition for split in axis.splits for condition in split):
            low, high = condition.side.low or -np.inf, condition.side.high or np.inf
            assert condition.steps[axis.codes].tolist() == ((low <= x) & (x < high)).tolist()
            spans.append(tuple(np.flatnonzero(condition.steps)[[0, -1]]))
        outer = [span for cut in range(1, 8) for span in ((cut, 7), (0, cut - 1))]
        assert spans == outer + [(i, i + 1) for i in range(1, 6)] + [(i, i + 3) for i in range(1, 4)]

    @pytest.mark.parametrize(("count", "splits", "sides"), [(2, 1, 2), (4, 4, 2), (17, 15, 1)])
    def test_the_largest_levels_are_each_set_against_the_others(self, count, splits, sides):
        labels = levels(range(10, 10 + count))
        axis = boxes.axis_of(case_of(swing(len(labels)), columns={"g": labels}, segments="g").segments[0])
        assert [len(split) for split in axis.splits] == [sides] * splits and axis.splits[0][0].side.levels == [
            labels[-1]
        ]
        for condition in (condition for split in axis.splits for condition in split):
            assert condition.steps[axis.codes].tolist() == np.isin(labels, condition.side.levels).tolist()
        assert sides == 1 or (axis.splits[0][1].side.but == labels[-1]) == (count > 2)
