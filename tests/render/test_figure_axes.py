"""The limits, ticks and margins of figures, and the marks that they share."""

import re

import numpy as np
import pytest
from drawing import blank, padded, points, texts
from matplotlib.colors import to_rgb
from pytest import approx

from regreport.render.figures import canvas, marks, scales
from regreport.render.figures.canvas import LETTER, LINE, MARGINS
from regreport.render.figures.lines import draw_lines, on_the_band
from regreport.schema.checks import Metric

LOOKS = {"a": canvas.LOOKS[0], "b": canvas.LOOKS[1]}


def inches(axes, text):
    """From the lower left corner of the axes to the text's anchor."""
    return (text.get_transform().transform(text.get_position()) - axes.transAxes.transform((0, 0))) / axes.figure.dpi


class TestLimits:
    @pytest.mark.parametrize(
        ("values", "limits"),
        [
            ([-3, 5, 1], (-3.4, 5.4)),
            ([-40], (-42, -38)),
            ([0], (-1, 1)),
            ([-1e13, -1e13 + 1], (-1e13 - 10, -1e13 + 11)),
        ],
    )
    def test_any_values_get_some_room_on_both_sides(self, values, limits):
        assert scales.span_of(values) == approx(limits, rel=1e-15)

    def test_on_a_log_scale_room_is_in_ratios_and_only_for_positive_values(self):
        assert np.log10(scales.span_of([-5, 0, 10, 1000], log=True)).tolist() == padded(1, 3)
        dots = np.concatenate([[0, np.nan, 1e-9], np.geomspace(10, 1000, 39), [1e9]])
        assert np.log10(scales.limits(dots, log=True)).tolist() == padded(1 - 0.4 * 2, 3 + 0.4 * 2)

    def test_where_nearly_all_dots_are_equal_the_others_are_not_wild(self):
        assert scales.limits(np.append(np.zeros(99), 7)) == padded(0, 7)

    def test_an_interval_gets_room_up_to_two_and_a_half_usual_widths(self):
        ends = np.array([[10, 8, 12], [20, 18, 22], [30, -99, 99], [1, 0, 2], [0, -99, 1]]).T
        assert scales.interval_limits(ends) == padded(0 - 5, 30 + 5)
        assert scales.interval_limits(ends[:, :2], [-2]) == padded(-2, 22)

    @pytest.mark.parametrize(
        ("low", "middle", "high", "skewed"),
        [(2, 3, 21, True), (2, 3, 19, False), (2, 12, 43, True), (2, 12, 41, False), (0, 3, 99, False)],
    )
    def test_skewed_values_span_a_factor_of_ten_and_three_times_as_far_above_as_below(self, low, middle, high, skewed):
        assert scales.is_skewed(np.repeat([low, middle, high], 10)) == skewed


class TestTicks:
    @pytest.mark.parametrize(
        ("span", "log", "names"),
        [
            ((-2.1e6, 1), False, ["-2M", "-1.5M", "-1M", "-500k", "0"]),
            ((0, 2.9e9), False, ["0", "1bn", "2bn"]),
            ((-0.31, 0.11), False, ["-0.3", "-0.2", "-0.1", "0", "0.1"]),
            ((1989, 2021), False, ["1990", "2000", "2010", "2020"]),
            ((-10_002.9, -9_999.9), False, ["-10,002", "-10,001", "-10,000"]),
            ((0, 2.9e13), False, ["0", "1e+13", "2e+13"]),
            ((0.9, 400), True, ["1", "3", "10", "30", "100", "300"]),
            ((0.009, 200), True, ["0.01", "0.1", "1", "10", "100"]),
            ((0.9, 2e8), True, ["1", "100", "10k", "1M", "100M"]),
            ((21, 49), True, ["30", "40"]),
        ],
    )
    def test_numbers_are_round_and_written_in_full(self, span, log, names):
        axes = blank()
        scales.y_axis(axes, span, "Error", log=log)
        assert texts(axes) == [*names, "Error, log scale" if log else "Error"]
        assert (axes.get_ylim(), axes.get_yscale()) == (span, "log" if log else "linear")

    @pytest.mark.parametrize(
        ("span", "names"),
        [
            ((4.5, 10.5), ["1970-01-06", "1970-01-08", "1970-01-10"]),
            ((0.01, 0.18), ["1970-01-01 01:00", "1970-01-01 03:00"]),
            ((10, 250), ["1970-02", "1970-04", "1970-06", "1970-08"]),
            ((10, 3000), ["1971", "1973", "1975", "1977"]),
            ((400, 15_000), ["1980", "1990", "2000", "2010"]),
        ],
    )
    def test_dates_are_in_the_coarsest_unit_that_gives_two_and_fit_in_the_margins(self, span, names):
        axes = blank("wide")
        scales.x_axis(axes, span, "", days=True)
        assert texts(axes)[:-1] == names
        days = np.array(names, "datetime64[m]").astype(float) / 1440
        assert [text.get_position()[0] for text in axes.texts[:-1]] == approx(days)
        half = canvas.text_width(axes, names[0]) / 2
        assert [canvas.margins_of(axes)[side] for side in ("left", "right")] == approx(
            [max(0.4, half), max(0.22, half)]
        )

    @pytest.mark.parametrize(
        ("shape", "span", "count"), [("wide", (0, 7), 8), ("half", (0, 7), 4), ("half", (1e9, 1e9 + 4), 3)]
    )
    def test_there_are_as_many_numbers_as_fit(self, shape, span, count):
        axes = blank(shape)
        scales.x_axis(axes, span, "")
        assert len(texts(axes)) - 1 == count and axes.get_xlim() == span
        assert canvas.margins_of(axes) == approx(MARGINS)

    def test_bands_are_numbered_from_one(self):
        axes = blank()
        assert scales.band_axis(axes, 3, "Band").tolist() == [1, 2, 3]
        assert (axes.get_xlim(), texts(axes)) == ((0.5, 3.5), ["1", "2", "3", "Band"])

    @pytest.mark.parametrize(("count", "ordered", "step"), [(3, False, 1), (9, True, 1), (20, True, 3)])
    def test_ordered_names_are_thinned_to_fit(self, count, ordered, step):
        axes, names = blank(), [str(2000 + i) for i in range(count)]  # each takes 0.28 of 2.78 inches
        assert scales.category_axis(axes, names, "Year", ordered=ordered).tolist() == list(range(count))
        assert (axes.get_xlim(), texts(axes)) == ((-0.5, count - 0.5), [*names[::step], "Year"])

    def test_other_names_are_slanted_below_axes_of_the_same_height(self):
        axes, names = blank(), [str(10**9 + i) for i in range(9)]
        scales.category_axis(axes, names, "", ordered=False)
        bottom = LINE + 10 * LETTER * np.sin(np.radians(55))
        assert texts(axes, names) == names and canvas.margins_of(axes) == approx(MARGINS | {"bottom": bottom})
        assert axes.figure.get_figheight() == approx(2.15 - MARGINS["bottom"] + bottom)
        assert axes.texts[-1].get_rotation() == 55 and inches(axes, axes.texts[-1])[1] < 0

    @pytest.mark.parametrize(
        ("shape", "label", "top", "height", "letters"),
        [("half", "Town", 0.24, 2.15, 16), ("wide", "", 0.24 - LINE, 0.4 + 0.24 - LINE + 3.5 * LINE, 30)],
    )
    def test_rows_run_from_the_top_and_a_wide_figure_is_as_tall_as_they_need(self, shape, label, top, height, letters):
        axes = blank(shape)
        assert scales.row_axis(axes, label, ["a" * 40, "b", "c"]).tolist() == [0, 1, 2]
        assert axes.get_ylim() == approx((2.6, -0.6)) and len(texts(axes)[0]) == letters
        assert [canvas.margins_of(axes)["top"], axes.figure.get_figheight()] == approx([top, height])


class TestCanvas:
    def test_numbers_and_labels_stand_outside_the_axes_and_inside_the_figure(self):
        axes = blank()
        scales.y_axis(axes, (0, 1000), "y")
        scales.x_axis(axes, (5, 6), "x")
        at, left = {text.get_text(): inches(axes, text) for text in axes.texts}, canvas.margins_of(axes)["left"]
        assert left == approx(2 * scales.GAP + 4 * LETTER) and at["1000"] == approx([-scales.GAP, 2.15 - 0.4 - 0.24])
        assert -MARGINS["bottom"] < at["x"][1] < at["5"][1] - LINE < -LINE
        assert at["y"] == approx([scales.GAP / 2 - left, at["1000"][1] + 1.5 * scales.GAP])

    def test_margins_are_in_inches(self):
        axes = blank("wide")
        canvas.set_margins(axes, left=0.7, right=1.4, bottom=0.42, top=0.21)
        assert axes.get_position().extents == approx([0.1, 0.2, 0.8, 0.9])
        canvas.set_inner_height(axes, 3)
        assert axes.figure.get_figheight() == approx(3.63)
        assert canvas.margins_of(axes) == approx({"left": 0.7, "right": 1.4, "bottom": 0.42, "top": 0.21})

    @pytest.mark.parametrize(("text", "digits"), [("12a", 3), ("面", 1.6), ("W", 1.5), ("i.", 1.2), ("A", 1.15)])
    def test_text_is_measured_by_its_letters_with_room_to_grow_on_a_phone(self, text, digits):
        widths = [canvas.text_width(blank(shape), text) for shape in ("half", "wide")]
        assert widths == approx([digits * LETTER, digits * LETTER * 1.45])

    @pytest.mark.parametrize(("shape", "width"), [("wide", 7), ("small", 2.9)])
    def test_a_drawing_has_its_size_and_its_models_colour_and_a_paler_one(self, shape, width):
        colours = []
        svg = canvas.draw(lambda _: colours.extend(map(to_rgb, (canvas.ACCENT, canvas.DOT))), shape, "svg", "#ff0033")
        assert colours == [approx((1, 0, 0.2)), approx((1, 0.28, 0.2 + 0.28 * 0.8))]
        assert float(re.match(rb'<svg [^>]*width="([\d.]+)pt"', svg)[1]) == approx(72 * width)
        assert (b"@media" in svg) == (shape == "wide")


class TestMarks:
    @pytest.mark.parametrize(
        ("dots", "shape", "size", "as_image"),
        [(150, "half", 14, False), (150, "wide", 21, False), (200, "half", 8, False), (601, "half", 5, True)],
    )
    def test_more_dots_are_smaller_and_many_are_an_image(self, dots, shape, size, as_image):
        axes, at = blank(shape), np.linspace(0, 1, dots)
        marks.scatter(axes, at, at, np.ones(dots))
        (drawn,) = axes.collections
        assert (drawn.get_sizes().tolist(), drawn.get_rasterized(), len(drawn.get_offsets())) == (
            [size],
            as_image,
            dots,
        )

    def test_an_interval_within_the_limits_has_no_arrows_and_a_hollow_mark_is_white(self):
        axes = blank()
        marks.level_intervals(axes, np.array([0.5]), marks.ends_of([Metric(0.2, 0.1, 0.3)]), "k", filled=False)
        assert [(line.get_markerfacecolor(), line.get_marker()) for line in axes.lines] == [("white", "o")]


class TestLines:
    def test_the_first_line_has_a_band_and_the_guide_is_dashed_and_in_the_key(self):
        axes, lines = blank(), {"a": {1: Metric(5, 4, 7), 2: Metric(6, 5, 8)}, "b": {1: Metric(3, -9, 99)}}
        draw_lines(axes, lines, LOOKS, "MAE", ("naive", {1: Metric(2), 2: Metric(2.5)}))
        assert [points(axes, "s"), points(axes, "^")] == [[(1, 5), (2, 6)], [(1, 3)]]
        assert points(axes, style="--") == [(1, 2), (2, 2.5)] and axes.get_ylim() == padded(2, 8)
        assert set(axes.collections[-1].get_paths()[0].vertices[:, 1]) == {4, 5, 7, 8}
        assert [text.get_text() for text in axes.figure.legends[0].texts] == ["a", "b", "naive"]
        assert canvas.margins_of(axes)["top"] == approx(MARGINS["top"] + LINE)
        assert on_the_band(lines) == "The band is the 95% interval of a."

    @pytest.mark.parametrize("guide", [("naive", {}), ("", {1: Metric(5)})])
    def test_one_line_needs_no_key_and_a_long_one_has_fewer_markers(self, guide):
        axes, lines = blank(), {"a": {at: Metric(at) for at in range(61)}}
        draw_lines(axes, lines, LOOKS, "MAE", guide)
        assert (axes.figure.legends, axes.lines[-1].get_markevery(), axes.get_ylim()) == ([], 3, padded(0, 60))
        assert on_the_band(lines).startswith("Not every point")
        assert on_the_band({"a": {1: Metric(5, 4, 7)}}) == "The band is the 95% interval."

    @pytest.mark.parametrize(("shape", "letters"), [("half", 12), ("wide", 20)])
    def test_the_names_in_a_key_share_its_width(self, shape, letters):
        axes, looks = blank(shape), {name * 40: look for name, look in LOOKS.items()}
        draw_lines(axes, {name: {1: Metric(1)} for name in looks}, looks, "", ("naive", {1: Metric(2)}))
        (key,) = axes.figure.legends
        assert len(key.texts[0].get_text()) == letters
        assert key.columnspacing == approx(1 + 0.3 * letters if shape == "wide" else 1)  # room to grow on a phone


def test_an_undefined_value_is_not_drawn_and_takes_no_room():
    ends = marks.ends_of([Metric(None), Metric(4, 3, 5), Metric(6)])
    assert np.isnan(ends[:, 0]).all() and ends[:, 1:].T.tolist() == [[4, 3, 5], [6, 6, 6]]
    assert scales.interval_limits(ends) == padded(3, 6)
    assert scales.interval_limits(ends[:, :1], [1, 3]) == padded(1, 3)
