"""The pass that draws the sample. A row's chance depends on its position in the whole, its cluster and its levels.

Each row is weighted by the inverse of its chance (Horvitz and Thompson, 1952), so the sample stands for the whole.
"""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.util import hash_array

from regreport.compute.descriptive.misses import MOST_MISSES
from regreport.metrics.model_rows import anchored_means
from regreport.read import unnamed
from regreport.read.columns import finite, screen_codes
from regreport.read.large import clusters, periods
from regreport.read.large.coding import Coded, Coder
from regreport.read.large.passes import Passes
from regreport.read.large.picked import Picked
from regreport.read.large.summary import Summary, miss_sizes
from regreport.read.model_columns import scored_columns
from regreport.read.parse import labels
from regreport.read.parsed import Columns
from regreport.read.parted import Batch
from regreport.read.table import Table, row_position
from regreport.schema.predictions import Bools, Floats, FullData, Ints, Labels, Predictions
from regreport.settings.declared import Settings
from regreport.stats import hashing
from regreport.stats.arrays import divide
from regreport.stats.groups import Groups

_SAMPLES_IN_MEMORY = 5  # the sample is this many times smaller than what may be held whole
_SMALLER_FOR_A_SPLIT = 4  # the sample of training and held-out rows together serves only the metrics that rank rows
_LARGE_SHARE = 1 / 200  # of the sample: a level up to this size is small, and a cluster beyond it cannot be kept whole
_LEVELS_SHARE = 1 / 4  # of the sample: what small levels may add to it
_LEAST_OF_A_LEVEL = 30  # so that none is missed by chance
_RUN, _LEAST_RUNS, _MOST_RUNS = 10, 8, 500  # the fewest periods of a run, and the runs of a series
_OVERLAP = 3  # misses that the sample would have held anyway, lest the largest seem to stand apart from its tail
_EVEN_DRAW, _CLUSTER_DRAW, _LEVEL_DRAW, _UNNAMED_DRAW, _RUN_DRAW = 102, 103, 104, 105, 107


@dataclass(frozen=True)
class Means:
    """Each group's mean actual. Adding two leaves a constant exactly as it is."""

    weight: Floats
    mean: Floats

    @staticmethod
    def of(actual: Floats, groups: Groups) -> "Means":
        anchors, offsets = anchored_means(actual, groups)
        return Means(groups.total, anchors + offsets)

    def __add__(self, other: "Means") -> "Means":
        weight = self.weight + other.weight
        return Means(weight, self.mean + (other.mean - self.mean) * divide(other.weight, weight))


@dataclass(frozen=True)
class _Design:
    rate: float
    level_rates: dict[str, Floats]
    certain: Ints
    large_buckets: Bools | None
    unnamed: list[str]
    unnamed_rate: float  # of the rows that are drawn at the common rate


class _Share(NamedTuple):
    coded: Coded
    chance: Floats
    even: Bools
    ids: Any


class _Drawn(NamedTuple):
    shares: list[_Share]
    means: dict[Hashable, Means]  # for each view of the rows
    by_period: Floats | None
    checksum: int
    unnamed: Picked | None


@dataclass(frozen=True)
class Sampled:
    data: Predictions
    warnings: list[str]
    means: dict[Hashable, Floats]  # of the actuals of all rows, for each view of them
    by_period: Floats | None


def sample_rows(settings: Settings) -> int:
    rows = settings.memory_rows // _SAMPLES_IN_MEMORY
    if settings.cluster:  # the checks keep sums for each, which can take twice the memory a row
        rows //= 2
    of_every_sample = settings.split in settings.segments
    return rows // _SMALLER_FOR_A_SPLIT if of_every_sample else rows


def misses_to_keep(rows: int, settings: Settings) -> int:
    wanted = sample_rows(settings)
    return MOST_MISSES + min(_OVERLAP * rows // wanted, int(_LARGE_SHARE * wanted))


def draw_sample(passes: Passes, coder: Coder, summary: Summary, header: Table, others: list[str]) -> Sampled:
    """`others` are the columns that no option names, and that are to be screened."""
    reader, settings = coder.reader, coder.reader.settings
    names = list(dict.fromkeys([*reader.names(features=True), *others]))
    drawn = passes.add_up("Sampling", names, partial(_draw, coder, _design(coder, summary, others), summary.times))
    coded = Coded.joined([share.coded for share in drawn.shares])
    chance = np.concatenate([share.chance for share in drawn.shares])
    even = np.concatenate([share.even for share in drawn.shares])
    means = {view: found.mean for view, found in drawn.means.items()}
    warnings = _screen(coded, coder)
    data = coder.predictions(coded)
    weight = data.weight / chance
    data = replace(
        data,
        weight=weight / weight.mean(),
        features={name: finite(coded.numbers[name]) for name in settings.features},
        clusters=pd.factorize(coded.clusters)[0] if settings.cluster else None,
        full_data=FullData(summary.used, float(means[None][0]), even, 1 / chance, drawn.checksum % 2**64),
    )
    if settings.id and not settings.aggregate_only:
        ids = pa.chunked_array([share.ids for share in drawn.shares])
        data = replace(data, ids=_ids_of_misses(data, ids, settings))
    if drawn.unnamed:
        rows, table = np.searchsorted(coded.rows, drawn.unnamed.rows), drawn.unnamed.as_table(header)
        scored = [coded.numbers[name][rows] for name in scored_columns(settings, reader.models)]
        data = replace(data, unnamed=unnamed.read_unnamed(table, others, rows, scored, settings))
    return Sampled(data, warnings, means, drawn.by_period)


def _design(coder: Coder, summary: Summary, others: list[str]) -> _Design:
    wanted = sample_rows(coder.reader.settings)
    levels = sum(len(found.rows) for found in coder.levels.values())
    quota = max(_LEAST_OF_A_LEVEL, wanted * min(_LARGE_SHARE, _LEVELS_SHARE / max(levels, 1)))
    return _Design(
        min(1.0, wanted / summary.used),
        {name: np.minimum(quota / found.rows, 1) for name, found in coder.levels.items()},
        np.unique(np.concatenate([highest.items for highest in summary.extremes])),
        None if summary.rows_by_bucket is None else summary.rows_by_bucket > _LARGE_SHARE * wanted,
        others,
        unnamed.sample_size(len(others)) / min(wanted, summary.used) if others else 0.0,
    )


def _draw(coder: Coder, design: _Design, times: Floats, batch: Batch, first: int) -> _Drawn | None:
    coded, parsed = coder.code(batch, first, features=True)
    rows, settings = coded.rows, coder.reader.settings
    if not len(rows):
        return None
    hashed = hashing.uniform(rows, _EVEN_DRAW)
    if design.large_buckets is not None:
        bucket = clusters.buckets_of(coded.clusters)
        if len(times) >= _LEAST_RUNS * _RUN:  # a long series is drawn in runs, so that its rows keep their neighbours
            run = np.searchsorted(times[:: max(_RUN, len(times) // _MOST_RUNS)], coded.times, "right")
            hashed = np.where(
                np.isfinite(coded.times), hashing.uniform(bucket * np.int64(_RUN * _MOST_RUNS) + run, _RUN_DRAW), hashed
            )
        hashed = np.where(design.large_buckets[bucket], hashed, hashing.uniform(bucket, _CLUSTER_DRAW))
    second_chance = np.isin(rows, design.certain).astype(np.float64)
    for name, rates in design.level_rates.items():
        second_chance = np.maximum(second_chance, rates[coded.codes[name]])
    even = hashed < design.rate
    chosen = even | (hashing.uniform(rows, _LEVEL_DRAW) < second_chance)
    chance = 1 - (1 - design.rate) * (1 - second_chance[chosen])
    ids = parsed.labels(settings.id, np.isin(parsed.rows, rows[chosen])) if settings.id else None

    data = coder.predictions(coded)
    everyone = Groups.of(data.weight)
    means: dict[Hashable, Means] = {None: Means.of(data.actual, everyone)}
    for name, levels in coder.levels.items():
        means[name] = Means.of(data.actual, everyone.by(coded.codes[name], len(levels.rows)))
    for domain in coder.reader.domains:
        means |= {each: Means.of(each.function(data.actual), everyone) for each in domain.transforms()}
    share = _Share(coded.take(chosen), chance, even[chosen], ids)
    picked = None
    if design.unnamed:
        cells = Table(coder.reader.source, design.unnamed, batch.cells.num_rows, batch.cells.column)
        screened = rows[even & (hashing.uniform(rows, _UNNAMED_DRAW) < design.unnamed_rate)]
        picked = Picked.of(cells, screened - first, first + np.arange(cells.rows), sample_rows(settings))
    return _Drawn([share], means, periods.sums_of(data, times), _checksum(coded), picked)


def _checksum(coded: Coded) -> int:
    """Of every value and its row. It adds across parts, as no SHA-256 can."""
    mixed = hash_array(coded.rows, categorize=False)
    for values in (*coded.numbers.values(), *coded.codes.values(), coded.times, coded.clusters):
        one_spelling = np.where(np.isnan(values), np.nan, values + 0.0)  # of zero, and of NaN
        mixed = hash_array(mixed ^ one_spelling.view(np.uint64), categorize=False)
    return int(mixed.sum())


def _screen(coded: Coded, coder: Coder) -> list[str]:
    """Codes for a missing value show in the sample, since it holds both ends of each scored column."""
    reader, settings = coder.reader, coder.reader.settings
    table = Table(f"{reader.source} (in its sample)", [], 0, str, lambda row: row_position(int(coded.rows[row])))
    columns = Columns(settings, coded.numbers, in_formulas=reader.in_formulas)
    screen_codes(table, scored_columns(settings, reader.models), settings.features, columns, "sampled row")
    return columns.warnings


def _ids_of_misses(data: Predictions, ids: Any, settings: Settings) -> Labels:
    """No other row's id is shown, and millions of names would cost more than all the numbers."""
    shown = np.zeros(len(data), dtype=bool)
    for forecast in data.forecasts:
        sizes = miss_sizes(data, forecast, settings)
        shown |= sizes >= np.sort(sizes)[-MOST_MISSES:][0]
    return labels.parse(pc.if_else(shown, ids, None), ordered=False)
