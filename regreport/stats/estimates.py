"""An estimate with its standard error, and the intervals and p-values that follow."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from regreport.schema.checks import Metric
from regreport.schema.predictions import Bools, Floats
from regreport.stats.arrays import divide
from regreport.stats.confidence import ALPHA, LARGEST_LOG

_LARGEST_T = 1e12  # stands in for an estimate without any error


@dataclass(frozen=True)
class Scores:
    """One metric for each group: NaN where undefined, with a note that says why."""

    value: Floats
    low: Floats
    high: Floats
    notes: tuple[tuple[Bools, str], ...] = ()

    @staticmethod
    def bare(value: Floats) -> "Scores":
        return Scores(value, np.full_like(value, np.nan), np.full_like(value, np.nan))

    def scaled(self, factor: float | Floats, offset: float = 0.0) -> "Scores":
        ends = offset + factor * self.low, offset + factor * self.high
        return Scores(offset + factor * self.value, np.minimum(*ends), np.maximum(*ends), self.notes)

    def root(self) -> "Scores":
        return Scores(np.sqrt(self.value), np.sqrt(self.low), np.sqrt(self.high))

    def within(self, low: float, high: float) -> "Scores":
        return replace(self, low=np.clip(self.low, low, high), high=np.clip(self.high, low, high))

    def noted(self, where: Bools, note: str) -> "Scores":
        """The first note that applies to a group is the one shown."""
        return replace(self, notes=(*self.notes, (where, note)))

    def undefined(self, where: Bools, reason: str) -> "Scores":
        return replace(self, value=np.where(where, np.nan, self.value), notes=((where, reason), *self.notes))

    def metrics(self) -> list[Metric]:
        defined = np.isfinite(self.value)
        bounded = defined & np.isfinite(self.low) & np.isfinite(self.high)
        notes: list[str | None] = [None if ok else "Undefined: too large to compute." for ok in defined.tolist()]
        for where, note in reversed(self.notes):
            for group in np.flatnonzero(where):
                notes[group] = note
        columns = ((self.value, defined), (self.low, bounded), (self.high, bounded))
        numbers = (np.where(known, values.astype(object), np.array(None)).tolist() for values, known in columns)
        return list(map(Metric, *numbers, notes))


@dataclass(frozen=True)
class Estimate:
    """`error` is the standard error, NaN without two independent units; `skew` is that of the estimate itself."""

    value: Floats
    error: Floats
    df: Floats
    skew: Floats | float = 0.0

    def interval(self, alpha: float = ALPHA) -> Scores:
        """Student's interval, lengthened on the side of a long tail by the Cornish–Fisher term (Johnson, 1978)."""
        stretch = self.skew * (2 * special.ndtri(1 - alpha / 2) ** 2 + 1) / 6
        below = self._critical(alpha) + np.maximum(-stretch, 0)
        above = self._critical(alpha) + np.maximum(stretch, 0)
        return Scores(self.value, self.value - below * self.error, self.value + above * self.error)

    def log_interval(self, alpha: float = ALPHA) -> Scores:
        """For a quantity that cannot be negative: Student's interval for its logarithm."""
        margin = self._critical(alpha) * divide(self.error, np.abs(self.value))
        factor = np.where(np.isnan(self.error), np.nan, np.exp(np.minimum(margin, LARGEST_LOG)))
        return Scores(self.value, self.value / factor, self.value * factor)

    def farthest(self) -> Floats:
        """The upper 95% bound of the estimate's distance from zero."""
        ends = self.interval(2 * ALPHA)
        return np.maximum(np.abs(ends.low), np.abs(ends.high))

    def p_value(self) -> Floats:
        """Two-sided, against zero. Hall's (1992) transform allows for a sample that happened to miss its long tail."""
        t = np.where(self.value == 0, 0, np.minimum(np.abs(divide(self.value, self.error, np.inf)), _LARGEST_T))
        shrink = np.minimum(np.abs(self.skew) * t / 3, 1)
        transformed = np.maximum(t * (1 - shrink + shrink**2 / 3) - np.abs(self.skew) / 6, 0)
        toward_the_tail = self.skew * np.sign(self.value) > 0  # there, Student's test is already too cautious
        p = 2 * special.stdtr(self.df, -np.where(toward_the_tail, t, transformed))
        return np.nan_to_num(np.asarray(p, dtype=np.float64), nan=1.0)

    def _critical(self, alpha: float) -> Floats:
        return np.asarray(special.stdtrit(self.df, 1 - alpha / 2))
