"""The standard error of any statistic, by the bootstrap (Efron, 1979) of rows, clusters or blocks of time."""

from collections.abc import Callable

import numpy as np

from regreport.schema.predictions import Ints
from regreport.stats import hashing
from regreport.stats.units import Dependence

MOST_UNITS = 20_000  # of more, so many are drawn, and the variance is scaled down to the full number
LEAST_DEFINED = 0.9  # of the resamples; with fewer there is no standard error


def bootstrap_error(
    statistic: Callable[[Ints], float], rows: Ints, keys: Ints, dependence: Dependence, resamples: int
) -> float:
    """`statistic` is given some of the `rows`, with repeats. Of clusters and blocks, the larger error counts.

    Units are numbered by their rows' `keys`, so that the same ones are drawn however the rows are sorted.
    """
    groupings = [hashing.unit_keys(units, keys[rows]) for units in dependence.take(rows).groupings] or [keys[rows]]
    variances = [_variance(statistic, rows, units, resamples) for units in groupings]
    return float(np.sqrt(np.max(variances) * dependence.inflation))


def _variance(statistic: Callable[[Ints], float], rows: Ints, unit_keys: Ints, resamples: int) -> float:
    units = np.unique(unit_keys, return_inverse=True)[1]
    count = int(units.max()) + 1
    if count < 2:
        return np.nan
    drawn, values = min(count, MOST_UNITS), np.empty(resamples)
    for resample in range(resamples):
        chosen = (hashing.uniform(np.arange(drawn), 1 + resample) * count).astype(np.intp).clip(max=count - 1)
        values[resample] = statistic(np.repeat(rows, np.bincount(chosen, minlength=count)[units]))
    defined = values[np.isfinite(values)]
    if len(defined) < LEAST_DEFINED * resamples:
        return np.nan
    return float(defined.var(ddof=1) * drawn / (count - 1))
