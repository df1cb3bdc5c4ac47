"""A metric along time or the horizon, with a line for each model."""

from collections.abc import Mapping

import numpy as np
from matplotlib.artist import Artist
from matplotlib.lines import Line2D

from regreport.render.figures import canvas, marks, scales
from regreport.render.figures.canvas import GREY, Axes, Look
from regreport.schema.checks import Metric

MOST_MODELS = 4
MOST_MARKERS = 30  # on a line; more would hide it

Line = Mapping[float, Metric]  # by its place on the x axis


def draw_lines(
    axes: Axes, lines: Mapping[str, Line], looks: Mapping[str, Look], label: str, guide: tuple[str, Line] = ("", {})
) -> None:
    """The first line gets its intervals as a band, and `guide` is dashed. The caller then draws the x axis."""
    ends = {name: marks.ends_of(list(line.values())) for name, line in lines.items()}
    first, guided = next(iter(lines)), marks.ends_of(list(guide[1].values()))[0]
    longest = (60 if canvas.is_wide(axes) else 36) // (len(lines) + bool(guide[0]))
    keys: list[tuple[Artist, str]] = [(marks.key_mark(*looks[name]), canvas.text(name, longest)) for name in lines]
    if guide[0] and guide[1]:
        keys.append((Line2D([], [], color=GREY, linestyle="--", linewidth=1), guide[0]))
    if len(keys) > 1:
        canvas.legend(axes, keys)
    values = np.concatenate([guided, *(value for value, _, _ in ends.values())])
    if _has_band(lines):
        scales.y_axis(axes, scales.interval_limits(ends[first], values), label)
        axes.fill_between(list(lines[first]), *ends[first][1:], color=looks[first][0], alpha=0.12, linewidth=0)
    else:
        scales.y_axis(axes, scales.span_of(values), label)
    axes.plot(list(guide[1]), guided, "--", color=GREY, linewidth=1)
    for name, line in lines.items():
        (colour, marker), every = looks[name], 1 + len(line) // MOST_MARKERS
        axes.plot(list(line), ends[name][0], marker=marker, markevery=every, color=colour, linewidth=1.1, markersize=3)


def _has_band(lines: Mapping[str, Line]) -> bool:
    """A band that shrank to nothing at a point without an interval would claim certainty there."""
    return all(metric.low is not None for metric in next(iter(lines.values())).values())


def on_the_band(lines: Mapping[str, Line]) -> str:
    if not _has_band(lines):
        return "Not every point has an interval, so none is drawn."
    return f"The band is the 95% interval{f' of {next(iter(lines))}' if len(lines) > 1 else ''}."
