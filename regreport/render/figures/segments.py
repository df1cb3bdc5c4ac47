"""The levels of a segment: the worst with their intervals, and all of them within control limits."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from regreport.render.figures import canvas, marks, scales
from regreport.render.figures.canvas import ALERT, DOT, GREY, Axes, titled
from regreport.render.figures.planned import Planned, Priority, Subject
from regreport.render.levels import charted_segments, worst_first
from regreport.render.metric_names import bias_metric
from regreport.schema.predictions import Floats
from regreport.schema.results import ControlChart, Level, LevelPoint
from regreport.wording import words

MOST_ROWS = 10  # as many lines of text as the smallest figure holds
MOST_NAMES = 6
LONGEST_NAME = 13
INNER_LIMIT = 1.96  # 95%, for a level taken alone
# The marker, its edge and its face, by the level's mark.
_LOOKS = {"flagged": ("D", ALERT, ALERT), "small": ("o", canvas.INK, "white")}
_EXPLANATIONS = {
    "flagged": "Red diamond: outside them, and far enough off to matter.",
    "small": "Ring: outside them, but too little off to matter.",
}


@dataclass(frozen=True)
class ByLevel:
    """A metric as it is drawn for each level. `ideal` is its value for a model without fault."""

    metric: str
    label: str
    axis: str
    ideal: float
    reading: str


def plan(subject: Subject) -> Iterator[Planned]:
    for position, name in enumerate(charted_segments(subject.model), 1):
        priority = Priority.USUAL if position == 1 else Priority.DETAIL
        label, reading = subject.offset_label, "Right of 0, the model under-predicts."
        metric, axis = bias_metric(subject.model), titled(label, subject.unit)
        yield from levels_figure(subject, name, f"levels{position}", priority, ByLevel(metric, label, axis, 0, reading))
        if name in subject.model.control_charts:
            yield _chart_figure(subject, name, f"segment{position}", priority)


def levels_figure(subject: Subject, name: str, key: str, priority: Priority, drawn: ByLevel) -> Iterator[Planned]:
    """Nothing, unless two levels can be set side by side."""
    levels = subject.model.segments.get(name, [])
    levels = [level for level in levels if level.judged and level.metrics[drawn.metric].value is not None]
    if len(levels) < 2:
        return
    shown, total = worst_first(levels)[:MOST_ROWS], subject.model.level_counts.get(name, len(levels))
    reading = f"With 95% intervals, the clearest gaps first. {drawn.reading}"
    if any(level.flagged for level in shown):
        reading += " Red levels stand out."
    if len(shown) < total:
        reading += f" Shown: {len(shown)} of {total:,} levels."
    yield subject.figure(
        key,
        "segments",
        lambda axes, _: _draw_levels(axes, name, shown, drawn),
        title=f"{drawn.label} by {words.shorten(name, 60)}",
        reading=reading,
        shows=subject.checks("segment", on=name),
        priority=priority,
    )


def _chart_figure(subject: Subject, name: str, key: str, priority: Priority) -> Planned:
    chart = subject.model.control_charts[name]
    reading = ["Each mark is a level. Dashed limits are 95%; solid ones are the check’s own."]
    reading += [text for mark, text in _EXPLANATIONS.items() if any(point.mark == mark for point in chart.points)]
    if chart.overdispersion:
        reading.append("The limits allow for the ordinary differences between levels.")
    return subject.figure(
        key,
        "segments",
        lambda axes, _: _control_chart(axes, chart, subject.residual_axis(scaled=chart.scaled)),
        title=f"Control limits for {words.shorten(name, 60)}",
        reading=" ".join(reading),
        shows=subject.checks("segment", on=name),
        priority=priority,
    )


def _draw_levels(axes: Axes, name: str, levels: list[Level], drawn: ByLevel) -> None:
    ends = marks.ends_of([level.metrics[drawn.metric] for level in levels])
    flagged = np.array([level.flagged for level in levels])
    rows = scales.row_axis(axes, name, [level.label for level in levels])
    scales.x_axis(axes, scales.interval_limits(ends, [drawn.ideal]), drawn.axis)
    marks.reference_line(axes, [drawn.ideal] * 2, axes.get_ylim())
    marks.level_intervals(axes, rows[~flagged], ends[:, ~flagged], DOT)
    marks.level_intervals(axes, rows[flagged], ends[:, flagged], ALERT)


def _control_chart(axes: Axes, chart: ControlChart, label: str) -> None:
    def error_at(size: Floats) -> Floats:
        return np.sqrt(chart.variance / size + chart.overdispersion)

    sizes, means = np.array([[point.size, point.residual] for point in chart.points]).T
    margin = 1.05 * chart.limit * error_at(np.quantile(sizes, [0.1]))[0]
    scales.y_axis(axes, scales.span_of([*means, chart.centre - margin, chart.centre + margin]), label)
    named = _to_be_named(chart)
    if named:
        widest = max(canvas.text_width(axes, _name_of(point)) for point in named)
        canvas.set_margins(axes, right=widest + 3 * scales.GAP)
    log = sizes.max() > 20 * sizes.min()
    x_span = scales.span_of([sizes.min() * 0.7, sizes.max() * 1.2], log=log)
    scales.x_axis(axes, x_span, "Effective rows", log=log)

    # The limits pass through each marked level's own size, so that no chord of the curve can put it inside them.
    marked = np.array([point.mark is not None for point in chart.points])
    at = np.union1d(np.geomspace(max(x_span[0], sizes.min() * 0.6), x_span[1], 40), sizes[marked])
    for z, style in ((INNER_LIMIT, "--"), (chart.limit, "-")):
        limits = chart.centre + np.outer(error_at(at), [-z, z])
        axes.plot(at, limits, linestyle=style, color=GREY, linewidth=0.8)
    marks.reference_line(axes, x_span, [chart.centre, chart.centre])
    size = 16 if len(sizes) < 60 else 6
    axes.scatter(
        sizes[~marked], means[~marked], size, DOT, linewidths=0, rasterized=len(sizes) > marks.MOST_VECTOR_DOTS
    )
    for mark, (marker, edge, face) in _LOOKS.items():
        chosen = np.array([point.mark == mark for point in chart.points])
        if chosen.any():
            axes.plot(sizes[chosen], means[chosen], marker, color=edge, markerfacecolor=face, markersize=4)
    _name_in_the_margin(axes, named)


def _to_be_named(chart: ControlChart) -> list[LevelPoint]:
    """The worst of the marked levels, from the bottom of the chart upward."""
    named = [point for point in chart.points if point.mark and point.label is not None]
    named.sort(key=lambda point: (point.mark != "flagged", -abs(point.residual - chart.centre)))
    return sorted(named[:MOST_NAMES], key=lambda point: point.residual)


def _name_of(point: LevelPoint) -> str:
    return canvas.text(str(point.label), LONGEST_NAME)


def _name_in_the_margin(axes: Axes, named: list[LevelPoint]) -> None:
    """There, each name has a line of its own and covers no mark."""
    to_axes = axes.transData + axes.transAxes.inverted()
    line, floor = 0.11, 0.03  # shares of the height
    beside = canvas.shifted(axes, axes.transAxes, right=scales.GAP / 2)
    for position, point in enumerate(named, 1):
        x, y = to_axes.transform((point.size, point.residual))
        height = min(max(y, floor), 0.97 - line * (len(named) - position))
        floor = height + line
        axes.plot([x, 1], [y, height], ":", transform=axes.transAxes, color=GREY, linewidth=0.6, zorder=1)
        axes.text(1, height, _name_of(point), transform=beside, va="center")
