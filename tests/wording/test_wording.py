"""Findings in words. Each sentence that has a direction is tried both ways."""

from dataclasses import replace

import pytest
from phrasing import NORTH, PLAN, SOUTH, context, place

from regreport.checks.counting import CountedRows
from regreport.checks.describe import put_in_words
from regreport.checks.mean.bias import Bias
from regreport.checks.mean.corrections import Correction
from regreport.checks.mean.curves import Bend, Slope
from regreport.checks.mean.headroom import Headroom
from regreport.checks.mean.pocket import Interaction
from regreport.checks.mean.segments import LevelsOff
from regreport.checks.model.baseline import RivalConstant
from regreport.checks.model.conversion import Conversion
from regreport.checks.model.impossible import Bound, OutOfRange
from regreport.checks.model.overfit import Samples
from regreport.checks.model.rivals import RivalForecast
from regreport.checks.model.unexamined import Unexamined
from regreport.checks.skips import CONSTANT, FEW_RARE_ACTUALS, FEW_VALUES
from regreport.checks.spread.coverage import Breach
from regreport.checks.spread.funnel import Widths
from regreport.checks.spread.outliers import FarMisses
from regreport.checks.time.autocorrelation import Lag
from regreport.checks.time.cycles import Cycle
from regreport.schema.checks import CheckRef, Metric, Side
from regreport.schema.findings import Finding, LogLink, Remedies, Skip
from regreport.schema.metrics import MetricDescription
from regreport.schema.results import ClassicalTest
from regreport.wording.conditions import values_of
from regreport.wording.context import misses, places_along, worst_in_brief

SHIFT = {"best_shift": MetricDescription("Best shift", "target", "")}
LOW, HIGH = Side("age", low=None, high=20.0), Side("age", low=60.0, high=None)
both_ways = pytest.mark.parametrize(("sign", "verb"), [(1, "under-predicts"), (-1, "over-predicts")])


def under_mae(level=0.5, **changes):
    return context(
        checked_metric="mae", by_slope=True, level=level, descriptions={**PLAN.criteria.metrics, **SHIFT}, **changes
    )


def told(kind, detail, *places, on=None, role=None, status="problem", given=None, **fields):
    finding = Finding(kind, on, role, status, places=list(places), detail=detail, **fields)
    return put_in_words(finding, PLAN.checks[kind], given or context())


def says(text, *parts):
    """Whether the parts are all there, in this order."""
    for part in parts:
        assert part in text
        text = text.split(part, 1)[1]
    return True


class TestTheMean:
    @both_ways
    def test_a_bias(self, sign, verb):
        given = context(positive=True, settings={"unit": "$"})
        check = told("bias", Bias(9, None), place(5.0 * sign, share=0.2 * sign), given=given)
        assert check.title == f"The model {verb} overall"
        assert says(check.summary, f"{verb} by $5.00", "(20% of the mean actual; 95% interval $4.00 to $6.00)")
        assert ("log target" in check.advice) == (sign > 0)
        assert "log target" not in told("bias", Bias(9, None), place(5.0 * sign)).advice

    @both_ways
    def test_a_bias_of_the_small_rows_that_the_large_ones_reverse(self, sign, verb):
        scaled = Metric(8.0 * sign, 8.0 * sign - 1, 8.0 * sign + 1)
        where = place(-5.0 * sign, scaled=scaled, scaled_share=0.08 * sign)
        check = told("bias", Bias(9, None, in_total=False), where)
        assert check.title == f"The model {verb} when small and large rows count alike"
        assert says(check.summary, f"{verb} by 8.0%", f"large ones make the mean residual {-5 * sign}.00")

    @both_ways
    def test_the_plain_mean_gives_the_direction_if_only_it_is_clear(self, sign, verb):
        check = told("bias", Bias(9, None), place(5.0 * sign, scaled=Metric(-0.1 * sign, -1, 1)))
        assert verb in check.title and f"{verb} by 5.00" in check.summary

    @pytest.mark.parametrize(("scaled_share", "second"), [(0.2, "20%"), (0.06, "6.0%"), (0.14, None), (0.07, None)])
    def test_a_second_share_is_given_only_if_it_is_unlike_the_first(self, scaled_share, second):
        summary = told("bias", Bias(9, None), place(5.0, share=0.1, scaled_share=scaled_share)).summary
        assert (f", or {second} when small" in summary) if second else ("small and large" not in summary)

    def test_figures_that_say_nothing_are_left_out(self):
        def summary(where):
            return told("bias", Bias(9, None), where).summary

        assert summary(place(5.0, reach=1e-4, share=0.0009)).endswith("by 5.00 on average.")
        assert "0.1% of" in summary(place(5.0, share=0.0011))
        assert "interval" not in summary(place(0.5, scaled=Metric(2, 1, 3)))
        assert "count alike" not in summary(place(5.0, share=0.1, scaled_share=0.3, scaled=Metric(1, -1, 3)))
        assert summary(place(-0.5)) == "Over all rows, the mean residual is -0.500."
        assert summary(place(0.0)) == "Over all rows, the mean residual is 0."
        assert "95% interval 0.200 to 0.400" in summary(place(0.3, reach=0.1))
        assert "under-predicts" in summary(place(0.5, residual=Metric(0.5), scaled=Metric(0.5)))

    @pytest.mark.parametrize(
        ("sign", "moves", "low", "high"), [(1, "fall behind", "over", "under"), (-1, "outrun", "under", "over")]
    )
    def test_a_slope_along_a_feature(self, sign, moves, low, high):
        ends = place(-3.0 * sign, LOW), place(7.0 * sign, HIGH, share=0.1)
        check = told("slope", Slope(sign > 0, None), *ends, on="age", role="feature")
        assert check.title == f"Predictions {moves} the actuals as age rises" and "Add age" in check.advice
        assert (
            check.brief
            == f"Where age is 60 or more, predictions are 10% too {'low' if sign > 0 else 'high'} on average."
        )
        assert says(
            check.summary,
            f"Where age is below 20, the model {low}-predicts by 3.00 on average. ",
            f"Where it is 60 or more, the model {high}-predicts by 7.00",
            "10% of the mean actual there; 95% interval 6.00 to 8.00",
        )

    @pytest.mark.parametrize(
        ("calibration", "vary", "regularise", "move"),
        [
            (1.3, "little", "less", "rises by about 1.30."),
            (0.97, "much", "more", "rises by about 0.97."),
            (0.99, "much", "more", "rises by about 0.9900."),
            (-0.4, "much", "more", "falls by about 0.40."),
        ],
    )
    def test_a_slope_along_the_prediction(self, calibration, vary, regularise, move):
        check = told("slope", Slope(calibration > 1, calibration), on="model", role="prediction")
        assert check.title == f"Predictions vary too {vary}" and f"regularise {regularise}" in check.advice
        assert says(check.summary, f"each rise of 1 in the prediction, the actual {move}", "a handful of rows")

    @pytest.mark.parametrize(
        ("shape", "words"), [("u", "upward, like a U"), ("arch", "downward, like an arch"), ("other", "no straight")]
    )
    def test_a_curve(self, shape, words):
        along = {"on": "model", "role": "prediction"}
        check = told("curvature", Bend(shape), **along, given=context(positive=True))
        assert words in check.summary and check.title == "Errors curve along the prediction"
        assert "curved terms" in check.advice
        assert "bend in age" in told("curvature", Bend(shape), on="age", role="feature").advice

    @both_ways
    @pytest.mark.parametrize(("levels", "flagged"), [(2, 0), (5, 1)])
    def test_one_level(self, sign, verb, levels, flagged):
        check = told("segment", LevelsOff(levels, flagged, -0.25), place(5.0 * sign, NORTH), on="town")
        assert check.title == "Errors differ where town is “North”" and "Give the model town" in check.advice
        assert says(check.summary, "(120 rows)", f"{verb} by 5.00", "other rows the mean residual is -0.250")

    def test_several_levels_or_none(self):
        def levels(detail, *places, **fields):
            return told("segment", detail, *places, on="town", **fields)

        two = place(5.0, NORTH), place(-4.0, SOUTH)
        assert levels(LevelsOff(9, 2), *two).summary.endswith(": “South” (-4.00).")
        assert levels(LevelsOff(9, 5), *two).summary.endswith(": “South” (-4.00) and 3 more.")
        assert levels(LevelsOff(9, 5), *two).title == "Errors differ by town"
        assert says(levels(LevelsOff(9, 0), two[0]).summary, "more than chance", "none stands out alone", "“North”")
        assert says(levels(LevelsOff(99, 0, too_small=True), effect=0.5).summary, "too small", "about 25% of")

    @pytest.mark.parametrize(
        ("side", "words"),
        [(Side("age", levels=["(missing)"]), "is missing"), (Side("age", low=None, high=None), "has a value")],
    )
    def test_a_gap_in_a_feature(self, side, words):
        check = told("segment", LevelsOff(2, 1), place(5.0, side), on="age", role="gaps")
        assert check.title == f"Errors differ where age {words}" and "when age is missing" in check.advice

    @both_ways
    def test_a_pocket(self, sign, verb):
        check = told("pocket", Interaction(("age", "town"), 0.25), place(5.0 * sign, HIGH, NORTH))
        assert says(check.summary, "age is 60 or more and town is “North” (120 rows)", verb, "residual is 0.250")
        assert check.title == "Errors depend on age and town together" and "interaction of age and" in check.advice
        assert "effect of town vary" in told("pocket", Interaction(("model", "town"), 0)).advice

    @both_ways
    def test_a_drift(self, sign, verb):
        since = Side("day", low=19_723.0, high=None, dates=True)
        check = told("drift", None, place(5.0 * sign, since), on="day")
        assert says(check.summary, "day is 2024-01-01 or later", verb) and check.title == "Errors drift over day"

    @pytest.mark.parametrize(("rho", "title", "follows"), [(0.6, "persist", "same"), (-0.6, "swing back", "opposite")])
    def test_a_lag(self, rho, title, follows):
        check = told("autocorrelation", Lag(False, False), on="day", effect=rho)
        assert title in check.title and "--cutoff" not in check.advice
        assert says(check.summary, "one period's error and", f"about {rho:.2f}:", f"the {follows} direction")
        assert "period's mean error" in told("autocorrelation", Lag(False, True), effect=rho).summary
        assert "the same series" in told("autocorrelation", Lag(True, False), effect=rho).summary

    @pytest.mark.parametrize(
        ("phase", "words"),
        [("hour", "hour of the day"), ("weekday", "day of the week"), ("month", "month of"), ("steps", "7 periods")],
    )
    def test_a_cycle(self, phase, words):
        assert says(told("autocorrelation", Cycle(phase, 7), effect=0.3).summary, words, "30% of their variance")

    def test_headroom(self):
        def headroom(rows=1000, **fields):
            return told("headroom", Headroom(["model", "age"], rows), gain=0.22, **fields)

        assert says(headroom().summary, "cut RMSE by about 22%", "most on the prediction and age.")
        assert "from age" in headroom().advice and headroom().summary.count("22%") == 1
        assert "includes the gains" in headroom(remaining=0).summary and "includes the gains" not in headroom().summary
        assert "shared" not in headroom(remaining=0).summary
        assert "includes the gains" not in headroom(remaining=0, echo_of=CheckRef("slope", "age")).summary
        assert "on 400 of the 1,000 rows" in headroom(400).summary
        assert (
            "at random" not in headroom().summary + headroom(940, given=context(gross_rows=50, cover_rows=10)).summary
        )

    @pytest.mark.parametrize(
        ("by", "unit", "words"),
        [
            (
                Correction(True, 0.034, 2),
                None,
                "Multiplying every prediction by 1.034, the best factor for RMSE, would",
            ),
            (Correction(True, -0.125, 3), None, "Multiplying every prediction by 0.875,"),
            (Correction(False, -2.5, 2), "$", "Lowering every prediction by $2.5 would"),
            (Correction(False, 2.5, 2), "%", "Raising every prediction by 2.5 points would"),
            (None, None, "Correcting it would"),
        ],
    )
    def test_the_correction_of_a_bias(self, by, unit, words):
        check = told("bias", Bias(9, None, correction=by), place(5.0), gain=0.1, given=context(settings={"unit": unit}))
        assert words in check.summary and check.brief.endswith("Mending this would cut RMSE by about 10%.")

    def test_predictions_that_look_like_medians(self):
        def medians(**fields):
            return told("bias", Bias(9, None, like_medians=True), place(5.0), **fields)

        assert says(medians().advice, "give --loss mae. If not, recalibrate") and "--loss" not in medians().summary
        assert "give --loss mae" in medians(echo_of=CheckRef("slope", "age")).summary
        assert "medians" not in medians(status="minor").summary

    @pytest.mark.parametrize(("time", "low", "noted"), [("day", 3, True), ("day", 4, False), (None, 3, False)])
    def test_a_bias_says_if_its_metric_has_another_interval(self, time, low, noted):
        given = context(settings={"time": time}, metrics={"bias": Metric(5, low, 6)})
        assert ("another interval" in told("bias", Bias(9, None), place(5.0), given=given).summary) == noted

    @both_ways
    @pytest.mark.parametrize(("level", "typically"), [(0.5, " at the median"), (None, ", judged by MAE")])
    def test_under_a_loss_a_place_is_off_by_its_best_shift(self, sign, verb, level, typically):
        where = place(-9.0 * sign, share=0.2, direction=verb.split("-")[0], shift=place(2.0 * sign).residual)
        check = told("bias", Bias(9, None), where, given=under_mae(level))
        assert check.summary == f"Over all rows, the model {verb} by 2.00{typically} (95% interval 1.00 to 3.00)."
        assert check.brief == f"Predictions are 2.00 too {'low' if sign > 0 else 'high'}{typically}."
        assert ("quantile regression at 50%" in check.advice) == bool(level) and "make MAE least" in check.advice

    @pytest.mark.parametrize(
        ("shift", "words"), [(Metric(None), "not known"), (Metric(0.0), "0"), (Metric(1, -1, 3), "1.00")]
    )
    def test_a_shift_that_may_be_chance_has_no_direction(self, shift, words):
        assert misses(place(5.0, shift=shift), under_mae()) == f"the best shift is {words}"

    def test_the_place_that_is_clearly_furthest_off_leads(self):
        places = place(9.0, NORTH, reach=20), place(-5.0, LOW, share=-1.5), place(3.0, HIGH)
        assert worst_in_brief(places, context()) == "Where age is below 20, predictions are 5.00 too high on average."
        assert places_along(places, context()).count("interval") == 1 and "4.00 to 6.00" in places_along(
            places, context()
        )
        assert worst_in_brief(places[:1], context()) is None
        reversed_ = place(-5.0, scaled=Metric(8, 7, 9))
        assert (
            worst_in_brief([reversed_], context()) == "Predictions are too low when small and large rows count alike."
        )

    @pytest.mark.parametrize(
        ("shape", "means", "role", "title"),
        [
            ("u", (3, -2, 3), "feature", "too low at both ends of age, and too high in the middle"),
            ("arch", (-3, 2, -3), "prediction", "too high at both ends, and too low in the middle"),
            ("u", (3, 2, 3), "feature", "curve along age"),
            ("u", (3, -0.5, 3), "feature", "curve along age"),
        ],
    )
    def test_a_curve_names_its_sides_only_if_each_is_clear(self, shape, means, role, title):
        assert told("curvature", Bend(shape), *(place(m, LOW) for m in means), on="age", role=role).title.endswith(
            title
        )

    @pytest.mark.parametrize(
        ("remedies", "role", "words"),
        [
            (Remedies(True), "feature", "more freedom along age"),
            (Remedies(True, ["age"]), "feature", "bend in age"),
            (Remedies(True), "prediction", "Recalibrate the predictions with a spline"),
            (
                Remedies(log_link=LogLink(0.3, 0.2, False)),
                "feature",
                "log link. Tried on these rows, that cut RMSE by about 30%",
            ),
            (Remedies(log_link=LogLink(0.3, 0.2, True)), "feature", "log link and splines."),
        ],
    )
    def test_the_advice_for_a_curve_follows_the_remedies_that_were_tried(self, remedies, role, words):
        assert words in told("curvature", Bend("u"), on="age", role=role, given=context(remedies=remedies)).advice

    @pytest.mark.parametrize("remaining", [0.0, 1.0])
    def test_a_pocket_says_if_its_gain_comes_after_others(self, remaining):
        check = told("pocket", Interaction(("age", "town"), 0), place(5.0, HIGH), gain=0.1, remaining=remaining)
        assert ("10% more" in check.summary) == ("10% more" in check.brief) == (remaining < 1)

    def test_levels_name_their_reference_and_the_brief_repeats_no_title(self):
        one, several = (told("segment", LevelsOff(5, n, reference=SOUTH), place(5.0, NORTH), on="town") for n in (1, 0))
        assert "set against “South”" in one.summary and "each level" in one.advice
        assert one.brief.startswith("There, ") and several.brief.startswith("Where town is “North”, ")

    def test_a_lag_of_forecasts_and_under_a_loss(self):
        ahead = told("autocorrelation", Lag(False, False, 2), effect=0.5, given=under_mae())
        assert (
            "2 steps ahead whose windows do not overlap, taken as the signs of the errors, is about 0.50"
            in ahead.summary
        )
        series = context(settings={"series": ["shop"]})
        assert "--cutoff" in told("autocorrelation", Lag(True, False), effect=0.5, given=series).advice
        assert "offset of each shop" in told("autocorrelation", None, status="pass", given=series).summary
        assert "correlate at about 0.40" in told("cluster", None, on="shop", effect=0.4).summary


class TestStanding:
    @staticmethod
    def drift(**fields):
        return told("drift", None, place(5.0, HIGH), on="age", **fields)

    def test_only_a_large_finding_in_its_own_right_has_advice(self):
        echo, minor = self.drift(echo_of=CheckRef("slope", "model")), self.drift(status="minor")
        assert self.drift().advice and echo.advice is minor.advice is None
        assert echo.summary.endswith("This follows from the slope finding on the prediction.")
        assert self.drift(echo_of=CheckRef("bias", None)).summary.endswith("the bias finding.")
        assert "below the size that matters" in minor.summary
        assert "coverage checks decide" in self.drift(status="minor", expected=True).summary

    def test_a_shared_pattern_says_so(self):
        assert ["shared" in self.drift(remaining=left).summary for left in (0.7, 0.8)] == [True, False]

    @pytest.mark.parametrize(
        ("gain", "gross_rows", "ending"),
        [
            (0.34, 0, "cut RMSE by about 34%."),
            (0.006, 3, "cut RMSE by about 0.6%."),
            (0.004, 0, "cut RMSE by less than 0.5%."),
            (0.004, 3, "cut RMSE by less than 0.5%, since RMSE includes the gross errors."),
        ],
    )
    def test_a_gain(self, gain, gross_rows, ending):
        summary = self.drift(gain=gain, given=context(gross_rows=gross_rows)).summary
        assert summary.endswith(ending) and ("leave out 3 gross errors" in summary) == bool(gross_rows)

    def test_a_gain_is_on_the_error_scale_and_is_cited_only_if_rmse_decides(self):
        assert (
            "hindsight, in proportion to the prediction, would"
            in self.drift(gain=0.2, given=context("relative")).summary
        )
        assert (
            "proportion"
            not in self.drift(gain=0.2).summary + self.drift(gain=0.2, given=under_mae(scale="relative")).summary
        )
        uncited = self.drift(gain=0.2, given=context(cites_gains=False))
        assert "20%" not in uncited.summary + uncited.brief

    def test_a_minor_finding_says_why_it_is(self):
        def minor(**fields):
            return self.drift(status="minor", **fields).summary

        assert minor(negligible=True).endswith(
            "under 0.5% of RMSE, in rows that together are not shown to be off by 0.5% of the total."
        )
        assert minor(negligible=True, given=under_mae()).endswith("under 0.5% of MAE.")
        assert "The effect is real" in minor(p_value=0.0) and "The effect is real" not in minor()
        assert minor(excuse="No fault here.").endswith("No fault here.")

    def test_the_summary_beside_a_table_of_places_leaves_them_out(self):
        check = self.drift(given=context(gross_rows=1, cover_rows=9))
        assert (
            check.beside_places
            == "These figures leave out 1 gross error, and 9 other rows so that no single row shows."
        )


class TestTheSpread:
    @pytest.mark.parametrize(("widths", "word"), [((6, 2), "wider"), ((2, 6), "narrower")])
    def test_a_funnel_between_levels(self, widths, word):
        check = told("funnel", Widths(*widths), place(0.0, NORTH), on="town", status="caution", effect=3)
        assert check.title == f"Errors are {word} where town is “North”"
        assert says(check.summary, f"{widths[0]}.00 where town", f"{widths[1]}.00 in the other rows")
        assert says(check.summary, "the wider is 3.0 times the narrower", "This is no fault")

    @staticmethod
    def funnel(ratio, percent=None, role="prediction", p=None, **fields):
        given = context(breusch_pagan=ClassicalTest(9.0, 1, p))
        ends = place(0.0, HIGH), place(0.0, LOW)
        return told("funnel", Widths(6, 2, percent), *ends, on="age", role=role, effect=ratio, given=given, **fields)

    def test_a_funnel_along_a_column(self):
        assert says(self.funnel(1.55).summary, "6.00 where age is 60 or more", "2.00 where it is below 20", "1.55 t")
        assert "1.7 times" in self.funnel(1.7).summary and "over 1,000 times" in self.funnel(1000).summary
        assert "changes with age" in self.funnel(3).title and "changes over age" in self.funnel(3, role="time").title
        assert "no fault" not in self.funnel(1.2, status="minor").summary
        assert "p = 0.012." in self.funnel(3, p=0.012).summary and "p < 0.0001." in self.funnel(3, p=1e-9).summary
        assert "Breusch" not in self.funnel(3).summary + self.funnel(3, role="feature", p=0.012).summary

    @pytest.mark.parametrize(
        ("ratio", "most", "steady"), [(9, 0.14, True), (9, 0.16, False), (1.7, 0.12, True), (1.7, 0.14, False)]
    )
    def test_percentages_are_advised_only_if_they_are_much_steadier(self, ratio, most, steady):
        check = self.funnel(ratio, (0.1, most))
        assert (f"steady, at 10% to {most:.0%}" in check.summary) == ("in percent" in check.advice) == steady

    def test_gross_misses(self):
        one = told("outliers", FarMisses(True, 1, [7], (90, 2), 9999.0), effect=0.4)
        assert one.title == "One miss is gross"
        assert says(one.summary, "1 of 1,000 rows misses by far more", "carries 40%", "it, RMSE would be 2.00 instead")
        assert says(one.summary, "of 90.0", "9999 looks like a code", "See row 7.", "metrics include it")
        many = told("outliers", FarMisses(True, 8, [7, 9], (2, 2)), effect=0.4, given=context("relative"))
        assert many.title == "8 misses are gross" and says(many.summary, "explains, and carry", "example, rows 7 and 9")
        assert "instead" not in many.summary and "code" not in many.summary
        assert told("outliers", FarMisses(True, 2)).summary.endswith("explains. The metrics include them.")

    @pytest.mark.parametrize(
        ("scale", "words"), [("absolute", "."), ("counts", " for such a prediction."), ("series", " for their series.")]
    )
    def test_a_long_tail(self, scale, words):
        check = told("outliers", FarMisses(False, 2, [7, 9]), status="caution", given=context(scale))
        assert says(
            check.summary, f"more than six times the typical error{words}", "No gap parts them", "See rows 7 and 9."
        )
        assert "long tail" in check.title

    @pytest.mark.parametrize(
        ("level", "is_interval", "observed", "title"),
        [
            (0.9, True, 0.7, "The 90% interval holds too few actuals"),
            (0.5, True, 0.7, "The 50% interval holds too many actuals"),
            (0.9, False, 0.7, "The 90% quantile is too low"),
            (0.1, False, 0.3, "The 10% quantile is too high"),
            (0.5, False, 0.3, "The median under-predicts"),
            (0.5, False, 0.7, "The median over-predicts"),
        ],
    )
    def test_coverage(self, level, is_interval, observed, title):
        breach = Breach(level, is_interval, Metric(observed, observed - 0.05, observed + 0.05))
        check = told("coverage", breach)
        assert check.title == title
        share = f"holds {observed:.0%} of" if is_interval else f"{observed:.0%} of the actuals are at or below"
        assert says(check.summary, share, f"{observed - 0.05:.0%} to {observed + 0.05:.0%}", f"{level:.0%} is claimed")

    def test_coverage_of_an_assumed_level_asks_for_the_true_one(self):
        check = told("coverage", Breach(0.8, True, Metric(0.6, 0.5, 0.7), assumed=True))
        assert check.title.endswith("if the level is as assumed") and "80% is assumed. The level" in check.summary
        assert "--interval 0.8=LOW,HIGH" in check.advice

    def test_coverage_in_a_place_counts_the_gross_errors(self):
        breach = Breach(0.9, True, Metric(0.6), 0.92)
        check = told("coverage", breach, place(0.0, NORTH), on="town", given=context(gross_rows=3))
        assert (
            says(check.summary, "“North” (120 rows)", "holds 60%", "92% in the other") and "gross" not in check.summary
        )


class TestTheModel:
    @pytest.mark.parametrize(
        ("skill", "change"),
        [(0.2, "20% below"), (-0.2, "20% above"), (-0.9, "90% above"), (-1.0, "2.0 times"), (0.0, "the same as")],
    )
    def test_against_a_constant(self, skill, change):
        for status in ("problem", "pass", "inconclusive"):
            summary = told("baseline", RivalConstant("mean", "mse"), effect=skill, status=status).summary
            assert f"squared error is {change} that of always predicting the mean" in summary
            assert ("does not show it to be better" in summary) == (status == "inconclusive")

    @pytest.mark.parametrize(("recalibratable", "advice"), [(True, "mend their level"), (False, "same order")])
    def test_advice_for_a_model_no_better_than_a_constant(self, recalibratable, advice):
        check = told("baseline", RivalConstant("median", "mae", recalibratable), effect=-0.1)
        assert advice in check.advice and "no better" in check.title and says(check.summary, "absolute", "median")

    @pytest.mark.parametrize(
        ("how", "factor", "title", "step"),
        [
            ("factor", 1000, "1,000 times too small", "Multiplying"),
            ("factor", 1.61, "1.61 times too small", "Multiplying"),
            ("factor", 0.01, "100 times too large", "Dividing"),
            ("exp", 9, "left on the log scale", "Raising e"),
            ("power of ten", 9, "left on the log scale", "Raising 10"),
            ("log", 0.1, "actuals seem to be logarithms", "natural log"),
            ("log10", 0.1, "actuals seem to be logarithms", "base-10 log"),
            ("to fahrenheit", 3, "in °C and the actuals in °F", "Converting"),
            ("to celsius", 0.3, "in °F and the actuals in °C", "Converting"),
        ],
    )
    def test_units(self, how, factor, title, step):
        check = told("units", Conversion(how, factor, (90, 2)), gain=0.9)
        assert title in check.title and says(check.summary, step, "from 90.0 to 2.00") and "90%" not in check.summary

    def test_counted_rows(self):
        rows = CountedRows(250, [3, 4])
        assert says(
            told("leakage", rows).summary, "at least 250 of 1,000 rows (25%)", "more often than ties", "3 and 4"
        )
        negative = OutOfRange(250, [3, 4], [Bound(0.0, False, "sign", 250)])
        assert says(told("range", negative).summary, "below 0 in 250 of 1,000", "no actual is", "3 and 4")
        assert says(told("crossing", rows).summary, "250 of 1,000", "a higher quantile", "lies below a lower one")

    def test_overfit(self):
        samples = Samples("mae", ("train", "test"), (2.0, 5.0))
        check = told("overfit", samples, effect=2.5)
        assert (
            says(check.summary, "MAE is 2.0", "“train”", "5.0", "“test”, 2.50 times as large")
            and "worse on held" in check.title
        )
        assert "times" not in told("overfit", samples, effect=1000).summary

    @pytest.mark.parametrize(
        ("harm", "words"), [(None, "no fault in the"), ("baseline", "do not beat a"), ("slope", "vary too much")]
    )
    def test_the_harm_of_overfit(self, harm, words):
        check = told("overfit", Samples("mae", ("train", "test"), (2.0, 5.0), harm=harm), effect=2.5)
        assert words in check.summary and check.advice.startswith("Regularise") == bool(harm)

    @pytest.mark.parametrize(
        ("kind", "is_copy", "title", "advice"),
        [
            ("named", False, "is worse than old", "Use old until a model beats it."),
            ("named", True, "only repeats old", "foretells what it misses."),
            ("naive", False, "is worse than the naive forecast", "its times are not shifted."),
            ("last", False, "is worse than the naive forecast", "give --cutoff or --horizon."),
        ],
    )
    def test_against_a_forecast(self, kind, is_copy, title, advice):
        detail = RivalForecast(kind, "mae", Metric(-0.3, -1.5, -0.1), 900, is_copy, False)
        check = told("baseline", detail, given=context(settings={"baseline": "old", "time": "day"}))
        assert check.title.endswith(title) and check.advice.endswith(advice)
        assert is_copy or says(check.summary, "MAE is 30% above", "from 10% above to 2.5 times")
        assert ("given for 900 of the 1,000" in check.summary) == (kind != "named")
        assert "given for" not in told("baseline", replace(detail, rows=1000)).summary
        assert told("baseline", detail, status="inconclusive").summary.endswith("not shown to be better.")
        assert "not shown" not in told("baseline", detail, status="pass").summary

    @pytest.mark.parametrize(
        ("bound", "log_target", "title", "why"),
        [
            (Bound(0.0, False, "sign", 5), None, "negative", "though no actual is."),
            (Bound(0.0, True, "pile", 5), None, "above 0", "though no actual is, and they pile up at that value."),
            (Bound(0.0, False, "declared", 5), "e", "below 0 (as a logarithm)", "outside the declared bounds."),
            (Bound(2.0, False, "pile", 5), "e", "below 2", "at that value."),
            (Bound(9.0, True, "declared", 5, 1), None, "above 9", "bounds; so is 1 actual."),
            (Bound(9.0, True, "declared", 5, 2), None, "above 9", "bounds; so are 2 actuals."),
        ],
    )
    def test_predictions_out_of_range(self, bound, log_target, title, why):
        detail = OutOfRange(5, [], [bound, Bound(99.0, True, "declared", 0)])
        check = told("range", detail, given=context(settings={"log_target": log_target}))
        assert check.title == f"Some predictions are {title}" and check.summary.endswith(why)
        assert ("--bounds" in check.advice) == bool(bound.actuals)

    def test_columns_that_nobody_named(self):
        def unnamed(columns, uneven, **given):
            return told("unexamined", Unexamined(4, 1000, columns, uneven), gain=0.1, given=context(**given))

        both = unnamed(["age"], {"set": 3.0, "fold": 2.0}, has_patterns=True)
        assert says(both.summary, "about 3.0 times", "also differ by fold", "about 10%, once any other", "most on age.")
        assert both.title.endswith("levels of set") and says(both.advice, "--split set. If not, name", "Examine age")
        alone = unnamed([], {"set": 1000.0}, settings={"split": "s"})
        assert "over 1,000 times" in alone.summary and "Trees" not in alone.summary and "--split" not in alone.advice
        assert "foretell little" in unnamed([], {}).title and unnamed([], {}).summary.endswith("about 10%.")

    @pytest.mark.parametrize(
        ("screened", "status", "words"),
        [
            (3, "inconclusive", "the 3 columns that"),
            (0, "pass", "No column is left"),
            (0, "inconclusive", "not screened"),
        ],
    )
    def test_unnamed_columns_that_show_nothing(self, screened, status, words):
        assert words in told("unexamined", Unexamined(screened), status=status).summary

    def test_a_count_in_a_sample_is_an_estimate_for_all_rows(self):
        assert (
            "In about 250 of 5,000 rows (5.0%)"
            in told("leakage", CountedRows(250), given=context(all_rows=5000)).summary
        )


class TestNothingFound:
    @both_ways
    @pytest.mark.parametrize("suspected", [True, False])
    def test_a_mean_error_that_the_check_does_not_confirm(self, sign, verb, suspected):
        detail, given = (
            Bias(9, None, mean_error=place(5.0 * sign).residual),
            context("counts" if suspected else "absolute"),
        )
        summary = told("bias", detail, status="inconclusive", suspected=suspected, given=given).summary
        assert f"{verb} by 5.00 on average (95% interval 4.00 to 6.00)" in summary
        assert ("large enough to matter" in summary) == ("rows alike" in summary) == suspected
        assert told("bias", detail, status="pass").summary == "No overall bias large enough to matter."

    def test_where_noise_dwarfs_the_mean_a_bound_is_a_share_of_that_mean(self):
        check = told("slope", None, on="age", status="inconclusive", effect_high=0.04, given=context(noise=3))
        assert "typically exceeds 60% of the mean actual" in check.summary

    @pytest.mark.parametrize("kind", ["cluster", "coverage", "leakage", "autocorrelation"])
    def test_a_bound_of_one_is_no_bound(self, kind):
        low, high = (told(kind, None, on="age", status="inconclusive", effect_high=h).summary for h in (0.9, 1.0))
        assert "is ruled out" in low and "too little data" in high

    @pytest.mark.parametrize(
        ("kind", "detail", "high", "ruled_out"),
        [
            ("bias", Bias(3, 0.04), 0.1, "A bias beyond ±4.0%"),
            ("bias", Bias(3, None), 0.1, "A bias beyond ±3.00"),
            ("coverage", None, 0.085, "A gap in coverage beyond 8.5 points"),
            ("slope", None, 0.07, "One that explains over 7.0% of the errors' variance"),
            ("funnel", None, 2.34, "A ratio above 2.34"),
            ("overfit", None, 1.5, "A ratio above 1.50"),
            ("segment", None, 1.23, "A gap beyond 1.2 standard deviations of the errors"),
            ("autocorrelation", None, 0.35, "A correlation beyond ±0.35"),
            ("leakage", None, 0.03, "An excess of over 3.0% of the rows"),
        ],
    )
    def test_an_inconclusive_check_says_what_it_rules_out(self, kind, detail, high, ruled_out):
        summary = told(kind, detail, on="age", status="inconclusive", effect_high=high).summary
        assert says(summary, "No clear ", f". Only {ruled_out[0].lower()}{ruled_out[1:]} is ruled out.")
        assert told(kind, detail, on="age", status="pass", effect_high=high).summary.endswith("large enough to matter.")

    def test_a_bias_on_another_scale_is_not_given_in_the_targets_unit(self):
        check = told("bias", Bias(3, None), status="inconclusive", effect_high=0.1, given=context("series"))
        assert "over 10% of the squared error, with small" in check.summary

    def test_a_bound_on_another_scale_is_no_bound_on_the_total(self):
        check = told("bias", Bias(3, 0.09), status="inconclusive", effect_high=0.1, given=context("relative"))
        assert "a bias beyond ±9.0%, with small and large rows counted alike, is ruled out" in check.summary

    @pytest.mark.parametrize(("kind", "high"), [("slope", None), ("slope", 1.0), ("funnel", 1000)])
    def test_a_bound_that_is_none_rules_nothing_out(self, kind, high):
        assert "too little data" in told(kind, None, on="age", status="inconclusive", effect_high=high).summary

    @pytest.mark.parametrize(("rows", "rough"), [(49, True), (50, False)])
    def test_a_bound_from_few_rows_is_called_rough(self, rows, rough):
        check = told("slope", None, on="age", status="inconclusive", effect_high=0.3, given=context(rows=rows))
        assert ("rough" in check.summary) == rough

    def test_the_fault_that_was_sought_is_named(self):
        def passed(kind, **fields):
            return told(kind, None, status="pass", **fields).summary

        assert "along the prediction" in passed("slope", on="model")
        assert "with and without age" in passed("segment", on="age", role="gaps")
        assert "levels of town" in passed("segment", on="town", role="segment")
        assert "coverage by town" in passed("coverage", on="town") and "stated and observed" in passed("coverage")
        assert "no long tail" in passed("outliers")
        assert "so few rows" in told("outliers", None, status="inconclusive").summary
        assert "does not show that none" in told("headroom", None, status="inconclusive").summary

    @pytest.mark.parametrize(
        ("skip", "on", "words"),
        [
            (Skip(CONSTANT), None, "The prediction is constant"),
            (Skip(CONSTANT), "model", "The prediction is constant"),
            (Skip(FEW_RARE_ACTUALS, 15), None, "15 rows whose actual is not one of a few common"),
            (Skip(CONSTANT), "age", "age is constant"),
            (Skip(FEW_VALUES, 10), "model", "at least 10 rows with differing values of the prediction"),
            (Skip(FEW_VALUES, 10), "age", "at least 10 rows with differing values of age"),
        ],
    )
    def test_a_check_that_could_not_run_says_why(self, skip, on, words):
        assert words in told("slope", None, on=on, status="skipped", skip=skip).summary


@pytest.mark.parametrize(
    ("side", "words"),
    [
        ({"low": 0.0, "high": 2.5}, "0 to under 2.5"),
        ({"low": 1995.0, "high": 2500.0}, "1,995 to under 2,500"),
        ({"low": 1995.0, "high": 2005.0, "years": True}, "1995 to under 2005"),
        ({"low": 1500.0, "high": None}, "1,500 or more"),
        ({"low": None, "high": -0.0}, "below 0"),
        ({"low": None, "high": None}, "any value"),
        ({"low": 0.5, "high": None, "only": 1.0}, "1"),
        ({"low": None, "high": 1.0, "dates": True}, "before 1970-01-02"),
        ({"low": 0.25, "high": 2.0, "dates": True}, "1970-01-01 06:00:00 to before 1970-01-03"),
        ({"levels": list("abcd")}, "“a”, “b”, “c” or “d”"),
        ({"levels": list("abcde")}, "“a”, “b”, “c”, “d” or 1 more"),
        ({"levels": list("ab"), "but": "c"}, "not “c”"),
    ],
)
def test_a_condition(side, words):
    assert values_of(Side("x", **side)) == words


def test_only_the_prediction_has_the_targets_unit():
    given = context(settings={"unit": "kg"})
    texts = [given.values(Side(column, low=2000.0, high=None, years=True)) for column in ("model", "year")]
    assert texts == ["2,000 kg or more", "2000 or more"]
