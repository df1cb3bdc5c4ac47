"""A ratio study: the ratios by value, and of single sales."""

from collections.abc import Iterator

import numpy as np

from regreport.compute.dots import Dots
from regreport.render.figures import marks, scales
from regreport.render.figures.canvas import DOT, Axes, titled
from regreport.render.figures.planned import Planned, Priority, Subject
from regreport.schema.results import RatioBand
from regreport.wording.metric_values import show


def plan(subject: Subject) -> Iterator[Planned]:
    bands, settings = subject.model.value_bands, subject.result.provenance.settings
    if len(bands) < 2:
        return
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
            reading="The line is the median; COD is the mean distance from it.",
            shows=subject.checks("uniformity", "leakage"),
            priority=Priority.MAIN,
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
