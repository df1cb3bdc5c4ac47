"""The shape of the residuals: their histogram, and their quantiles against a normal distribution's."""

from collections.abc import Iterator

import numpy as np

from regreport.render.figures import marks, scales
from regreport.render.figures.canvas import DOT, Axes
from regreport.render.figures.planned import Planned, Subject
from regreport.schema.results import Distribution
from regreport.wording import words

FARTHEST_QUANTILE = 15  # spreads from the centre; the far tail of a wild distribution would flatten the rest


def plan(subject: Subject) -> Iterator[Planned]:
    shape = subject.model.distribution
    if shape is None:
        return
    label = subject.residual_axis(scaled=shape.scaled)
    reading = "Right of 0, the model under-predicts."
    if shape.outside:
        reading += f" Beyond the ends: {words.percent(shape.outside)} of the {subject.share_of}."
    yield subject.figure(
        "histogram",
        "misses",
        lambda axes, _: _histogram(axes, shape, label, subject.share_of),
        title="Histogram of the residuals",
        reading=reading,
        finding=shape.summary,
    )
    yield subject.figure(
        "qq",
        "misses",
        lambda axes, _: _quantiles(axes, shape, label),
        title="Q–Q plot",
        reading="Normal errors follow the line; ends that bend away are long tails.",
        shows=subject.checks("outliers"),
    )


def _histogram(axes: Axes, shape: Distribution, label: str, share_of: str) -> None:
    edges = np.array(shape.edges)
    widths = np.diff(edges)
    heights = 100 * np.array(shape.shares) * widths.min() / widths  # merged bins keep their area
    scales.y_axis(axes, (0, 1.05 * heights.max() or 1), f"Share of {share_of} (%)")
    scales.x_axis(axes, scales.span_of([0, *edges]), label)
    axes.stairs(heights, edges, fill=True, color=DOT, alpha=0.75)
    marks.reference_line(axes, [0, 0], axes.get_ylim())


def _quantiles(axes: Axes, shape: Distribution, label: str) -> None:
    scores, quantiles = np.array(shape.normal_scores), np.array(shape.quantiles)
    normal = shape.centre + shape.spread * scores
    near = np.abs(quantiles - shape.centre) <= FARTHEST_QUANTILE * shape.spread
    scales.y_axis(axes, scales.span_of([*normal, *quantiles[near]]), label)
    scales.x_axis(axes, scales.span_of(scores), "Normal quantile")
    marks.reference_line(axes, scores, normal)
    marks.scatter(axes, scores, quantiles, np.ones(len(scores)))
