"""Which figures a result gets, and the limits, labels and words of each."""

from dataclasses import replace

import numpy as np
import pytest
from drawing import BANDS, DOTS, drawn, keys, padded, points, subject, texts
from pytest import approx
from written_results import MOSTLY_ZERO, computed, result_of, with_metrics

import regreport
from regreport.compute.dots import Dots
from regreport.render.figure_plan import plan_figures
from regreport.render.figures import (
    accuracy,
    canvas,
    comparison,
    coverage,
    distribution,
    over_time,
    ratios,
    residuals,
    segments,
)
from regreport.render.figures.planned import Priority, Subject, metric_axis
from regreport.schema import results as r
from regreport.schema.checks import Check, Metric
from regreport.schema.register import Record

CURVE, FAN = (
    r.Curve([-1, 100, 200], [7, 5, 6], [6, 4, 5], [8, 7, 8]),
    r.Fan(0.05, [100, 200], [[-60, -4], *[[0, 1]] * 3, [5, 40]]),
)
SHAPE = r.Distribution([2, 4, 6], [0.2, 0.8], 0, [-2, 0, 1], [-30, 10, 900], 10, 4, "Its summary.")
PRIVATE = {"aggregate_only": True}


def profile(on="a", role="prediction", bands=BANDS, curve=None, fan=None, **more):
    return r.Profile(on, role, False, bands, curve, fan, **more)


def level(label, value, metric="bias", **more):
    return r.Level(label, 50, {metric: Metric(value) if value is None else Metric(value, value - 1, value + 1)}, **more)


class TestChoiceOfFigures:
    def planned(self, models):
        """Of the last model, which has five features and a finding on the last of them."""
        profiles = [profile(fan=FAN), *(profile(on, "feature") for on in "vwxyz")]
        fields = {"profiles": profiles, "checks": [Check("slope", "z", "problem", "")], "distribution": SHAPE}
        figures = plan_figures(result_of(dict.fromkeys(models, fields)))
        own = [figure for figure in figures[1:] if figure.model == models[-1]]
        assert (figures[0].key, figures[0].shape, figures[0].priority) == ("summary1", "small", Priority.FIRST_PAGE)
        return {figure.key.removeprefix(f"model{len(models)}-"): figure.shape for figure in own}

    def test_one_model_gets_four_in_a_section_and_an_odd_one_out_is_wide(self):
        features = dict.fromkeys([f"residuals-feature{i}" for i in (1, 2, 3, 5)], "half")
        assert self.planned("a") == features | {
            "actual-predicted": "half", "calibration": "half", "histogram": "half", "qq": "half",
            "residuals-predicted": "wide", "funnel-predicted": "wide",
        }  # fmt: skip

    def test_two_models_lose_the_details_and_three_all_but_the_main_figure_and_the_findings(self):
        assert set(self.planned("a")) - set(self.planned("ab")) == {f"residuals-feature{i}" for i in (1, 2, 3)}
        assert self.planned("abc") == {"residuals-predicted": "half", "residuals-feature5": "half"}

    @pytest.mark.parametrize(
        ("statuses", "given", "priority"),
        [
            (["pass", "caution"], Priority.DETAIL, Priority.FINDING),
            (["problem"], Priority.MAIN, Priority.MAIN),
            (["minor"], Priority.DETAIL, Priority.DETAIL),
            ([], Priority.USUAL, Priority.USUAL),
        ],
    )
    def test_a_finding_raises_its_figures_priority_and_describes_it(self, statuses, given, priority):
        checks = [Check("slope", None, status, f"It is {status}.") for status in statuses]
        figure = subject(verdict="The verdict.").figure(
            "k", "", None, title="", reading="", shows=checks, priority=given
        )
        assert (figure.priority, figure.finding) == (priority, checks[0].summary if checks else "The verdict.")

    def test_an_axis_has_the_unit_of_its_metric(self):
        result = result_of({}, settings={"unit": "kg"})
        assert [metric_axis(result, name) for name in ("mae", "mape", "r2")] == ["MAE (kg)", "MAPE (%)", "R²"]

    @pytest.mark.parametrize(("scaled", "label"), [(True, "In percent"), (False, "Actual − predicted (kg)")])
    def test_residuals_are_labelled_by_their_scale(self, scaled, label):
        model = subject(settings={"unit": "kg"}, scale=r.ErrorScale("relative", None, False, "In percent", ""))
        assert (
            model.residual_axis(scaled=scaled) == label and subject().residual_axis(scaled=True) == "Actual − predicted"
        )


class TestAccuracy:
    @pytest.mark.parametrize(
        ("fields", "planned"),
        [
            ({}, ["actual-predicted", "calibration"]),
            ({"point": "none"}, []),
            ({"settings": PRIVATE}, ["calibration"]),
            ({"cautions": MOSTLY_ZERO}, ["calibration"]),
            ({"profiles": [profile(bands=[BANDS[0], r.Band("", 1, 9, Metric(None))])]}, ["actual-predicted"]),
            ({"profiles": [profile(role="feature")]}, ["actual-predicted"]),
            ({"checks": [Check("overfit", None, "problem", "")]}, ["actual-predicted", "calibration"]),
        ],
    )
    def test_rows_and_bands_are_drawn_where_they_can_be(self, fields, planned):
        assert keys(accuracy.plan(subject(**{"profiles": [profile()]} | fields))) == planned

    def test_actuals_and_predictions_share_their_limits_about_the_diagonal(self):
        axes = drawn(accuracy.plan(subject(settings={"unit": "kg"})), "actual-predicted")
        low, high = 100 - 200 / 20, 330 + 220 / 20
        assert axes.get_xlim() == axes.get_ylim() == approx((low, high))
        assert points(axes)[-2:] == [(low, low), (high, high)]
        assert texts(axes, ["Actual (kg)", "Predicted (kg)"]) == ["Actual (kg)", "Predicted (kg)"]  # y, then x

    @pytest.mark.parametrize(
        ("shift", "label", "at"), [(None, "Mean actual", 197), (Metric(9, 8, 10), "With the best shift", 209)]
    )
    def test_calibration_adds_to_each_band_how_far_it_is_off(self, shift, label, at):
        bands = [replace(band, shift=shift) for band in BANDS]
        axes = drawn(accuracy.plan(subject(profiles=[profile(bands=bands)])), "calibration")
        assert points(axes, "o")[1] == (200, at) and label in texts(axes)
        assert axes.get_xlim() == axes.get_ylim() == padded(100, max(200, at + 1))

    @pytest.mark.parametrize(("lowest", "error", "scale"), [(1, 0, "log"), (1, -1.1, "linear"), (-0.1, 1.1, "linear")])
    def test_calibration_has_a_log_scale_only_if_every_point_is_positive(self, lowest, error, scale):
        bands = [r.Band("", lowest, 9, Metric(error)), *(r.Band("", at, 9, Metric(0)) for at in (3, 9, 27, 900))]
        axes = drawn(accuracy.plan(subject(profiles=[profile(bands=bands)])), "calibration")
        assert axes.get_xscale() == axes.get_yscale() == scale

    @pytest.mark.parametrize(("in_training", "title", "high"), [(2, "RMSE", 9), (None, "MAE", 5)])
    def test_samples_are_drawn_from_zero_on_the_loss_if_all_have_it(self, in_training, title, high):
        samples = [r.Level("", 9, {"mae": Metric(5), "rmse": Metric(rmse)}) for rmse in (in_training, 9)]
        result = result_of({"a": {"samples": samples, "checks": [Check("overfit", None, "problem", "")]}}, loss="rmse")
        figure = list(accuracy.plan(Subject(result, "a")))[-1]
        assert figure.title == f"{title} in each sample" and drawn([figure], "samples").get_xlim() == padded(0, high)


class TestResiduals:
    @pytest.mark.parametrize(
        ("fields", "planned"),
        [
            ({}, ["residuals-feature0", "funnel-feature0"]),
            ({"feature_bands": {"x": []}}, ["funnel-feature0"]),
            ({"feature_bands": {"y": []}, "cautions": MOSTLY_ZERO}, ["residuals-feature0"]),
            (
                {"cautions": MOSTLY_ZERO, "checks": [Check("funnel", "x", "caution", "")]},
                ["residuals-feature0", "funnel-feature0"],
            ),
            ({"cautions": MOSTLY_ZERO, "checks": [Check("funnel", "y", "caution", "")]}, ["residuals-feature0"]),
            ({"profiles": [profile(bands=[], fan=FAN)]}, []),
            ({"profiles": [profile(bands=[BANDS[0], r.Band("", 1, 9, Metric(None))])]}, ["residuals-predicted"]),
        ],
    )
    def test_a_column_gets_its_mean_and_its_funnel_where_they_say_something(self, fields, planned):
        assert keys(residuals.plan(subject(**{"profiles": [profile("x", "feature", fan=FAN)]} | fields))) == planned

    @pytest.mark.parametrize(
        ("fields", "curve", "opening", "sound", "dots"),
        [
            ({}, CURVE, "The curve is", True, True),
            ({"settings": PRIVATE}, CURVE, "Each mark is the mean residual", True, False),
            ({"point": "median"}, None, "Each mark is the mean residual", False, True),
            (
                with_metrics("best_shift", point="median", aim=r.Aim("mae", "", "")),
                None,
                "Each mark is the best",
                True,
                True,
            ),
        ],
    )
    def test_the_caption_tells_only_of_what_is_drawn(self, fields, curve, opening, sound, dots):
        (figure,) = residuals.plan(subject(profiles=[profile(curve=curve)], **fields))
        assert figure.reading.startswith(opening)
        assert ("near 0" in figure.reading, "Dots are rows" in figure.reading) == (sound, dots)
        axes = drawn([figure], figure.key)
        assert bool(points(axes, "o")) == opening.startswith("Each mark")
        assert (axes.get_ylim(), axes.get_xlim()) == (
            (padded(-20, 30), padded(100, 300)) if dots else (padded(-4, 2), padded(100, 200))
        )

    @pytest.mark.parametrize(
        ("role", "title", "label", "joined"),
        [
            ("prediction", "against predicted", "Predicted", False),
            ("feature", "against t", "t", False),
            ("time", "over t", "t", True),
        ],
    )
    def test_only_a_single_series_over_time_is_joined(self, role, title, label, joined):
        (figure,) = residuals.plan(subject(profiles=[profile("t", role)]))
        repeated = replace(DOTS, columns={("time", "t"): np.array([1, 1, 2])})
        for dots, expected in ((DOTS, joined), (repeated, False)):
            axes = drawn([figure], figure.key, dots)
            assert any(line.get_color() == canvas.DOT for line in axes.lines) == expected
        assert figure.title == f"Residuals {title}" and texts(axes)[-1] == label

    def test_scaled_bands_are_drawn_on_their_scale_and_shifts_are_joined(self):
        bands = [replace(band, scaled=Metric(7), shift=Metric(9)) for band in BANDS]
        for scaled, height in ((True, 7), (False, 9)):
            axes = drawn(residuals.plan(subject(profiles=[profile(bands=bands, scaled=scaled)])), "residuals-predicted")
            assert points(axes, "o") == points(axes, style="-")[-2:] == [(100, height), (200, height)]

    @pytest.mark.parametrize(("centre", "scale", "start"), [(100, "log", 1), (-1, "linear", 0)])
    def test_a_log_scale_needs_positive_bands_and_drops_the_rest_of_the_curve(self, centre, scale, start):
        bands, at = [replace(BANDS[0], centre=centre), BANDS[1]], np.geomspace(1, 1000, 50)
        figures = residuals.plan(subject(profiles=[profile(bands=bands, curve=CURVE)]))
        axes = drawn(figures, "residuals-predicted", Dots(at, at, np.ones(50)))
        assert axes.get_xscale() == scale and axes.lines[-1].get_ydata().tolist() == CURVE.y[start:]
        assert set(axes.collections[-1].get_paths()[0].vertices[:, 1]) == {*CURVE.low[start:], *CURVE.high[start:]}

    def test_a_funnel_has_room_for_its_outer_quantiles(self):
        axes = drawn(residuals.plan(subject(profiles=[profile(fan=FAN)])), "funnel-predicted")
        assert axes.get_ylim() == padded(-60, 40)


class TestDistribution:
    def test_the_histogram_shows_zero_and_says_what_lies_beyond_its_ends(self):
        axes = drawn(distribution.plan(subject(distribution=SHAPE)), "histogram")
        assert (axes.get_xlim(), axes.get_ylim()) == (padded(0, 6), approx((0, 84)))
        whole, cut = (
            next(distribution.plan(subject(distribution=replace(SHAPE, outside=share)))) for share in (0, 0.03)
        )
        assert "Beyond" not in whole.reading and "Beyond the ends: 3.0%" in cut.reading

    @pytest.mark.parametrize(("lowest", "bottom"), [(-50, -50), (-51, 2)])
    def test_the_quantile_plot_has_room_for_fifteen_spreads_from_the_centre(self, lowest, bottom):
        axes = drawn(distribution.plan(subject(distribution=replace(SHAPE, quantiles=[lowest, 10, 71]))), "qq")
        assert (axes.get_xlim(), axes.get_ylim()) == (padded(-2, 1), padded(bottom, 14))


class TestCoverage:
    @pytest.mark.parametrize(
        ("field", "levels", "limits", "label"),
        [
            ("quantiles", (0.02, 0.5), (-3, 60), "Quantile level (%)"),
            ("intervals", (0.5, 0.95), (40, 103), "Stated coverage (%)"),
        ],
    )
    def test_gaps_are_in_points_with_at_least_five_on_either_side(self, field, levels, limits, label):
        scores = [r.QuantileScore(at, 1, at + 0.01, at - 0.02, at + 0.08) for at in levels]
        axes = drawn(coverage.plan(subject(**{field: scores})), "coverage")
        assert points(axes, "o") == [(100 * at, 1) for at in levels] and texts(axes)[-1] == label
        assert (axes.get_xlim(), axes.get_ylim()) == (approx(limits), padded(-5, 8))
        assert (
            keys(coverage.plan(subject(**{field: scores}, calibration=object())))
            == keys(coverage.plan(subject()))
            == []
        )


class TestLevels:
    CHART = r.ControlChart(2, 2, 10, 400, 0, [r.LevelPoint(100, 11, "p"), r.LevelPoint(100, 9, "q")], 3)

    @pytest.mark.parametrize(("metric", "plan"), [("bias", segments.plan), ("median_ratio", ratios.plan)])
    @pytest.mark.parametrize("flagged", [False, True])
    def test_judged_levels_with_a_value_are_drawn_and_the_caption_counts_them(self, metric, plan, flagged):
        levels = [level("p", 4, metric, flagged=flagged), level("q", 6, metric)]
        levels += [level("few", 9, metric, judged=False), level("none", None, metric)]
        fields = with_metrics(metric, control_charts={"s": self.CHART, "t": self.CHART})
        fields |= {
            "segments": {"s": levels, "t": levels[:2], "u": levels[1:]},
            "level_counts": {"s": 4, "t": 2, "u": 3},
        }
        first, second = (f for f in plan(subject(computed(metric_sets="valuation"), **fields)) if "level" in f.key)
        assert first.reading.endswith(" Shown: 2 of 4 levels.") and "Shown" not in second.reading
        assert ("Red levels" in first.reading, first.priority, second.priority) == (
            flagged,
            Priority.USUAL,
            Priority.DETAIL,
        )
        axes, right = drawn([first], first.key), 0 if metric == "bias" else 1
        assert sorted(x for x, _ in points(axes, "o")) == [4, 6] and axes.get_xlim() == padded(right, 7)
        assert points(axes, style="-")[-2:] == [(right, 1.6), (right, -0.6)]

    def test_ratios_along_a_feature_are_named_by_where_their_bands_start(self):
        starts = [("under 5", None), ("5 or more", 5), ("(missing)", None)]
        bands = [r.RatioBand(label, 9, 1, {}, Metric(2, 1.5, 3), start=start) for label, start in starts]
        fields = with_metrics("median_ratio", feature_bands={"x": bands})
        axes = drawn(ratios.plan(subject(computed(metric_sets="valuation"), **fields)), "feature-ratios1")
        assert texts(axes)[-4:] == ["low", "5", "none", "x"] and points(axes, "o") == [(0, 2), (1, 2), (2, 2)]
        assert axes.get_ylim() == padded(1, 3) and points(axes, style="-")[-2:] == [(-0.5, 1), (2.5, 1)]
        assert keys(ratios.plan(subject(**fields))) == []
        assert keys(ratios.plan(subject(computed(metric_sets="valuation"), point="none", **fields))) == []

    def test_a_control_chart_has_room_for_its_limits_and_explains_only_its_own_marks(self):
        (figure,) = segments.plan(subject(control_charts={"s": self.CHART}))
        axes, reach = drawn([figure], "segment1"), 1.05 * 3 * (400 / 100) ** 0.5
        assert (axes.get_xlim(), axes.get_ylim()) == (padded(70, 120), padded(10 - reach, 10 + reach))
        limit = next(line for line in axes.lines if line.get_linestyle() == "--")
        assert limit.get_xdata()[[0, -1]] == approx(axes.get_xlim()) and figure.reading.endswith("the check’s own.")
        marked = [replace(self.CHART.points[0], mark="small"), r.LevelPoint(2001, 9, None)]
        (figure,) = segments.plan(subject(control_charts={"s": replace(self.CHART, points=marked, overdispersion=1)}))
        assert [word in figure.reading for word in ("Ring", "diamond", "ordinary differences")] == [True, False, True]
        axes = drawn([figure], "segment1")
        assert axes.get_xscale() == "log" and points(axes, "o") == [(100, 11)]
        assert canvas.margins_of(axes)["right"] == approx(canvas.LETTER + 3 * 0.06)

    @pytest.mark.parametrize(("count", "size", "as_image"), [(59, 16, False), (60, 6, False), (201, 6, True)])
    def test_many_levels_get_smaller_dots_and_very_many_are_an_image(self, count, size, as_image):
        chart = replace(self.CHART, points=self.CHART.points[:1] * count)
        dots = drawn(segments.plan(subject(control_charts={"s": chart})), "segment1").collections[-1]
        assert (dots.get_sizes().tolist(), dots.get_rasterized()) == ([size], as_image)

    def test_names_in_the_margin_stay_beside_their_levels_and_within_the_chart(self):
        marked = [r.LevelPoint(100, at, name, "small") for name, at in (("p", 10), ("q", 99), ("s", 100))]
        axes = drawn(segments.plan(subject(control_charts={"s": replace(self.CHART, points=marked)})), "segment1")
        (bottom, top), (p, q, s) = axes.get_ylim(), (text.get_position()[1] for text in axes.texts[-3:])
        assert [p, q, s] == approx([(10 - bottom) / (top - bottom), 0.97 - 0.11, 0.97])


class TestComparison:
    WINS = (r.Win(None, "low", 9, {}, None, {"a": 4, "b": 5}), r.Win("town", "Ely", 9, {}, None, {"a": 4, "b": 3}))

    def figures(self, leader=None, difference=-2, metric="mae", more=(), **changes):
        models = {
            name: {"metrics": dict.fromkeys(["mae", "rmse"], Metric(score))} for name, score in (("a", 8), ("b", 10))
        }
        models["a"] |= leader or {}
        pairs = [r.Comparison("a", "b", name, difference, None, None, None, None, None) for name in (metric, *more)]
        ranking = r.Ranking("", [], list(self.WINS), [], {"mae": "a", "rmse": "a"}, wins_on=metric)
        return list(comparison.plan(result_of(models, comparisons=pairs, ranking=replace(ranking, **changes))))

    @pytest.mark.parametrize(
        ("options", "planned"),
        [
            ({}, ["gaps", "wins"]),
            ({"choice": "a"}, ["gaps", "wins"]),
            ({"choice": "b"}, ["gaps"]),
            ({"wins": []}, ["gaps"]),
            ({"difference": 0}, []),
            ({"leader": {"cautions": MOSTLY_ZERO}}, []),
            ({"leader": {"metrics": {"mae": Metric(0)}}}, ["wins"]),
            ({"leader": {"checks": [Check("bias", None, "problem", ""), Check("slope", "a", "pass", "")]}}, ["gaps"]),
            (
                {"leader": {"checks": [Check("bias", None, "minor", ""), Check("slope", "a", "problem", "")]}},
                ["gaps", "wins"],
            ),
            ({"leader": {"checks": [Check("bias", None, "problem", "")]}, "metric": "rmse"}, ["gaps", "wins"]),
        ],
    )
    def test_only_a_leader_that_deserves_it_is_drawn_as_one(self, options, planned):
        assert keys(self.figures(**options)) == planned

    def test_the_captions_name_the_leaders_and_say_what_was_corrected_or_left_out(self):
        gaps, wins = self.figures()
        assert gaps.reading.startswith("Lowest: a on MAE. A filled dot, its 95%") and "Shown" not in wins.reading
        gaps, wins = self.figures(more=["rmse"], wins=list(self.WINS) * 10)
        assert gaps.reading.startswith("Lowest: a on MAE and RMSE. A filled dot, its corrected 95%")
        assert "Shown: 18 of the 20 places" in wins.reading

    def test_the_axes_run_from_the_leader_in_percent(self):
        gaps, wins = (drawn(self.figures(), key) for key in ("gaps", "wins"))
        assert (points(gaps, "o"), gaps.get_xlim(), wins.get_xlim()) == ([(25, 0)], padded(0, 25), padded(-25, 25))
        assert texts(wins)[:2] == ["low", "town: Ely"] and texts(wins)[-1] == "MAE above that of a (%)"

    def test_the_rows_are_shared_among_the_metrics_and_go_to_the_nearest_rivals(self):
        models = {f"m{i}": {"metrics": dict.fromkeys(["mae", "rmse"], Metric(10 + i))} for i in range(11)}
        pairs = [r.Comparison("m0", f"m{i}", m, -i, *[None] * 5) for m in ("mae", "rmse") for i in range(10, 0, -1)]
        result = result_of(models, comparisons=pairs, ranking=r.Ranking("", [], [], [], {"mae": "m0", "rmse": "m0"}))
        assert [x for x, _ in points(drawn(comparison.plan(result), "gaps"), "o")] == list(range(10, 90, 10)) * 2


class TestOverTime:
    def figures(self, metrics=("mae",), periods=(), track_record=()):
        model = with_metrics(*metrics, periods=list(periods))
        return list(over_time.plan(result_of({"a": model}, settings={"time": "day"}, track_record=list(track_record))))

    @pytest.mark.parametrize(
        ("second", "places", "label"),
        [
            ("1970-03-01", (10, 59), "Date of the review"),
            ("1970-01-11", (0, 1), "Review"),
            ("1970-01-02", (0, 1), "Review"),
        ],
    )
    def test_comparable_reviews_are_placed_by_date_if_their_dates_run_in_order(self, second, places, label):
        given = [
            ("1960-01-01", "a", 9, False),
            ("1970-01-11", "a", 4, True),
            (second, "a", 6, True),
            ("1999-01-01", "b", 7, True),
        ]
        records = [
            Record(i, date, name, 9, None, {"mae": Metric(mae)}, alike)
            for i, (date, name, mae, alike) in enumerate(given)
        ]
        axes = drawn(self.figures(track_record=records), "track-record1")
        assert points(axes, "s") == list(zip(places, (4, 6), strict=True)) and texts(axes)[-1] == label
        assert self.figures(track_record=records[:2]) == []

    @pytest.mark.parametrize(("judged", "places"), [("yynn", [0, 1]), ("ynyy", [0, 2, 3]), ("ynnn", [0, 1, 2, 3])])
    def test_small_periods_are_left_out_unless_most_are_small(self, judged, places):
        periods = [level(f"p{at}", 5 + at, "mae", judged=mark == "y") for at, mark in enumerate(judged)]
        axes = drawn(self.figures(periods=[*periods, level("(missing)", 9, "mae")]), "periods1")
        assert points(axes, "s") == [(at, 5 + at) for at in places] and texts(axes)[-2:] == ["p3", "day"]

    def test_a_bias_has_a_dashed_line_at_zero_and_stands_beside_the_loss(self):
        periods = [r.Level("", 50, {"mae": Metric(5), "bias": Metric(bias)}) for bias in (2, None, 3)]
        loss, bias = figures = self.figures(["mae", "bias"], periods)
        assert loss.title == "MAE (average miss) by period" and (
            "dashed" in loss.reading,
            "dashed" in bias.reading,
        ) == (False, True)
        assert [points(drawn(figures, key), style="--") for key in keys(figures)] == [[], [(0, 0), (2, 0)]]
        assert [figure.shape for figure in [*figures, *self.figures(["mae"], periods)]] == ["half", "half", "wide"]


def test_the_histogram_of_weighted_rows_shows_shares_of_the_weight():
    weighted = subject(settings={"weight": "w"}, distribution=replace(SHAPE, outside=0.03))
    assert "3.0% of the weight" in next(distribution.plan(weighted)).reading
    assert "Share of weight (%)" in texts(drawn(distribution.plan(weighted), "histogram"))


def test_a_rival_is_drawn_behind_a_best_score_that_is_negative(rng):
    actual = rng.normal(size=300)
    predicted = {"near": actual + rng.normal(0, 0.01, 300), "far": actual + rng.normal(0, 0.1, 300)}
    sd = {"near": np.full(300, 0.01), "far": np.full(300, 0.1)}
    result = regreport.evaluate(actual=actual, predicted=predicted, sd=sd, loss="log_score").result
    assert result.models["near"].metrics["log_score"].value < 0
    assert all(gap > 0 for gap, _ in points(drawn(comparison.plan(result), "gaps"), "o"))
