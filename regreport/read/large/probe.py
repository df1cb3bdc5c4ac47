"""What must be decided once, from rows that are picked by their position in the whole: roles, and how cells read."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa

from regreport.compute.plan import plan_for
from regreport.read import keys, names, roles, samples
from regreport.read.columns import parse_columns
from regreport.read.large import totals
from regreport.read.large.passes import Passes
from regreport.read.large.picked import Picked, union
from regreport.read.large.reader import Reader
from regreport.read.model_columns import scored_columns
from regreport.read.parse import labels
from regreport.read.parsed import Columns
from regreport.read.parted import Batch, refuse_what_needs_memory
from regreport.read.reshape import filters
from regreport.read.reshape.selection import cells_at
from regreport.read.reshape.shape import Shaped, shape
from regreport.read.rows import find_faults
from regreport.read.scored import parse_pair
from regreport.read.source import Source
from regreport.read.table import Table
from regreport.read.totals import find
from regreport.schema.predictions import Ints
from regreport.settings.declared import Settings
from regreport.settings.limits import MAX_SAMPLES
from regreport.stats import hashing

_MOST_ROWS = 25_000  # from the top, and as many again from all over
_DRAW = 101


@dataclass(frozen=True)
class Probe:
    reader: Reader
    shaped: Shaped
    columns: Columns


def rows_to_probe(settings: Settings) -> int:
    return min(_MOST_ROWS, settings.memory_rows // 10)


def readable(passes: Passes) -> list[str]:
    return [name for name in passes.parted.header.names if name and name not in passes.parted.unreadable]


def probe(passes: Passes, source: Source) -> Probe:
    """`source` has the header for its table."""
    header, top = source.table, rows_to_probe(source.settings)
    work = partial(_pick, header.source, source.settings, top, top / passes.rows)
    picked = union(list(passes.add_up("Probing", readable(passes), work).values()))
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
    in_filters = [
        names.find(c.column, list(stored_as), header.source, "--where") for c in filters.conditions(settings.where)
    ]
    named = [name for _, name in roles.named_columns(replace(settings, ignore=[]))]
    wanted = list(dict.fromkeys([*named, *columns.in_formulas.values(), *in_filters]))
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
        in_filters,
        bool(columns.time and columns.time.dates),
        plan_for(settings).domains,
    )
    # A bad value among these rows stops the run now, while its row is known. Later they lie above every batch.
    find_faults(shaped.table, columns, shaped.models, {})
    reader.converted(shaped.table, columns)
    return Probe(reader.calibrated(), shaped, columns)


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


def _pick(source: str, settings: Settings, top: int, share: float, batch: Batch, first: int) -> dict[Hashable, Picked]:
    """The first rows and some drawn by hash. Also, however rare, rows that meet --where and rows of each sample."""
    table = Table(source, batch.cells.column_names, batch.cells.num_rows, batch.cells.column)
    rows = first + np.arange(table.rows)
    drawn = (rows < top) | (hashing.uniform(rows, _DRAW) < share)
    picks: dict[Hashable, Picked] = {"drawn": Picked.of(table, np.flatnonzero(drawn), rows, 4 * top)}
    if settings.where:
        kept = np.ones(table.rows, dtype=bool)
        for i, condition in enumerate(filters.conditions(settings.where)):
            matches = filters.rows_with_each_value(table, condition, settings)
            picks |= {(i, j): Picked.of(table, np.flatnonzero(matching), rows, 1) for j, matching in enumerate(matches)}
            kept &= condition.holds(matches)
        picks["filtered"] = Picked.of(table, np.flatnonzero(kept), rows, top)
        table, rows = table.take(np.flatnonzero(kept)), rows[kept]
    if table.rows and not settings.split:
        picks |= {label: Picked.of(table, row, rows, 1) for label, row in _first_of_each_sample(table, settings)}
    return picks


def _first_of_each_sample(table: Table, settings: Settings) -> Iterator[tuple[tuple[str, str | None], Ints]]:
    """For each column that could name samples, the first row of each label. A few held-out rows may lie anywhere."""
    for name in samples.candidates(table, settings):
        column = table.column(name)
        firsts = np.unique(keys.codes_of(column), return_index=True)[1][: MAX_SAMPLES + 1]
        for row, text in zip(firsts, labels.spelled(cells_at(column, firsts)).to_pylist(), strict=True):
            yield (name, text), np.array([row])
