"""A batch's usable rows as numbers that mean the same in every part."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow.compute as pc

from regreport.audit import privacy
from regreport.read.large import clusters
from regreport.read.large.reader import Parsed, Reader
from regreport.read.large.summary import Spellings, Summary
from regreport.read.parse import labels
from regreport.read.parsed import Columns
from regreport.read.parted import Batch
from regreport.read.table import Table
from regreport.schema.predictions import Bools, Floats, Ints, Labels, Predictions, Time
from regreport.stats.arrays import sum_by


@dataclass(frozen=True)
class Levels:
    """A segment over all parts. `labels` has a code for each of the `texts`."""

    texts: Any
    labels: Labels
    rows: Floats  # of each level

    @staticmethod
    def of(spellings: Spellings, every: Labels, *, pooled: bool) -> "Levels":
        """`every` has the label of each of the spellings. Those without a usable row are left out."""
        used = spellings.used > 0
        found = every.take(used)
        if pooled:
            found = privacy.pool_small(found, spellings.used[used])
        return Levels(spellings.texts.filter(used), found, sum_by(found.codes, spellings.used[used]))

    def codes_of(self, texts: Any) -> Ints:
        return np.asarray(self.labels.codes[np.asarray(pc.index_in(texts, self.texts))])


@dataclass(frozen=True)
class Coded:
    rows: Ints  # positions in the source
    numbers: dict[str, Floats]  # as they are given
    codes: dict[str, Ints]
    times: Floats  # 0 without a time column
    clusters: Ints  # their keys; 0 without a cluster column

    def take(self, chosen: Bools) -> "Coded":
        numbers = {name: values[chosen] for name, values in self.numbers.items()}
        codes = {name: values[chosen] for name, values in self.codes.items()}
        return Coded(self.rows[chosen], numbers, codes, self.times[chosen], self.clusters[chosen])

    @staticmethod
    def joined(parts: list["Coded"]) -> "Coded":
        return Coded(
            np.concatenate([part.rows for part in parts]),
            {name: np.concatenate([part.numbers[name] for part in parts]) for name in parts[0].numbers},
            {name: np.concatenate([part.codes[name] for part in parts]) for name in parts[0].codes},
            np.concatenate([part.times for part in parts]),
            np.concatenate([part.clusters for part in parts]),
        )


@dataclass(frozen=True)
class Coder:
    reader: Reader
    levels: dict[str, Levels]
    heaviest: float

    @staticmethod
    def of(reader: Reader, summary: Summary, samples: Labels | None = None) -> "Coder":
        """`samples` has the label of each spelling of the split, if that is the one segment. They are never pooled."""
        pooled = reader.settings.aggregate_only and not samples
        levels = {
            name: Levels.of(spellings, samples or labels.parse(spellings.texts, rows=spellings.used), pooled=pooled)
            for name, spellings in summary.spellings.items()
        }
        return Coder(reader, levels, float(summary.heaviest.scores[0]))

    def code(self, batch: Batch, first: int, *, features: bool = False) -> tuple[Coded, Parsed]:
        parsed, cluster = self.reader.parse(batch, first, features=features), self.reader.settings.cluster
        used, time = parsed.used, parsed.columns.time
        rows = parsed.rows[used]
        coded = Coded(
            rows,
            {name: values[used] for name, values in parsed.columns.numbers.items()},
            {name: levels.codes_of(parsed.labels(name, used)) for name, levels in self.levels.items()},
            time.values[used] if time else np.zeros(len(rows)),
            clusters.keys_of(parsed.labels(cluster, used), rows) if cluster else np.zeros(len(rows), dtype=np.uint8),
        )
        return coded, parsed

    def labels(self, coded: Coded, name: str) -> Labels:
        return replace(self.levels[name].labels, codes=coded.codes[name])

    def predictions(self, coded: Coded) -> Predictions:
        """Weights are relative to the heaviest of all rows, so that those of different parts can be added."""
        settings = self.reader.settings
        no_cells = Table(self.reader.source, [], 0, str)  # an earlier pass has refused what cannot be converted
        numbers = self.reader.converted(no_cells, Columns(settings, coded.numbers)).numbers
        given = numbers[settings.weighted_by] if settings.weighted_by else None
        return Predictions(
            numbers[str(settings.actual)],
            [model.forecast(numbers, slice(None)) for model in self.reader.models],
            np.ones(len(coded.rows)) if given is None else np.maximum(given / self.heaviest, 1e-30),
            coded.rows + 1,
            segments={name: self.labels(coded, name) for name in settings.segments},
            time=Time(settings.time, coded.times, self.reader.dates) if settings.time else None,
            given_weight=given,
            formula_columns={word: numbers[name] for word, name in self.reader.in_formulas.items()},
            folds=self.labels(coded, settings.fold) if settings.fold else None,
        )
