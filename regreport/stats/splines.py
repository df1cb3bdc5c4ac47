"""Small regression bases over a binned column: one row a bin, the bin of missing values last."""

from dataclasses import dataclass

import numpy as np

from regreport.schema.predictions import Floats
from regreport.stats.bins import Bins

# From so many rows on, a curve gets so many knots.
KNOTS_BY_ROWS = ((20_000, 13), (1500, 9), (250, 7), (100, 5), (30, 4), (0, 3))
SINGULAR = 1e-12  # a direction this much weaker than the strongest is round-off


def knot_count(rows: int) -> int:
    return next(knots for least, knots in KNOTS_BY_ROWS if rows >= least)


def polynomial(bins: Bins, degree: int) -> Floats:
    """1, x, … in standard units."""
    return with_missing(_standard(bins, bins.centres)[:, None] ** np.arange(degree + 1))


def pieces(at: Floats, knots: Floats) -> Floats:
    """Straight pieces: each column rises from 0 at one knot to 1 at the next, and falls again."""
    return np.column_stack([np.interp(at, knots, peak) for peak in np.eye(len(knots))])


def with_missing(basis: Floats) -> Floats:
    """The basis, and an indicator that gives the rows without a value their own mean."""
    padded = np.zeros((basis.shape[0] + 1, basis.shape[1] + 1))
    padded[:-1, :-1] = basis
    padded[-1, -1] = 1
    return padded


@dataclass(frozen=True)
class Spline:
    """Straight pieces between knots, plus one parabola so that a plain bend is fitted exactly."""

    bins: Bins
    knots: Floats

    @staticmethod
    def over(bins: Bins, knots: int, *, even: bool = False) -> "Spline":
        """Knots at quantiles: closer together in the tails, where models tend to go wrong, unless `even`."""
        if bins.count <= knots:
            return Spline(bins, np.unique(bins.centres))
        targets = np.linspace(0, 1, knots)
        if not even:
            targets = (1 - np.cos(np.pi * targets)) / 2
        inner = np.searchsorted(bins.shares().round(9), targets[1:-1].round(9))
        return Spline(bins, np.unique(bins.centres[[0, *inner, -1]]))

    def at(self, positions: Floats) -> Floats:
        return np.column_stack([pieces(positions, self.knots), _standard(self.bins, positions) ** 2])

    def basis(self) -> Floats:
        return with_missing(self.at(self.bins.centres))

    def per_row(self, coefficients: Floats) -> Floats:
        """The fitted curve at each row's own value, the end pieces running on beyond their knots."""
        knots, heights, (bend, missing) = self.knots, coefficients[:-2], coefficients[-2:]
        if len(knots) > 1:
            slopes = np.diff(heights) / np.diff(knots)
            first, last = heights[0] - slopes[0] * knots[0], heights[-1] + slopes[-1] * (1 - knots[-1])
            knots, heights = np.array([0, *knots, 1]), np.array([first, *heights, last])
        positions = self.bins.positions()
        fitted = np.interp(positions, knots, heights)
        fitted += bend * _standard(self.bins, positions) ** 2
        if self.bins.missing:
            fitted[self.bins.codes == self.bins.count] = missing
        return np.asarray(fitted)


def inverse(symmetric: Floats) -> Floats:
    """The pseudo-inverse. NumPy's own spends three times as long on matrices this small, of which there are many."""
    values, vectors = np.linalg.eigh(symmetric)
    kept = np.abs(values) > SINGULAR * np.abs(values).max(initial=0)
    return np.asarray(vectors[:, kept] / values[kept] @ vectors[:, kept].T)


def solver(basis: Floats, weight: Floats) -> Floats:
    """The matrix that turns weighted sums by bin into least-squares coefficients."""
    return inverse(basis.T @ (basis * weight[:, None])) @ basis.T


def least_squares(basis: Floats, totals: Floats, weight: Floats) -> Floats:
    """The fitted value in each bin."""
    return basis @ (solver(basis, weight) @ totals)


def _standard(bins: Bins, positions: Floats) -> Floats:
    shares = bins.weight[:-1] / bins.weight[:-1].sum()
    mean = shares @ bins.centres
    spread = np.sqrt(shares @ (bins.centres - mean) ** 2)
    return np.asarray((positions - mean) / (spread or 1.0))
