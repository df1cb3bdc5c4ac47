"""Telling misses that stand apart from a tail from the far end of that tail."""

import numpy as np

from regreport.schema.predictions import Floats

TYPICAL_LEVEL = 0.8  # the typical error is read from this quantile of the distances
NORMAL_AT_THAT_LEVEL = 1.2816  # so that for normal errors it is their standard deviation
FAR = 6.0  # typical errors: nothing nearer is gross, or part of a long tail
LEAST_GAP = 2.0  # the nearest gross miss is this many times the largest of the others
MOST_GROSS = 0.15  # of the rows
TAIL_SHARE = 0.05  # of the rows: the tail is fitted to so many misses below a gap
TAIL_ROWS = (8, 200)  # but to at least, and at most, so many
LIGHTEST_TAIL = 0.2  # Hill's index of Student's t with 5 df; real tails are seldom lighter further out
GAP_LEVEL = 0.002  # of the test for all gaps together; under a tail without a variance, up to 2% of samples show one


def typical_size(distances: Floats) -> float:
    """A standard deviation that a long tail does not move."""
    return float(np.quantile(distances, TYPICAL_LEVEL) / NORMAL_AT_THAT_LEVEL or distances.mean())


def gaps(distances: Floats) -> list[float]:
    """The distance just above each gap that the tail below it cannot account for, the lowest first.

    Distances are in typical errors. Under a Pareto tail, k times the log of the kth largest over the next is
    exponential (Rényi, 1953), with the tail's index as its mean. The index is Hill's (1975) of the rows below the gap
    alone. That is right if those above it are foreign, and too low if they are not, which the least gap holds in check.
    """
    most, fitted = max(1, int(MOST_GROSS * len(distances))), int(np.clip(TAIL_SHARE * len(distances), *TAIL_ROWS))
    most = min(most, int(np.count_nonzero(distances >= FAR)), len(distances) - fitted - 1)
    if most < 1:
        return []
    top = np.sort(np.partition(distances, -(most + fitted + 1))[-(most + fitted + 1) :])[::-1]
    logs, rank = np.log(np.maximum(top, 1)), np.arange(1, most + 1)
    running = np.cumsum(logs)
    index = np.maximum((running[rank + fitted - 1] - running[rank - 1]) / fitted - logs[rank + fitted], LIGHTEST_TAIL)
    gap = logs[rank - 1] - logs[rank]
    p = (1 + rank * gap / (fitted * index)) ** -float(fitted)
    apart = (p < GAP_LEVEL / (rank * (rank + 1))) & (gap >= np.log(LEAST_GAP))  # these shares of the level sum to 1
    return [float(distance) for distance in top[:most][apart][::-1]]
