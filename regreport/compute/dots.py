"""The rows that figures show as dots. Only dots are ever thinned; every line is computed from all rows."""

from dataclasses import dataclass, field

import numpy as np

from regreport.schema.predictions import Floats, Ints, Predictions
from regreport.schema.results import Model, Result
from regreport.stats.scale import power_divisor, series_divisor

MOST_DOTS = 1500


@dataclass(frozen=True)
class Dots:
    actual: Floats = field(default_factory=lambda: np.empty(0))
    predicted: Floats = field(default_factory=lambda: np.empty(0))
    weight: Floats = field(default_factory=lambda: np.empty(0))
    columns: dict[tuple[str, str], Floats] = field(default_factory=dict)
    divisor: Floats = field(default_factory=lambda: np.ones(1))  # what puts each residual on the model's error scale

    @property
    def residual(self) -> Floats:
        return self.actual - self.predicted

    def along(self, role: str, name: str) -> Floats:
        return self.columns.get((role, name), self.predicted)


def choose_dots(data: Predictions, result: Result) -> dict[str | None, Dots]:
    """Each model's dots, copied, so that a report neither holds on to the data nor follows later changes to it."""
    if result.provenance.settings.aggregate_only:
        return {}
    return {name: _dots(data, name, model) for name, model in result.models.items()}


def _dots(data: Predictions, name: str, model: Model) -> Dots:
    """Rows spread evenly through the data, without a regular step that could match a cycle, and the largest misses."""
    rows = np.arange(len(data)) if len(data) <= MOST_DOTS else _spread_rows(len(data))
    rows = np.union1d(
        rows, np.searchsorted(data.row_numbers, [miss.row for miss in model.largest_misses]).clip(max=len(data) - 1)
    )
    predicted = data.forecast(name).centre
    drawn = {profile.on for profile in model.profiles}
    columns = {("feature", feature): values[rows] for feature, values in data.features.items() if feature in drawn}
    if data.time:
        columns["time", data.time.name] = data.time.values[rows]
    return Dots(data.actual[rows], predicted[rows], data.weight[rows], columns, _divisor(data, model, predicted, rows))


def _divisor(data: Predictions, model: Model, predicted: Floats, rows: Ints) -> Floats:
    if model.scale is None or model.scale.kind == "absolute":
        return np.ones(len(rows))
    if model.scale.kind == "series" and data.clusters is not None:
        return series_divisor(data.clusters, data.actual - predicted, data.weight)[rows]
    return power_divisor(model.scale.kind, model.scale.floor or 0, predicted[rows])


def _spread_rows(rows: int) -> Ints:
    steps = np.arange(MOST_DOTS)
    return np.asarray((steps + (steps * steps * 0.6180339887) % 1) * rows / MOST_DOTS, dtype=np.intp)
