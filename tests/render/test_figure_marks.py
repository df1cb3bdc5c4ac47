"""Where figures put their marks for results that are made up, and which figures a result gets."""

import numpy as np
import pytest
from drawing import BANDS, drawn, points, subject, texts
from matplotlib.figure import Figure
from pytest import approx
from written_results import computed, result_of

from regreport.compute.dots import Dots
from regreport.domains.backtest import figures as backtest
from regreport.domains.insurance import figures as insurance
from regreport.domains.valuation import figures as valuation
from regreport.render.figure_plan import plan_figures
from regreport.render.figures import accuracy, canvas, comparison, distribution, marks, residuals, scales, segments
from regreport.render.figures.planned import Subject
from regreport.schema import results as r
from regreport.schema.backtest import BacktestSummary, Path, SeriesScore, SeriesStanding
from regreport.schema.checks import Check, Metric, Place, Side


@pytest.mark.parametrize(
    ("kind", "where", "pictured"),
    [("pocket", "y", "y"), ("pocket", "x", "x"), ("pocket", "other", "a"), ("funnel", "y", "a")],
)
def test_a_finding_without_a_figure_is_pictured_by_the_column_where_it_lies(kind, where, pictured):
    place = Place([Side(where, low=1, high=2)], 50, Metric(1), "under", Metric(1))
    checks = [Check(kind, None, "problem", "", places=[place]), *(Check("slope", on, "pass", "") for on in "axy")]
    profiles = [r.Profile(on, "prediction" if on == "a" else "feature", False, BANDS, None, None) for on in "axy"]
    first = plan_figures(subject(checks=checks, profiles=profiles).result)[0]
    assert (first.section, [ref.on for ref in first.shows]) == ("summary", [pictured])


def test_dots_beyond_an_edge_point_outward_and_the_others_have_the_area_of_their_weight():
    axes = Figure().add_subplot(xlim=(0, 10), ylim=(0, 10))
    x, y = np.array([[1, 1], [2, 2], [20, 3], [-9, 4], [5, 20], [6, -9], [np.nan, 5]]).T
    marks.scatter(axes, x, y, np.array([1.0, 3, 1, 1, 1, 1, 1]))
    assert [points(axes, marker) for marker in "><^v"] == [[(10, 3)], [(0, 4)], [(5, 10)], [(6, 0)]]
    light, heavy = axes.collections[0].get_sizes()
    assert axes.collections[0].get_offsets().tolist() == [[1, 1], [2, 2]] and heavy == 3 * light


@pytest.mark.parametrize(("ends", "order"), [("v^", 1), ("<>", -1)])
def test_an_interval_past_an_edge_is_cut_there_and_marked(ends, order):
    axes = Figure().add_subplot(xlim=(0, 10), ylim=(0, 10))
    given = axes, np.array([1, 2, 3]), marks.ends_of([Metric(4, -5, 6), Metric(5, 3, 50), Metric(7)])
    marks.upright_intervals(*given) if order == 1 else marks.level_intervals(*given, "k")
    assert [line[:, ::order][:, 1].tolist() for line in axes.collections[0].get_segments()] == [[0, 6], [3, 10], [7, 7]]
    assert [points(axes, marker) for marker in ends] == [[(1, 0)[::order]], [(2, 10)[::order]]]


@pytest.mark.parametrize(
    ("span", "options", "ticks"),
    [
        ((-1, 2.1e6), {}, {"0": 0, "500k": 5e5, "1M": 1e6, "1.5M": 1.5e6, "2M": 2e6}),
        ((0.9, 60), {"log": True}, {"1": 1, "2": 2, "5": 5, "10": 10, "20": 20, "50": 50}),
        ((10, 800), {"days": True}, {"1971": 365, "1972": 730}),
        ((10, 70), {"days": True}, {"1970-02": 31, "1970-03": 59}),
        ((800, 6000), {"days": True}, {"1975": 1826, "1980": 3652, "1985": 5479}),
    ],
)
def test_an_axis_writes_round_values_where_they_lie(span, options, ticks):
    axes = Figure().add_subplot()
    scales.x_axis(axes, span, "", **options)
    assert {text.get_text(): text.get_position()[0] for text in axes.texts[:-1]} == ticks


def test_only_positive_values_with_a_long_upper_tail_get_a_log_scale_and_wild_dots_get_no_room():
    long, even = np.geomspace(1, 1000, 50), np.linspace(1, 1000, 50)
    assert [scales.is_skewed(values) for values in (long, even, long - 5, long + 500)] == [True, False, False, False]
    dots = np.concatenate([[-1e6], np.linspace(100, 200, 79), [1e6]])
    reach = 1.1 * (0.5 + 0.8) * 100 * 76 / 78  # from the middle 95%, widened and padded
    assert scales.limits(dots) == approx((150 - reach, 150 + reach))
    assert scales.limits(dots[1:-1], [0]) == approx((-10, 210))


def test_residuals_over_time_are_joined_in_order_beside_the_curve_or_else_the_bands():
    for curve in (r.Curve([1, 3], [5, 6], [4, 5], [7, 8]), None):
        profile = r.Profile("t", "time", False, BANDS, curve, None)
        axes = drawn(residuals.plan(subject(profiles=[profile])), "residuals-time0")
        lines = [line.get_xydata().tolist() for line in axes.lines]
        assert [[1, -20], [2, 30], [3, 10]] in lines and ([[1, 5], [3, 6]] in lines) == bool(curve)
        assert points(axes, "o") == ([] if curve else [(100, 1), (200, -3)])


def test_an_overfitted_model_is_drawn_by_sample_and_rows_as_actual_over_predicted():
    samples = [r.Level("train", 9, {"mae": Metric(1, 0, 2)}), r.Level("test", 9, {"mae": Metric(5, 4, 6)})]
    figures = list(accuracy.plan(subject(samples=samples, checks=[Check("overfit", None, "problem", "")])))
    assert points(drawn(figures, "samples"), "o") == [(1, 0), (5, 1)]
    dots = drawn(figures, "actual-predicted").collections[-1].get_offsets()
    assert dots.tolist() == [[100, 110], [200, 180], [300, 330]]
    assert "samples" not in [figure.key for figure in accuracy.plan(subject(samples=samples))]


def test_a_merged_bar_keeps_its_area_and_a_wild_quantile_stands_at_the_edge():
    shape = r.Distribution([0, 2, 4, 10], [0.3, 0.4, 0.3], 0, [-1, 0, 1], [70, 100, 900], 100, 4, "")
    figures = list(distribution.plan(subject(distribution=shape)))
    assert drawn(figures, "histogram").patches[0].get_data().values == approx([30, 40, 10])
    axes = drawn(figures, "qq")
    assert {(-1, 96), (1, 104)} <= set(points(axes, style="-")) and not points(axes, "v")
    assert points(axes, "^") == [(1, approx(axes.get_ylim()[1]))]


def test_control_limits_lie_around_the_centre_and_only_flagged_levels_are_red():
    levels = [r.Level(name, 9, {"bias": Metric(bias)}, flagged=name == "p") for name, bias in (("q", 8), ("p", 2))]
    chart = r.ControlChart(2, 2, 10, 336, 0.64, [r.LevelPoint(100, 15, "p", "flagged"), r.LevelPoint(50, 9, None)], 3)
    figures = list(segments.plan(subject(segments={"s": levels}, control_charts={"s": chart})))
    axes = drawn(figures, "segment1")
    assert {(100, 6.08), (100, 13.92)} <= set(points(axes, style="--")) and points(axes, "D") == [(100, 15)]
    assert {(100, 4), (100, 16)} <= set(points(axes, style="-"))
    assert axes.collections[-1].get_offsets().tolist() == [[50, 9]]
    red = [line.get_xydata().tolist() for line in drawn(figures, "levels1").lines if line.get_color() == canvas.ALERT]
    assert red == [[[2, 0]]]
    assert axes.get_ylim()[0] < 4 and axes.get_xlim()[1] > 100 and axes.get_xscale() == "linear"


def test_a_control_chart_names_flagged_levels_and_then_the_farthest_from_the_bottom_up():
    given = [r.LevelPoint(50, 10 + gap, f"L{gap}", "small") for gap in (2, -3, 4, -5, 6, -7, 8)]
    given += [r.LevelPoint(50, 11, "L1", "flagged"), r.LevelPoint(50, 30, None, "flagged")]
    axes = drawn(segments.plan(subject(control_charts={"s": r.ControlChart(9, 9, 10, 1, 0, given)})), "segment1")
    names = axes.texts[-6:]
    assert [name.get_text() for name in names] == ["L-7", "L-5", "L1", "L4", "L6", "L8"]
    assert np.diff([name.get_position()[1] for name in names]).min() > 0.1


@pytest.mark.parametrize(("role", "section", "scale"), [("prediction", "spread", "log"), ("time", "time", "linear")])
def test_a_funnel_fills_its_quantiles_on_a_log_scale_if_the_column_is_skewed_and_no_time(role, section, scale):
    fan, dots = r.Fan(0.1, [1, 9], [[-4, -8], [-1, -2], [0, 1], [2, 3], [5, 9]]), np.geomspace(1, 1000, 50)
    _, figure = residuals.plan(subject(profiles=[r.Profile("a", role, False, BANDS, None, fan)]))
    axes = Figure().add_subplot()
    figure.plot(axes, Dots(dots, dots, np.ones(50)))
    filled = [set(shape.get_paths()[0].vertices[:, 1]) for shape in axes.collections[-2:]]
    assert filled == [{-4, -8, 5, 9}, {-1, -2, 2, 3}] and {(1, 0), (9, 1)} <= set(points(axes))
    assert (figure.section, axes.get_xscale()) == (section, scale) and "80%" in figure.reading


def test_rivals_are_drawn_in_percent_above_the_leader_and_filled_or_starred_only_beyond_noise():
    models = {name: {"metrics": {"mae": Metric(mae)}} for name, mae in (("a", 30), ("b", 20), ("c", 22))}
    pairs = [("a", "b", 10, 8, 12, "b"), ("a", "c", 8, 6, 10, "c"), ("b", "c", -2, -5, 1, None)]
    pairs = [r.Comparison(a, b, "mae", *gap, None, None, better) for a, b, *gap, better in pairs]
    places = [("a", {"a": 5, "b": 10, "c": 12}), (None, {"a": 8, "b": 4, "c": 5}), (None, {"a": 1, "b": 0, "c": 1})]
    ranking = r.Ranking("", [], [r.Win(None, "", 9, {}, *place) for place in places], [], {"mae": "b"})
    figures = list(comparison.plan(result_of(models, comparisons=pairs, ranking=ranking)))
    axes = drawn(figures, "gaps")
    assert points(axes, "o") == [(10, 0), (50, 1)] and texts(axes, ["MAE: a", "MAE: c"]) == ["MAE: c", "MAE: a"]
    assert [shape.get_segments()[0][:, 0].tolist() for shape in axes.collections[-2:]] == [[-5, 25], [40, 60]]
    assert [line.get_markerfacecolor() == "white" for line in axes.lines[-2:]] == [True, False]
    axes = drawn(figures, "wins")
    assert points(axes, "*") == [(-50, 0)]
    assert [points(axes, marker) for _, marker in canvas.LOOKS[:3]] == [
        [(100, 1)],
        [(0, 0), (0, 1)],
        [(20, 0), (25, 1)],
    ]


def test_a_back_test_draws_skill_by_horizon_and_each_worst_series_once_with_a_line_for_each_cutoff():
    path = Path([1, 2, 3], [5, 6, 7], [1, 2, 2, 3], [4, 5, 8, 9], [1, 1, 2, 2])
    worst = {
        name: [SeriesScore(s, 4, 1, None, 0, False, path) for s in own] for name, own in (("a", "pq"), ("b", "rp"))
    }
    standings = {name: SeriesStanding(None, None, None, 0, own) for name, own in worst.items()}
    summary = BacktestSummary(3, 2, [2, 10], False, "mae", {}, {"2": Metric(7), "10": Metric(8)}, standings)
    levels = [r.Level(str(steps), 9, {"mae": Metric(steps), "skill": Metric(1 / steps)}) for steps in (10, 2)]
    result = result_of({name: {"segments": {"horizon": levels}} for name in "ab"}, backtest=summary)
    assert points(drawn(backtest.plan_skill(Subject(result, "a")), "model1-skill"), "o") == [(2, 0.5), (10, 0.1)]
    figures = list(backtest.plan(result))
    assert points(drawn(figures, "horizon-error"), style="--") == [(2, 7), (10, 8)]
    assert [figure.title.split("“")[1][0] + figure.title[-1] for figure in figures[1:]] == ["pa", "rb", "qa"]
    lines = [line.get_ydata().tolist() for line in drawn(figures, "series1").lines[-3:]]
    assert lines == [[5, 6, 7], [4, 5], [8, 9]]


def test_a_one_way_chart_names_the_fifteen_largest_levels_in_their_usual_order():
    names = [f"a long name {i}" for i in range(1, 18)]
    levels = [r.Level(name, 9, {}, totals=r.Totals(i, i * i, 2 * i)) for i, name in enumerate(names, 1)]
    result = subject(segments={"s": levels}, level_counts={"s": 17}, totals=r.Totals(1, 1)).result
    (figure,) = insurance.plan_one_ways(result)
    axes = drawn([figure], "one-way1")
    assert texts(axes, names) == names[2:] and "15" in figure.reading and "17" in figure.reading
    assert [list(line.get_ydata()) for line in axes.lines[-2:]] == [list(range(3, 18)), [2] * 15]


def test_a_sales_value_is_the_mean_of_its_price_and_its_valuation_over_the_median_ratio():
    bands = [r.RatioBand("", 9, price, {}, Metric(ratio)) for price, ratio in ((100, 1.2), (300, 0.7))]
    study = subject(computed(metric_sets="valuation"), value_bands=bands, metrics={"median_ratio": Metric(0.8)})
    figures = list(valuation.plan(study))
    assert points(drawn(figures, "value-bands"), "o") == [(100, 1.2), (300, 0.7)]
    axes = drawn(figures, "ratios")
    assert axes.collections[-1].get_offsets()[:, 0].tolist() == approx([117.5, 215, 352.5])
    assert list(axes.lines[-1].get_ydata()) == [0.8, 0.8]
