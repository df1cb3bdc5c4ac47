"""Totals of long runs of rows. Such a row towers over the others, so only towering rows need their running sums."""

from dataclasses import dataclass

import numpy as np

from regreport.errors import InputError
from regreport.read.table import row_position
from regreport.read.totals.find import STALE_TOTAL
from regreport.schema.predictions import Bools, Floats, Ints

_USUAL_SHARE = 0.99
_TOWERS = 10  # times the size that this share of the rows stay under
_MOST_KEPT = 300  # at each end of the table
_SHORTEST_RUN = 500  # the totals of shorter runs are sought among the first rows
_TOLERANCE = 1e-4


@dataclass(frozen=True)
class Towers:
    """Each array of numbers has the actuals above the predictions."""

    total: Floats
    rows: Ints
    values: Floats
    above: Floats  # the sum of all earlier rows
    scored: Bools

    @staticmethod
    def of(pair: Floats, first: int, used_rows: Ints, bar: Floats) -> "Towers":
        pair = np.nan_to_num(pair)
        found = _ends(np.flatnonzero((np.abs(pair) > bar[:, None]).all(axis=0)))
        above = np.cumsum(pair, axis=1)[:, found] - pair[:, found]
        return Towers(pair.sum(axis=1), first + found, pair[:, found], above, np.isin(first + found, used_rows))

    def __add__(self, later: "Towers") -> "Towers":
        kept = _ends(np.arange(len(self.rows) + len(later.rows)))
        return Towers(
            self.total + later.total,
            np.append(self.rows, later.rows)[kept],
            np.hstack([self.values, later.values])[:, kept],
            np.hstack([self.above, later.above + self.total[:, None]])[:, kept],
            np.append(self.scored, later.scored)[kept],
        )


def bar_of(pair: list[Floats]) -> Floats:
    """The size from which an actual and a prediction tower."""
    sizes = [np.abs(values[np.isfinite(values)]) for values in pair]
    return np.array([_TOWERS * np.quantile(size, _USUAL_SHARE) if len(size) else 0.0 for size in sizes])


def refuse_totals(towers: Towers, rows: int, source: str) -> None:
    """Runs lie between two towering rows, or reach an end of the table. A total may close its run, or open it."""
    places = np.array([-1, *towers.rows, rows])
    values = np.pad(towers.values, ((0, 0), (1, 1)))
    above = np.column_stack([np.zeros(2), towers.above, towers.total])
    lengths = places[None, :] - places[:, None] - 1
    sums = above[:, None, :] - (above + values)[:, :, None]
    tolerance = np.where(lengths > rows / 2, STALE_TOTAL, _TOLERANCE)

    def fits(claimed: Floats) -> Bools:
        return np.asarray(
            (lengths >= _SHORTEST_RUN) & (np.abs(sums - claimed) < tolerance * np.abs(claimed)).all(axis=0)
        )

    is_total = np.asarray(fits(values[:, None, :]).any(axis=0) | fits(values[:, :, None]).any(axis=1))
    if len(found := towers.rows[is_total[1:-1] & towers.scored]):
        raise refusal(source, int(found[0]))


def refusal(source: str, row: int) -> InputError:
    return InputError(
        f"{source}, {row_position(row)} of the data sums up other rows. Part by part, not every such row can be found "
        "and left out. Remove the totals, or raise --memory-rows to hold all rows in memory."
    )


def _ends(items: Ints) -> Ints:
    return np.delete(items, slice(_MOST_KEPT, max(_MOST_KEPT, len(items) - _MOST_KEPT)))
