"""The marks that several figures share: rows as dots, and means with their intervals. Set the axes first."""

from collections.abc import Sequence

import numpy as np
from matplotlib.lines import Line2D

from regreport.render.figures.canvas import ACCENT, DOT, GREY, INK, Axes, is_wide
from regreport.schema.checks import Metric
from regreport.schema.predictions import Floats

MOST_VECTOR_DOTS = 200  # more are smaller as an image


def scatter(axes: Axes, x: Floats, y: Floats, weight: Floats) -> None:
    """A dot's area follows its weight. One beyond an edge becomes a triangle there, pointing to where it lies."""
    known = np.isfinite(x)
    x, y, weight = x[known], y[known], weight[known]
    if not len(x):
        return
    (left, right), (bottom, top) = axes.get_xlim(), axes.get_ylim()
    sides = {">": x > right, "<": x < left, "^": y > top, "v": y < bottom}
    inside = ~np.any(list(sides.values()), axis=0)
    size, alpha = _size_and_opacity(len(x))
    if is_wide(axes):
        size *= 1.5
    sizes = size * np.clip(weight[inside], 0.15, 8)
    if len(np.unique(sizes)) == 1:
        sizes = sizes[:1]  # matplotlib then stamps one marker, which is far quicker
    axes.scatter(x[inside], y[inside], sizes, DOT, alpha=alpha, linewidths=0, rasterized=len(x) > MOST_VECTOR_DOTS)
    for marker, beyond in sides.items():
        if beyond.any():
            at = np.clip(x[beyond], left, right), np.clip(y[beyond], bottom, top)
            axes.plot(*at, marker, color=GREY, markersize=3.5, markeredgewidth=0, alpha=0.7, clip_on=False)


def _size_and_opacity(dots: int) -> tuple[float, float]:
    if dots <= 150:
        return 14, 0.7
    if dots <= 600:
        return 8, 0.5
    return 5, 0.4


def ends_of(metrics: Sequence[Metric]) -> Floats:
    """Three rows: the values, and the lower and upper ends of their intervals. Without one, the ends are the value.

    An undefined value is NaN, which is not drawn.
    """
    table = np.array([[metric.value, metric.low, metric.high] for metric in metrics], dtype=np.float64).reshape(-1, 3)
    return np.where(np.isnan(table), table[:, :1], table).T


def upright_intervals(axes: Axes, x: Floats, ends: Floats) -> None:
    """From what `ends_of` gives. An interval that runs past an edge ends in a triangle there."""
    (value, low, high), (bottom, top) = ends, axes.get_ylim()
    axes.vlines(x, np.maximum(low, bottom), np.minimum(high, top), color=ACCENT, linewidth=1.1)
    axes.plot(x, value, "o", color=ACCENT, markersize=3.5)
    for marker, edge, cut in (("v", bottom, low < bottom), ("^", top, high > top)):
        if cut.any():
            axes.plot(x[cut], np.full(cut.sum(), edge), marker, color=ACCENT, markersize=3, clip_on=False)


def level_intervals(axes: Axes, y: Floats, ends: Floats, colour: str, *, filled: bool = True) -> None:
    """The same along rows."""
    (value, low, high), (left, right) = ends, axes.get_xlim()
    if not len(y):
        return
    axes.hlines(y, np.maximum(low, left), np.minimum(high, right), color=colour, linewidth=1.1)
    axes.plot(value, y, "o", color=colour, markerfacecolor=colour if filled else "white", markersize=4)
    for marker, edge, cut in (("<", left, low < left), (">", right, high > right)):
        if cut.any():
            axes.plot(np.full(cut.sum(), edge), y[cut], marker, color=colour, markersize=3, clip_on=False)


def reference_line(axes: Axes, x: Sequence[float] | Floats, y: Sequence[float] | Floats) -> None:
    """Where a model without fault would lie."""
    axes.plot(x, y, color=INK, linewidth=0.8)


def key_mark(colour: str, marker: str) -> Line2D:
    """A mark for a legend."""
    return Line2D([], [], color=colour, marker=marker, markersize=4, linestyle="none")
