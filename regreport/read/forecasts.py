"""One model's parsed columns as a forecast."""

import numpy as np

from regreport.read.roles import ModelColumns
from regreport.schema.predictions import Bools, Floats, Forecast


def forecast_of(model: ModelColumns, numbers: dict[str, Floats], rows: Bools | slice) -> Forecast:
    quantiles = {level: numbers[name][rows] for level, name in model.quantiles.items()}
    intervals = {level: (numbers[low][rows], numbers[high][rows]) for level, (low, high) in model.intervals.items()}
    levels = sorted(level for level, name in model.quantiles.items() if name == model.point)
    if model.point is None or levels not in ([], [0.5]):
        return Forecast(model.name, "none", _middle(list(quantiles.values())), quantiles, intervals)
    point = numbers[model.point][rows]
    return Forecast(model.name, "median" if levels else "mean", point, quantiles, intervals, model.assumed_level)


def _middle(bounds: list[Floats]) -> Floats:
    """Halfway between the middle bounds. Where that is infinite: the mean of the finite ones, else the usual middle."""
    with np.errstate(invalid="ignore"):
        middle = (bounds[(len(bounds) - 1) // 2] + bounds[len(bounds) // 2]) / 2
    if (unbounded := ~np.isfinite(middle)).any():
        usual = 0.0 if unbounded.all() else np.median(middle[~unbounded])
        finite = np.ma.masked_invalid([bound[unbounded] for bound in bounds])
        middle[unbounded] = finite.mean(axis=0).filled(usual)
    return middle
