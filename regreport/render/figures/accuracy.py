"""Actuals against predictions: row by row, in bands, and by sample."""

from collections.abc import Iterator

import numpy as np

from regreport.compute.dots import Dots
from regreport.domains import pages as domains
from regreport.render.figures import marks, scales
from regreport.render.figures.canvas import ACCENT, Axes, titled
from regreport.render.figures.planned import Planned, Priority, Subject, metric_axis
from regreport.render.metric_names import mostly_zero
from regreport.schema.checks import Metric
from regreport.schema.results import Band, Level


def plan(subject: Subject) -> Iterator[Planned]:
    model, unit = subject.model, subject.unit
    if model.point == "none":
        return
    if not subject.result.provenance.settings.aggregate_only and not mostly_zero(model):
        yield subject.figure(
            "actual-predicted",
            "accuracy",
            lambda axes, dots: _rows(axes, dots, unit),
            title="Actual against predicted",
            reading="Each dot is a row; above the line, the model under-predicts.",
            shows=subject.checks("baseline", "units", "leakage", "range"),
            finding=model.verdict,
        )
    bands = next((profile.bands for profile in model.profiles if profile.role == "prediction"), [])
    bands = [band for band in bands if band.off.value is not None]
    if len(bands) > 1:
        yield subject.figure(
            "calibration",
            "accuracy",
            lambda axes, _: _calibration(axes, bands, unit),
            title="Calibration",
            reading="Rows in bands of the prediction, with 95% intervals. A calibrated model sits on the line.",
            shows=subject.checks("bias"),
        )
    overfit = [check for check in subject.checks("overfit") if check.is_finding]
    if overfit and model.samples:
        domain = domains.leading(subject.result)
        choices = [domain and domain.ranks_by, subject.result.loss, "mae"]
        metric = next(
            n for n in choices if n and all(s.metrics.get(n, Metric(None)).value is not None for s in model.samples)
        )
        yield subject.figure(
            "samples",
            "accuracy",
            lambda axes, _: _samples(axes, model.samples, metric, metric_axis(subject.result, metric)),
            title=f"{subject.result.describe(metric).label} in each sample",
            reading="With 95% intervals. A model that generalises scores about the same in each.",
            shows=overfit,
            priority=Priority.FINDING,
        )


def _rows(axes: Axes, dots: Dots, unit: str | None) -> None:
    both = np.append(dots.actual, dots.predicted)
    log = scales.is_skewed(both)
    # Each column sets its own limits first, so that one in other units than the other is not taken for wild values.
    ends = [*scales.limits(dots.actual, log=log), *scales.limits(dots.predicted, log=log)]
    _equal_axes(axes, (min(ends), max(ends)), titled("Predicted", unit), titled("Actual", unit), log)
    marks.scatter(axes, dots.predicted, dots.actual, dots.weight)


def _calibration(axes: Axes, bands: list[Band], unit: str | None) -> None:
    centres = np.array([band.centre for band in bands])
    ends = centres + marks.ends_of([band.off for band in bands])
    value, best = ends[0], "With the best shift" if bands[0].shift else "Mean actual"
    log = scales.is_skewed(np.append(centres, value)) and min(value.min(), centres.min()) > 0
    span = scales.interval_limits(ends, centres, log=log)
    _equal_axes(axes, span, titled("Mean predicted", unit), titled(best, unit), log)
    marks.upright_intervals(axes, centres, ends)


def _equal_axes(axes: Axes, span: scales.Limits, x_label: str, y_label: str, log: bool) -> None:
    scales.y_axis(axes, span, y_label, log=log)
    scales.x_axis(axes, span, x_label, log=log)
    marks.reference_line(axes, span, span)


def _samples(axes: Axes, samples: list[Level], metric: str, label: str) -> None:
    ends = marks.ends_of([sample.metrics[metric] for sample in samples])
    rows = scales.row_axis(axes, "Sample", [sample.label for sample in samples])
    scales.x_axis(axes, scales.span_of([0, *ends.ravel()]), label)
    marks.level_intervals(axes, rows, ends, ACCENT)
