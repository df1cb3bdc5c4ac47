"""The one error scale behind `scaled_mae`. A scale of each model's own would reward predicting high."""

import numpy as np

from regreport.schema.predictions import Floats, Forecast, Predictions
from regreport.settings.declared import Settings
from regreport.stats.arrays import sum_by
from regreport.stats.bins import bin_column
from regreport.stats.scale import Scale, power_scale

SERIES_ROWS = 8  # the median series needs so many for its mean to be a size


def shared_divisor(data: Predictions, settings: Settings) -> Floats | float:
    """Each series' mean absolute actual, or else a power of the models' mean prediction; with a mean of 1.

    The absolute scale is plain 1. Data that is read in parts may have too many series for each to have a size.
    """
    divisor = _series_sizes(data) if settings.scale == "auto" and not data.full_data else None
    if divisor is None:
        scale = of_the_consensus(data, settings)
        if scale.kind == "absolute":
            return 1.0
        divisor = scale.divisor
    return divisor / float(data.weight @ divisor / data.weight.sum())


def _series_sizes(data: Predictions) -> Floats | None:
    series = data.clusters
    if series is None or data.time is None or not series.any() or np.median(np.bincount(series)) < SERIES_ROWS:
        return None
    sizes = sum_by(series, data.weight * np.abs(data.actual)) / sum_by(series, data.weight)
    if not sizes.any():
        return None
    return np.where(sizes > 0, sizes, np.median(sizes[sizes > 0]))[series]


def consensus_of(forecasts: list[Forecast]) -> Floats:
    """The models' mean prediction."""
    return sum((forecast.centre for forecast in forecasts[1:]), forecasts[0].centre) / len(forecasts)


def of_the_consensus(data: Predictions, settings: Settings) -> Scale:
    bins = bin_column("", consensus_of(data.forecasts), data.weight)
    return power_scale(bins, data.actual, data.weight, settings.scale)
