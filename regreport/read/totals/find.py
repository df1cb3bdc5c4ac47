"""The rows to leave out. A row is a summary only if its numbers say so, in both actual and prediction."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, partial

import numpy as np

from regreport.errors import InputError
from regreport.limits import MAX_MAGNITUDE
from regreport.read import missing
from regreport.read.parse import numbers
from regreport.read.parse.numbers import Numbers
from regreport.read.table import Table
from regreport.read.totals import headings, search
from regreport.read.totals import labels as keys
from regreport.read.totals.arithmetic import EDGE_ROWS, NO_MATCH, Fits, Runs, describes, fit, usual_last_digit
from regreport.read.totals.labels import Key
from regreport.schema.predictions import Bools, Floats, Ints
from regreport.schema.settings import Settings

HEADER, SUMMARY, NOTE = "a further header row", "a total or other summary row", "a note beside the table"
SMALL_TABLE_ROWS = 20_000  # a larger table's labels are read only if its numbers hint at a total
STALE_TOTAL = 0.1  # a row called a total, within this share of the sum, is too doubtful to score or to drop


@dataclass(frozen=True)
class LeftOut:
    rows: dict[str, Ints] = field(default_factory=dict)  # by reason; each row has one
    warnings: list[str] = field(default_factory=list)
    # The columns that had to be parsed for this, over all rows, so that a long file need not be parsed twice.
    parsed: dict[str, Numbers] = field(default_factory=dict)

    def kept(self, rows: int) -> Ints:
        return np.delete(np.arange(rows, dtype=np.int32), np.concatenate([np.empty(0, dtype=int), *self.rows.values()]))


def rows_to_leave_out(table: Table, scored: Sequence[str], settings: Settings) -> LeftOut:
    """The rows that are no predictions. `scored` names the actuals, then the predictions."""
    pair, reasons = scored[:2], np.zeros((3, table.rows), dtype=bool)
    headers, summaries, notes = reasons
    parsed, values = parse_pair(table, pair, settings)
    if values is None:
        headers[:], notes[:] = headings.worded_rows(table, pair)
        rest = np.flatnonzero(~(headers | notes))
        _, values = parse_pair(table.take(rest), pair, settings)
    warnings: list[str] = []
    if values is not None and values.shape[1] > 2:
        rest = np.flatnonzero(~(headers | notes))
        if table.laid_out and headings.starts_with_years(table.take(rest), scored, values):
            headers[rest[0]] = True
            rest, values = rest[1:], values[:, 1:]
        summaries[rest], notes[rest], warnings = _summaries(table.take(rest), scored, values)
    found = zip((HEADER, SUMMARY, NOTE), map(np.flatnonzero, reasons), strict=True)
    return LeftOut({reason: rows for reason, rows in found if len(rows)}, warnings, parsed)


def parse_pair(table: Table, pair: Sequence[str], settings: Settings) -> tuple[dict[str, Numbers], Floats | None]:
    """Those of the two columns that are numbers, and their values if both are."""
    found = {name: numbers.parse(missing.blanked(table, name, settings.missing), settings.decimal) for name in pair}
    parsed = {name: column for name, column in found.items() if isinstance(column, Numbers)}
    return parsed, _stacked(parsed)


def _stacked(parsed: dict[str, Numbers]) -> Floats | None:
    """The actuals above the predictions, if both are numbers."""
    if len(parsed) < 2:
        return None
    values = np.stack([found.values for found in parsed.values()])
    for row, found in enumerate(parsed.values()):
        if found.with_comma is not None and any(other.decimal == "comma" for other in parsed.values()):
            values[row] = found.with_comma
    values[(values > MAX_MAGNITUDE) | (values < -MAX_MAGNITUDE)] = np.nan
    return values


def _summaries(table: Table, scored: Sequence[str], values: Floats) -> tuple[Bools, Bools, list[str]]:
    """The summary rows, the notes beside them, and warnings about rows that are scored though they look like totals."""
    read_keys = cache(partial(keys.read_keys, table, scored))
    summaries, notes = np.zeros((2, table.rows), dtype=bool)
    fits, keyed = _search(values, read_keys, always=table.laid_out and table.rows <= SMALL_TABLE_ROWS)
    if fits:
        full = keys.has_full_key(read_keys(), fits)
        keyed += fits.rows[full & (fits.chance < search.MARKED_CHANCE)].tolist()
        fits = fits.where(~full)
        summaries[fits.rows] = True
        beside = _beside_summaries(fits, table.rows)
        data = ~summaries & ~np.isin(np.arange(table.rows), beside)
        for row in beside:
            if not keys.has_known_labels(read_keys(), row, data):
                _check_is_note(table, read_keys(), values, row, data)
                notes[row] = True
    warnings = []
    if keyed:
        warnings.append(
            f"{table.source}, {table.locate(min(keyed))} sums up other rows, but has a full key, so it is scored like "
            "them, as is any such row. Remove such rows if they were not predicted."
        )
    if not summaries.any():
        warnings += _called_totals(table, scored, values, notes)
    return summaries, notes, warnings


def _search(values: Floats, read_keys: Callable[[], list[Key]], *, always: bool) -> tuple[Fits | None, list[int]]:
    """The rows that sum up others, and any that were not followed up because they have a full key."""
    rows, digit = values.shape[1], usual_last_digit(values)
    suspected, marked = np.zeros((2, rows), dtype=bool)
    chains, keyed, hint = [], [], always
    for step in (1, -1):  # totals stand below their rows, or above them
        order, runs = np.arange(rows, dtype=np.int32)[::step], Runs(values[:, ::step], digit)
        first, any_fit = search.first_summary(runs)
        hint |= any_fit
        if first:
            placed = Fits(order[first.rows], first.chance, order[first.first], order[first.last])
            if keys.has_full_key(read_keys(), placed)[0]:
                keyed.append(int(placed.rows[0]))
            else:
                chains.append((order, runs, first))
    for mark, worded in keys.marks(read_keys()) if hint else ():
        if (mark & ~marked).any() and (fits := search.marked(values, mark, digit, worded=worded)):
            suspected |= mark
            marked[fits.rows[fits.chance != NO_MATCH]] = True
    for order, runs, first in chains:
        shown_by_labels = marked.sum() > EDGE_ROWS and marked[order[first.rows[0]]]
        if not shown_by_labels:  # following thousands of subtotals one by one is slow
            suspected[order[search.chain(runs, first)]] = True
    if not suspected.any() or suspected.all():
        return None, keyed
    return _confirmed(values, suspected, marked, digit), keyed


def _confirmed(values: Floats, suspected: Bools, marked: Bools, digit: Floats) -> Fits:
    """A real row that was suspected spoils its run's sum, so the rows that stand alone and do not fit are put back."""

    def fitting(fits: Fits) -> Bools:
        return fits.chance < np.where(marked[fits.rows], NO_MATCH, search.MARKED_CHANCE)

    fits = fit(values, suspected, digit)
    block = np.cumsum(~suspected)[fits.rows]
    kept = np.isin(block, block[fitting(fits)]) | marked[fits.rows]
    if kept.any() and not kept.all():
        fits = fit(values, np.isin(np.arange(len(suspected)), fits.rows[kept]), digit)
    return fits.where(fitting(fits))


def _beside_summaries(fits: Fits, rows: int) -> list[int]:
    """The rows at either end that lie outside a summary of all the data, such as the MAPE below a total."""
    if not len(fits.rows):
        return []
    first, last = int(fits.first.min()), int(fits.last.max())
    if not ((fits.first == first) & (fits.last == last)).any():
        return []
    above = range(first) if fits.rows[0] < first <= EDGE_ROWS else range(0)
    below = range(last + 1, rows) if fits.rows[-1] > last >= rows - 1 - EDGE_ROWS else range(0)
    return [row for row in (*above, *below) if row not in fits.rows]


def _check_is_note(table: Table, found: list[Key], values: Floats, row: int, data: Bools) -> None:
    worded = any(key.worded[row] for key in found)
    is_statistic = describes(values[:, [row]], values[:, data])[0] != NO_MATCH
    if not (np.isnan(values[:, row]).any() or worded or is_statistic or keys.lacks_key(found, row, data)):
        raise InputError(
            f"{table.source}, {table.locate(row)}: this row lies beyond a total that leaves it out, so it may be a "
            "prediction or a further summary. Remove it, or remove the total."
        )


def _called_totals(table: Table, scored: Sequence[str], values: Floats, notes: Bools) -> list[str]:
    """Deal with last rows that are called totals but do not add up. Those that lack a number are marked as notes."""
    tail = np.arange(max(1, table.rows - EDGE_ROWS), table.rows)
    incomplete = np.isnan(values[0, tail] + values[1, tail])
    above = values[:, :-1]
    largest = np.fmax(np.fmax.reduce(above, axis=1), -np.fmin.reduce(above, axis=1))
    towers = (np.abs(values[:, -1]) > 2 * largest).all() and table.rows > EDGE_ROWS
    if not (incomplete[-1] or towers):
        return []
    called = np.zeros(len(tail), dtype=bool)
    for key in keys.read_keys(table, scored, tail):
        called |= key.worded & (key.copies == 1)
    closing = np.logical_and.accumulate(incomplete[::-1])[::-1]
    notes[tail] |= np.logical_or.accumulate(called & closing)
    if not (towers and called[-1]):
        return []
    where = f"{table.source}, {table.locate(table.rows - 1)}"
    off = np.abs(values[:, -1] - np.nansum(above, axis=1)) / np.abs(values[:, -1])
    if off.min() > 1e-4 and off.max() < STALE_TOTAL:
        raise InputError(f"{where} is called a total, but is only near the sum of the rows. Remove it, or correct it.")
    return [f"{where} is called a total, but is not the sum of the rows in both columns, so it is scored like them."]
