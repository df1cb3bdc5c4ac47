"""How long a quantity persists in time, and blocks of time that can be treated as independent.

No test decides whether to allow for time: the blocks grow smoothly with the estimated memory, from one period up.
These are batch means, as in Bester, Conley and Hansen (2011).
"""

from collections.abc import Iterable

import numpy as np
import scipy.fft

from regreport.schema.predictions import Floats, Ints
from regreport.stats.arrays import divide
from regreport.stats.lags import MOST_CORRELATION
from regreport.stats.units import Dependence, Periods

MIN_BLOCKS = 8  # fewer periods than this are taken as given, not as a sample of a process
BLOCK_PER_MEMORY = 4  # a block grows by this many periods for each period of memory beyond the first
MOST_INFLATION = 3.0  # a longer memory than the blocks can hold is a drift, which has its own check
LAG_SHARE = 0.25  # of the periods: correlations at longer lags rest on too few pairs
WINSORISED_SHARE = 0.01  # at each end


def allow_for_time(
    periods: Periods | None, clusters: Ints | None, weight: Floats, series: Iterable[Floats]
) -> Dependence:
    """Clusters, and blocks that are long enough for the most persistent of the series."""
    if periods is None or periods.count < MIN_BLOCKS:
        return Dependence.of(clusters)
    longest = max(memory(periods, weight, values) for values in series)
    count = max(MIN_BLOCKS, periods.count // round(1 + BLOCK_PER_MEMORY * (longest - 1)))
    inflation = min(block_inflation(longest, periods.count / count), MOST_INFLATION)
    undated = periods.codes == periods.count
    if count + undated.sum() == len(weight):  # every row is a block
        return Dependence.of(clusters, None, inflation)
    blocks = periods.codes.astype(np.int64) * count // periods.count
    blocks[undated] = count + np.arange(undated.sum())
    return Dependence.of(clusters, blocks, inflation)


def block_inflation(memory: float, length: float) -> float:
    """For a first-order autoregression with this memory: its long-run variance over that which blocks show."""
    rho = (memory - 1) / (memory + 1)
    missed = 2 * rho * (1 - rho**length) / (length * (1 - rho**2))
    return float(1 / (1 - missed))


def memory(periods: Periods, weight: Floats, values: Floats) -> float:
    """The integrated autocorrelation time, in periods: how many of them are worth one independent one.

    It is the larger of two estimates. The sum of the correlations, while they stay positive, sees long memories;
    that of an autoregression, with Kendall's (1954) correction, is not too small in a short series.
    """
    totals = divide(periods.sums(weight * winsorised(values, weight)), np.sqrt(periods.sums(weight * weight)))
    if not totals.any():
        return 1.0
    length = scipy.fft.next_fast_len(2 * len(totals), real=True)
    covariances = scipy.fft.irfft(np.abs(scipy.fft.rfft(totals / np.abs(totals).max(), length)) ** 2, length)
    correlations = covariances[1 : int(LAG_SHARE * len(totals)) + 1] / covariances[0]
    summed = 1 + 2 * correlations[np.logical_and.accumulate(correlations > 0)].sum()
    rho = min(correlations[0] + (1 + 3 * correlations[0]) / len(totals), MOST_CORRELATION)
    return float(max(summed, (1 + rho) / (1 - rho)))


def winsorised(values: Floats, weight: Floats) -> Floats:
    """Centred, with the far ends pulled in, so that no single row makes or hides a correlation."""
    low, high = np.quantile(values, [WINSORISED_SHARE, 1 - WINSORISED_SHARE], method="closest_observation")
    if low == high:
        return np.zeros(len(values))
    clipped = np.clip(values, low, high)
    return np.asarray(clipped - np.average(clipped, weights=weight))
