"""The errors by period, from which autocorrelation and cycles are measured."""

import numpy as np

from regreport.checks.case import Case
from regreport.schema.predictions import Floats
from regreport.stats.arrays import divide, sum_by
from regreport.stats.lags import PeriodSums

_STRETCHES = 120


def period_sums(case: Case, values: Floats, weight: Floats) -> PeriodSums:
    """`values` are centred. Where the rows are a sample, the sums are still those of all rows."""
    periods, full_data = case.periods, case.data.full_data
    assert periods is not None
    variance = float(np.average(values * values, weights=weight))
    if full_data is None or case.slopes or case.scale.kind == "series":  # only the sample has slopes, or series' scales
        weights = periods.sums(weight)
        of_means = np.count_nonzero(weight) > np.count_nonzero(weights)
        sums = periods.sums(weight * values), weights, periods.sums(weight * weight)
        return PeriodSums(periods.times, *sums, variance, float(weight.sum()), bool(of_means))
    own = full_data.over_time[case.forecast.name]
    totals = own.scaled - own.weight * _corrected(case, own.times)
    totals -= own.weight * totals.sum() / own.weight.sum()
    return PeriodSums(own.times, totals, own.weight, own.squares, variance, own.weight.sum(), bool(own.rows.max() > 1))


def _corrected(case: Case, times: Floats) -> Floats:
    """What stronger findings have taken out of the errors around each time, as the sample shows it."""
    assert case.periods is not None
    periods, weight = case.periods, case.kept.weight
    stretch = np.arange(periods.count) * min(periods.count, _STRETCHES) // periods.count
    weights, taken = (sum_by(stretch, periods.sums(weight * v)) for v in (1.0, case.scaled - case.signal.values))
    centres = sum_by(stretch, periods.times) / np.bincount(stretch)
    return np.asarray(np.interp(times, centres, divide(taken, weights)))
