"""What the figures draw, read back from matplotlib's own objects."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache

import matplotlib
import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, figures_of, sales_table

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


def drawn(result, key):
    """The figure's lines with markers, each as its colour and its y values, and its axes."""
    axes = axes_of(next(figure for figure in plan_figures(result) if figure.key == key), Dots())
    return [(line.get_color(), list(line.get_ydata())) for line in axes.lines if line.get_marker() != "None"], axes


def test_coverage_is_drawn_as_observed_minus_stated():
    table = sales_table().assign(low=lambda t: 0.7 * t.predicted, high=lambda t: t.predicted)
    lines, _ = drawn(regreport.evaluate(table, quantiles={0.1: "low", 0.9: "high"}).result, "coverage")
    gaps = [100 * (table.actual <= table.low).mean() - 10, 100 * (table.actual <= table.high).mean() - 90]
    assert lines[0][1] == pytest.approx(gaps) and max(gaps) < 0


def test_lift_and_one_way_charts_are_per_unit_of_exposure(rng):
    table = pd.DataFrame({"rate": rng.choice([0.125, 0.25, 0.5], 6000), "years": rng.uniform(0.1, 1, 6000)})
    table = table.assign(actual=rng.poisson(table.rate * table.years), predicted=table.rate * table.years)
    table["kind"] = table.rate.map({0.125: "a", 0.25: "b", 0.5: "c"})
    result = regreport.evaluate(table, exposure="years", segments="kind", metric_sets="insurance").result
    sums = table.groupby("kind").sum()
    for key in ("lift", "one-way1"):
        (actual, expected), axes = drawn(result, key)
        assert actual[1] == pytest.approx(list(sums.actual / sums.years)) and expected[1] == pytest.approx(
            [0.125, 0.25, 0.5]
        )
    heights = np.array([bar.get_height() for bar in axes.patches])
    assert heights / heights.sum() == pytest.approx(sums.years / sums.years.sum())


def test_calibration_the_histogram_and_the_quantiles_are_those_of_the_rows(rng):
    predicted = np.repeat([10.0, 20.0, 30.0], 200)
    actual = predicted + 3 + rng.normal(size=600)
    result = regreport.evaluate(actual=actual, predicted=predicted).result
    assert drawn(result, "calibration")[0][0][1] == pytest.approx(actual.reshape(3, 200).mean(axis=1))
    heights, edges, _ = drawn(result, "histogram")[1].patches[0].get_data()
    assert heights == pytest.approx(np.histogram(actual - predicted, edges)[0] / 6, abs=0.2)
    scores, quantiles = drawn(result, "qq")[1].collections[-1].get_offsets().T
    assert np.polyfit(scores, quantiles, 1) == pytest.approx([1, 3], abs=0.15)


def test_ratios_are_predicted_over_actual():
    table = sales_table(600)
    result = regreport.evaluate(table, segments="region", metric_sets="valuation").result
    medians = (table.predicted / table.actual).groupby(table.region).median()
    axes = drawn(result, "level-ratios1")[1]
    assert sorted(x for line in axes.lines if line.get_marker() == "o" for x in line.get_xdata()) == pytest.approx(
        sorted(medians)
    )
    axes = axes_of(next(figure for figure in plan_figures(result) if figure.key == "ratios"))
    assert axes.collections[-1].get_offsets()[:, 1].tolist() == pytest.approx([100 / 110, 200 / 180, 300 / 330])


def test_the_track_record_and_the_periods_are_drawn_in_each_models_own_colour():
    tables = [sales_table(seed=seed).assign(worse=lambda t: 0.8 * t.predicted) for seed in range(3)]
    report = None
    for year, table in enumerate(tables, 2020):
        report = regreport.evaluate(
            table, predicted=["worse", "predicted"], time="day", date=f"{year}-01-01", previous=report
        )
    colours = {"worse": canvas.LOOKS[0][0], "predicted": canvas.LOOKS[1][0]}
    for key, groups in (
        ("track-record1", tables),
        ("periods1", [t for _, t in table.groupby(table.day.str[:7]) if len(t) >= 20]),
    ):
        lines = dict(drawn(report.result, key)[0])
        for name, colour in colours.items():
            assert lines[colour] == pytest.approx([(t.actual - t[name]).abs().mean() for t in groups])
    mae = {name: (table.actual - table[name]).abs().mean() for name in colours}
    gap = next(line for line in drawn(report.result, "gaps")[1].lines if line.get_marker() == "o")
    assert (gap.get_color(), gap.get_xdata()[0]) == (
        colours["worse"],
        pytest.approx(100 * (mae["worse"] / mae["predicted"] - 1)),
    )
    figures = figures_of(report.to_html())
    assert (
        colours["predicted"] in figures["model2-calibration"] and colours["worse"] not in figures["model2-calibration"]
    )


def test_no_band_is_drawn_through_a_point_without_an_interval():
    record = computed().track_record[0]
    for earlier, bands in ((Metric(5, 4, 6), 1), (Metric(5), 0)):
        records = [replace(record, date="2020-01-01", metrics={"mae": earlier}), replace(record, review=2)]
        axes = drawn(replace(computed(), track_record=records), "track-record1")[1]
        assert sum(shape.get_alpha() is not None for shape in axes.collections) == bands


def test_a_back_test_is_drawn_by_horizon():
    table = pd.read_csv(ROOT / "examples/visitors.csv").sort_values(["region", "cutoff", "quarter"])
    options = {"actual": "nights", "series": "region", "time": "quarter", "cutoff": "cutoff"}
    result = regreport.evaluate(table, predicted="ets", intervals={0.8: ["ets_low", "ets_high"]}, **options).result
    steps = table.groupby(["region", "cutoff"]).cumcount()
    inside = table.nights.between(table.ets_low, table.ets_high)
    assert drawn(result, "horizon-coverage")[0][0][1] == pytest.approx(list(100 * inside.groupby(steps).mean()))
    sums = table.assign(miss=(table.nights - table.ets).abs()).groupby([steps, "region"])[["miss", "nights"]].sum()
    wape = 100 * (sums.miss / table.groupby("region").nights.sum() * steps.nunique()).groupby(level=0).mean()
    assert drawn(result, "horizon-error")[0][0][1] == pytest.approx(list(wape))


def test_threads_draw_the_same_bytes_and_leave_the_callers_style():
    figure = planned("residuals-predicted")
    alone = figure.draw(DOTS)
    with matplotlib.rc_context({"font.size": 23, "svg.fonttype": "path", "lines.linewidth": 9}):
        before = dict(matplotlib.rcParams.copy())
        with ThreadPoolExecutor(4) as pool:
            assert set(pool.map(figure.draw, [DOTS] * 12)) == {alone}
        assert dict(matplotlib.rcParams.copy()) == before
