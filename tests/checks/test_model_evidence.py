"""The evidence of the checks of the model as a whole and along time, against arithmetic."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from noise import autoregression
from prepared import Z, case_of, swing
from pytest import approx
from scipy import stats

from regreport.checks.mean import headroom
from regreport.checks.model import baseline, conversion, impossible, leakage, overfit, rivals, unexamined
from regreport.checks.skips import FEW_RARE_ACTUALS
from regreport.checks.spread.uneven_levels import Uneven
from regreport.checks.time import autocorrelation, cycles, drift
from regreport.checks.time.autocorrelation import period_sums
from regreport.metrics.baseline import Baseline
from regreport.schema.findings import Skip
from regreport.schema.predictions import Forecast, Labels, Unnamed
from regreport.stats.groups import Groups
from regreport.stats.lags import Correlation, PeriodSums
from regreport.stats.score import score_test
from regreport.stats.splines import with_missing
from regreport.stats.trend import Trend
from regreport.stats.units import Periods

both_signs = pytest.mark.parametrize("sign", [1, -1])


def scored(actual, predicted, **options):
    return case_of(actual - predicted, predicted, **options)


class TestLeakage:
    def test_exact_rows_are_counted_against_three_times_the_commonest_other_residual(self):
        errors = np.concatenate([np.zeros(12), [0.25, 0.25], 0.3 + np.arange(86) / 1000])
        found = leakage.measure(case_of(errors, 10.0 * np.arange(1, 101)), None, 0.01)
        highest = stats.chi2.ppf(0.95, 2 * 13) / 2 / 100
        assert (found.p, found.effect, found.size) == approx((stats.poisson.sf(11, 6), 0.06, 3))
        assert (found.effect_high, found.bound) == approx((highest, highest / 0.02))
        assert (found.detail.rows, found.detail.examples) == (12, [1, 2, 3])

    def test_without_an_exact_row_the_bound_is_the_rule_of_three(self):
        found = leakage.measure(case_of(swing(200)), None, 0.01)
        assert (found.p, found.effect, found.effect_high) == approx((1, 0, -np.log(0.05) / 200))

    def test_an_actual_that_repeats_within_its_cluster_is_not_rare(self):
        actual, owner = np.arange(200.0) // 2, np.append([0, 0, 0, 1], np.arange(196) % 2)
        case = scored(actual, actual + 0.5, columns={"owner": owner}, cluster="owner")
        assert np.flatnonzero(~leakage._rare_actuals(case)).tolist() == [0, 1]
        assert leakage.measure(case_of(np.tile([0, 1], 20)), None, 0.01) == Skip(FEW_RARE_ACTUALS, 10)


class TestOverfit:
    @staticmethod
    def measured(trained, held_out, **options):
        sample = np.repeat(["train", "test"], [len(trained), len(held_out)])
        return overfit.measure(
            case_of(np.append(trained, held_out), columns={"s": sample}, split="s", **options), None, 0.01
        )

    @pytest.mark.parametrize("loss", [None, "rmsle"])
    def test_it_is_welchs_test_of_the_log_of_the_ratio(self, rng, loss):
        samples = rng.normal(0, 1, 60), rng.normal(0, 1.4, 25)
        found, power = self.measured(*samples, loss=loss), 2 if loss else 1
        losses = [np.log1p(errors / 1001) ** 2 if loss else np.abs(errors) for errors in samples]
        values = [own.mean() ** (1 / power) for own in losses]
        parts = np.array([stats.sem(own) / own.mean() / power for own in losses]) ** 2
        ratio, error, df = values[1] / values[0], parts.sum() ** 0.5, parts.sum() ** 2 / (parts**2 / [59, 24]).sum()
        assert (found.p, found.effect, found.size) == approx(
            (stats.t.sf(np.log(ratio) / error, df), ratio, ratio / 1.25)
        )
        assert (found.effect_high, found.bound) == approx(ratio * np.exp(Z * error) / np.array([1, 1.25]))
        assert found.detail.values == approx(values)

    def test_training_rows_may_be_fitted_exactly_but_not_be_too_few(self, rng):
        assert self.measured(np.zeros(20), rng.normal(size=20)).effect == approx(1000)
        assert self.measured(rng.normal(size=9), rng.normal(size=20)).needs == 10


class TestAgainstAConstant:
    @pytest.mark.parametrize(
        ("loss", "name", "centre", "power"), [(None, "mean", np.mean, 2), ("mae", "median", np.median, 1)]
    )
    def test_a_clear_lead_is_the_share_of_the_constants_loss_that_is_removed(self, rng, loss, name, centre, power):
        actual = rng.lognormal(3, 0.5, 61)
        found = baseline.measure(case_of(swing(61), actual - swing(61), loss=loss), None, 0.01)
        assert found.effect == approx(1 - 1 / np.mean(np.abs(actual - centre(actual)) ** power))
        assert (found.bound, found.detail.name) == (0, name)

    @pytest.mark.parametrize("scale", ["absolute", "relative"])
    def test_a_doubtful_lead_says_how_many_rows_would_settle_it(self, scale):
        predicted = np.repeat([99.0, 101], 30)
        case = case_of(5 * swing(60), predicted, scale=scale)
        lead = ((case.data.actual - 100) ** 2 - 25) / case.scale.divisor**2
        found = baseline.measure(case, None, 0.01)
        assert (found.p, found.effect, found.bound) == (1, approx(1 / 26), np.inf)
        assert found.enough == approx(((1.96 + Z) * stats.sem(lead) / lead.mean()) ** 2)

    @pytest.mark.parametrize("scale", ["absolute", "relative"])
    @pytest.mark.parametrize(("follows", "recalibratable"), [(0.4, True), (0.05, False), (-0.4, False)])
    def test_a_loss_is_tested_against_what_right_predictions_would_gain(self, scale, follows, recalibratable):
        predicted = np.repeat([90.0, 110], 30)
        actual = 100 + follows * (predicted - 100) + 3 * swing(60) * (predicted / 100)
        case = scored(actual, predicted, scale=scale)
        found = baseline.measure(case, None, 0.01)
        shortfall = (actual - predicted) * (100 - predicted) / case.scale.divisor**2
        assert found.p == approx(case.kept.average(shortfall, skewed=True).p_value()[0], rel=1e-6, abs=0)
        assert found.effect < 0 and found.detail.recalibratable == recalibratable

    @pytest.mark.parametrize(("scale", "follows"), [("relative", True), ("absolute", False)])
    def test_whether_predictions_follow_the_actual_is_judged_on_the_error_scale(self, scale, follows):
        predicted = np.repeat([10.0, 1000], [96, 4])
        actual = predicted * (1 + 0.1 * swing(100))
        assert baseline._follows_the_actual(scored(actual, predicted, scale=scale)) == follows

    def test_a_lead_that_is_shown_to_be_slight_is_tested_too(self):
        predicted = np.repeat([99.7, 100.3], 4000)
        found = baseline.measure(scored(100 + 0.52 * (predicted - 100) + 3 * swing(8000), predicted), None, 0.01)
        assert found.effect > 0 and found.p < 0.01

    def test_quantiles_are_set_against_the_actuals_own(self):
        actual = 100.0 + np.arange(41) ** 2
        case = scored(actual, actual - swing(41))
        forecast = Forecast("predicted", "none", actual, {0.1: actual - 1, 0.9: actual + 1})
        _, rival = baseline._rival(replace(case, forecast=forecast))
        assert [values[0] for values in rival.quantiles.values()] == approx(np.quantile(actual, [0.1, 0.9]))

    def test_a_model_is_set_against_the_best_constant_of_its_loss(self):
        actual = 100.0 + np.arange(41) ** 2
        case = scored(actual, actual - swing(41), metrics={"cost": "max(3 * residual, -residual)"}, loss="cost")
        detail, rival = baseline._rival(case)
        assert (detail.name, detail.loss, rival.centre[0]) == ("best", "cost", np.quantile(actual, 0.75))

    @pytest.mark.parametrize(("rise", "ranks"), [(1, True), (0, False), (-1, False)])
    def test_a_metric_of_ranking_shows_a_gain_if_its_interval_is_above_zero(self, rise, ranks):
        x = np.repeat(np.arange(20.0), 2)
        case = scored(100 + rise * x + swing(40), 100 + x, metrics="pearson")
        assert baseline._ranks_better_than_chance(case) is None
        case = replace(case, criteria=replace(case.criteria, ranks_by="pearson"))
        assert bool(baseline._ranks_better_than_chance(case)) == ranks

    def test_a_constant_prediction_needs_no_test(self):
        found = baseline.measure(case_of(swing(40)), None, 0.01)
        assert (found.p, found.effect, found.detail.recalibratable) == (0, 0, False)


class TestAgainstAForecast:
    ACTUAL = 100.0 + np.arange(40)
    NOISE = np.resize([1.0, -2, 3, -1], 40)

    def against(self, errors, kind="named", **options):
        case = case_of(self.NOISE, self.ACTUAL - self.NOISE, **options)
        return rivals.against(case, Baseline.of_one_series(Forecast("rival", "mean", self.ACTUAL - errors)), kind)

    @pytest.mark.parametrize(
        ("times", "real", "bound"), [(2, False, 0), (1.05, False, np.inf), (0.95, False, np.inf), (0.5, True, np.inf)]
    )
    def test_the_interval_of_the_skill_decides(self, times, real, bound):
        found = self.against(times * np.roll(self.NOISE, 1))
        assert (found.effect, found.real, found.bound, found.harmless) == (approx(1 - 1 / times), real, bound, False)

    def test_a_declared_loss_replaces_rmse(self):
        found = self.against(np.full(40, 7.0), loss="mae")
        assert (found.effect, found.detail.metric, found.detail.by_series) == (approx(0.75), "mae", False)

    def test_a_copy_is_a_fault_and_a_rival_must_be_known_and_make_errors(self):
        assert self.against(self.NOISE + 1e-6).detail.is_copy and not self.against(self.NOISE + 1e-3).detail.is_copy
        assert self.against(np.where(np.arange(40) < 10, 5, np.nan)).detail.rows == 10
        assert "too few rows" in self.against(np.where(np.arange(40) < 9, 5, np.nan)).reason
        assert "makes no error" in self.against(np.zeros(40)).reason

    @pytest.mark.parametrize(("loss", "width", "metric"), [(None, 9, "wis"), (None, 2, "rmse"), ("mae", 9, "mae")])
    def test_the_same_centre_with_other_quantiles_is_no_copy_unless_a_point_loss_decides(self, loss, width, metric):
        case = case_of(self.NOISE, self.ACTUAL - self.NOISE, loss=loss)
        centre = case.forecast.centre
        own, rival = (replace(case.forecast, quantiles={0.25: centre - w, 0.75: centre + w}) for w in (2, width))
        found = rivals.against(replace(case, forecast=own), Baseline.of_one_series(rival), "named")
        assert (found.detail.metric, found.detail.is_copy) == (metric, metric != "wis")

    def test_a_rival_with_the_same_levels_is_judged_on_its_own_quantiles(self):
        case = case_of(self.NOISE, self.ACTUAL - self.NOISE)
        own, other = (Forecast("", "none", self.ACTUAL, {0.25: self.ACTUAL - d, 0.75: self.ACTUAL + d}) for d in (1, 4))
        found = rivals.against(replace(case, forecast=own), Baseline.of_one_series(other), "named")
        assert found.effect == approx(1 - 1 / 4)

    def test_quantiles_alone_meet_a_point_but_no_other_levels(self):
        case = case_of(self.NOISE, self.ACTUAL - self.NOISE)
        centre = case.forecast.centre
        own, other = (Forecast("", "none", centre, {low: centre - 2, 1 - low: centre + 2}) for low in (0.25, 0.125))
        case, point = replace(case, forecast=own), Forecast("", "mean", self.ACTUAL + 20 * swing(40))
        assert "share neither" in rivals.against(case, Baseline.of_one_series(other), "named").reason
        # Its quantiles are ±20, so one of them is exact and the other 40 off.
        pinball = np.maximum(0.25 * (self.NOISE + 2), -0.75 * (self.NOISE + 2))
        pinball += np.maximum(0.75 * (self.NOISE - 2), -0.25 * (self.NOISE - 2))
        found = rivals.against(case, Baseline.of_one_series(point), "named")
        assert found.effect == approx(1 - pinball.mean() / (0.25 * 40))

    @pytest.mark.parametrize(("scaled", "counts"), [(2, True), (1, False)])
    def test_a_lead_counts_only_if_half_of_the_series_have_a_scale(self, scaled, counts):
        case, scale = case_of(self.NOISE, self.ACTUAL - self.NOISE), np.where(np.arange(4) < scaled, 1, np.nan)
        rival = Baseline(Forecast("", "mean", self.ACTUAL + 20), np.arange(40) // 10, scale, scale)
        found = rivals.against(case, rival, "naive")
        assert isinstance(found, Skip) != counts and (not counts or found.detail.by_series)

    def test_the_last_actual_is_that_of_the_same_series(self, rng):
        order = rng.permutation(40)
        owner, day = order // 20, order % 20
        errors, columns = swing(40), {"owner": owner, "day": day}
        case = case_of(errors, 500.0 * owner + 4 * day - errors, columns, time="day", cluster="owner")
        found = rivals.against_the_last_actual(case)
        assert (found.effect, found.detail.rows) == (approx(0.75), 38)
        assert isinstance(rivals.against_the_last_actual(case_of(errors, columns=columns, time="day")), Skip)

    def test_a_point_rival_gets_quantiles_from_its_own_misses_by_series_and_horizon(self):
        series, growth, relative = np.repeat([0, 1], 20), np.tile([0.5, 1.5], 20), np.tile([0.5, 0.5, -1.5, -1.5], 10)
        usual = np.array([2, 6])[series]
        centre = self.ACTUAL - relative * usual * growth
        case = replace(case_of(swing(40), self.ACTUAL - swing(40)), growth=growth)
        rival = rivals._with_quantiles(
            case, Baseline(Forecast("", "mean", centre), series, np.ones(2), np.ones(2)), [0.1, 0.6]
        )
        assert rival.quantiles[0.1] == approx(centre - 1.5 * usual * growth)
        assert rival.quantiles[0.6] == approx(centre + 0.5 * usual * growth)

    @pytest.mark.parametrize(
        ("point", "rival_point", "levels", "loss"),
        [
            ("mean", "mean", [0.9], "rmse"),
            ("median", "mean", [0.9], "wis"),
            ("median", "mean", [0.8], "mae"),
            ("none", "mean", [], "wis"),
        ],
    )
    def test_the_usual_loss_is_the_one_that_both_can_be_scored_on(self, point, rival_point, levels, loss):
        rival = Baseline.of_one_series(Forecast("", rival_point, self.ACTUAL, dict.fromkeys(levels, self.ACTUAL)))
        assert rivals._usual_loss(Forecast("", point, self.ACTUAL, {0.9: self.ACTUAL}), rival) == loss

    def test_a_model_with_its_rivals_centre_is_judged_by_the_spread_that_differs(self):
        case, ones = case_of(swing(40)), np.ones(40)
        own = replace(case.forecast, quantiles={0.2: ones, 0.7: ones}, intervals={0.9: (ones, ones)})
        others = (
            own,
            replace(own, quantiles={0.2: ones, 0.7: 2 * ones}),
            replace(own, intervals={0.9: (ones, 2 * ones)}),
        )
        losses = [rivals._loss_of_unlike_spreads(replace(case, forecast=own), rival) for rival in others]
        assert losses == [None, "wis", "interval_score_90"]


class TestUnits:
    ACTUAL = np.linspace(5, 40, 60)

    def how(self, predicted, actual=ACTUAL):
        found = conversion.measure(scored(actual, predicted), None, 0.01)
        return found.detail and found.detail.how

    @both_signs
    @pytest.mark.parametrize(
        ("factor", "is_named"), [(5.3, True), (4.7, False), (2.54 * 1.025, True), (2.54 * 1.04, False), (1.609, True)]
    )
    def test_a_factor_must_be_beyond_five_or_a_known_one(self, sign, factor, is_named):
        assert self.how(self.ACTUAL * (1 + 0.01 * swing(60)) * factor**sign) == ("factor" if is_named else None)

    def test_a_known_factor_must_leave_little_and_a_large_one_must_follow_the_actual(self):
        assert self.how(self.ACTUAL / 2.54, self.ACTUAL * (1 + 0.1 * swing(60))) == "factor"
        assert self.how(self.ACTUAL / 2.54, self.ACTUAL * (1 + 0.14 * swing(60))) is None
        assert self.how(self.ACTUAL[::-1] / 1000) is None

    @pytest.mark.parametrize(
        ("how", "predicted"),
        [
            ("exp", np.log(ACTUAL)),
            ("power of ten", np.log10(ACTUAL)),
            ("to celsius", 1.8 * ACTUAL + 32),
            ("to fahrenheit", (ACTUAL - 32) / 1.8),
        ],
    )
    def test_the_effect_is_the_fall_in_rmse_once_converted(self, how, predicted):
        actual = self.ACTUAL + 0.1 * swing(60)
        found, before = (
            conversion.measure(scored(actual, predicted), None, 0.01),
            np.sqrt(np.mean((actual - predicted) ** 2)),
        )
        assert (found.detail.how, found.detail.loss) == (how, approx((before, 0.1)))
        assert found.effect == found.gain == approx(1 - 0.1 / before)

    def test_a_factor_is_found_among_values_of_both_signs(self):
        actual = np.linspace(-30, 20, 60)
        assert conversion.measure(scored(actual, actual / 100), None, 0.01).detail.factor == approx(100)

    def test_a_gross_prediction_does_not_hide_the_unit(self):
        predicted = np.append(self.ACTUAL[:-1] / 100, 1e5)
        found = conversion.measure(scored(self.ACTUAL + 0.1 * swing(60), predicted), None, 0.01)
        before, after = found.detail.loss
        assert found.detail.without_gross and found.gain is None
        assert (after, found.effect) == approx((0.1, 1 - after / before), rel=0.01)

    def test_a_conversion_must_beat_the_mean_of_the_actuals(self):
        steady = 20 + 0.1 * swing(60)
        assert self.how(1.8 * (20 - 0.1 * swing(60)) + 32, steady) is None and self.how(1.8 * steady + 32, steady)


class TestRange:
    @pytest.mark.parametrize(
        ("counts", "piled"),
        [
            ([12] + [4] * 20, True),
            ([11] + [4] * 20, False),
            ([9] + [1] * 20, False),
            ([10] + [1] * 991, False),
            ([10] + [17] * 11, True),
            ([10] + [18] * 11, False),
            ([10] + [10] * 12, False),
            ([50], False),
        ],
    )
    def test_an_end_is_a_bound_where_the_actuals_pile_up(self, counts, piled):
        assert impossible._is_a_pile(np.array(counts), 0) == impossible._is_a_pile(np.array(counts[::-1]), -1) == piled

    @pytest.mark.parametrize(
        ("start", "floor", "lower"), [(1, 0, [(0, "sign", 1)]), (1, 20, [(20, "pile", 3)]), (-9, -9, [])]
    )
    def test_the_bounds_that_the_actuals_show(self, start, floor, lower):
        actual, bounds = np.linspace(start, 100, 100).clip(floor, 80), [*lower, (80, "pile", 2)]
        found = impossible.measure(scored(actual, np.append([-1, 5, 19, 81, 90], np.full(95, 50.0))), None, 0.01)
        assert [(bound.value, bound.source, bound.predictions) for bound in found.detail.bounds] == bounds
        assert found.size == approx(sum(count for *_, count in bounds))

    def test_declared_bounds_are_totals_over_an_exposure_and_round_off_breaks_none(self):
        years, predicted = np.tile([0.5, 2], 10), np.append([1 - 1e-14, 9 + 1e-14, 0.9, 9.1, 9.2], np.full(15, 5.0))
        actual = np.append(np.full(19, 4.0), 0.5)
        found = impossible.measure(
            scored(actual, predicted, columns={"y": years}, exposure="y", bounds=[1, 9]), None, 0.01
        )
        assert [(bound.predictions, bound.actuals) for bound in found.detail.bounds] == [(1, 1), (2, 0)]
        assert found.effect == approx(3 / 25)


class TestUnnamedColumns:
    def test_columns_that_were_only_discovered_may_mark_them_too(self, rng):
        columns = {"named": rng.integers(2, size=120), "found": rng.choice(["a", "b"], 120)}
        case = case_of(rng.normal(size=120), columns=columns, segments="named", all_features=True)
        assert [(found.name, len(found.rows)) for found in unexamined._groupings(case)] == [("found", 120)]
        assert unexamined.columns(case) == [None] and unexamined.columns(case_of(swing(20))) == []

    def test_a_column_varies_if_it_has_two_values_or_one_and_gaps(self):
        half = np.arange(20) // 10
        features = {"same": np.ones(20), "gaps": np.where(half, 1, np.nan), "two": half * 1.0}
        unnamed = Unnamed(np.arange(20), features, {"one": Labels(0 * half, ["a"]), "both": Labels(half, ["a", "b"])})
        found = unexamined._columns(case_of(swing(20)), unnamed, np.ones(20, dtype=bool))
        assert [column.name for column in found] == ["gaps", "two", "both"]

    def test_only_a_column_of_two_or_three_values_may_mark_the_training_rows(self):
        rows = np.arange(120)
        columns = {f"n{count}": rows // 2 % count * 1.5 for count in (1, 2, 3, 4)}
        columns |= {f"t{count}": np.array(list("abcd"))[rows // 2 % count] for count in (2, 4)}
        assert {found.name for found in unexamined._groupings(case_of(swing(120), columns=columns))} == {
            "n2",
            "n3",
            "t2",
        }

    @pytest.mark.parametrize(
        ("p", "gain", "uneven", "expected", "columns"),
        [
            (0.004, 0.03, [], 0.008, ["x"]),
            (0.006, 0.03, [], 0.012, []),
            (0.004, 0.01, [], 0.008, []),
            (0.3, 0.01, [0.002, 0.001], 0.002, []),
            (0.0, 0.03, [0.001], 0, ["x"]),
        ],
    )
    def test_the_looks_at_the_mean_and_the_spread_share_alpha(self, monkeypatch, p, gain, uneven, expected, columns):
        monkeypatch.setattr(unexamined, "_screen", lambda *_: unexamined.Screened(1, 120, p, gain, ["x"]))
        monkeypatch.setattr(unexamined, "uneven_levels", lambda *_: [Uneven(f"u{own}", 3, own) for own in uneven])
        found = unexamined.measure(case_of(swing(120), columns={"x": np.sqrt(np.arange(120.0) % 17)}), None, 0.01)
        assert (found.p, found.detail.columns) == (approx(expected), columns)
        assert found.size == approx(max(gain / 0.02, 1 if uneven else 0)) and (found.gain is None) == bool(
            uneven and not columns
        )

    @pytest.mark.parametrize(
        ("p", "gains", "expected"), [(0.001, (0.3, 0.1), 0.2), (0.001, (0.1, 0.3), 0), (0.1, (0.3, 0.1), 0.3)]
    )
    def test_what_the_examined_columns_gain_is_taken_off_a_real_gain(self, rng, monkeypatch, p, gains, expected):
        def foretell(case, rows, keys, parts):
            return headroom.Fit(gains[len(parts) == 1], p, np.ones(len(parts)))

        monkeypatch.setattr(headroom, "foretell", foretell)
        monkeypatch.setattr(unexamined, "_gain", lambda case, rows, fitted: fitted)
        case = case_of(swing(120), rng.uniform(90, 99, 120), {"x": rng.normal(size=120)})
        found = unexamined._screen(case, case.data.unnamed, 0.01)
        assert found == unexamined.Screened(1, 120, p if expected else 1, approx(expected), ["x"])


class TestTime:
    CASE = case_of(swing(20))

    @both_signs
    @pytest.mark.parametrize(("reach", "limit"), [(0.9, 0.2), (0.08, 0.5)])
    def test_a_correlation_must_also_foretell_a_share_of_the_variance(self, sign, reach, limit):
        found = autocorrelation._weigh(self.CASE, Correlation(0.3 * sign, 0.1, 30, reach), None, 2)
        assert (found.p, found.effect, found.size) == approx((4 * stats.t.sf(3, 30), 0.3 * sign, 0.3 / limit))
        assert (found.effect_high, found.bound, found.share) == approx(
            (0.3 + Z / 10, (0.3 + Z / 10) / limit, 0.09 * reach)
        )

    def test_errors_are_summed_by_period_with_their_weights(self):
        case = case_of(swing(20), columns={"day": np.arange(20) // 2}, time="day")
        sums = period_sums(case, np.tile([3.0, -1], 10), np.tile([1.0, 2], 10))
        assert (sums.totals[0], sums.weights[0], sums.squares[0], sums.variance, sums.weight) == approx(
            (1, 3, 5, 11 / 3, 30)
        )
        assert sums.of_means and not period_sums(case, swing(20), np.tile([1.0, 0], 10)).of_means

    def test_of_a_sample_the_sums_are_those_of_all_rows_less_what_findings_took_out(self):
        day = np.arange(20) // 2
        case = case_of(2.0 * day + swing(20), columns={"day": day}, time="day")
        case, weight = case.corrected(2.0 * day, []), np.arange(1.0, 11)
        means = 2.0 * np.arange(10) + swing(10)
        sums = SimpleNamespace(times=np.arange(10.0), scaled=weight * means, weight=weight, squares=weight, rows=weight)
        whole = SimpleNamespace(over_time={"predicted": sums})
        found = period_sums(replace(case, data=replace(case.data, full_data=whole)), swing(20), np.ones(20))
        assert found.totals == approx(weight * (swing(10) - np.average(swing(10), weights=weight))) and found.of_means

    def test_only_rows_whose_windows_do_not_overlap_are_judged(self, rng):
        judged = np.arange(120) % 2 == 0
        errors = np.where(judged, np.repeat(swing(60), 2), 3) + rng.normal(0, 0.1, 120)
        case = case_of(errors, columns={"day": np.arange(120)}, time="day")
        design = SimpleNamespace(horizon=np.where(judged, 2, 3), separate_rows=lambda: judged)
        found = autocorrelation.measure(replace(case, design=design), case.time, 0.01)
        assert found.effect < -0.9 and found.detail == autocorrelation.Lag(False, False, 2)

    @pytest.mark.parametrize(("lag", "detail"), [(0, cycles.Cycle), (0.9, autocorrelation.Lag)])
    def test_a_cycle_is_named_only_if_it_explains_clearly_more_than_the_last_error(self, rng, lag, detail):
        errors = np.tile([2, 0, -2, 0], 50) + autoregression(rng.normal(0, 2, 200), lag)
        case = case_of(errors, columns={"day": np.arange(200)}, time="day")
        assert isinstance(autocorrelation.measure(case, case.time, 0.01).detail, detail)

    def test_the_worse_of_the_two_correlations_gives_the_bound(self, rng):
        day, owner = np.divmod(np.arange(400), 10)
        own = np.cumsum(rng.normal(size=(40, 10)), axis=0)
        errors = (own - own.mean(axis=1, keepdims=True) + 0.1 * rng.normal(size=(40, 1))).ravel()
        case = case_of(errors, columns={"day": day, "owner": owner}, time="day", cluster="owner")
        found = autocorrelation.measure(case, case.time, 0.01)
        assert found.detail.within_series and found.bound > found.size > 3 and not found.harmless

    @pytest.mark.parametrize("rows", [1.0, 3.0])
    def test_a_cycle_is_an_analysis_of_variance_of_the_periods_means(self, rng, rows):
        means = rng.normal(size=28) + np.tile([2, 0, 0, 0, 0, 0, -2], 4) + 5
        sums = PeriodSums(
            19_000.0 + np.arange(28), rows * means, np.full(28, rows), np.full(28, rows), 4.0, 28 * rows, True
        )
        found, (f, p) = cycles.find_cycle(sums, True, 0.02), stats.f_oneway(*means.reshape(4, 7).T)
        share = means.reshape(4, 7).mean(axis=0).var() * (1 - 1 / f) / 4
        assert (found.p, found.effect, found.size) == approx((2 * p, share, share / 0.02))
        assert cycles.find_cycle(replace(sums, weights=np.append(0, sums.weights[1:])), True, 0.02) is None

    def test_the_clearest_cycle_pays_for_all_that_were_tried(self, rng):
        means = rng.normal(size=84) + np.tile([2, 0, 0, 0, 0, 0, -1], 12)
        found = cycles.find_cycle(
            PeriodSums(10 + 5.0 * np.arange(84), means, np.ones(84), np.ones(84), 2.0, 84, False), False, 0.02
        )
        assert found.detail == cycles.Cycle("steps", 7)
        assert found.p == approx(2 * 5 * stats.f_oneway(*means.reshape(12, 7).T).pvalue, rel=1e-6, abs=0)

    @pytest.mark.parametrize(
        ("start", "step", "count", "dates", "lengths"),
        [
            (0, 1 / 24, 99, True, [24, 7]),
            (0, 1, 99, True, [7]),
            (0, 7, 99, True, []),
            (0, 7, 110, True, [12]),
            (1990, 1, 30, False, []),
            (1990, 0.25, 30, False, [4, 7, 12, 24, 52]),
            (1790, 1, 30, False, [4, 7, 12, 24, 52]),
            (2190, 1, 30, False, [4, 7, 12, 24, 52]),
        ],
    )
    def test_the_cycles_that_a_calendar_has(self, start, step, count, dates, lengths):
        found = list(cycles._cycles(start + step * np.arange(count), dates=dates))
        assert [cycle.length for cycle, _ in found] == lengths
        if lengths and lengths[0] != 12:
            assert found[0][1].tolist() == (np.arange(count) % lengths[0] + found[0][1][0]).tolist()

    @pytest.mark.parametrize(("p", "upper"), [(0.5, 1.0), (1e-30, 900.0)])
    def test_a_drift_must_show_in_the_means_and_in_the_rows(self, p, upper):
        step = np.repeat([1.0, -1], 5)
        sums = Groups.of(np.ones(40), codes=np.arange(40) // 4, count=11).sums(np.repeat(step, 4) + swing(40))
        score = drift._as_a_series(sums, Trend(p, with_missing(np.column_stack([np.ones(10), step]))), upper)
        of_rows = score_test(sums, with_missing(np.ones((10, 1))), np.append(step, 0)[:, None])
        assert score.p == approx(max(p, of_rows.p))
        assert (score.explained, score.upper) == approx((40 - 2, max(upper, 38)))

    def test_long_series_are_cut_into_equal_stretches_with_the_undated_rows_last(self):
        stretches = drift._stretches(Periods(np.arange(961), np.arange(960.0)), Groups.of(np.ones(961)))
        assert stretches.rows.tolist() == [2] * 480 + [1]

    @pytest.mark.parametrize("rise", [0, 0.3, -0.3])
    def test_only_a_plain_drift_is_taken_out(self, rng, rise):
        noise, days = rng.normal(size=120), np.arange(120) // 2
        left = drift.without_drift(noise + rise * days, Periods(days, np.arange(60.0)), np.ones(120), np.inf)
        assert left == approx(noise, abs=0.6 if rise else 0)

    @both_signs
    def test_a_drift_has_its_share_and_its_places_on_each_side_of_the_step(self, rng, sign):
        days = np.arange(400) // 10
        pattern = sign * np.where(days < 10, 3, -1)
        case = case_of(pattern + rng.normal(size=400), columns={"day": days}, time="day")
        found = drift.measure(case, case.time, 0.01)
        assert found.effect == approx(0.75, abs=0.03) and found.effect_high > found.effect
        assert [case.residual[region.rows()].mean() for region in found.regions] == approx([3 * sign, -sign], abs=0.2)
