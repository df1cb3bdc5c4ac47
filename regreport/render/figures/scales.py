"""Axes that stay readable on skewed data and with wild values."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib import ticker
from matplotlib.collections import LineCollection
from matplotlib.transforms import blended_transform_factory
from numpy.typing import ArrayLike

from regreport.render.figures import canvas
from regreport.render.figures.canvas import GREY, GRID, INK, LINE, Axes
from regreport.schema.predictions import Floats
from regreport.stats.rounding import MINUTES_A_DAY

Limits = tuple[float, float]

GAP = 0.06  # inches between an axis and its numbers
LONGEST_CATEGORY = 16
SLANT = 55  # degrees
USUAL_WIDTHS = 2.5  # an interval that is more times as wide as the median one is cut short


def is_skewed(values: ArrayLike) -> bool:
    """Positive, bar a few, with a long upper tail: such values read best on a log scale."""
    low, middle, high = np.quantile(np.asarray(values, dtype=np.float64), [0.01, 0.5, 0.99])
    return bool(low > 0 and high > 10 * low and high - middle > 3 * (middle - low))


def limits(dots: Floats, shown: ArrayLike = (), *, log: bool = False) -> Limits:
    """Room for all that must be shown, and for the dots short of the wild ones."""
    dots, needed = dots[np.isfinite(dots)], np.asarray(shown, dtype=np.float64).ravel()
    if log:
        dots, needed = np.log10(dots[dots > 0]), np.log10(needed[needed > 0])
    if len(dots):
        low, high = np.quantile(dots, [0.025, 0.975], method="nearest" if len(dots) > 40 else "linear")
        extension = (0.4 if log else 0.8) * (high - low) or np.inf
        needed = np.append(needed, [max(dots.min(), low - extension), min(dots.max(), high + extension)])
    needed = needed[np.isfinite(needed)]
    low, high = (needed.min(), needed.max()) if len(needed) else (0, 0)
    pad = max(0.05 * (high - low), 1e-12 * abs(high), 1e-200) if high > low else 0.05 * abs(high) or 1.0
    return (10 ** (low - pad), 10 ** (high + pad)) if log else (low - pad, high + pad)


def interval_limits(ends: Floats, shown: ArrayLike = (), *, log: bool = False) -> Limits:
    """Room for every value and its interval, short of an interval so wide that it would crush the others.

    >>> low, high = interval_limits(np.array([[0, 0, 0], [-1, -1, -90], [1, 1, 90]]))
    >>> float(high)
    2.75
    """
    value, low, high = ends[:, np.isfinite(ends[0])]
    extension = USUAL_WIDTHS * np.median(high - low) / 2 if len(value) else 0
    needed = [value, np.maximum(low, value - extension), np.minimum(high, value + extension), np.ravel(shown)]
    return span_of(np.concatenate(needed), log=log)


def span_of(values: ArrayLike, *, log: bool = False) -> Limits:
    return limits(np.empty(0), values, log=log)


def x_axis(axes: Axes, span: Limits, label: str, *, log: bool = False, days: bool = False) -> None:
    if log:
        axes.set_xscale("log")
        label = f"{canvas.text(label, 26)}, log scale"
    if days:
        ticks, names = _date_ticks(span)
    else:
        ticks = _log_ticks(span) if log else _even_ticks(span, 7 if canvas.is_wide(axes) else 5)
        names = _tick_names(ticks)
    while len(ticks) > 2 and canvas.text_width(axes, "  ".join(names)) > _inner_width(axes):
        ticks, names = ticks[::2], names[::2]
    if days and names:  # a date at either end is wider than the usual margins allow for
        half, margins = canvas.text_width(axes, names[0]) / 2, canvas.margins_of(axes)
        canvas.set_margins(axes, **{side: max(margins[side], half) for side in ("left", "right")})
    named_x_axis(axes, span, label, dict(zip(ticks, names, strict=True)))


def named_x_axis(axes: Axes, span: Limits, label: str, names: dict[float, str]) -> None:
    axes.set_xlim(span)
    along = blended_transform_factory(axes.transData, axes.transAxes)
    grid = [[(tick, 0), (tick, 1)] for tick in names]
    axes.add_collection(LineCollection(grid, transform=along, colors=GRID, linewidths=0.6, zorder=0), autolim=False)
    axes.plot([0, 1], [0, 0], transform=axes.transAxes, color=GREY, linewidth=0.6, clip_on=False)
    below = canvas.shifted(axes, along, up=-LINE)
    for tick, name in names.items():
        axes.text(tick, 0, name, transform=below, ha="center", color=GREY)
    further_below = canvas.shifted(axes, axes.transAxes, up=-2.05 * LINE)
    axes.text(0.5, 0, canvas.text(label, 56 if canvas.is_wide(axes) else 38), transform=further_below, ha="center")


def band_axis(axes: Axes, bands: int, label: str) -> Floats:
    """An axis of bands numbered from 1. Returns their places on it."""
    named_x_axis(axes, (0.5, bands + 0.5), label, {band: str(band) for band in range(1, bands + 1)})
    return np.arange(1.0, bands + 1)


def category_axis(axes: Axes, names: list[str], label: str, *, ordered: bool = True) -> Floats:
    """An axis with a place for each name. To fit, some of an ordered scale go unwritten; other names are slanted."""
    names = [canvas.text(name, LONGEST_CATEGORY) for name in names]
    widest, span = max(canvas.text_width(axes, name) for name in names), (-0.5, len(names) - 0.5)
    step = math.ceil(widest * len(names) / _inner_width(axes)) or 1
    if ordered or step == 1:
        named_x_axis(axes, span, label, {float(place): names[place] for place in range(0, len(names), step)})
        return np.arange(float(len(names)))
    named_x_axis(axes, span, "", dict.fromkeys(range(len(names)), ""))
    height = canvas.figure_of(axes).get_figheight() - sum(canvas.margins_of(axes)[side] for side in ("top", "bottom"))
    canvas.set_margins(axes, bottom=LINE + widest * math.sin(math.radians(SLANT)))
    canvas.set_inner_height(axes, height)
    below = canvas.shifted(axes, axes.get_xaxis_transform(), up=-GAP)
    for place, name in enumerate(names):
        axes.text(place, 0, name, transform=below, ha="right", va="center", rotation=SLANT, rotation_mode="anchor")
    return np.arange(float(len(names)))


def y_axis(axes: Axes, span: Limits, label: str, *, log: bool = False) -> None:
    if log:
        axes.set_yscale("log")
        label = f"{label}, log scale"
    ticks = _log_ticks(span) if log else _even_ticks(span, 5)
    _named_y_axis(axes, span, label, dict(zip(ticks, _tick_names(ticks), strict=True)), GREY)


def row_axis(axes: Axes, label: str, names: list[str]) -> Floats:
    """An axis with a row for each name, the first on top; the figure grows to hold them. Returns their places."""
    most = 30 if canvas.is_wide(axes) else 16
    if not label:
        canvas.set_margins(axes, top=canvas.margins_of(axes)["top"] - LINE)
    rows = {float(row): canvas.text(name, most) for row, name in enumerate(names)}
    _named_y_axis(axes, (len(names) - 0.4, -0.6), label, rows, INK)
    if canvas.is_wide(axes):
        canvas.set_inner_height(axes, (len(names) + 0.5) * LINE)
    return np.array(list(rows))


def _named_y_axis(axes: Axes, span: Limits, label: str, names: dict[float, str], colour: str) -> None:
    """The label stands above the axis, where it has more room than beside it and is read without turning."""
    axes.set_ylim(span)
    canvas.set_margins(axes, left=2 * GAP + max((canvas.text_width(axes, name) for name in names.values()), default=0))
    along = blended_transform_factory(axes.transAxes, axes.transData)
    grid = [[(0, tick), (1, tick)] for tick in names]
    axes.add_collection(LineCollection(grid, transform=along, colors=GRID, linewidths=0.6, zorder=0), autolim=False)
    beside = canvas.shifted(axes, along, right=-GAP)
    for tick, name in names.items():
        axes.text(0, tick, name, transform=beside, ha="right", va="center_baseline", color=colour)
    corner = blended_transform_factory(canvas.figure_of(axes).transFigure, axes.transAxes)
    above = canvas.shifted(axes, corner, right=GAP / 2, up=1.5 * GAP)
    axes.text(0, 1, canvas.text(label, 56 if canvas.is_wide(axes) else 44), transform=above)


def _inner_width(axes: Axes) -> float:
    return axes.get_position(original=True).width * canvas.figure_of(axes).get_figwidth()


def _even_ticks(span: Limits, most: int) -> list[float]:
    ticks = ticker.MaxNLocator(most, steps=[1, 2, 5, 10]).tick_values(*span)
    return [float(tick) for tick in ticks if span[0] <= tick <= span[1]]


def _log_ticks(span: Limits) -> list[float]:
    decades = range(math.floor(math.log10(span[0])), math.ceil(math.log10(span[1])) + 1)
    for steps in ((1, 2, 5), (1, 3), (1,)):
        ticks = [tick for decade in decades for step in steps if span[0] <= (tick := step * 10.0**decade) <= span[1]]
        if len(ticks) <= 6:
            break
    return ticks[:: 1 + len(ticks) // 7] if len(ticks) > 1 else _even_ticks(span, 4)


def _tick_names(ticks: Sequence[float]) -> list[str]:
    """Whole values, with no offset or multiplier in a corner.

    >>> _tick_names([0, 500_000, 1_500_000]), _tick_names([1990, 2000]), _tick_names([0.1 + 0.2, 0.4])
    (['0', '500k', '1.5M'], ['1990', '2000'], ['0.3', '0.4'])
    """
    step = float(np.diff(ticks).min()) if len(ticks) > 1 else 0.0
    ticks = [0.0 if abs(tick) < step * 1e-6 else tick for tick in ticks]
    short = 1e4 <= max(map(abs, ticks), default=0) < 1e13 and all(float(f"{tick:.3g}") == tick for tick in ticks)

    def name(tick: float) -> str:
        for size, suffix in ((1e9, "bn"), (1e6, "M"), (1e3, "k")):
            if short and abs(tick) >= size:
                return f"{tick / size:,g}{suffix}"
        return f"{tick:{',' if abs(tick) >= 10_000 else ''}.{13 if abs(tick) < 1e13 else 7}g}"

    return [name(tick) for tick in ticks]


def _date_ticks(span: Limits) -> tuple[list[float], list[str]]:
    """Whole years, months, days or hours: the coarsest that gives at least two ticks."""
    minutes = [np.datetime64(round(end * MINUTES_A_DAY), "m") for end in span]
    ticks: list[float] = []
    for unit, most in (("Y", 6), ("M", 4), ("D", 3), ("h", 2), ("m", 2)):
        first, last = (end.astype(f"datetime64[{unit}]").astype(np.int64) for end in minutes)
        whole = (
            np.arange(first + 1, last + 1).astype(f"datetime64[{unit}]").astype("datetime64[m]").astype(np.int64)
            / MINUTES_A_DAY
        )
        step = max(1, math.ceil(len(whole) / most))
        start = 0
        if unit == "Y" and step > 2:  # round years; NumPy counts them from 1970, which is round itself
            step = 5 * math.ceil(step / 5)
            start = -(first + 1) % step
        ticks = whole[start::step].tolist()
        if len(ticks) >= 2:
            break
    names = [str(np.datetime64(round(tick * MINUTES_A_DAY), "m")).replace("T", " ") for tick in ticks]
    for ending in (" 00:00", "-01", "-01"):
        if not all(name.endswith(ending) for name in names):
            break
        names = [name.removesuffix(ending) for name in names]
    return ticks, names
