"""Samples that are drawn by a hash, so that neither the order of the rows nor a library's version decides them."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regreport.schema.predictions import Bools, Floats, Ints
from regreport.stats.units import Units

# The constants of SplitMix64 (Steele, Lea and Flood, 2014).
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_ROUNDS = ((np.uint64(30), np.uint64(0xBF58476D1CE4E5B9)), (np.uint64(27), np.uint64(0x94D049BB133111EB)))
_SEED_SHIFT = 32  # each seed has its own range of counters


def row_keys(columns: Sequence[Floats | Ints]) -> Ints:
    """Each row's place when the rows are sorted by their values. Rows that tie on all of them are interchangeable."""
    order = np.argsort(columns[0])
    # Sorting by many columns is slow, so only the rows that tie on the first are sorted by the others.
    equals_next = np.diff(columns[0][order]) == 0
    tied = np.append(equals_next, False) | np.append(False, equals_next)
    rows = np.sort(order[tied])
    table = pa.table({str(position): column[rows] for position, column in enumerate(columns)})
    order[tied] = rows[pc.sort_indices(table, [(name, "ascending") for name in table.column_names]).to_numpy()]
    keys = np.empty(len(order), dtype=np.int32)
    keys[order] = np.arange(len(order), dtype=np.int32)
    return keys


def unit_keys(units: Units, keys: Ints) -> Ints:
    """One key for all the rows of each unit."""
    lowest = np.full(units.count, len(keys), dtype=keys.dtype)
    np.minimum.at(lowest, units.codes, keys)
    return lowest[units.codes]


def uniform(keys: Ints, seed: int = 0) -> Floats:
    """A value from 0 to 1 for each key, as if at random."""
    mixed = (keys.astype(np.uint64) + np.uint64((seed << _SEED_SHIFT) + 1)) * _GOLDEN
    for shift, factor in _ROUNDS:
        mixed = (mixed ^ (mixed >> shift)) * factor
    return np.asarray(mixed / 2.0**64)


def half(keys: Ints) -> Bools:
    """The rows of about half of the keys."""
    values = uniform(keys)
    return np.asarray(values < np.median(values))
