"""The pass that counts: rows by reason, by level and by cluster. It also finds the rows that no sample may miss."""

from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from regreport.errors import InputError
from regreport.read import rows as row_rules
from regreport.read import unscored
from regreport.read.large import clusters, copies, totals
from regreport.read.large.passes import Passes
from regreport.read.large.probe import Probe, readable, rows_to_probe
from regreport.read.large.reader import Parsed, Reader
from regreport.read.model_columns import scored_columns
from regreport.read.parse import cells, labels
from regreport.read.parsed import Columns
from regreport.read.parted import Batch
from regreport.read.reshape import filters
from regreport.read.samples import NOT_HELD_OUT
from regreport.read.table import Table
from regreport.read.totals.find import HEADER
from regreport.schema.predictions import Floats, Forecast, Ints, Predictions
from regreport.settings.declared import Settings
from regreport.settings.limits import MAX_LEVELS
from regreport.stats import hashing
from regreport.stats.arrays import sum_by

_EXTREMES = 10  # at each end of a column: enough to show its range, and a code for a missing value that repeats
_TIME_DRAW = 108


@dataclass(frozen=True)
class Highest:
    """The items, such as rows, that have the highest scores. Of equal ones, the earlier."""

    scores: Floats
    items: Any  # an array
    most: int

    @staticmethod
    def of(scores: Floats, items: Any, most: int) -> "Highest":
        if len(scores) > most:
            least = np.partition(scores, -most)[-most]
            higher = np.flatnonzero(scores > least)
            kept = np.sort(np.append(higher, np.flatnonzero(scores == least)[: most - len(higher)]))
            scores, items = scores[kept], items[kept]
        return Highest(scores, items, most)

    def __add__(self, later: "Highest") -> "Highest":
        return Highest.of(np.append(self.scores, later.scores), np.append(self.items, later.items), self.most)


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
    suspects: copies.Suspects
    drawn_times: Highest | None  # those of rows from all over

    @property
    def times(self) -> Floats:
        """Distinct, and in order."""
        times = np.unique(self.drawn_times.items) if self.drawn_times else np.empty(0)
        return times[np.isfinite(times)]


def labelled(settings: Settings) -> list[str]:
    return list(dict.fromkeys(filter(None, [*settings.segments, settings.fold])))


def summarise(passes: Passes, probed: Probe, reader: Reader, misses: int) -> Summary:
    """Of the rows that this `reader` scores. `misses` is how many of each model's largest errors to find."""
    pair = [reader.expected[name] for name in scored_columns(reader.settings, reader.models)[:2]]
    work = partial(_count, reader, misses, totals.least_large(pair), copies.Search.of(probed, passes.rows))
    summary = passes.add_up("Reading", readable(passes), work)
    summary = summary._replace(excluded={reason: count for reason, count in sorted(summary.excluded.items()) if count})
    totals.refuse_totals(summary.large_rows, passes.rows, reader.source, reader.settings)
    cases = {reason: count for reason, count in summary.excluded.items() if reason not in (HEADER, filters.LEFT_OUT)}
    faults = {reason: count for reason, count in cases.items() if reason != NOT_HELD_OUT}
    if complaint := row_rules.most_are_unusable(faults, summary.used + sum(cases.values())):
        raise InputError(f"{reader.source}: {complaint} Check those columns, or remove those rows.")
    return summary


def miss_sizes(data: Predictions, forecast: Forecast, settings: Settings) -> Floats:
    """As the table of the largest misses ranks them: under --exposure, as totals."""
    sizes = np.abs(data.actual - forecast.centre)
    return np.asarray(sizes * data.given_weight if settings.exposure and data.given_weight is not None else sizes)


def _count(reader: Reader, misses: int, large: Floats, search: copies.Search, batch: Batch, first: int) -> Summary:
    parsed, settings = reader.parse(batch, first), reader.settings
    columns, used, time = reader.converted(parsed.table, parsed.columns), parsed.used, parsed.columns.time
    rows = parsed.rows[used]
    given = columns.numbers[settings.weighted_by][used] if settings.weighted_by else None
    forecasts = [model.forecast(columns.numbers, used) for model in reader.models]
    weight = np.ones(len(rows)) if given is None else given
    data = Predictions(columns.numbers[str(settings.actual)][used], forecasts, weight, rows + 1, given_weight=given)
    spellings = {}
    for name in labelled(settings):
        texts, positions = cells.encode(labels.spelled(parsed.table.column(name)))
        tally = unscored.tally(columns, parsed.in_scope, used, positions)
        present = tally[unscored.PRESENT] > 0
        spellings[name] = Spellings(f"{reader.source}, column {name!r}", texts.filter(present), tally[:, present])
    rows_by_bucket = None
    if settings.cluster:
        rows_by_bucket = clusters.rows_by_bucket(clusters.keys_of(parsed.labels(settings.cluster, used), rows))
    stored = Table(
        reader.source,
        list(reader.stored_as),
        batch.cells.num_rows,
        lambda name: batch.cells.column(reader.stored_as[name]),
    )
    actual, predicted = (parsed.columns.numbers[name][used] for name in scored_columns(settings, reader.models)[:2])
    return Summary(
        len(rows),
        parsed.excluded,
        batch.empty_rows,
        unscored.tally(columns, parsed.in_scope, used),
        Highest.of(weight, rows, 1),
        spellings,
        rows_by_bucket,
        _extremes(reader, parsed, columns, data, misses),
        totals.LargeRows.of(parsed.pair, first, rows, large),
        search.suspects(stored, first, rows, actual, predicted),
        Highest.of(hashing.uniform(rows, _TIME_DRAW), time.values[used], rows_to_probe(settings)) if time else None,
    )


def _extremes(
    reader: Reader, parsed: Parsed, converted: Columns, data: Predictions, misses: int
) -> tuple[Highest, ...]:
    """With these in it, the sample has the largest misses, and shows if any value is negative, zero or infinite."""
    settings, rows = reader.settings, parsed.rows[parsed.used]
    found = [Highest.of(-np.abs(data.actual), rows, _EXTREMES)]
    # Rates have other extremes than the totals that they come from, among which a code for a missing value would be.
    for columns in [converted, parsed.columns] if settings.exposure else [converted]:
        for name in filter(None, [*scored_columns(settings, reader.models), settings.weighted_by]):
            values = columns.numbers[name][parsed.used]
            found += [Highest.of(values, rows, _EXTREMES), Highest.of(-values, rows, _EXTREMES)]
    found += [Highest.of(miss_sizes(data, forecast, settings), rows, misses) for forecast in data.forecasts]
    found += [Highest.of(values, rows, 1) for domain in reader.domains for values in domain.extremes(data)]
    return tuple(found)
