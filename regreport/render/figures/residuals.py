"""Residuals along the prediction, a feature or time: their mean, and their spread."""

from collections.abc import Iterator

import numpy as np

from regreport.compute.dots import Dots
from regreport.render.figures import canvas, marks, scales
from regreport.render.figures.canvas import ACCENT, DOT, Axes, titled
from regreport.render.figures.planned import Planned, Priority, Subject
from regreport.render.metric_names import mostly_zero
from regreport.schema.predictions import Floats
from regreport.schema.results import Curve, Fan, Profile
from regreport.wording import words

MOST_JOINED_DOTS = 400  # of a single series, which reads better as a line
_SECTIONS = {"prediction": "shape", "feature": "features", "time": "time"}
_PRIORITIES = {"prediction": Priority.MAIN, "feature": Priority.DETAIL, "time": Priority.USUAL}


def plan(subject: Subject) -> Iterator[Planned]:
    for position, profile in enumerate(subject.model.profiles):
        key = "predicted" if profile.role == "prediction" else f"{profile.role}{position}"
        by_ratio = profile.role == "feature" and profile.on in subject.model.feature_bands
        if any(band.off.value is not None for band in profile.bands) and not by_ratio:
            yield _mean_figure(subject, profile, key)
        # Among zeros the quantiles show only the prediction itself, upside down.
        uneven = any(check.is_caution for check in subject.checks("funnel", on=profile.on))
        if profile.bands and profile.fan and (uneven or not mostly_zero(subject.model)):
            yield _funnel_figure(subject, profile, profile.fan, key)


def _column(profile: Profile) -> str:
    return "predicted" if profile.role == "prediction" else words.shorten(profile.on, 60)


def _mean_figure(subject: Subject, profile: Profile, key: str) -> Planned:
    # Where most actuals are 0, the rows form two streaks, and the few large ones would flatten the mean to a line.
    with_dots = not mostly_zero(subject.model) and not subject.result.provenance.settings.aggregate_only
    if profile.curve and with_dots:
        reading = ["The curve is the mean residual, with its 95% band."]
    else:
        reading = [f"Each mark is the {subject.offset_label.lower()} of a band of rows, with its 95% interval."]
    if subject.model.point == "mean" or subject.model.aim:
        reading.append("A sound model’s stays near 0.")
    if with_dots:
        reading.append("Dots are rows.")
    label = subject.residual_axis(scaled=profile.scaled)
    return subject.figure(
        f"residuals-{key}",
        _SECTIONS[profile.role],
        lambda axes, dots: _mean(axes, profile, dots if with_dots else Dots(), label, subject.unit),
        title=f"Residuals {'over' if profile.role == 'time' else 'against'} {_column(profile)}",
        reading=" ".join(reading),
        shows=subject.checks("slope", "curvature", "drift", "autocorrelation", on=profile.on),
        priority=_PRIORITIES[profile.role],
    )


def _funnel_figure(subject: Subject, profile: Profile, fan: Fan, key: str) -> Planned:
    reading = (
        f"Bands hold the middle 50% and {words.level(1 - 2 * fan.tail)} of the residuals, and run parallel if the "
        "spread is even."
    )
    return subject.figure(
        f"funnel-{key}",
        "spread" if profile.role == "prediction" else _SECTIONS[profile.role],
        lambda axes, dots: _funnel(axes, profile, fan, dots, subject.unit),
        title=f"Funnel plot against {_column(profile)}",
        reading=reading,
        shows=subject.checks("funnel", on=profile.on),
    )


def _mean(axes: Axes, profile: Profile, dots: Dots, label: str, unit: str | None) -> None:
    bands = [band for band in profile.bands if band.off.value is not None]
    x, centres = dots.along(profile.role, profile.on), np.array([band.centre for band in bands])
    if profile.scaled:
        y = dots.residual / dots.divisor
        ends = marks.ends_of([band.scaled or band.residual for band in bands])
    else:
        y = dots.residual
        ends = marks.ends_of([band.off for band in bands])
    if len(x):
        scales.y_axis(axes, scales.limits(y, [0, *ends[0]]), label)
    else:
        scales.y_axis(axes, scales.interval_limits(ends, [0]), label)
    _column_axis(axes, profile, x, centres, unit)
    marks.scatter(axes, x, y, dots.weight)
    marks.reference_line(axes, axes.get_xlim(), [0, 0])
    if profile.role == "time" and 0 < len(x) <= MOST_JOINED_DOTS and len(np.unique(x)) == len(x):
        axes.plot(np.sort(x), y[np.argsort(x)], color=DOT, linewidth=0.6)
    if profile.curve and len(x):
        _curve(axes, profile.curve)
    else:
        marks.upright_intervals(axes, centres, ends)
        if len(x) and bands and bands[0].shift:  # marks alone are lost among the dots
            axes.plot(centres, ends[0], color=ACCENT, linewidth=1.6)


def _curve(axes: Axes, curve: Curve) -> None:
    points = np.array([curve.x, curve.low, curve.y, curve.high])
    if axes.get_xscale() == "log":
        points = points[:, points[0] > 0]
    x, low, middle, high = points
    axes.fill_between(x, low, high, color=ACCENT, alpha=0.18, linewidth=0)
    axes.plot(x, middle, color=ACCENT, linewidth=1.6)


def _funnel(axes: Axes, profile: Profile, fan: Fan, dots: Dots, unit: str | None) -> None:
    x, at = dots.along(profile.role, profile.on), np.array(fan.x)
    lowest, low, middle, high, highest = fan.quantiles
    scales.y_axis(axes, scales.limits(dots.residual, [0, *lowest, *highest]), titled("Actual − predicted", unit))
    _column_axis(axes, profile, x, at, unit)
    marks.scatter(axes, x, dots.residual, dots.weight)
    axes.fill_between(at, lowest, highest, facecolor=(ACCENT, 0.1), edgecolor=ACCENT, linewidth=0.8)
    axes.fill_between(at, low, high, facecolor=(ACCENT, 0.3), linewidth=0)
    axes.plot(at, middle, color=ACCENT, linewidth=1.5)
    marks.reference_line(axes, axes.get_xlim(), [0, 0])


def _column_axis(axes: Axes, profile: Profile, x: Floats, centres: Floats, unit: str | None) -> None:
    known = x[np.isfinite(x)]
    log = profile.role != "time" and scales.is_skewed(known if len(known) else centres) and centres.min() > 0
    label = titled("Predicted", unit) if profile.role == "prediction" else canvas.text(profile.on, 38)
    scales.x_axis(axes, scales.limits(x, centres, log=log), label, log=log, days=profile.dates)
