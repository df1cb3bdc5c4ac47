"""Whether a row is the sum, mean or count of a run of rows, in both actual and prediction, and how likely by luck.

Values have the shape (2, rows): the actuals, then one model's predictions, with NaN where there is no number.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regreport.schema.predictions import Bools, Floats, Ints

NO_MATCH = np.inf  # in place of a chance
RELATIVE_NOISE = 1e-6  # single precision
COARSEST_ROUNDING = 0.02  # as a share; beyond it, small whole numbers would fit any mean
SIGNIFICANT_DIGITS = 12
SHORTEST_RUN = 5  # for a fit that stands alone: in 0, x, 2x, 3x the last is the sum, however many digits x has
DEEPEST_NESTING = 4  # subtotals within subtotals
EDGE_ROWS = 12  # the most that a block of totals and notes has, above or below the data


def last_digit(values: Floats) -> Floats:
    """What the last digit that is not 0 is worth.

    >>> last_digit(np.array([1200.0, 3.25, 0.0])).tolist()
    [100.0, 0.01, 1.0]
    """
    size = np.where(np.abs(values) > 1e-290, np.abs(values), 1.0)
    leading = np.floor(np.log10(size))
    digits = np.rint(size / 10 ** (leading - SIGNIFICANT_DIGITS)).astype(np.int64)
    zeros = (digits[..., None] % 10 ** np.arange(1, SIGNIFICANT_DIGITS + 2) == 0).sum(axis=-1)
    return np.asarray(10 ** (leading - SIGNIFICANT_DIGITS + zeros))


def usual_last_digit(values: Floats) -> Floats:
    """For each of the two columns, how finely it is written."""
    samples = values[:, :: max(1, values.shape[1] // 1000)]
    return np.array([[_fineness(column[np.abs(column) > 0])] for column in samples])


def _fineness(values: Floats) -> float:
    if not len(values):
        return 1.0
    digit = float(np.quantile(last_digit(values), 0.25, method="lower"))
    if digit >= 1:
        return digit
    # Quarter hours and half points have fewer values than their digits suggest.
    return digit * max(
        1, int(np.gcd.reduce(np.rint(np.clip(values, -1e18 * digit, 1e18 * digit) / digit).astype(np.int64)))
    )


def _running(values: Floats | Bools) -> Floats:
    totals = np.zeros((*values.shape[:-1], values.shape[-1] + 1))
    np.cumsum(values, axis=-1, out=totals[..., 1:])
    return totals


class Runs:
    """Running sums, from which any run's sum, mean and spread follow at once. A run is rows `low` up to `high`."""

    def __init__(self, values: Floats, digit: Floats) -> None:
        self.values, self.digit = values, digit
        present = ~np.isnan(values)
        if present.all():
            self.sums = _running(values)
            self.counts = np.broadcast_to(np.arange(self.sums.shape[1], dtype=np.float64), self.sums.shape)
        else:
            self.sums, self.counts = _running(np.where(present, values, 0)), _running(present)

    def may_close(self, start: int, first: int, stop: int) -> Ints:
        """A quick sieve: the rows from `first` to `stop` that come near a summary of all rows since `start`."""
        rows = first + np.flatnonzero(self._is_near(0, start, slice(first, stop)))
        return np.asarray(rows[self._is_near(1, start, rows)])

    def _is_near(self, column: int, start: int, rows: slice | Ints) -> Bools:
        own, digit = self.values[column][rows], min(self.digit[column, 0], 1)
        total = self.sums[column][rows] - self.sums[column, start]
        count = self.counts[column][rows] - self.counts[column, start]
        near = np.abs(own - total) <= np.abs(total) * (2 * COARSEST_ROUNDING) + digit
        # A mean is compared by way of its total, which spares a division.
        slack = np.minimum(np.abs(total) * (2 * COARSEST_ROUNDING), count / 2 + np.abs(total) * RELATIVE_NOISE)
        return np.asarray(near | (np.abs(own * count - total) <= slack + digit * count) | (own == count))

    def chance(self, rows: Floats, low: Ints, high: Ints) -> Floats:
        """For each of the given rows, the chance that an ordinary row would fit its run as well, or NO_MATCH."""
        total, count = self.sums[:, high] - self.sums[:, low], self.counts[:, high] - self.counts[:, low]
        some = np.maximum(count, 1)
        # The total may have been taken before the rows were rounded: four standard errors of that, or its worst case.
        rounding = np.minimum(self.digit, 1) * np.minimum(4 * np.sqrt(some / 12), some / 2)
        chances = np.full(len(low), NO_MATCH)
        counted = np.where(count >= SHORTEST_RUN, count, np.nan)
        for target, slack in ((total, rounding), (total / some, rounding / some), (counted, 0 * rounding)):
            miss, size = np.abs(rows - target), np.abs(target)
            near = np.flatnonzero((miss <= slack + RELATIVE_NOISE * size + 0.5).all(axis=0) & (count > 0).all(axis=0))
            if not len(near):
                continue
            own_digit, size = last_digit(rows[:, near]), size[:, near]
            rounded = np.minimum(slack[:, near] + np.minimum(own_digit, 1) / 2, COARSEST_ROUNDING * size)
            in_last_place = np.where(own_digit < np.minimum(self.digit * 2, 1), own_digit / 2, 0)
            allowed = np.maximum(rounded, in_last_place) + RELATIVE_NOISE * (size + self.digit)
            fits = (miss[:, near] <= allowed).all(axis=0)
            if len(found := near[fits]):
                beyond = np.abs(rows[:, found]) % self.digit
                finer = np.minimum(beyond, self.digit - beyond) > RELATIVE_NOISE * self.digit
                fineness = np.where(finer, np.minimum(own_digit[:, fits], self.digit), self.digit)
                window = np.maximum(2 * miss[:, found], fineness)
                luck = self._luck(rows[:, found], window, low[found], high[found])
                chances[found] = np.minimum(chances[found], luck)
        return chances

    def _luck(self, rows: Floats, window: Floats, low: Ints, high: Ints) -> Floats:
        """The window that was hit, as a share of the range in which the row could have been expected.

        A prediction follows its actual, so the second column to be hit is the residual. A row is expected within its
        run's spread or, in a smooth series, near the row before. By Chebyshev's inequality, one far out is rare itself.
        """
        centre, sums, squares = self._moments
        count = high - low
        mean = (sums[:, high] - sums[:, low]) / count
        spread = np.sqrt(np.maximum((squares[:, high] - squares[:, low]) / count - mean**2, 0))
        own = _with_residual(rows)
        distance = np.abs(own - centre - mean)
        step = np.abs(own - _with_residual(self.values[:, high - 1]))
        expected = np.fmin(np.maximum(spread, distance), step)
        hit = np.where(count > 1, window / np.maximum(expected, window), 1)  # a copy of one row shows nothing
        rarity = np.maximum((spread[0] / np.maximum(distance[0], spread[0] + window[0])) ** 2, 1 / count)
        return np.asarray(hit[0] * hit[1] * np.where(distance[0] > spread[0] + window[0], rarity, 1))

    @cached_property
    def _moments(self) -> tuple[Floats, Floats, Floats]:
        values = _with_residual(self.values)
        centre = np.nan_to_num(values[:, :1])
        centred = np.nan_to_num(values - centre)
        return centre, _running(centred), _running(centred**2)


def _with_residual(values: Floats) -> Floats:
    return np.stack([values[0], values[0] - values[1]])


@dataclass(frozen=True)
class Fits:
    """For each suspected row: the chance of its best fit, and the first and last row of the run that it fits."""

    rows: Ints
    chance: Floats
    first: Ints
    last: Ints

    def where(self, chosen: Bools | Ints) -> "Fits":
        return Fits(self.rows[chosen], self.chance[chosen], self.first[chosen], self.last[chosen])


def fit(values: Floats, suspected: Bools, digit: Floats) -> Fits:
    """Try each suspected row against the other rows above it, and those below it. Some rows must be unsuspected."""
    down, up = _fit_above(values, suspected, digit), _fit_above(values[:, ::-1], suspected[::-1], digit)
    end, better = len(suspected) - 1, up.chance[::-1] < down.chance
    chance = np.minimum(down.chance, up.chance[::-1])
    at_edge = np.flatnonzero((chance == NO_MATCH) & (np.minimum(down.rows, end - down.rows) < EDGE_ROWS))
    if len(at_edge):
        chance[at_edge] = describes(values[:, down.rows[at_edge]], values[:, ~suspected])
    first, last = np.where(better, end - up.last[::-1], down.first), np.where(better, end - up.first[::-1], down.last)
    return Fits(down.rows, chance, first, last)


def _fit_above(values: Floats, suspected: Bools, digit: Floats) -> Fits:
    rows, data = np.flatnonzero(suspected), np.flatnonzero(~suspected)
    runs, own = Runs(values[:, data], digit), values[:, rows]
    best = np.full(len(rows), NO_MATCH)
    first, last = np.full(len(rows), data[0]), np.full(len(rows), data[-1])
    for low, high, share in _runs_to_try(rows - np.arange(len(rows)), len(data)):
        chance = runs.chance(own * share, low, high)
        better = chance < best
        best[better], first[better], last[better] = chance[better], data[low[better]], data[high[better] - 1]
    return Fits(rows, best, first, last)


def _runs_to_try(above: Ints, data_rows: int) -> Iterator[tuple[Ints, Ints, float]]:
    """`above` counts the data rows above each suspected row, so the rows of one block share it."""
    top, bottom = np.zeros_like(above), np.full_like(above, data_rows)
    yield top, bottom, 1
    yield top, above, 1
    blocks, block_of, sizes = np.unique(above, return_inverse=True, return_counts=True)
    if len(blocks) > 1:
        yield top, bottom, 0.5  # a grand total that took in the subtotals too
        # An outer subtotal reaches back to the last block that had one.
        for depth in range(min(DEEPEST_NESTING, sizes.max())):
            reached = np.maximum.accumulate(np.where(sizes > depth, blocks, 0))
            yield np.append(0, reached[:-1])[block_of], above, 1


def describes(rows: Floats, data: Floats) -> Floats:
    """As `Runs.chance`, for the median, the other quartiles, the extremes and the standard deviation of all the data.

    Many a real row equals the least or the greatest value, so only the median is evidence by itself.
    """
    columns = [column[~np.isnan(column)] for column in data]
    if min(map(len, columns)) < 2:
        return np.full(rows.shape[1], NO_MATCH)
    targets = np.array([[*np.quantile(c, [0.5, 0, 0.25, 0.75, 1]), c.std(), c.std(ddof=1)] for c in columns])
    allowed = np.minimum(np.minimum(last_digit(rows), 1) / 2, COARSEST_ROUNDING * np.abs(rows))
    fits = (np.abs(rows[:, :, None] - targets[:, None, :]) <= allowed[:, :, None]).all(axis=0)
    chance = np.where(fits.any(axis=1), 1.0, NO_MATCH)
    for row in np.flatnonzero(fits[:, 0]):
        alike = [np.abs(column - rows[i, row]) <= allowed[i, row] for i, column in enumerate(columns)]
        chance[row] = np.prod([min(1, (2 + found.sum()) / len(found)) for found in alike])
    return chance
