"""Drawing lots among rows and units, so that neither the order of the rows nor a library's version decides them."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regreport.schema.predictions import Bools, Floats, Ints
from regreport.stats.units import Units

# The constants of SplitMix64 (Steele, Lea and Flood, 2014).
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_ROUNDS = ((np.uint64(30), np.uint64(0xBF58476D1CE4E5B9)), (np.uint64(27), np.uint64(0x94D049BB133111EB)))
_DRAW_SHIFT = 32  # each draw has its own range of counters


def tickets_of(columns: Sequence[Floats | Ints]) -> Ints:
    """Each row's place when the rows are sorted by their values. Rows that tie on all of them are interchangeable."""
    order = np.argsort(columns[0])
    # Sorting by many columns is slow, so only the rows that tie on the first are sorted by the others.
    equals_next = np.diff(columns[0][order]) == 0
    tied = np.append(equals_next, False) | np.append(False, equals_next)
    rows = np.sort(order[tied])
    table = pa.table({str(position): column[rows] for position, column in enumerate(columns)})
    order[tied] = rows[pc.sort_indices(table, [(name, "ascending") for name in table.column_names]).to_numpy()]
    tickets = np.empty(len(order), dtype=np.int32)
    tickets[order] = np.arange(len(order), dtype=np.int32)
    return tickets


def shared_by(units: Units, tickets: Ints) -> Ints:
    """One ticket for all the rows of each unit."""
    lowest = np.full(units.count, len(tickets), dtype=tickets.dtype)
    np.minimum.at(lowest, units.codes, tickets)
    return lowest[units.codes]


def draw(tickets: Ints, number: int = 0) -> Floats:
    """A value from 0 to 1 for each ticket, as if at random. Each `number` gives another draw."""
    mixed = (tickets.astype(np.uint64) + np.uint64((number << _DRAW_SHIFT) + 1)) * _GOLDEN
    for shift, factor in _ROUNDS:
        mixed = (mixed ^ (mixed >> shift)) * factor
    return np.asarray(mixed / 2.0**64)


def half(tickets: Ints) -> Bools:
    """The rows of about half of the tickets."""
    values = draw(tickets)
    return np.asarray(values < np.median(values))
