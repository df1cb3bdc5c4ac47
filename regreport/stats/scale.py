"""The scale on which errors are judged: what each residual is divided by, so that large rows do not decide alone.

The choices are the variance functions of quasi-likelihood (Wedderburn, 1974): constant, Poisson's and the gamma's.
They depend on the prediction alone, so dividing by one cannot make a right model look wrong.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from regreport.schema.predictions import Floats, Ints
from regreport.stats.arrays import divide, sum_by
from regreport.stats.bins import Bins
from regreport.stats.quantiles import median
from regreport.stats.rounding import significant

ScaleKind = Literal["absolute", "counts", "relative", "series"]

POWERS: dict[ScaleKind, float] = {"counts": 0.5, "relative": 1.0}
BAND_ROWS = 30  # for one estimate of the spread
MOST_BANDS = 20
FLOOR_SHARES = (0.02, 0.1, 0.25, 0.5)  # a floor is tried at each of these quantiles of the prediction
NO_FLOOR_WITHIN = 4  # and none at all, if the lowest prediction is within this factor of the first
WORTHWHILE = 0.05  # a scale must even out the bands' log spreads by this much, on average, beyond what chance might
NEAR_TIE = 0.01  # and a floor by this much to replace a lower one
SERIES_ROWS = 20  # the median series needs so many to have a scale of its own
SERIES_UNEVENNESS = 0.5  # series get one if their log spreads still differ by this much, on average


@dataclass(frozen=True)
class Scale:
    kind: ScaleKind
    floor: float | None
    divisor: Floats


def absolute_scale(rows: int) -> Scale:
    return Scale("absolute", None, np.broadcast_to(1.0, rows))


def power_scale(prediction: Bins, actual: Floats, weight: Floats, declared: str = "auto") -> Scale:
    """The declared power of the prediction, or the one under which the squared errors are most even along it."""
    if declared == "absolute":
        return absolute_scale(len(actual))
    squares = (actual - prediction.values) ** 2
    bands = prediction.bands(min(MOST_BANDS, len(squares) // BAND_ROWS), least=BAND_ROWS // 2)
    band_of_bin = prediction.band_of_bin(bands)[:-1]
    totals = sum_by(prediction.codes, weight * squares, prediction.count)
    weights = sum_by(band_of_bin, sum_by(prediction.codes, weight, prediction.count))
    sizes = prediction.value_at(prediction.centres)

    def misfit(divisors: Floats) -> float:
        return _unevenness(np.sqrt(divide(sum_by(band_of_bin, totals / divisors**2), weights)))

    best: tuple[ScaleKind, float] | None = None
    least = np.inf
    if declared == "auto":
        least = misfit(np.ones(prediction.count)) - WORTHWHILE - 1 / np.sqrt(len(actual))
    for floor in _floors(prediction, sizes):
        for kind, power in POWERS.items():
            if declared in ("auto", kind) and (found := misfit(np.maximum(sizes, floor) ** power)) < least:
                best, least = (kind, floor), found - NEAR_TIE
    if best is None:
        return absolute_scale(len(squares))
    kind, floor = best
    return Scale(kind, floor or None, power_divisor(kind, floor, prediction.values))


def power_divisor(kind: ScaleKind, floor: float, predicted: Floats) -> Floats:
    size = np.maximum(predicted, floor)
    return size / 100 if kind == "relative" else np.sqrt(size)


def series_scale(series: Ints, residual: Floats, weight: Floats, instead_of: Scale) -> Scale:
    """Each series' own mean absolute error, if the other scale leaves long series very unequal."""
    rows, weights = np.bincount(series), sum_by(series, weight)
    if np.median(rows) < SERIES_ROWS:
        return instead_of
    scaled = residual / instead_of.divisor
    # About each series' own mean: one that is off is a fault to find, not a wider series.
    centred = scaled - divide(sum_by(series, weight * scaled), weights)[series]
    if _unevenness(divide(sum_by(series, weight * np.abs(centred)), weights)) < SERIES_UNEVENNESS:
        return instead_of
    return Scale("series", None, series_divisor(series, residual, weight))


def series_divisor(series: Ints, residual: Floats, weight: Floats) -> Floats:
    own = divide(sum_by(series, weight * np.abs(residual)), sum_by(series, weight))
    return np.where(own > 0, own, 1.0)[series]


def _floors(prediction: Bins, sizes: Floats) -> list[float]:
    """Round sizes below which a prediction counts as no smaller. Without one, a prediction near 0 would dominate."""
    quantiles = sizes[np.searchsorted(prediction.shares(), FLOOR_SHARES)]
    usual = float(np.abs(sizes).mean()) or 1.0
    floors = significant(quantiles[quantiles > 0] if quantiles.max() > 0 else np.array([usual]), 2)
    if prediction.lowest[0] * NO_FLOOR_WITHIN >= floors[0]:
        floors[0] = 0.0
    return list(dict.fromkeys(floors))


def _unevenness(spreads: Floats) -> float:
    """The mean distance of the log spreads from their median, which one wild band shifts alike under every scale."""
    logs = np.log(spreads[spreads > 0])
    return float(np.abs(logs - median(logs)).mean()) if len(logs) else 0.0
