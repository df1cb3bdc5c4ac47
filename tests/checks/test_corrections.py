"""Corrections of the mean: what they take out, what they would gain, and what is at stake."""

from dataclasses import replace

import numpy as np
import pytest
from prepared import DEFINITIONS, case_of, levels, result_of, swing
from pytest import approx
from scipy import stats
from sklearn.linear_model import PoissonRegressor

from regreport.checks.attribution import Attributed
from regreport.checks.evidence import Evidence
from regreport.checks.examined import Region
from regreport.checks.mean import causes, corrections, headroom, loss_gains, remedies, stakes
from regreport.checks.mean.bias import Bias
from regreport.checks.mean.corrections import Correction
from regreport.checks.model import unexamined
from regreport.checks.result import run
from regreport.schema.checks import CheckRef
from regreport.stats.groups import Groups

both_signs = pytest.mark.parametrize("sign", [1, -1])


def by_level(offsets, sizes, predicted=1000.0, **options):
    """Each level is off by so much, give or take 1."""
    errors = np.repeat(offsets, sizes) + swing(sum(sizes))
    return case_of(errors, predicted, {"g": levels(sizes)}, segments="g", **options)


def rmse_gain(saved, errors):
    return 1 - np.sqrt(1 - saved / (errors @ errors))


class TestFits:
    def test_a_levels_mean_is_shrunk_by_two_rows(self):
        case = by_level([3, -1], [10, 30])
        assert corrections.along(case, case.segments[0]) == approx(np.repeat([30 / 12, -30 / 32], [10, 30]))

    @both_signs
    @pytest.mark.parametrize("scale", ["absolute", "relative"])
    @pytest.mark.parametrize("is_factor", [True, False])
    def test_a_bias_is_taken_out_as_the_amount_or_the_factor_that_it_is(self, sign, scale, is_factor):
        predicted, step = np.repeat([100.0, 400], 30), sign * (0.12 if is_factor else 12)
        errors = step * (predicted if is_factor else 1) + swing(60)
        case = case_of(errors, predicted, scale=scale)
        assert corrections.without_bias(case, []).signal.values == approx(swing(60) / case.scale.divisor)
        correction, gain = corrections.of_the_bias(case)
        assert correction == Correction(is_factor, step, 2) and gain == approx(
            rmse_gain(errors @ errors - 60, errors), abs=0.01
        )

    @both_signs
    def test_no_factor_is_offered_that_would_deepen_the_bias(self, sign):
        predicted = np.append(np.linspace(10, 300, 98), [5000, 5000])  # the last two set the factor, and not the total
        case = case_of(sign * np.append(predicted[:98] / 10, [-200, -200]), predicted, scale="relative")
        case = replace(case, kept=case.everyone)
        assert corrections._overall(case)[0] and corrections.of_the_bias(case) is None

    @both_signs
    def test_a_correction_follows_the_mean_residual_and_there_is_none_without_a_bias(self, sign):
        predicted = np.repeat([100.0, 1000], [90, 10])
        errors = sign * np.repeat([10, -20], [90, 10])
        case = case_of(errors, predicted)
        assert corrections.of_the_bias(case)[0] == Correction(False, 7 * sign, 2)
        assert corrections.of_the_bias(case_of(swing(60))) is None

    @both_signs
    @pytest.mark.parametrize("is_factor", [True, False])
    def test_under_a_loss_the_correction_is_the_one_that_makes_it_least(self, sign, is_factor):
        predicted, step = np.repeat([100.0, 400], 30), sign * (0.12 if is_factor else 12)
        noise = np.tile([-1, 0, 0, 0, 4], 12)
        case = case_of(step * (predicted if is_factor else 1) + noise, predicted, loss="mae")
        correction, gain = corrections.of_the_bias(case)
        assert (correction.is_factor, correction.step) == (is_factor, step)
        assert gain == approx(1 - 1 / np.abs(case.residual).mean() - 2 / 60, abs=0.005)
        assert corrections.without_bias(case, []).corrected_predictions == approx(case.data.actual - noise)

    @pytest.mark.parametrize(("steepness", "rounded"), [(0.01, (1.2, 2)), (0.1, (1.23, 3)), (1, (1.235, 4))])
    def test_a_correction_has_the_fewest_digits_that_keep_its_gain(self, steepness, rounded):
        def gained(step):
            return 0.5 - steepness * abs(step - 1.23456)

        assert corrections._rounded(False, 1.23456, 0.6, gained) == (Correction(False, *rounded), gained(rounded[0]))
        assert corrections._rounded(False, 1.23456, 0.3, gained)[1] == 0.3
        assert corrections._rounded(False, 1.23456, 0.3, lambda step: -0.1) is None


class TestGains:
    @both_signs
    @pytest.mark.parametrize("with_bias", [True, False])
    def test_the_gain_of_level_means_is_shrunk_and_cut_by_their_noise(self, sign, with_bias):
        offsets, sizes = sign * np.array([1.5, 0.2]), np.array([10, 30])
        case = by_level(offsets, list(sizes))
        seen = sizes @ (offsets - (0 if with_bias else case.residual.mean())) ** 2
        noise = (sizes / (sizes - 1)).sum()  # each level's unbiased variance
        found = corrections.gain_along(case, case.segments[0], straight=False, with_bias=with_bias)
        assert found == approx(rmse_gain((seen - noise) ** 2 / seen, case.residual))

    def test_the_gain_of_a_line_uses_the_sandwich_with_leverage(self):
        x = np.repeat(np.arange(5.0), 8)
        case = case_of(0.7 * (x - 2) + (1 + x) * swing(40) / 2, columns={"x": x}, features="x")
        leverage = 1 / 40 + (x - 2) ** 2 / 80
        seen, noise = 0.49 * 80, (leverage * (1 + x) ** 2 / 4 / (1 - leverage)).sum()
        found = corrections.gain_along(case, case.features[0], straight=True, with_bias=False)
        assert found == approx(rmse_gain((seen - noise) ** 2 / seen, case.residual))

    def test_a_fit_to_noise_or_to_a_lone_miss_saves_nothing(self):
        groups = Groups.of(np.ones(41), codes=np.append(np.zeros(40, int), 1), count=2)
        assert corrections._saved(groups, np.append(swing(40) + 0.1, 50), 0.0, None) == 0

    @both_signs
    def test_a_fit_that_leaves_the_bias_alone_still_gains_or_loses_by_it(self, sign):
        seen, noise = 40 * 4, 40 / 39
        shrink, errors = 1 - noise / seen, 3 * sign + 2 + swing(40)
        saved = corrections._saved(Groups.of(np.ones(40)), errors, 3.0 * sign, None)
        assert saved == approx(shrink * (seen - noise) + 2 * shrink * 3 * sign * 2 * 40)

    def test_on_a_relative_scale_the_gain_is_still_in_the_targets_unit(self):
        predicted = np.repeat([100.0, 1000], 30)
        errors = predicted * (np.repeat([30, -5], 30) + swing(60)) / 100
        case = case_of(errors, predicted, {"g": levels([30, 30])}, segments="g", scale="relative")
        seen, noise = 30 * (30**2 + 50**2), (1 + 100) * 30 / 29
        found = corrections.gain_along(case, case.segments[0], straight=False, with_bias=True)
        assert found == approx(rmse_gain((seen - noise) ** 2 / seen, errors))

    @both_signs
    @pytest.mark.parametrize(("with_bias", "left"), [(False, 2), (True, 0.4)])
    def test_under_a_loss_a_fit_is_tried_at_its_best_size(self, sign, with_bias, left):
        pattern = np.repeat([1.0, -1], 50)
        errors = 5 * pattern + sign * 2 + np.tile([-1, 0, 0, 0, 1], 20)
        case = case_of(errors, loss="mae")
        found = loss_gains.of_a_fit(case, np.arange(100), 0.01 * pattern, with_bias=with_bias)
        assert found == approx(1 - left / 5 - 4 / 100, abs=0.01 + 0.2 * with_bias) and (found > 0.6) == with_bias
        assert loss_gains.of_a_fit(case, np.arange(100), -pattern) == 0

    def test_under_a_loss_the_gain_is_a_share_of_all_rows_loss_with_the_gross_errors(self):
        pattern = np.append(np.repeat([1.0, -1], 50), 0)
        errors = 5 * pattern + np.append(np.tile([-1, 0, 0, 0, 1], 20), 500)
        case = case_of(errors, loss="mae")
        assert case.gross.sum() == 1
        assert loss_gains.of_a_fit(case, np.arange(100), pattern[:100]) == approx((1 - 0.4 / 5 - 0.04) / 2, abs=0.005)
        assert loss_gains.as_a_gain(case_of(swing(20)), 0.36) == approx(0.2)

    def test_under_a_loss_a_correction_may_be_in_proportion_to_the_prediction(self):
        predicted = np.tile([-100.0, 300], 50)
        case = case_of(0.1 * np.abs(predicted), predicted, loss="mae")
        assert loss_gains.of_a_fit(case, np.arange(100), np.ones(100)) == approx(0.96, abs=0.01)

    def test_among_ties_the_rows_that_would_move_least_may_stay(self):
        case = case_of(np.repeat([0, 4], [140, 60]), loss="mae")
        assert loss_gains.of_a_fit(case, np.arange(200), np.repeat([0.9, 1], [140, 60])) == approx(0.98, abs=0.01)

    @pytest.mark.parametrize("numeric", [True, False])
    def test_under_a_loss_a_pattern_is_fitted_to_other_rows(self, rng, numeric):
        x = np.repeat([0.0, 1], 200)
        errors = 10 * x - 5 + rng.uniform(-1, 1, 400)
        case = case_of(errors, columns={"x": x}, loss="mae", **{"features" if numeric else "segments": "x"})
        (column,) = case.features or case.segments
        assert corrections.gain_along(case, column, straight=True, with_bias=False) == approx(0.89, abs=0.02)
        alone = case.kept.by(np.arange(400), 400)
        assert corrections.gain_in(case, alone, [None], with_bias=False) == 0


class TestCauses:
    @staticmethod
    def settled(case):
        given = [run(DEFINITIONS["bias"], None, 1, case), run(DEFINITIONS["segment"], case.segments[0], 1, case)]
        return given, {result.kind: result for result in causes.settle(case, given)}

    @both_signs
    @pytest.mark.parametrize(("usual", "is_echo"), [(0.3, True), (-0.2, True), (0.7, False), (-0.8, False)])
    def test_a_bias_echoes_a_pattern_that_spares_the_typical_row(self, sign, usual, is_echo):
        case = by_level(sign * np.array([usual, 6 - 3 * usual]), [300, 100])  # the bias is 1.5
        (bias, segment), found = self.settled(case)
        assert (found["bias"].echo_of == segment.ref) == is_echo and (found["bias"].gain is None) == is_echo
        assert found["segment"].share == approx(segment.share * (1 - bias.share) + bias.share * is_echo)
        left = 1 if is_echo else 1 + 1.5**2
        assert found["segment"].gain == approx(1 - np.sqrt(left / np.mean(case.residual**2)), abs=0.005)
        assert [result.share for result in found.values()] == sorted((r.share for r in found.values()), reverse=True)

    @pytest.mark.parametrize(
        ("in_total", "along_prediction", "is_cause"), [(False, True, True), (True, True, False), (False, False, False)]
    )
    def test_a_bias_that_the_total_lacks_comes_from_a_pattern_along_the_prediction(
        self, in_total, along_prediction, is_cause
    ):
        x = np.repeat(np.arange(5.0), 8)
        case = case_of(5 + 0.1 * x + swing(40), 100 + x, {"x": x}, features="x")
        slope = result_of("slope", case.prediction if along_prediction else case.features[0])
        assert causes._is_the_cause(case, slope, result_of("bias", detail=Bias(9, None, in_total))) == is_cause

    @pytest.mark.parametrize(("rival_share", "leads"), [(0.74, True), (0.76, False)])
    def test_a_pocket_leads_if_it_explains_more_than_any_single_column(self, rival_share, leads):
        case = by_level([3, -1], [20, 60])  # the levels explain three quarters
        (column,) = case.segments
        pocket = result_of("pocket", evidence=Evidence(0, 0.1, 5, regions=[column.region(0)]), share=0.1)
        results = [result_of("bias", status="pass"), result_of("segment", column, share=rival_share)]
        folded = causes.add_pocket(case, results, Attributed(results, case), pocket)
        _, segment, found = folded.results
        assert (segment.echo_of == pocket.ref, found.share, found.remaining) == (
            leads,
            approx(0.75 if leads else 0.1),
            leads,
        )
        assert folded.remainder.signal.values == approx(swing(80))
        seen, noise = 20 * 9, 20 / 19  # of its own rows alone
        assert found.gain == (None if leads else approx(rmse_gain((seen - noise) ** 2 / seen, case.residual)))

    def test_the_spread_under_a_loss_is_that_of_the_residuals_less_their_patterns(self):
        x, y = np.repeat([0.0, 1], 40), np.tile([0.0, 0, 1, 1], 20)
        case = case_of(4 * x - 2 * y + swing(80), columns={"x": x, "y": y}, features=["x", "y"], loss="mae")
        first, second = (result_of("slope", column) for column in case.features)
        assert causes.residuals_left(case, [first, second]).signal.values == approx(swing(80))
        assert causes.residuals_left(case, [first, replace(second, status="minor")]).signal.values == approx(
            1 - 2 * y + swing(80)
        )


class TestStakes:
    @both_signs
    def test_places_count_by_the_near_end_of_their_intervals(self, sign):
        case = by_level(sign * np.array([2, -3, 0.1]), [20, 30, 40], predicted=-50.0)
        near = [mean - stats.t.ppf(0.975, rows - 1) / np.sqrt(rows - 1) for mean, rows in ((2, 20), (3, 30))]
        total, (column,) = np.abs(case.data.actual).sum(), case.segments
        assert stakes._share_off(case, result_of("segment", column)) == approx((20 * near[0] + 30 * near[1]) / total)
        pocket = result_of("pocket", evidence=Evidence(0, 0, 5, regions=[column.region(1)]))
        assert stakes._share_off(case, pocket) == approx(30 * near[1] / total)

    @both_signs
    @pytest.mark.parametrize(("large", "counts"), [(20, "scaled"), (1, "plain"), (-3, "nothing")])
    def test_the_mean_on_the_error_scale_counts_unless_the_total_rules_it_out(self, sign, large, counts):
        predicted = np.repeat([1.0, 1000], [380, 20])
        percent = sign * np.repeat([20, large], [380, 20]) + 30 * swing(400)
        case = case_of(predicted * percent / 100, predicted, scale="relative")
        near = abs(percent.mean()) - stats.t.ppf(0.975, 399) * stats.sem(percent)
        off = {"scaled": near * predicted.mean() / 100, "plain": abs(case.residual.mean()), "nothing": 0}[counts]
        bias = result_of("bias", evidence=Evidence(0, 0, 5, regions=[Region([])]))
        assert stakes._share_off(case, bias) == approx(off / case.data.actual.mean())

    @pytest.mark.parametrize(
        ("offset", "predicted", "fields", "status"),
        [
            (0.01, 1000.0, {}, "minor"),
            (0.01, 1000.0, {"gain": 0.004}, "minor"),
            (0.01, 1000.0, {"gain": 0.005}, "problem"),
            (0.01, 1000.0, {"evidence": Evidence(0, 0, 5, at_stake=True)}, "problem"),
            (0.5, 1000.0, {}, "problem"),  # by the gain alone
            (0.07, 1000.0, {}, "minor"),
            (0.07, 2.0, {}, "problem"),  # by the total alone
        ],
    )
    def test_a_pattern_with_nothing_at_stake_is_minor_with_its_echoes(self, offset, predicted, fields, status):
        case = case_of(offset + swing(2000), predicted)
        echo = result_of("autocorrelation", echo_of=CheckRef("bias", None))
        found = stakes.demote_negligible(case, [result_of("bias", **fields), echo, result_of("cluster")])
        assert [result.status for result in found] == [status, status, "problem"]
        assert [result.negligible for result in found[:2]] == [status == "minor"] * 2

    @pytest.mark.parametrize(
        ("kind", "fields", "fail_on", "stands"),
        [
            ("bias", {"detail": Bias(9, None, in_total=True), "gain": 0.1}, [], True),
            ("bias", {"detail": Bias(9, None, in_total=True)}, [], False),
            ("bias", {"detail": Bias(9, None, in_total=False), "gain": 0.1}, [], False),
            ("autocorrelation", {}, ["autocorrelation"], True),
            ("segment", {}, [], True),
        ],
    )
    def test_an_echo_stands_alone_if_it_was_asked_about_or_shows_in_the_total(self, kind, fields, fail_on, stands):
        case = by_level([0, 0], [20, 20], np.repeat([100.0, 200], 20), fail_on=fail_on)
        slope = result_of("slope", case.prediction)
        echo = result_of(kind, case.segments[0] if kind == "segment" else None, echo_of=slope.ref, **fields)
        cause, found = stakes.demote_negligible(case, [slope, echo])
        assert (cause.status, found.is_primary, found.status) == ("minor", stands, "problem" if stands else "minor")

    def test_a_slope_has_at_stake_what_a_curve_on_its_column_would_gain(self):
        x = np.repeat([0.0, 1, 2], 200)
        case = case_of(np.repeat([1, -2, 1], 200) + swing(600), columns={"x": x}, features="x")
        assert stakes._gain(case, result_of("slope", case.features[0])) == approx(1 - 3**-0.5, abs=0.005)


class TestHeadroom:
    def test_the_trees_see_a_number_as_its_midrank_plus_its_place_in_the_range(self):
        x = np.repeat([0, 1, 10, np.nan], [4, 10, 6, 4])
        part = headroom.design(case_of(swing(24), columns={"x": x}, features="x").features[0], np.array([0, 4, 14, 20]))
        assert part.numbers[:, 0] == approx([2 / 20 + 0, 9 / 20 + 0.1, 17 / 20 + 1, -0.5])

    @pytest.mark.parametrize("count", [20, 21])
    def test_they_see_the_twenty_largest_levels_and_of_more_the_codes_too(self, count):
        labels = levels(range(2, 2 + count))
        part = headroom.design(
            case_of(swing(len(labels)), columns={"g": labels}, segments="g").segments[0], np.arange(len(labels))
        )
        assert part.numbers.sum(axis=0).tolist() == list(range(count + 1, count - 19, -1))
        assert (part.levels is None) == (count == 20)

    def test_its_test_is_one_sided_with_twice_the_variance(self, rng):
        foretold = rng.normal(size=60)
        errors = 0.4 * foretold + rng.normal(size=60)
        terms, groups = (stats.rankdata(foretold) - 30.5) * errors, Groups.of(np.ones(60))
        assert headroom._p_value(groups, foretold, errors) == approx(
            stats.t.sf(terms.mean() / stats.sem(terms) / 2**0.5, 59)
        )
        assert headroom._p_value(groups, -foretold, errors) == 1

    @pytest.mark.parametrize(("times", "left"), [(0.1, 1), (7, 1), (-1, 10)])
    def test_its_gain_rescales_what_was_foretold_and_removes_the_bias(self, times, left):
        predicted, pattern = np.tile(np.repeat([100.0, 1000], 2), 20), np.repeat([3.0, -3], 40)
        case = case_of(predicted * (pattern - 2 + swing(80)) / 100, predicted, scale="relative")
        found = headroom.gain(case, np.arange(80), times * pattern, case.scaled, kept_share=0.8)
        assert found == approx(1 - np.sqrt(1 - 0.8 * (1 - left / 14 - 4 / 80)))

    def test_its_size_is_its_gain_in_all_rows_over_the_threshold(self, monkeypatch):
        x = np.append(np.repeat([3.0, -3], 50), 3)
        case = case_of(x + np.append(swing(100), 97), columns={"x": x}, features="x")
        monkeypatch.setattr(headroom, "foretell", lambda case, rows, *_: headroom.Fit(x[rows], 0.003, np.ones(1)))
        found, gain = headroom.measure(case, None, 0.01), 1 - np.sqrt(1 - (0.9 - 4 / 100) * 1000 / 11_000)
        assert (found.p, found.effect, found.size) == approx((0.003, gain, gain / 0.02))
        assert found.detail == headroom.Headroom(["x"], 100)

    @pytest.mark.parametrize(("usual", "gain", "p"), [(0, 0.004, 1), (0, 0.006, 0.003), (0.5, 0.004, 0.003)])
    def test_foretelling_ties_is_no_fault_unless_it_lowers_the_loss(self, monkeypatch, usual, gain, p):
        case = case_of(np.tile([usual, usual, -1, 1], 30), columns={"x": np.arange(120.0)}, features="x", loss="mae")
        monkeypatch.setattr(headroom, "foretell", lambda *_: headroom.Fit(None, 0.003, np.ones(1)))
        monkeypatch.setattr(headroom, "gain", lambda *_: gain)
        assert headroom.measure(case, None, 0.01).p == p

    def test_under_a_loss_its_gain_is_in_that_loss(self):
        pattern = np.repeat([1.0, -1], 50)
        case = case_of(5 * pattern + np.tile([-1, 0, 0, 0, 1], 20), loss="mae")
        found = [headroom.gain(case, np.arange(100), times * pattern, case.scaled, 1) for times in (0.1, -0.1)]
        assert found == approx([1 - 0.4 / 5 - 0.04, 0], abs=0.01)

    def test_unnamed_columns_gain_a_share_of_what_the_findings_leave_with_the_gross_errors(self):
        pattern = np.repeat([3.0, -3], 40)
        case = case_of(np.append(pattern + swing(80) + 2, 80))
        assert case.gross.sum() == 1
        kept_share = 800 / (800 + 6400)
        assert unexamined._gain(case, np.arange(80), pattern) == approx(1 - np.sqrt(1 - (0.9 - 4 / 80) * kept_share))

    @pytest.mark.parametrize(
        ("importance", "names"),
        [([9, 0.19, 1, 0.21], ["predicted", "y", "z"]), ([0.1, 1, 0, 0], ["x"]), ([-3, -1, -2, -2], ["x"])],
    )
    def test_it_names_the_columns_with_a_fifth_of_the_first_features_importance(self, importance, names):
        case = case_of(swing(20), columns=dict.fromkeys("xyz", np.arange(20.0)), features=list("xyz"))
        assert headroom.leading(case.columns, np.array(importance)) == names


class TestRemedies:
    def test_the_log_link_is_a_weighted_poisson_regression(self, rng):
        x, weight = rng.normal(size=80), rng.uniform(0.2, 3, 80)
        target = rng.poisson(np.exp(1 - 0.7 * x)).astype(float)
        expected = PoissonRegressor(alpha=0, tol=1e-10).fit(x[:, None], target, weight).predict(x[:, None])
        assert remedies._log_link(np.column_stack([np.ones(80), x]), target, weight) == approx(expected, rel=1e-5)

    def test_a_spline_has_hinges_at_the_inner_quantiles_of_a_standardised_column(self):
        values = np.arange(101.0)
        assert remedies._hinges(values) == approx(np.maximum(values[:, None] - [10, 35, 65, 90], 0))
        assert remedies._hinges(np.repeat([0.0, 1], 10)).shape == (20, 0)
        assert remedies._standard(3 - 2 * values) == approx(-stats.zscore(values))

    @pytest.mark.parametrize(("rows", "tried"), [(50, True), (49, False)])
    def test_it_takes_five_rows_for_each_term(self, rows, tried):
        x = np.linspace(-1, 1, rows)  # a constant, x, its four hinges, and four for the prediction
        assert remedies.try_remedies(case_of(swing(rows), 9 + x**2, {"x": x}, features="x")).is_bent == tried

    def test_a_gap_in_a_feature_is_filled_with_the_mean_and_marked(self):
        x = np.tile([1, 1, 3, 3, np.nan], 4)
        lines, _ = remedies._terms(case_of(swing(20), columns={"x": x}, features="x"), np.arange(20))
        assert lines[:, 1] == approx(stats.zscore(np.nan_to_num(x, nan=2))) and (lines[:, 2] == np.isnan(x)).all()

    @staticmethod
    def tried(rng, model, truth):
        x, y = rng.uniform(-1, 1, (2, 600))
        predicted = model(x, y)
        errors = truth(x, y) + rng.normal(0, 0.2, 600) - predicted
        return remedies.try_remedies(case_of(errors, predicted, {"x": x, "y": y}, features=["x", "y"]))

    @pytest.mark.parametrize(
        ("model", "is_bent", "straight_in"),
        [
            (lambda x, y: 20 + x - 2 * y, False, []),
            (lambda x, y: np.exp(2 + x - y), False, []),
            (lambda x, y: 20 + 3 * x * y + x, False, []),
            (lambda x, y: 20 + 3 * x**2 + 9 * y, True, ["y"]),
            (lambda x, y: 20 + 3 * x**2 + 2 * x * y, True, []),
        ],
        ids=["linear", "log-linear", "interaction", "additive", "not additive"],
    )
    def test_whether_the_model_already_bends(self, rng, model, is_bent, straight_in):
        found = self.tried(rng, model, model)
        assert (found.is_bent, found.straight_in, found.log_link) == (is_bent, straight_in, None)

    @pytest.mark.parametrize(
        ("truth", "needs_splines"),
        [
            (lambda x, y: np.exp(2.5 + x + y), False),
            (lambda x, y: np.exp(2 + 1.5 * x**2 + y), True),
            (lambda x, y: 20 + 9 * x**2 + y, None),
            (lambda x, y: 30 + 9 * x - y, None),
            (lambda x, y: np.exp(2.5 + x + y) - 5, None),
        ],
        ids=["multiplies", "multiplies and bends", "adds and bends", "adds", "may be negative"],
    )
    def test_a_log_link_is_advised_where_effects_multiply(self, rng, truth, needs_splines):
        found = self.tried(rng, lambda x, y: 17 + 14 * x + 14 * y, truth).log_link
        assert (found and found.needs_splines) == needs_splines
        assert not found or 0 < found.of_splines < found.gain == approx(0.97, abs=0.03)
