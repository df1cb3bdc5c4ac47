"""Sizes the blocks of time from all rows, since a sample may hide what the rows of one period share."""

from dataclasses import dataclass

import numpy as np

from regreport.schema.predictions import Bools, Floats, Ints, Predictions
from regreport.stats.arrays import divide, sum_by
from regreport.stats.persistence import MIN_BLOCKS, allow_for_time
from regreport.stats.units import Periods, Units


@dataclass(frozen=True)
class Blocks:
    times: Floats  # where each period starts
    units: Units  # each period's block
    inflation: float

    def of_rows(self, data: Predictions, most: int) -> Units:
        """In at most so many blocks. Rows without a time are independent, and are dealt out among them."""
        count = min(self.units.count, most)
        period, dated = _periods(data, self.times)
        blocks = self.units.codes[period].astype(np.int64) * count // self.units.count
        return Units(np.where(dated, blocks, data.row_numbers % count), count)


def sums_of(data: Predictions, times: Floats) -> Floats | None:
    """By period: the weight, and then each model's errors and their sizes."""
    if len(times) < MIN_BLOCKS:
        return None
    period, dated = _periods(data, times)
    series = [np.ones(len(data))]
    for forecast in data.forecasts:
        series += [data.actual - forecast.centre, np.abs(data.actual - forecast.centre)]
    return np.array([sum_by(period, dated * data.weight * values, len(times)) for values in series])


def blocks_of(times: Floats, sums: Floats | None) -> Blocks | None:
    """Long enough for every model's errors, and for the gaps between their sizes and the first model's."""
    if sums is None or not sums[0].any():
        return None
    weight, *totals = sums
    totals += [sizes - totals[1] for sizes in totals[3::2]]
    series = [divide(total - weight * total.sum() / weight.sum(), np.sqrt(weight)) for total in totals]
    each = np.arange(len(times))
    found = allow_for_time(Periods(each, times), None, np.ones(len(times)), series)
    return Blocks(times, found.blocks or Units.of(each), found.inflation)


def _periods(data: Predictions, times: Floats) -> tuple[Ints, Bools]:
    assert data.time
    return np.searchsorted(times[1:], data.time.values, "right"), np.isfinite(data.time.values)
