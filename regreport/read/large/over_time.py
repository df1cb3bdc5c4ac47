"""Each period's errors over all rows. A sample thins the periods out, and with them what links one to the next."""

from dataclasses import dataclass

import numpy as np

from regreport.schema.predictions import Floats, PeriodErrors, Predictions
from regreport.settings.declared import Settings
from regreport.stats import hashing
from regreport.stats.arrays import sum_by
from regreport.stats.bins import bin_column
from regreport.stats.persistence import WINSORISED_SHARE
from regreport.stats.scale import ScaleKind, power_divisor, power_scale

# Beyond so many periods, only those of some stretches of time are kept, each stretch whole.
_MOST_PERIODS, _STRETCHES = 2**18, 2**12
_DRAW = 106


@dataclass(frozen=True)
class Recipe:
    """What the sample says of how to take each model's errors: their scale, its floor, and where to cut them off."""

    models: list[tuple[ScaleKind, float, float, float]]
    stretches: Floats  # where each starts

    @staticmethod
    def of(sample: Predictions, times: Floats, settings: Settings) -> "Recipe":
        """`times` are distinct, in order, and from all over the data."""
        even, models = sample.evenly_drawn, []
        for forecast in sample.forecasts:
            bins = bin_column("", forecast.centre, sample.weight, cut_on=even)
            scale = power_scale(bins, sample.actual, sample.weight, settings.scale)
            scaled = (sample.actual - forecast.centre) / scale.divisor
            low, high = np.quantile(scaled[even], [WINSORISED_SHARE, 1 - WINSORISED_SHARE])
            models.append((scale.kind, scale.floor or 0.0, float(low), float(high)))
        return Recipe(models, times[:: max(1, len(times) // _STRETCHES)])


@dataclass(frozen=True)
class ByPeriod:
    """Lines of sums: the rows, their weights and squared weights, and each model's plain and scaled errors."""

    times: Floats
    hashed: Floats  # that of each period's stretch; it is kept if this is below `share`
    sums: Floats
    share: float

    @staticmethod
    def of(data: Predictions, recipe: Recipe) -> "ByPeriod":
        assert data.time
        lines = [np.ones(len(data)), data.weight, data.weight**2]
        for forecast, (kind, floor, low, high) in zip(data.forecasts, recipe.models, strict=True):
            errors = data.actual - forecast.centre
            scaled = errors if kind == "absolute" else errors / power_divisor(kind, floor, forecast.centre)
            lines += [errors, data.weight * np.clip(scaled, low, high)]
        times = data.time.values
        hashed = np.where(
            np.isfinite(times), hashing.uniform(np.searchsorted(recipe.stretches, times, "right"), _DRAW), 1
        )
        return _added(times, hashed, np.array(lines), 1.0)

    def __add__(self, other: "ByPeriod") -> "ByPeriod":
        times, hashed = np.append(self.times, other.times), np.append(self.hashed, other.hashed)
        return _added(times, hashed, np.hstack([self.sums, other.sums]), min(self.share, other.share))

    def by_model(self, names: list[str]) -> dict[str, PeriodErrors]:
        rows, weight, squares, *errors = self.sums
        return {
            name: PeriodErrors(self.times, rows, weight, squares, errors[2 * i], errors[2 * i + 1])
            for i, name in enumerate(names)
        }


def _added(times: Floats, hashed: Floats, lines: Floats, share: float) -> ByPeriod:
    """The share is halved until the periods fit, so the result does not depend on how the rows were parted."""
    rows = np.flatnonzero(hashed < share)
    distinct, first, period = np.unique(times[rows], return_index=True, return_inverse=True)
    hashed, sums = hashed[rows][first], np.array([sum_by(period, line[rows], len(distinct)) for line in lines])
    while np.count_nonzero(hashed < share) > _MOST_PERIODS and share > 4 / _STRETCHES:
        share /= 2
    return ByPeriod(distinct[hashed < share], hashed[hashed < share], sums[:, hashed < share], share)
