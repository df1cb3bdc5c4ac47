"""Weighted quantiles that agree with the usual median when the weights are equal."""

import numpy as np
from numpy.typing import ArrayLike

from regreport.schema.predictions import Floats


class Sorted:
    """Values sorted once, to be asked for any number of quantiles."""

    def __init__(self, values: Floats, weight: Floats | None = None) -> None:
        self.shares: Floats | None = None
        if weight is None or weight.min() == weight.max():
            self.values = np.sort(values)
        else:
            order = np.argsort(values, kind="stable")
            cumulative = np.cumsum(weight[order])
            self.values, self.shares = values[order], cumulative / cumulative[-1]

    def at(self, levels: ArrayLike) -> Floats:
        """The smallest value with that share of the weight at or below it; on an exact step, the midpoint.

        >>> Sorted(np.array([4.0, 1.0, 2.0, 3.0])).at([0.5, 0.6]).tolist()
        [2.5, 3.0]
        """
        level, n = np.asarray(levels, dtype=np.float64), len(self.values)
        # The nudge makes a step exact although sums of weights carry round-off.
        nudged = np.stack([level - 1e-12, level + 1e-12])
        found = np.floor(nudged * n).astype(np.intp) if self.shares is None else np.searchsorted(self.shares, nudged)
        return np.asarray(self.values[np.clip(found, 0, n - 1)].mean(axis=0))


def median(values: Floats, weight: Floats | None = None) -> float:
    return float(Sorted(values, weight).at(0.5))
