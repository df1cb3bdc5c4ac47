"""Totals of long runs of rows. Such a row is far larger than the others, so only those need their running sums."""

from dataclasses import dataclass

import numpy as np

from regreport.errors import AmbiguousInputError
from regreport.read.table import row_position
from regreport.schema.predictions import Bools, Floats, Ints
from regreport.settings.declared import Settings

_USUAL_SHARE = 0.99
_LARGE = 10  # times the size that this share of the rows stay under
_MOST_KEPT = 300  # at each end of the table
_SHORTEST_RUN = 500  # the totals of shorter runs are sought among the first rows
_TOLERANCE = 1e-4
_OF_A_GRAND_TOTAL = 0.1  # which may be out of date


@dataclass(frozen=True)
class LargeRows:
    """Each array of numbers has the actuals above the predictions."""

    total: Floats
    rows: Ints
    values: Floats
    above: Floats  # the sum of all earlier rows
    scored: Bools

    @staticmethod
    def of(pair: Floats, first: int, used_rows: Ints, least: Floats) -> "LargeRows":
        pair = np.nan_to_num(pair)
        found = _ends(np.flatnonzero((np.abs(pair) > least[:, None]).all(axis=0)))
        above = np.cumsum(pair, axis=1)[:, found] - pair[:, found]
        return LargeRows(pair.sum(axis=1), first + found, pair[:, found], above, np.isin(first + found, used_rows))

    def __add__(self, later: "LargeRows") -> "LargeRows":
        kept = _ends(np.arange(len(self.rows) + len(later.rows)))
        return LargeRows(
            self.total + later.total,
            np.append(self.rows, later.rows)[kept],
            np.hstack([self.values, later.values])[:, kept],
            np.hstack([self.above, later.above + self.total[:, None]])[:, kept],
            np.append(self.scored, later.scored)[kept],
        )


def least_large(pair: list[Floats]) -> Floats:
    """The size from which an actual and a prediction are large."""
    sizes = [np.abs(values[np.isfinite(values)]) for values in pair]
    return np.array([_LARGE * np.quantile(size, _USUAL_SHARE) if len(size) else 0.0 for size in sizes])


def refuse_totals(large: LargeRows, rows: int, source: str, settings: Settings) -> None:
    """Runs lie between two large rows, or reach an end of the table. A total may close its run, or open it."""
    places = np.array([-1, *large.rows, rows])
    values = np.pad(large.values, ((0, 0), (1, 1)))
    above = np.column_stack([np.zeros(2), large.above, large.total])
    lengths = places[None, :] - places[:, None] - 1
    sums = above[:, None, :] - (above + values)[:, :, None]
    tolerance = np.where(lengths > rows / 2, _OF_A_GRAND_TOTAL, _TOLERANCE)

    def fits(claimed: Floats) -> Bools:
        return np.asarray(
            (lengths >= _SHORTEST_RUN) & (np.abs(sums - claimed) < tolerance * np.abs(claimed)).all(axis=0)
        )

    is_total = np.asarray(fits(values[:, None, :]).any(axis=0) | fits(values[:, :, None]).any(axis=1))
    if len(found := large.rows[is_total[1:-1] & large.scored]):
        refuse(source, int(found[0]), settings)


def refuse(source: str, row: int, settings: Settings) -> None:
    """Part by part no such row is certain, and not all can be found. So they are all scored, or the run stops."""
    if settings.summary_rows != "keep":
        raise AmbiguousInputError(
            f"{source}, {row_position(row)} of the data sums up other rows. If such rows were predicted like the "
            "others, give --summary-rows keep. Part by part they cannot be dropped: leave them out with --where, or "
            "raise --memory-rows to hold all rows in memory."
        )


def _ends(items: Ints) -> Ints:
    return np.delete(items, slice(_MOST_KEPT, max(_MOST_KEPT, len(items) - _MOST_KEPT)))
