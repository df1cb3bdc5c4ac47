"""The pass that counts: rows by reason, by level and by cluster. It also finds the rows that no sample may miss."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from pandas.util import hash_array

from regreport.errors import InputError
from regreport.limits import MAX_LEVELS
from regreport.read import keys
from regreport.read import rows as row_rules
from regreport.read.columns import scored_columns
from regreport.read.forecasts import forecast_of
from regreport.read.large import clusters, totals
from regreport.read.large.passes import Passes
from regreport.read.large.picked import Picked
from regreport.read.large.probe import Probe, readable, rows_to_probe
from regreport.read.large.reader import WITNESS, Parsed, Reader
from regreport.read.parse import cells, labels
from regreport.read.parted import Batch
from regreport.read.reshape import filters, stacking
from regreport.read.table import Table
from regreport.read.totals.find import HEADER
from regreport.schema.predictions import Floats, Ints
from regreport.schema.settings import Settings
from regreport.summarise.arrays import sum_by

_EXTREMES = 10  # at each end of a column: enough to show its range, and a code for a missing value that repeats


@dataclass(frozen=True)
class Highest:
    """The rows with the highest scores. Of equal ones, the earlier."""

    scores: Floats
    rows: Ints
    most: int

    @staticmethod
    def of(scores: Floats, rows: Ints, most: int) -> "Highest":
        if len(scores) > most:
            least = np.partition(scores, -most)[-most]
            higher = np.flatnonzero(scores > least)
            kept = np.sort(np.append(higher, np.flatnonzero(scores == least)[: most - len(higher)]))
            scores, rows = scores[kept], rows[kept]
        return Highest(scores, rows, most)

    def __add__(self, later: "Highest") -> "Highest":
        return Highest.of(np.append(self.scores, later.scores), np.append(self.rows, later.rows), self.most)


@dataclass(frozen=True)
class Spellings:
    """The distinct cells of a column of labels, each with its rows that are used and those that have an actual."""

    where: str  # for a message
    texts: Any
    used: Floats
    with_actual: Floats

    @staticmethod
    def of(where: str, texts: Any, used: Floats, with_actual: Floats) -> "Spellings":
        distinct, positions = cells.encode(texts)
        if len(distinct) > MAX_LEVELS:
            raise InputError(
                f"{where}: more levels than the limit for a segment, {MAX_LEVELS:,}. If it names customers or the "
                "like, give it as --cluster."
            )
        return Spellings(where, distinct, sum_by(positions, used), sum_by(positions, with_actual))

    def __add__(self, later: "Spellings") -> "Spellings":
        texts = pa.concat_arrays([self.texts, later.texts])
        used, with_actual = np.append(self.used, later.used), np.append(self.with_actual, later.with_actual)
        return Spellings.of(self.where, texts, used, with_actual)


class Census(NamedTuple):
    used: int
    excluded: dict[str, int]
    empty_rows: int
    due: int  # the rows with a usable actual
    unpredicted: dict[str, int]  # of those, by model
    heaviest: Highest  # of the weights
    spellings: dict[str, Spellings]
    rows_by_lot: Ints | None  # of the clusters
    extremes: tuple[Highest, ...]
    towers: totals.Towers
    alike: Picked  # all the rows that have certain actuals, so that a row's copies come with it


def labelled(settings: Settings) -> list[str]:
    return list(dict.fromkeys(filter(None, [*settings.segments, settings.fold])))


def take_census(passes: Passes, probed: Probe, misses: int) -> Census:
    """`misses` is how many of each model's largest errors to find."""
    reader = probed.reader
    pair = [reader.expected[name] for name in scored_columns(reader.settings, reader.models)[:2]]
    work = partial(_count, reader, misses, totals.bar_of(pair), rows_to_probe(reader.settings) / passes.rows)
    census = passes.add_up("Reading", readable(passes), work)
    census = census._replace(excluded={reason: count for reason, count in sorted(census.excluded.items()) if count})
    totals.refuse_totals(census.towers, passes.rows, reader.source)
    faults = {reason: count for reason, count in census.excluded.items() if reason not in (HEADER, filters.LEFT_OUT)}
    if complaint := row_rules.most_are_unusable(faults, census.used + sum(faults.values())):
        raise InputError(f"{reader.source}: {complaint} Check those columns, or remove those rows.")
    return census


def refuse_copies(census: Census, probed: Probe, *, recorded: bool) -> None:
    """Cases that come twice: for each model or quantile of a long file, or as the same row under the same id."""
    if not len(census.alike.rows):
        return
    settings, header = probed.shaped.settings, probed.shaped.table
    table = census.alike.as_table(replace(header, names=census.alike.cells.column_names))
    if not recorded:
        scored = [name for model in probed.shaped.models for name in model.columns]
        stacking.refuse_repeated_cases(table, settings, [*scored, *probed.shaped.passed_over], {})
    if (
        settings.id
        and (copies := keys.repeated_rows(table, labels.parse(table.column(settings.id), ordered=False))).any()
    ):
        raise InputError(
            f"{table.source}, {table.locate(int(copies.argmax()))} of the data repeats an earlier row and its id. Part "
            "by part, such rows cannot be left out. Remove them, or raise --memory-rows to hold all rows in memory."
        )


def _count(reader: Reader, misses: int, bar: Floats, share: float, batch: Batch, first: int) -> Census:
    parsed, settings = reader.parse(batch, first), reader.settings
    numbers, used, own = parsed.columns.numbers, parsed.used, parsed.rows != WITNESS
    rows, actual = parsed.rows[used], numbers[str(settings.actual)]
    due, unpredicted = row_rules.unpredicted_rows(parsed.columns, reader.models, own)
    weight = numbers[settings.weight][used] if settings.weight else np.ones(len(rows))
    counted = used[own].astype(np.float64), np.isfinite(actual[own]).astype(np.float64)
    spellings = {
        name: Spellings.of(f"{reader.source}, column {name!r}", parsed.labels(name, own), *counted)
        for name in labelled(settings)
    }
    rows_by_lot = None
    if settings.cluster:
        rows_by_lot = clusters.rows_by_lot(clusters.keys_of(parsed.labels(settings.cluster, used), rows))
    is_alike = hash_array(actual[used] + 0.0, categorize=False) / 2.0**64 < share
    stored = Table(reader.source, list(reader.stored_as), 0, lambda name: batch.cells.column(reader.stored_as[name]))
    positions = first + np.arange(batch.cells.num_rows)
    return Census(
        len(rows),
        parsed.excluded,
        batch.empty_rows,
        due,
        unpredicted,
        Highest.of(weight, rows, 1),
        spellings,
        rows_by_lot,
        _extremes(reader, parsed, misses),
        totals.Towers.of(parsed.pair, first, rows, bar),
        Picked.of(stored, rows[is_alike] - first, positions, 4 * rows_to_probe(settings)),
    )


def _extremes(reader: Reader, parsed: Parsed, misses: int) -> tuple[Highest, ...]:
    """With these in it, the sample has the largest misses, and shows if any value is negative, zero or infinite."""
    numbers, used, rows = parsed.columns.numbers, parsed.used, parsed.rows[parsed.used]
    actual = numbers[str(reader.settings.actual)][used]
    found = [Highest.of(-np.abs(actual), rows, _EXTREMES)]
    for name in filter(None, [*scored_columns(reader.settings, reader.models), reader.settings.weight]):
        found += [Highest.of(sign * numbers[name][used], rows, _EXTREMES) for sign in (1, -1)]
    for model in reader.models:
        found.append(Highest.of(np.abs(actual - forecast_of(model, numbers, used).centre), rows, misses))
    return tuple(found)
