"""A field's ratio: row by row, by value, by feature and by level."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from regreport.compute.dots import Dots
from regreport.render.figures import marks, scales
from regreport.render.figures.canvas import DOT, Axes, titled
from regreport.render.figures.planned import Planned, Priority, Subject
from regreport.render.figures.segments import MOST_ROWS, draw_levels
from regreport.render.headline import field_ratio
from regreport.render.levels import MOST_CHARTS, ranked_columns, worst_first
from regreport.schema.predictions import MISSING_LABEL
from regreport.schema.results import Level, RatioBand
from regreport.wording import words
from regreport.wording.metric_values import show

_READINGS = {
    "median_ratio": "Above 1, properties are valued at more than their price.",
    "actual_to_expected": "Above 1, the actuals exceed what the model expects.",
}


def plan(subject: Subject) -> Iterator[Planned]:
    if len(subject.model.value_bands) > 1:
        yield from _of_a_ratio_study(subject)
    if subject.model.point != "none" and (metric := field_ratio(subject.result)):
        yield from _by_feature(subject, metric)
        yield from _by_level(subject, metric)


def _of_a_ratio_study(subject: Subject) -> Iterator[Planned]:
    bands, settings = subject.model.value_bands, subject.result.provenance.settings
    allowed = settings.thresholds.ranges["median_ratio"]
    first, last = (show(subject.result.describe("median_ratio"), band.ratio.value) for band in (bands[0], bands[-1]))
    yield subject.figure(
        "value-bands",
        "field",
        lambda axes, _: _by_value(axes, bands, allowed, subject.unit),
        title="Ratio by value band",
        reading="With 95% intervals; the shading is the range for the median ratio. A fall to the right is regressive.",
        shows=subject.checks("regressivity", "ratio_level"),
        finding=f"The median ratio is {first} in the lowest value band and {last} in the highest.",
        priority=Priority.MAIN,
    )
    if not settings.aggregate_only:
        middle = subject.model.metrics["median_ratio"].value or 1
        yield subject.figure(
            "ratios",
            "field",
            lambda axes, dots: _sales(axes, dots, middle, subject.unit),
            title="Ratios of single sales",
            reading="The line is the median; COD is the mean distance from it. Triangles lie off the scale.",
            shows=subject.checks("uniformity", "leakage"),
            priority=Priority.MAIN,
        )


def _by_feature(subject: Subject, metric: str) -> Iterator[Planned]:
    for position, (name, bands) in enumerate(subject.model.feature_bands.items(), 1):
        yield subject.figure(
            f"feature-ratios{position}",
            "features",
            partial(_along_a_feature, name=name, bands=bands, label=subject.result.describe(metric).label),
            title=f"{subject.result.describe(metric).label} by {words.shorten(name, 60)}",
            reading=f"Bands of equal size, named by where they start, with 95% intervals. {_READINGS[metric]}",
            shows=subject.checks("slope", "curvature", on=name),
            priority=Priority.DETAIL,
        )


def _by_level(subject: Subject, metric: str) -> Iterator[Planned]:
    model = subject.model
    for position, name in enumerate(ranked_columns(model, model.segments)[:MOST_CHARTS], 1):
        judged = [level for level in model.segments[name] if level.judged and level.metrics[metric].value is not None]
        if len(judged) < 2:
            continue
        shown, total = worst_first(judged)[:MOST_ROWS], model.level_counts[name]
        reading = f"With 95% intervals, the clearest gaps first. {_READINGS[metric]}"
        if any(level.flagged for level in shown):
            reading += " Red levels stand out."
        if len(shown) < total:
            reading += f" Shown: {len(shown)} of {total:,} levels."
        yield subject.figure(
            f"level-ratios{position}",
            "segments",
            partial(_levels, name=name, levels=shown, metric=metric, label=subject.result.describe(metric).label),
            title=f"{subject.result.describe(metric).label} by {words.shorten(name, 60)}",
            reading=reading,
            shows=subject.checks("segment", on=name),
            priority=Priority.USUAL if position == 1 else Priority.DETAIL,
        )


def _by_value(axes: Axes, bands: list[RatioBand], allowed: tuple[float, float], unit: str | None) -> None:
    ends, prices = marks.ends_of([band.ratio for band in bands]), np.array([band.actual for band in bands])
    scales.y_axis(axes, scales.interval_limits(ends, allowed), "Median of predicted / actual")
    scales.x_axis(axes, scales.span_of(prices, log=True), titled("Mean price", unit), log=True)
    axes.axhspan(*allowed, color=DOT, alpha=0.15, linewidth=0)
    marks.reference_line(axes, axes.get_xlim(), [1, 1])
    marks.upright_intervals(axes, prices, ends)


def _sales(axes: Axes, dots: Dots, middle: float, unit: str | None) -> None:
    ratios, worth = dots.predicted / dots.actual, (dots.actual + dots.predicted / middle) / 2
    log = bool(ratios.min() > 0)  # half and double are equally far off
    scales.y_axis(axes, scales.limits(ratios, [1, middle], log=log), "Predicted / actual", log=log)
    scales.x_axis(axes, scales.limits(worth, log=True), titled("Value", unit), log=True)
    marks.scatter(axes, worth, ratios, dots.weight)
    marks.reference_line(axes, axes.get_xlim(), [middle, middle])


def _along_a_feature(axes: Axes, dots: Dots, *, name: str, bands: list[RatioBand], label: str) -> None:
    ends = marks.ends_of([band.ratio for band in bands])
    scales.y_axis(axes, scales.interval_limits(ends, [1]), label)
    at = scales.category_axis(axes, [start_of(band) for band in bands], name)
    marks.reference_line(axes, axes.get_xlim(), [1, 1])
    marks.upright_intervals(axes, at, ends)


def start_of(band: RatioBand) -> str:
    """A band's name on an axis."""
    if band.label == MISSING_LABEL:
        return "none"
    return "low" if band.start is None else words.exact(band.start)


def _levels(axes: Axes, dots: Dots, *, name: str, levels: list[Level], metric: str, label: str) -> None:
    draw_levels(axes, name, levels, metric, label, right=1)
