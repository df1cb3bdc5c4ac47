"""How often the actual fell at or below each quantile, or inside each interval."""

from collections.abc import Iterator, Sequence

import numpy as np

from regreport.render.figures import marks, scales
from regreport.render.figures.canvas import Axes
from regreport.render.figures.planned import Planned, Priority, Subject
from regreport.schema.checks import Metric
from regreport.schema.results import IntervalScore, QuantileScore

MARGIN = 10  # points beside the outermost levels
LEAST_GAP = 5  # points either side of 0, so that a tiny gap does not fill the figure


def plan(subject: Subject) -> Iterator[Planned]:
    model = subject.model
    scores = model.quantiles or model.intervals
    if not scores or model.calibration:  # which has its PIT histogram instead
        return
    if model.quantiles:
        label, reading = "Quantile level (%)", "Below the line, a quantile is too low; above it, too high."
    else:
        label, reading = "Stated coverage (%)", "Below the line, an interval holds too few actuals."
    yield subject.figure(
        "coverage",
        "quantiles",
        lambda axes, _: _coverage(axes, scores, label),
        title="Observed against stated coverage",
        reading=f"With 95% intervals. {reading}",
        shows=subject.checks("coverage", "crossing"),
        priority=Priority.MAIN,
    )


def _coverage(axes: Axes, scores: Sequence[QuantileScore | IntervalScore], label: str) -> None:
    """The gap is drawn and not the share itself, which would keep too close to the diagonal to read."""
    levels = 100 * np.array([score.level for score in scores])
    gaps = 100 * marks.ends_of([Metric(s.coverage, s.coverage_low, s.coverage_high) for s in scores]) - levels
    scales.y_axis(axes, scales.span_of([-LEAST_GAP, LEAST_GAP, *gaps.ravel()]), "Observed − stated (points)")
    scales.x_axis(axes, (max(levels.min() - MARGIN, -3), min(levels.max() + MARGIN, 103)), label)
    marks.reference_line(axes, axes.get_xlim(), [0, 0])
    marks.upright_intervals(axes, levels, gaps)
