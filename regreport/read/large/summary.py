"""The pass that counts: rows by reason, by level and by cluster. It also finds the rows that no sample may miss."""

from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from pandas.util import hash_array

from regreport.errors import InputError
from regreport.read import rows as row_rules
from regreport.read import unscored
from regreport.read.large import clusters, copies, totals
from regreport.read.large.passes import Passes
from regreport.read.large.picked import Picked
from regreport.read.large.probe import Probe, readable, rows_to_probe
from regreport.read.large.reader import REFERENCE, Parsed, Reader
from regreport.read.model_columns import scored_columns
from regreport.read.parse import cells, labels
from regreport.read.parted import Batch
from regreport.read.reshape import filters
from regreport.read.table import Table
from regreport.read.totals.find import HEADER
from regreport.schema.predictions import Floats, Ints
from regreport.settings.declared import Settings
from regreport.settings.limits import MAX_LEVELS
from regreport.stats.arrays import sum_by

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
    """The distinct cells of a column of labels, each with its column of `unscored.tally`."""

    where: str  # for a message
    texts: Any
    tally: Floats

    def __post_init__(self) -> None:
        if len(self.texts) > MAX_LEVELS:
            raise InputError(
                f"{self.where}: more levels than the limit for a segment, {MAX_LEVELS:,}. If it names customers or "
                "the like, give it as --cluster."
            )

    @property
    def used(self) -> Floats:
        return np.asarray(self.tally[unscored.USED])

    def __add__(self, later: "Spellings") -> "Spellings":
        texts, positions = cells.encode(pa.concat_arrays([self.texts, later.texts]))
        return Spellings(
            self.where, texts, np.array([sum_by(positions, s) for s in np.hstack([self.tally, later.tally])])
        )

    def by_level(self) -> tuple[list[str], Floats]:
        levels = labels.parse(self.texts, rows=self.used)
        return levels.names, np.array([sum_by(levels.codes, sums) for sums in self.tally])


class Summary(NamedTuple):
    used: int
    excluded: dict[str, int]
    empty_rows: int
    tally: Floats  # as `unscored.tally` gives it
    heaviest: Highest  # of the weights
    spellings: dict[str, Spellings]
    rows_by_bucket: Ints | None  # of the clusters
    extremes: tuple[Highest, ...]
    large_rows: totals.LargeRows
    alike: Picked  # all the rows that have certain actuals, so that a row's copies come with it
    by_actual: copies.ByActual


def labelled(settings: Settings) -> list[str]:
    return list(dict.fromkeys(filter(None, [*settings.segments, settings.fold])))


def summarise(passes: Passes, probed: Probe, misses: int) -> Summary:
    """`misses` is how many of each model's largest errors to find."""
    reader = probed.reader
    pair = [reader.expected[name] for name in scored_columns(reader.settings, reader.models)[:2]]
    share, suspects = rows_to_probe(reader.settings) / passes.rows, list(copies.suspects_of(probed))
    work = partial(_count, reader, misses, totals.least_large(pair), share, suspects)
    summary = passes.add_up("Reading", readable(passes), work)
    summary = summary._replace(excluded={reason: count for reason, count in sorted(summary.excluded.items()) if count})
    totals.refuse_totals(summary.large_rows, passes.rows, reader.source, reader.settings)
    faults = {reason: count for reason, count in summary.excluded.items() if reason not in (HEADER, filters.LEFT_OUT)}
    if complaint := row_rules.most_are_unusable(faults, summary.used + sum(faults.values())):
        raise InputError(f"{reader.source}: {complaint} Check those columns, or remove those rows.")
    return summary


def _count(
    reader: Reader, misses: int, large: Floats, share: float, suspects: list[str], batch: Batch, first: int
) -> Summary:
    parsed, settings = reader.parse(batch, first), reader.settings
    numbers, used, own = parsed.columns.numbers, parsed.used, parsed.rows != REFERENCE
    rows, actual = parsed.rows[used], numbers[str(settings.actual)]
    weight = numbers[settings.weight][used] if settings.weight else np.ones(len(rows))
    spellings = {}
    for name in labelled(settings):
        texts, positions = cells.encode(labels.spelled(parsed.table.column(name)))
        tally = unscored.tally(parsed.columns, own, used, positions)
        present = tally[unscored.PRESENT] > 0
        spellings[name] = Spellings(f"{reader.source}, column {name!r}", texts.filter(present), tally[:, present])
    rows_by_bucket = None
    if settings.cluster:
        rows_by_bucket = clusters.rows_by_bucket(clusters.keys_of(parsed.labels(settings.cluster, used), rows))
    is_alike = hash_array(actual[used] + 0.0, categorize=False) / 2.0**64 < share
    stored = Table(
        reader.source,
        list(reader.stored_as),
        batch.cells.num_rows,
        lambda name: batch.cells.column(reader.stored_as[name]),
    )
    positions = first + np.arange(batch.cells.num_rows)
    return Summary(
        len(rows),
        parsed.excluded,
        batch.empty_rows,
        unscored.tally(parsed.columns, own, used),
        Highest.of(weight, rows, 1),
        spellings,
        rows_by_bucket,
        _extremes(reader, parsed, misses),
        totals.LargeRows.of(parsed.pair, first, rows, large),
        Picked.of(stored, rows[is_alike] - first, positions, 4 * rows_to_probe(settings)),
        copies.count_by_actual(stored.take(rows - first), actual[used], suspects),
    )


def _extremes(reader: Reader, parsed: Parsed, misses: int) -> tuple[Highest, ...]:
    """With these in it, the sample has the largest misses, and shows if any value is negative, zero or infinite."""
    numbers, used, rows = parsed.columns.numbers, parsed.used, parsed.rows[parsed.used]
    actual = numbers[str(reader.settings.actual)][used]
    found = [Highest.of(-np.abs(actual), rows, _EXTREMES)]
    for name in filter(None, [*scored_columns(reader.settings, reader.models), reader.settings.weight]):
        found += [Highest.of(sign * numbers[name][used], rows, _EXTREMES) for sign in (1, -1)]
    for model in reader.models:
        found.append(Highest.of(np.abs(actual - model.forecast(numbers, used).centre), rows, misses))
    return tuple(found)
