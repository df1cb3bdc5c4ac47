"""The signal under a loss that is not least at the mean: how fast each row's loss falls as its prediction rises.

Predictions are right for a loss if that slope averages 0 in every group of rows that the model could have told apart
(Gneiting, 2011). At a kink, as where an actual ties with a median, any slope between the two sides is allowed.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regreport.checks.examined import Column, Numeric
from regreport.metrics.loss import Loss
from regreport.schema.predictions import Bools, Floats
from regreport.stats.arrays import divide, sum_by
from regreport.stats.groups import Groups
from regreport.stats.scale import Scale
from regreport.stats.splines import Spline, knot_count, solver

NEAR = 0.005  # of the usual error: a prediction so near a kink ties with it, since moving there gains no more than this
KINK = 0.2  # of the usual slope: a smaller gap between the two sides is only the bend of a smooth loss
MANY_TIES = 0.05  # of the rows
MOST_POWER = 2
MOST_ROUNDS = 80
SETTLED = 1e-3  # of the rows' mean squared slope: a round that takes less than this off the patterns is the last


@dataclass(frozen=True)
class Slopes:
    """Each row's slope lies from `least` to `most`, which differ only at a tie."""

    predicted: Floats  # the model's own, or what a correction has made of them
    least: Floats
    most: Floats

    @staticmethod
    def of(loss: Loss, predicted: Floats, scale: Scale, kept: Groups) -> "Slopes":
        usual = float(kept.mean(loss.rows.absolute / scale.divisor)[0]) or 1.0
        above, below = (
            np.nan_to_num(side, posinf=0, neginf=0) for side in loss.slopes(predicted, NEAR * usual * scale.divisor)
        )
        sizes = np.maximum(np.abs(above), np.abs(below))
        if scale.kind != "absolute" and loss.shape.level is None:
            divisor = scale.divisor ** _power(sizes, scale.divisor)
            above, below, sizes = above / divisor, below / divisor, sizes / divisor
        tied, middle = below - above > KINK * kept.mean(sizes), (above + below) / 2
        return Slopes(predicted, np.where(tied, above, middle), np.where(tied, below, middle))

    @property
    def tied(self) -> Bools:
        return self.most > self.least

    @property
    def has_many_ties(self) -> bool:
        return bool(self.tied.mean() >= MANY_TIES)

    def nearest_zero(self, groups: Groups) -> Floats:
        """With the ties taken so that each group's mean is as near to 0 as they allow."""
        low, high = groups.mean(self.least), groups.mean(self.most)
        return self.least + groups.per_row(divide(-low, high - low).clip(0, 1)) * (self.most - self.least)

    def least_patterned(self, kept: Groups, columns: Sequence[Column]) -> Floats:
        """With the ties taken so that the patterns along all these columns are least, so that ties alone make none.

        That is least squares within bounds, solved by accelerated projected gradients (Beck and Teboulle, 2009).
        """
        values, rows = self.nearest_zero(kept), np.flatnonzero(self.tied & (kept.weight > 0))
        if not len(rows):
            return values
        low, high, weight = self.least[rows], self.most[rows], kept.weight[rows]
        others = kept.weight * values
        enough, others[rows] = SETTLED * float(kept.mean(values * values)[0]), 0
        along = [
            (column.codes[rows].astype(np.intp), sum_by(column.codes, others, column.groups.count), _Fit.of(column))
            for column in columns
        ]
        # The ties' largest share of any bin bounds how far a step can move a fit.
        shares = [divide(sum_by(codes, weight, len(totals)), fit.weights).max() for codes, totals, fit in along]
        current = ahead = values[rows]
        before = np.inf
        for done in range(MOST_ROUNDS):
            gradient, squares, terms = np.zeros(len(rows)), 0.0, weight * ahead
            for codes, fixed, fit in along:
                totals = fixed + sum_by(codes, terms, len(fixed))
                fitted = fit(totals)
                gradient += fitted[codes]
                squares += float(fitted @ totals)
            if abs(before - squares) < enough:
                break
            moved = np.clip(ahead - gradient / sum(shares), low, high)
            current, ahead, before = moved, moved + done / (done + 3) * (moved - current), squares
        values[rows] = current
        return values


@dataclass(frozen=True)
class _Fit:
    """From a column's totals to its pattern: a spline, or each level's mean."""

    weights: Floats
    smoother: Floats | None

    @staticmethod
    def of(column: Column) -> "_Fit":
        weights = column.groups.total
        if not isinstance(column, Numeric) or column.bins.count < 2:
            return _Fit(weights, None)
        basis = Spline.over(column.bins, knot_count(column.bins.known), even=column.role == "time").basis()
        return _Fit(weights, basis @ solver(basis, weights))

    def __call__(self, totals: Floats) -> Floats:
        return divide(totals, self.weights) if self.smoother is None else self.smoother @ totals


def _power(sizes: Floats, divisor: Floats) -> int:
    """Of the error scale, with which the slopes grow: 1 for squared errors, and 0 for absolute ones."""
    steep = sizes > 0
    if not steep.any():
        return 0
    logs = np.log(divisor[steep])
    logs -= logs.mean()
    power = divide(logs @ np.log(sizes[steep]), logs @ logs) if np.ptp(logs) else 0
    return int(np.clip(np.round(power), -MOST_POWER, MOST_POWER))
