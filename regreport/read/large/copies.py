"""Cases that come twice: for each model or quantile of a long file, in repeated resampling, or under the same id."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from pandas.util import hash_array

from regreport.errors import AmbiguousInputError, InputError
from regreport.read import keys, repeats
from regreport.read.large.picked import Picked
from regreport.read.large.probe import Probe, rows_to_probe
from regreport.read.model_columns import scored_columns
from regreport.read.parse import cells, labels
from regreport.read.reshape import stacking
from regreport.read.scored import parse_pair
from regreport.read.table import Table
from regreport.schema.predictions import Floats, Ints
from regreport.settings.limits import MAX_MODELS

_BUCKETS = 4096  # into which the actuals fall by their hash
# By column and then by label, how many rows have an actual in each bucket.
ByActual = dict[str, dict[str, Ints]]


class Suspects(NamedTuple):
    """What would show copies. Rows are picked by a hash of their values, so that a row's copies come with it."""

    same_actual: Picked  # all the rows that have certain actuals
    same_pair: Picked | None  # likewise with the prediction, which tells rows apart where most actuals are 0
    by_actual: ByActual


@dataclass(frozen=True)
class Search:
    """What to gather from each batch."""

    share: float  # of the values, whose rows are picked
    most_rows: int
    stacking: list[str]  # the columns that could name stacked models
    has_ids: bool

    @staticmethod
    def of(probed: Probe, rows: int) -> "Search":
        settings = probed.reader.settings
        wanted = rows_to_probe(settings)
        return Search(wanted / rows, 4 * wanted, list(_stacking_columns(probed)), bool(settings.id))

    def suspects(self, batch: Table, first: int, used: Ints, actual: Floats, predicted: Floats) -> Suspects:
        """`used` has the positions in the source of the rows that have these values."""

        def picked(hashed: Ints) -> Picked:
            chosen = used[hashed / 2.0**64 < self.share] - first
            return Picked.of(batch, chosen, first + np.arange(batch.rows), self.most_rows)

        hashed, same_pair = hash_array(actual + 0.0, categorize=False), None
        if self.has_ids:
            same_pair = picked(hash_array(hashed ^ (predicted + 0.0).view(np.uint64), categorize=False))
        return Suspects(picked(hashed), same_pair, _count_by_actual(batch.take(used - first), hashed, self.stacking))


def _stacking_columns(probed: Probe) -> dict[str, int]:
    """The columns that could name stacked models, and that have few enough labels to count the rows of each."""
    table, scored = probed.shaped.table, scored_columns(probed.shaped.settings, probed.shaped.models)
    found = stacking.suspects_of(table, probed.shaped.settings, [*scored, *probed.shaped.passed_over])
    readable = {name: least for name, least in found.items() if name in probed.reader.stored_as}
    return {name: n for name, n in readable.items() if len(labels.parse(table.column(name)).names) <= MAX_MODELS}


def _count_by_actual(used: Table, hashed: Ints, names: list[str]) -> ByActual:
    """Picking all the rows of a few actuals shows nothing if there are only a few, as with whole numbers."""
    bucket = (hashed % _BUCKETS).astype(np.int64) if names else None
    counts: ByActual = {}
    for name in names:
        texts, codes = cells.distinct(labels.spelled(used.column(name)))
        if len(texts) <= MAX_MODELS:
            table = np.bincount(codes * _BUCKETS + bucket, minlength=len(texts) * _BUCKETS).reshape(-1, _BUCKETS)
            counts[name] = dict(zip(texts, table, strict=True))
    return counts


def refuse_duplicates(suspects: Suspects, probed: Probe) -> None:
    if not suspects.same_pair or not len(suspects.same_pair.rows):
        return
    table = _as_table(suspects.same_pair, probed)
    if (copies := repeats.duplicates(table, probed.shaped.settings)).any():
        raise InputError(
            f"{table.source}, {table.locate(int(copies.argmax()))} of the data repeats an earlier row and its id. Part "
            "by part, such rows cannot be left out. Remove them, or raise --memory-rows to hold all rows in memory."
        )


def refuse_stacked(suspects: Suspects, probed: Probe) -> None:
    shaped = probed.shaped
    for name, least in _stacking_columns(probed).items():
        counts = np.array(sorted(suspects.by_actual.get(name, {}).values(), key=np.sum)).reshape(-1, _BUCKETS)
        counts[:, counts.sum(axis=0).argmax()] = 0  # two sets of mostly zeros agree by chance
        if len(counts) > 1 and stacking.twins(counts[-2], counts[-1]) >= least:
            raise stacking.stacking_error(shaped.table, name)
    if len(suspects.same_actual.rows):
        passed_over = [*scored_columns(shaped.settings, shaped.models), *shaped.passed_over]
        stacking.refuse_stacked(_as_table(suspects.same_actual, probed), shaped.settings, passed_over, {})


def refuse_repeated_cases(suspects: Suspects, probed: Probe) -> None:
    if not len(suspects.same_actual.rows):
        return
    settings, table = probed.shaped.settings, _as_table(suspects.same_actual, probed)
    actual = parse_pair(table, scored_columns(settings, probed.shaped.models)[:2], settings).values[0]
    case = repeats.case_column(table, actual, settings)
    # If the picked rows all have one actual, such as 0 claims, any column seems to fix it. The probed rows have others.
    if case and (case == settings.id or _fixes_the_actual(probed, case)):
        raise AmbiguousInputError(
            f"{table.source}: rows with the same {case!r} have the same actual, and repeats of a case are not more "
            f"evidence. Give {case!r} as --cluster."
        )


def _fixes_the_actual(probed: Probe, name: str) -> bool:
    actual = probed.columns.numbers[str(probed.shaped.settings.actual)]
    known = np.isfinite(actual)
    case = keys.codes_of(probed.shaped.table.column(name))[known]
    return keys.determines(case, np.unique(actual[known], return_inverse=True)[1])


def _as_table(picked: Picked, probed: Probe) -> Table:
    return picked.as_table(replace(probed.shaped.table, names=picked.cells.column_names))
