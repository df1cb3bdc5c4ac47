"""What the figures draw, read back from matplotlib's own objects."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache

import matplotlib
import numpy as np
import pytest
from helpers import sales_table

import regreport
from regreport.compute.dots import Dots
from regreport.render.figure_plan import plan_figures
from regreport.render.figures import canvas
from regreport.schema.checks import Metric
from regreport.schema.results import ControlChart, ErrorScale, LevelPoint

DOTS = Dots(np.array([110.0, 180.0, 330.0]), np.array([100.0, 200.0, 300.0]), np.ones(3), divisor=np.array([1, 2, 3]))


@cache
def computed():
    return regreport.evaluate(sales_table(), segments=["region"]).result


def planned(key, **changes):
    result = replace(computed(), models={"predicted": replace(computed().models["predicted"], **changes)})
    return next(figure for figure in plan_figures(result) if figure.key == key)


def axes_of(figure, dots=DOTS):
    drawn = []
    canvas.draw(lambda axes: (figure.plot(axes, dots), drawn.append(axes)), figure.shape, "svg")
    return drawn[0]


def test_residuals_are_on_the_error_scale_and_the_funnel_is_not():
    profile = computed().models["predicted"].profiles[0]
    bands = [replace(band, centre=200, scaled=Metric(1, 0, 2)) for band in profile.bands]
    changes = {
        "profiles": [replace(profile, scaled=True, bands=bands)],
        "scale": ErrorScale("relative", None, False, "In percent", ""),
    }
    for key, heights, scaled in (
        ("residuals-predicted", [10, -10, 10], True),
        ("funnel-predicted", [10, -20, 30], False),
    ):
        axes = axes_of(planned(key, **changes))
        assert ("In percent" in [text.get_text() for text in axes.texts]) == scaled
        assert heights in [shape.get_offsets()[:, 1].tolist() for shape in axes.collections]


def test_the_outer_limit_is_the_checks_own_and_marks_differ():
    points = [
        LevelPoint(25, 0.1, "quiet"),
        LevelPoint(100, 0.9, "far", "flagged"),
        LevelPoint(400, -0.21, "near", "small"),
    ]
    figure = planned("segment1", control_charts={"region": ControlChart(3, 3, 0, 1, 0, points, limit=4)})
    axes = axes_of(figure)
    curves = [line for line in axes.lines if line.get_linestyle() == "-" and len(line.get_xdata()) > 10]
    assert sorted(np.interp(400, *line.get_data()) for line in curves) == pytest.approx([-4 / 20, 4 / 20])
    marks = {line.get_ydata()[0]: line.get_marker() for line in axes.lines if line.get_linestyle() == "None"}
    assert marks.keys() == {0.9, -0.21} and marks[0.9] != marks[-0.21]
    assert {"far", "near", "quiet"} & {text.get_text() for text in axes.texts} == {"far", "near"}
    assert "Red diamond" in figure.reading and "Ring" in figure.reading


def test_levels_are_drawn_worst_first_and_one_wide_interval_is_cut():
    level = computed().models["predicted"].segments["region"][0]
    biases = {"a": Metric(1, 0, 2), "b": Metric(-3, -4, -2), "c": Metric(2, -500, 500)}
    levels = [replace(level, label=name, flagged=False, metrics={"bias": bias}) for name, bias in biases.items()]
    axes = axes_of(planned("levels1", segments={"region": levels}))
    assert [text.get_text() for text in axes.texts if text.get_text() in biases] == ["b", "c", "a"]
    assert -6 < axes.get_xlim()[0] < -4 and axes.get_xlim()[1] < 6


def test_rare_claims_do_not_flatten_the_mean_residual(rng):
    predicted = rng.uniform(0.02, 0.2, 4000)
    report = regreport.evaluate(actual=rng.poisson(predicted), predicted=predicted, scale="absolute")
    figure = next(figure for figure in plan_figures(report.result) if figure.key == "residuals-predicted")
    low, high = axes_of(figure, Dots(np.array([0.0, 2.0]), np.array([0.1, 0.1]), np.ones(2))).get_ylim()
    assert -0.15 < low < 0 < high < 0.15


def test_a_model_that_wins_on_mae_by_predicting_too_low_is_not_drawn_as_the_winner(rng):
    mean = rng.uniform(100, 300, 3000)
    actual = rng.exponential(mean)
    for rival, drawn in ((mean * np.log(2), False), (mean * rng.lognormal(0, 0.5, 3000), True)):
        result = regreport.evaluate(actual=actual, predicted={"mean": mean, "rival": rival}).result
        assert ("wins" in [figure.key for figure in plan_figures(result)]) == drawn


def test_threads_draw_the_same_bytes_and_leave_the_callers_style():
    figure = planned("residuals-predicted")
    alone = figure.draw(DOTS)
    with matplotlib.rc_context({"font.size": 23, "svg.fonttype": "path", "lines.linewidth": 9}):
        before = dict(matplotlib.rcParams.copy())
        with ThreadPoolExecutor(4) as pool:
            assert set(pool.map(figure.draw, [DOTS] * 12)) == {alone}
        assert dict(matplotlib.rcParams.copy()) == before
