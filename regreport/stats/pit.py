"""The probability integral transform: where each actual lies in its own predictive distribution, from 0 to 1.

A rank among draws, or a tie, leaves a range. The row is spread evenly over it, so that a right model's PIT is uniform
whatever the number of draws or ties, and nothing is random (Czado, Gneiting and Held, 2009).
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from regreport.schema.predictions import Bools, Floats, Ints
from regreport.stats.arrays import divide


@dataclass(frozen=True)
class Pit:
    low: Floats
    high: Floats  # the same array as `low`, if no row has a range

    @staticmethod
    def of_ranks(below: Floats | Ints, tied: Floats | float, count: Floats) -> "Pit":
        """Among m right draws, each of the m + 1 ranks is as likely as any other."""
        return Pit(below / (count + 1), (below + tied + 1) / (count + 1))

    @staticmethod
    def of_normal(error: Floats, sd: Floats) -> "Pit":
        """With an sd of 0, an exact prediction is a tie."""
        with np.errstate(all="ignore"):
            values = special.ndtr(error / sd)
        if (tied := np.isnan(values)).any():
            return Pit(np.where(tied, 0, values), np.where(tied, 1, values))
        return Pit(values, values)

    def below(self, level: float) -> Floats | Bools:
        """How much of each row lies at or below a level, which is between 0 and 1."""
        if self.low is self.high:
            return self.low <= level
        return np.where(self.high <= level, 1, np.clip(divide(level - self.low, self.high - self.low), 0, 1))

    def between(self, low: float, high: float) -> Floats | Bools:
        upper, lower = self.below(high if high < 1 else 2), self.below(low if low > 0 else -1)
        return upper > lower if self.low is self.high else np.subtract(upper, lower)

    def extremity(self) -> Floats:
        """The mean of |2 PIT − 1|: the level of the narrowest central interval that holds the actual. Right is ½.

        >>> Pit(np.array([0.0, 0.5, 0.9]), np.array([1.0, 0.75, 0.9])).extremity().round(9).tolist()
        [0.5, 0.25, 0.8]
        """
        if self.low is self.high:
            return np.abs(2 * self.low - 1)
        low, high = 2 * self.low - 1, 2 * self.high - 1
        return np.where(low * high < 0, divide(low * low + high * high, 2 * (high - low)), np.abs(low + high) / 2)

    def shifted(self, by: Floats) -> "Pit":
        """As if the distributions lay higher by so many standard deviations; exact where they are normal."""
        low, high = (special.ndtr(special.ndtri(end) - by) for end in (self.low, self.high))
        return Pit(low, high)
