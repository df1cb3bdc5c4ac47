"""What must be decided once, from rows that are picked by their position in the whole: roles, and how cells read."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa

from regreport.read import names, roles
from regreport.read.columns import parse_columns
from regreport.read.large import totals
from regreport.read.large.passes import Passes
from regreport.read.large.picked import Picked, union
from regreport.read.large.reader import Reader
from regreport.read.model_columns import scored_columns
from regreport.read.parsed import Columns
from regreport.read.parted import Batch, refuse_what_needs_memory
from regreport.read.reshape import filters
from regreport.read.reshape.shape import Shaped, shape
from regreport.read.scored import parse_pair
from regreport.read.source import Source
from regreport.read.table import Table
from regreport.read.totals import find
from regreport.schema.predictions import Floats, Ints
from regreport.settings.declared import Settings
from regreport.stats import hashing

_MOST_ROWS = 25_000  # from the top, and as many again from all over
_DRAW = 101


@dataclass(frozen=True)
class Probe:
    reader: Reader
    shaped: Shaped
    columns: Columns
    times: Floats  # the distinct ones, among rows from all over


def rows_to_probe(settings: Settings) -> int:
    return min(_MOST_ROWS, settings.memory_rows // 10)


def readable(passes: Passes) -> list[str]:
    return [name for name in passes.parted.header.names if name and name not in passes.parted.unreadable]


def probe(passes: Passes, source: Source) -> Probe:
    """`source` has the header for its table."""
    header, top = source.table, rows_to_probe(source.settings)
    work = partial(_pick, header.source, source.settings, top, top / passes.rows)
    picked = union(list(passes.add_up("Probing", readable(passes), work)))
    table = picked.as_table(header)
    shaped = shape(replace(source, table=table), seek_summaries=False)
    refuse_what_needs_memory(shaped.settings, header.source)  # a layout may have implied it
    columns = parse_columns(
        shaped.table, shaped.settings, shaped.models, shaped.passed_over, shaped.parsed, seek_codes=False
    )
    settings = columns.settings

    # Subtotals of short runs show among the first rows, which are consecutive.
    first_rows = roles.resolve(table.take(np.flatnonzero(picked.rows < top)), shaped.settings)[1]
    header_rows = _headers_among(first_rows, scored_columns(settings, shaped.models), shaped.rows, settings)

    stored_as = dict(zip(shaped.table.names, header.names, strict=True))
    wanted = [name for _, name in roles.named_columns(replace(settings, ignore=[]))]
    wanted += columns.in_formulas.values()
    wanted += [
        names.find(c.column, list(stored_as), header.source, "--where") for c in filters.conditions(settings.where)
    ]
    wanted = list(dict.fromkeys(wanted))
    reader = Reader(
        header.source,
        header.usual_decimal,
        settings,
        shaped.models,
        {name: stored for name, stored in stored_as.items() if stored in readable(passes)},
        pa.table([shaped.table.column(name) for name in wanted], wanted),
        header_rows,
        source.single_precision,
        columns.in_formulas,
    )
    times = np.unique(columns.time.values[picked.rows[shaped.rows] >= top]) if columns.time else np.empty(0)
    return Probe(reader.calibrated(), shaped, columns, times[np.isfinite(times)])


def _headers_among(first_rows: Table, scored: list[str], chosen: Ints, settings: Settings) -> Ints:
    """The further headers. Any other summary is refused, if it is among the rows that the filters have `chosen`."""
    pair = parse_pair(first_rows, scored[:2], settings)
    rest = np.flatnonzero(~pair.headers)
    found = find.find_summaries(first_rows.take(rest), scored, pair.values[:, rest])
    summaries = [*found.doubtful, *(row for row, reason in found.certain.items() if reason == find.SUMMARY)]
    if len(scored_rows := np.intersect1d(rest[summaries], chosen)):
        totals.refuse(first_rows.source, int(scored_rows[0]), settings)
    years = rest[[row for row, reason in found.certain.items() if reason == find.HEADER]]
    return np.union1d(np.flatnonzero(pair.headers), years)


def _pick(source: str, settings: Settings, top: int, share: float, batch: Batch, first: int) -> tuple[Picked, ...]:
    """The first rows and some drawn by hash. With --where, also rows that meet it, however rare they are."""
    table = Table(source, batch.cells.column_names, batch.cells.num_rows, batch.cells.column)
    rows = first + np.arange(table.rows)
    drawn = (rows < top) | (hashing.uniform(rows, _DRAW) < share)
    picks = [Picked.of(table, np.flatnonzero(drawn), rows, 4 * top)]
    if settings.where:
        kept = np.ones(table.rows, dtype=bool)
        for condition in filters.conditions(settings.where):
            matches = filters.rows_with_each_value(table, condition, settings)
            picks += [Picked.of(table, np.flatnonzero(matching), rows, 1) for matching in matches]
            kept &= condition.holds(matches)
        picks.append(Picked.of(table, np.flatnonzero(kept), rows, top))
    return tuple(picks)
