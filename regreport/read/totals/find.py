"""Totals and other summaries among the rows: those that are certain, and those to ask about.

A row is certain if it is called a total or the like and adds up. It is in doubt if it does one of the two, and stands
out enough to move the results. Any other row is data, however well it happens to fit.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from regreport.errors import AmbiguousInputError
from regreport.read.table import Table
from regreport.read.totals.arithmetic import describes, find_sums, sums_up, usual_last_digit
from regreport.read.totals.labels import NamedRows, OtherCells
from regreport.schema.predictions import Bools, Floats, Ints
from regreport.stats import parallel

HEADER, SUMMARY, NOTE = "a further header row", "a total or other summary row", "a note beside the table"
EDGE_ROWS = 12  # the most that a block of totals and notes has, above or below the data
_LARGE = 2  # times the largest data row, in both columns
_LEAST_SUMMED = 5  # in 1, 2, 3 the last is the sum of the others
_MOST_ROWS = 0.9  # sums that cover this share of the data need not be large
_YEARS = (1900, 2100)


@dataclass
class Summaries:
    """Rows by their position. A certain one has its reason, and a doubtful one the words that say why."""

    certain: dict[int, str] = field(default_factory=dict)
    doubtful: dict[int, str] = field(default_factory=dict)

    def others(self, rows: int) -> Bools:
        """A mask of the rows that are neither."""
        return np.isin(np.arange(rows), [*self.certain, *self.doubtful], invert=True)

    def ask(self, rows: Ints | Sequence[int], why: str) -> None:
        self.doubtful |= {int(row): why for row in rows if row not in self.certain and row not in self.doubtful}


def find_summaries(table: Table, scored: Sequence[str], values: Floats) -> Summaries:
    """`values` has the actuals above the first model's predictions."""
    found, rows = Summaries(), table.rows
    if rows < 3 or np.isnan(values).all(axis=1).any():
        return found
    cells, digit = OtherCells(table, scored), usual_last_digit(values)
    if table.laid_out:
        _find_years(values, cells, found)
    # Reading all labels is slow. It is done only if a row adds up, or "total" is at an edge or in the largest row.
    likeliest = np.union1d(_edges(rows), np.nanargmax(np.abs(values), axis=1))
    sums = _unlabelled_sums(values, found, digit)
    if len(sums) or len(cells.named_as_summaries(likeliest).rows):
        named = cells.named_as_summaries(np.flatnonzero(found.others(rows)))
        _find_description(values, named, digit, found)
        _find_by_label(values, named.where(found.others(rows)[named.rows]), cells, digit, found)
        sums = _unlabelled_sums(values, found, digit)
    found.ask(sums, "is the sum of the rows beside it")
    _find_at_the_edges(values, cells, digit, found)
    return found


def question(table: Table, doubtful: dict[int, str]) -> AmbiguousInputError:
    row = min(doubtful)
    more = f", and {len(doubtful) - 1:,} more may be summaries too" if len(doubtful) > 1 else ""
    return AmbiguousInputError(
        f"{table.source}, {table.locate(row)}: this row {doubtful[row]}{more}. If such rows were predicted like the "
        "others, give --summary-rows keep. If they are no predictions, give --summary-rows drop."
    )


def _edges(rows: int) -> Ints:
    return np.union1d(np.arange(min(EDGE_ROWS, rows)), np.arange(max(rows - EDGE_ROWS, 0), rows))


def _exceed(values: Floats, rows: Ints, data: Bools, factor: float = _LARGE) -> Bools:
    """Whether each of the rows is over `factor` times the size of every data row, in both columns."""
    sizes = np.abs(values)
    largest = np.fmax.reduce(sizes, axis=1, where=data, initial=0, keepdims=True)
    return np.asarray((sizes[:, rows] > factor * largest).all(axis=0))


def _find_years(values: Floats, cells: OtherCells, found: Summaries) -> None:
    """A first row such as ",2024,2024" may say which year each column is for."""
    first, others = values[:, 0], values[:, 1:]
    if not ((_YEARS[0] <= first) & (first <= _YEARS[1]) & (first % 1 == 0)).all():
        return
    low, high = np.fmin.reduce(others, axis=1), np.fmax.reduce(others, axis=1)
    is_far = ((_LARGE * first < low) | (first > _LARGE * high)).all()
    is_unlabelled = cells.lacks_labels(0)
    if is_far and is_unlabelled:
        found.certain[0] = HEADER
    elif is_far or is_unlabelled:
        found.ask([0], "may hold the years of its columns")


def _unlabelled_sums(values: Floats, found: Summaries, digit: Floats) -> Ints:
    """Rows that add up, if one of them is far larger than any other, or if between them they cover the table."""
    rest = np.flatnonzero(found.others(values.shape[1]))
    own = values if len(rest) == values.shape[1] else values[:, rest]
    candidates: list[tuple[int, Ints]] = []
    steps = (1, -1) if len(rest) > _LEAST_SUMMED else ()  # totals stand below their rows, or above them
    in_each_order = parallel.each(lambda step: find_sums(own[:, ::step], digit), steps, len(rest))
    for step, sums in zip(steps, in_each_order, strict=True):
        if not sums:
            continue
        positions, counts = np.array(sums).T
        positions = positions if step == 1 else len(rest) - 1 - positions
        data = np.isin(np.arange(len(rest)), positions, invert=True)
        factor = 1 if counts.sum() >= _MOST_ROWS * data.sum() else _LARGE
        if counts.sum() >= _LEAST_SUMMED and _exceed(own, positions, data, factor).any():
            candidates.append((counts.sum(), rest[positions]))
    return max(candidates, key=lambda item: item[0])[1] if candidates else np.empty(0, dtype=int)


def _find_by_label(values: Floats, named: NamedRows, cells: OtherCells, digit: Floats, found: Summaries) -> None:
    """The rows that share a word are settled together, so that no row is dropped because it happens to fit."""
    data = found.others(values.shape[1])
    data[named.rows] = False
    if not len(named.rows) or data.sum() < 2:
        return
    ordinary = _have_ordinary_labels(values, named, data, cells, digit)
    data[named.rows[ordinary]] = True
    if not len(rows := (named := named.where(~ordinary)).rows):
        return
    fits, is_evidence = _add_up(values, rows, data, digit)
    outside = (rows < data.argmax()) | (rows >= len(data) - data[::-1].argmax())
    if (outside & is_evidence).any():  # beside a total, a maximum or a count is no coincidence
        beside = outside & ~fits
        fits[beside] = is_evidence[beside] = describes(values[:, rows[beside]], values[:, data], digit)
    is_complete, data_rows = ~np.isnan(values[:, rows]).any(axis=0), np.flatnonzero(data)
    is_alone = np.bincount(named.label)[named.label] == 1
    stands_out = is_evidence | _exceed(values, rows, data) | cells.lack_a_cell(rows, data_rows)
    stands_out |= named.is_plain & outside & is_alone
    has_a_key = cells.have_a_key(rows, data_rows)
    for word in np.unique(named.word):
        alike = named.word == word
        if not (fits[alike].all() and is_evidence[alike].any()):
            if (stands_out & is_complete)[alike].any():
                found.ask(rows[alike], "is called a total or the like, but is not shown to be one")
        elif has_a_key[alike].any():
            found.ask(rows[alike], "sums up other rows, but has a key as they do, so it may have been forecast itself")
        else:
            found.certain |= dict.fromkeys(rows[alike].tolist(), SUMMARY)
    for row in rows[outside & ~is_complete].tolist():
        found.certain.setdefault(row, NOTE)


def _have_ordinary_labels(values: Floats, named: NamedRows, data: Bools, cells: OtherCells, digit: Floats) -> Bools:
    """The grade "Average", or a series "Total" with its own forecast, comes often and seldom adds up."""
    times = np.bincount(named.label)

    def mostly(rows: Bools) -> Bools:
        return np.asarray(2 * np.bincount(named.label, rows) > times)

    is_evidence = _add_up(values, named.rows, data, digit)[1]
    is_large = _exceed(values, named.rows, data) & ~cells.have_a_key(named.rows, np.flatnonzero(data))
    return np.asarray(((times > 1) & ~mostly(is_evidence) & ~mostly(is_large))[named.label])


def _add_up(values: Floats, rows: Ints, data: Bools, digit: Floats) -> tuple[Bools, Bools]:
    """Whether each row adds up, and whether that is evidence. It is none if the row is 0, or equals those it sums."""
    summed, place = sums_up(values, ~data, digit), np.searchsorted(np.flatnonzero(~data), rows)
    own, first, last = (values[:, each] for each in (rows, summed.first[place], summed.last[place]))
    is_copy = ((own == first) & (own == last)).all(axis=0) | ~np.nan_to_num(own).any(axis=0)
    return summed.fits[place], summed.fits[place] & ~is_copy


def _find_description(values: Floats, named: NamedRows, digit: Floats, found: Summaries) -> None:
    """A closing block of count, mean, quartiles and the like, in which every row is a statistic of those above."""
    rows = values.shape[1]
    for start in named.rows[(named.rows >= max(rows - EDGE_ROWS, rows / 2)) & (named.rows < rows - 2)].tolist():
        block = values[:, start:]
        has_words = len(np.unique(named.word[named.rows >= start])) > 2 and named.rows[-1] == rows - 1
        if has_words and describes(block, values[:, :start], digit).all():
            found.certain |= dict.fromkeys(range(start, rows), SUMMARY)
            return


def _find_at_the_edges(values: Floats, cells: OtherCells, digit: Floats, found: Summaries) -> None:
    """Rows beyond a closing total, such as a MAPE or a source; and a first or last row that describes the others."""
    rows = values.shape[1]
    data = found.others(rows)
    closing = [row for row in (*found.certain, *found.doubtful) if row >= max(rows - EDGE_ROWS, rows / 2)]
    if closing and (beyond := np.flatnonzero(data & (np.arange(rows) > max(closing)))).size:
        # Subtotals that stand above their rows leave data below the last of them.
        marked = ~data | (np.arange(rows) > max(closing))
        place = np.searchsorted(np.flatnonzero(marked), closing)
        if not marked.all() and sums_up(values, marked, digit).fits[place].any():
            is_note = np.isnan(values[:, beyond]).any(axis=0)
            found.certain |= dict.fromkeys(beyond[is_note].tolist(), NOTE)
            found.ask(beyond, "lies beyond a total that leaves it out")
    for row in (0, rows - 1):
        data = found.others(rows)
        if not data[row] or data.sum() <= _LEAST_SUMMED or np.isnan(values[:, row]).any():
            continue
        data[row] = False
        stands_out = _exceed(values, np.array([row]), data)[0] or cells.lacks_labels(row)
        if stands_out and describes(values[:, [row]], values[:, data], digit)[0]:
            found.ask([row], "holds the sum, the mean or the like of all the others")
