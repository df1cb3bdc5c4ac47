"""Rows as dots. Only the dots are ever thinned; every line is computed from all rows."""

from dataclasses import dataclass, field

import numpy as np
from matplotlib.axes import Axes

from regreport.plots.canvas import ALERT, DOT
from regreport.plots.scales import Limits
from regreport.predictions import Floats, Ints, Predictions
from regreport.results import Model

MOST_DOTS = 1500


@dataclass(frozen=True)
class Dots:
    actual: Floats = field(default_factory=lambda: np.empty(0))
    predicted: Floats = field(default_factory=lambda: np.empty(0))
    weight: Floats = field(default_factory=lambda: np.empty(0))
    columns: dict[tuple[str, str], Floats] = field(default_factory=dict)

    @property
    def residual(self) -> Floats:
        return self.actual - self.predicted

    def along(self, role: str, name: str) -> Floats:
        return self.columns.get((role, name), self.predicted)


def choose_dots(data: Predictions, name: str, model: Model) -> Dots:
    """Rows spread evenly through the data, without a regular step that could match a cycle, and the largest misses."""
    rows = np.arange(len(data)) if len(data) <= MOST_DOTS else _spread_rows(len(data))
    rows = np.union1d(
        rows, np.searchsorted(data.row_numbers, [miss.row for miss in model.largest_misses]).clip(max=len(data) - 1)
    )
    predicted = next(forecast.centre for forecast in data.forecasts if forecast.name == name)
    columns = {("feature", feature): values[rows] for feature, values in data.features.items()}
    if data.time:
        columns["time", data.time.name] = data.time.values[rows]
    return Dots(data.actual[rows], predicted[rows], data.weight[rows], columns)


def _spread_rows(rows: int) -> Ints:
    steps = np.arange(MOST_DOTS)
    return ((steps + (steps * steps * 0.6180339887) % 1) * rows / MOST_DOTS).astype(np.intp)


def scatter(axes: Axes, x: Floats, y: Floats, weight: Floats, x_span: Limits, y_span: Limits) -> None:
    """A dot's area follows its weight. One beyond an edge becomes a triangle there, pointing to where it lies."""
    known = np.isfinite(x)
    x, y, weight = x[known], y[known], weight[known]
    if not len(x):
        return
    sides = {">": x > x_span[1], "<": x < x_span[0], "^": y > y_span[1], "v": y < y_span[0]}
    inside = ~np.any(list(sides.values()), axis=0)
    size, alpha = (16, 0.7) if len(x) <= 150 else (9, 0.5) if len(x) <= 600 else (6, 0.35)
    sizes = size * np.clip(weight[inside], 0.15, 8)
    axes.scatter(x[inside], y[inside], sizes, DOT, alpha=alpha, linewidths=0, rasterized=len(x) > 200)
    for marker, beyond in sides.items():
        if beyond.any():
            at = np.clip(x[beyond], *x_span), np.clip(y[beyond], *y_span)
            axes.plot(*at, marker, color=ALERT, markersize=3.5, markeredgewidth=0, alpha=0.7, clip_on=False)
