"""Whether a row is the sum or the mean of other rows, in both the actual and the prediction, but for rounding.

Values have the shape (2, rows): the actuals, then one model's predictions, with NaN where there is no number.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from regreport.schema.predictions import Bools, Floats, Ints

_SINGLE_PRECISION = 1e-6
_COARSEST_ROUNDING = 0.02  # as a share; beyond it, small whole numbers would fit any mean
_SIGNIFICANT_DIGITS = 12
_DEEPEST_NESTING = 4  # subtotals within subtotals
_FIRST_WINDOW = 64  # rows that are tried at once; each further window is larger


def last_digit(values: Floats) -> Floats:
    """What the last digit that is not 0 is worth, up to 1.

    >>> last_digit(np.array([1200.0, 3.25, 0.0])).tolist()
    [1.0, 0.01, 1.0]
    """
    size = np.where(np.abs(values) > 1e-290, np.abs(values), 1.0)
    leading = np.floor(np.log10(size))
    digits = np.rint(size / 10 ** (leading - _SIGNIFICANT_DIGITS)).astype(np.int64)
    zeros = (digits[..., None] % 10 ** np.arange(1, _SIGNIFICANT_DIGITS + 2) == 0).sum(axis=-1)
    return np.asarray(np.minimum(10 ** (leading - _SIGNIFICANT_DIGITS + zeros), 1))


def usual_last_digit(values: Floats) -> Floats:
    """For each of the two columns, how finely it is written."""
    sample = last_digit(values[:, :: max(1, values.shape[1] // 1000)])
    return np.asarray(np.quantile(sample, 0.25, axis=1, method="lower", keepdims=True))


def _rounding(digit: Floats, rows: Floats | Ints | int) -> Floats:
    """How far a total may be off if it was taken before its rows were rounded to `digit`.

    That is four standard errors of a sum of uniform errors, or half a digit for each row if that is less.
    """
    return np.asarray(digit * np.minimum(4 * np.sqrt(rows / 12), rows / 2))


def _equal(claimed: Floats, exact: Floats, digit: Floats, rounding: Floats | float = 0.0) -> Bools:
    """Whether each claimed pair of numbers is the exact one. A row that lacks one number is judged by the other."""
    own, size = last_digit(claimed), np.abs(exact)
    rounded = np.minimum(rounding + own / 2, _COARSEST_ROUNDING * size)
    in_last_place = np.where(own < np.minimum(2 * digit, 1), own / 2, 0)
    near = np.abs(claimed - exact) <= np.maximum(rounded, in_last_place) + _SINGLE_PRECISION * (size + digit)
    return np.asarray((near | np.isnan(claimed)).all(axis=0) & near.any(axis=0))


def _cumulative(values: Floats | Bools) -> Floats:
    totals = np.zeros((2, values.shape[1] + 1))
    np.cumsum(values, axis=1, out=totals[:, 1:])
    return totals


@dataclass(frozen=True)
class Summed:
    """For each marked row: whether it sums up a run of other rows, and the first and the last row of that run."""

    fits: Bools
    first: Ints
    last: Ints


def sums_up(values: Floats, marked: Bools, digit: Floats) -> Summed:
    """Try each marked row as the sum or the mean of the unmarked rows above it, and of those below it."""
    down, up = _sums_up_above(values, marked, digit), _sums_up_above(values[:, ::-1], marked[::-1], digit)
    end = len(marked) - 1
    first, last = np.where(down.fits, [down.first, down.last], end - np.array([up.last[::-1], up.first[::-1]]))
    return Summed(down.fits | up.fits[::-1], first, last)


def _sums_up_above(values: Floats, marked: Bools, digit: Floats) -> Summed:
    rows, data = np.flatnonzero(marked), np.flatnonzero(~marked)
    sums, counts = _cumulative(np.nan_to_num(values[:, data])), _cumulative(~np.isnan(values[:, data]))
    found = Summed(np.zeros(len(rows), dtype=bool), np.full(len(rows), data[0]), np.full(len(rows), data[-1]))
    for low, high, times in _runs(rows - np.arange(len(rows)), len(data)):
        total, count = sums[:, high] - sums[:, low], np.maximum(counts[:, high] - counts[:, low], 1)
        claimed, rounding = values[:, rows] / times, _rounding(digit, count)
        fits = _equal(claimed, total, digit, rounding) | _equal(claimed, total / count, digit, rounding / count)
        new = fits & (high > low) & ~found.fits
        found.fits[new], found.first[new], found.last[new] = True, data[low[new]], data[high[new] - 1]
    return found


def _runs(above: Ints, data_rows: int) -> Iterator[tuple[Ints, Ints, int]]:
    """Where each row's run may start and end, and how many times it is counted.

    `above` counts the data rows above each marked row, so marked rows that follow each other share it.
    """
    top, bottom = np.zeros_like(above), np.full_like(above, data_rows)
    yield top, bottom, 1
    yield top, above, 1
    blocks, block_of, sizes = np.unique(above, return_inverse=True, return_counts=True)
    if len(blocks) > 1:
        yield top, bottom, 2  # a grand total that took in the subtotals too
        # An outer subtotal reaches back to the last block that had one.
        for depth in range(min(_DEEPEST_NESTING, sizes.max())):
            reached = np.maximum.accumulate(np.where(sizes > depth, blocks, 0))
            yield np.append(0, reached[:-1])[block_of], above, 1


def describes(claimed: Floats, data: Floats, digit: Floats) -> Bools:
    """Whether each of some rows holds the sum, mean, count, a quartile, an extreme or the spread of all the data."""
    columns = [column[~np.isnan(column)] for column in data]
    if min(map(len, columns)) < 2:
        return np.zeros(claimed.shape[1], dtype=bool)
    quartiles = np.linspace(0, 1, 5)
    exact = np.array([[c.sum(), c.mean(), len(c), c.std(), c.std(ddof=1), *np.quantile(c, quartiles)] for c in columns])
    return np.asarray(np.any([_equal(claimed, statistic[:, None], digit) for statistic in exact.T], axis=0))


def find_sums(values: Floats, digit: Floats) -> list[tuple[int, int]]:
    """From the numbers alone, each row that is the sum of the rows above it since the last such row, and their count.

    A grand total may come first. Rows that are in no such run add nothing to the counts.
    """
    values = np.nan_to_num(values)
    sums, rows = _cumulative(values), values.shape[1]
    # Subtotals put each row into the whole once more.
    wholes = (sums[:, -1:] - values[:, :1]) / np.arange(1, _DEEPEST_NESTING)
    is_grand = values[:, 0].all() and _equal(values[:, :1], wholes, digit, _rounding(digit, rows)).any()
    found, start = ([(0, 0)], 1) if is_grand else ([], 0)
    totals = np.zeros((2, rows // 3 + 2))  # of the data, up to each subtotal
    subtotals = 0
    while (row := _next_sum(values, sums, start, digit)) is not None:
        found.append((row, row - start))
        subtotals += 1
        totals[:, subtotals] = totals[:, subtotals - 1] + sums[:, row] - sums[:, start]
        start = row + 1
        while start < rows and _is_outer_total(values[:, [start]], totals[:, : subtotals + 1], digit, start):
            found.append((start, 0))
            start += 1
    return found


def _next_sum(values: Floats, sums: Floats, start: int, digit: Floats) -> int | None:
    first, size = start + 2, _FIRST_WINDOW
    while first < values.shape[1]:
        total = sums[0, first : min(first + size, values.shape[1])] - sums[0, start]
        miss = np.abs(values[0, first : first + size] - total)
        rows = first + np.flatnonzero(miss <= 2 * _COARSEST_ROUNDING * np.abs(total) + digit[0])
        rows = rows[values[:, rows].all(axis=0)]  # a row of zeros is the sum of any others
        fits = _equal(values[:, rows], sums[:, rows] - sums[:, [start]], digit, _rounding(digit, rows - start))
        if fits.any():
            return int(rows[fits.argmax()])
        first, size = first + size, 4 * size
    return None


def _is_outer_total(claimed: Floats, totals: Floats, digit: Floats, rows: int) -> bool:
    """The sum of two or more of the last subtotals, or of all rows and subtotals."""
    sums = np.hstack([totals[:, -1:] - totals[:, :-2], 2 * totals[:, -1:]])
    sums = sums[:, np.abs(sums[0] - claimed[0]) <= 2 * _COARSEST_ROUNDING * np.abs(sums[0]) + digit[0]]
    return bool(sums.size and claimed.all() and _equal(claimed, sums, digit, _rounding(digit, rows)).any())
