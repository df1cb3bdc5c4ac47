"""Cases that come twice: for each model or quantile of a long file, in repeated resampling, or under the same id."""

from dataclasses import replace

import numpy as np
from pandas.util import hash_array

from regreport.errors import AmbiguousInputError, InputError
from regreport.read import repeats
from regreport.read.large.picked import Picked
from regreport.read.large.probe import Probe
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


def suspects_of(probed: Probe) -> dict[str, int]:
    """The columns that could name stacked models, and that have few enough labels to count the rows of each."""
    table, scored = probed.shaped.table, scored_columns(probed.shaped.settings, probed.shaped.models)
    found = stacking.suspects_of(table, probed.shaped.settings, [*scored, *probed.shaped.passed_over])
    readable = {name: least for name, least in found.items() if name in probed.reader.stored_as}
    return {name: n for name, n in readable.items() if len(labels.parse(table.column(name)).names) <= MAX_MODELS}


def count_by_actual(used: Table, actual: Floats, names: list[str]) -> ByActual:
    """Picking all the rows of a few actuals shows nothing if there are only a few, as with whole numbers."""
    bucket = (hash_array(actual + 0.0, categorize=False) % _BUCKETS).astype(np.int64) if names else None
    counts: ByActual = {}
    for name in names:
        texts, codes = cells.distinct(labels.spelled(used.column(name)))
        if len(texts) <= MAX_MODELS:
            table = np.bincount(codes * _BUCKETS + bucket, minlength=len(texts) * _BUCKETS).reshape(-1, _BUCKETS)
            counts[name] = dict(zip(texts, table, strict=True))
    return counts


def refuse_copies(alike: Picked, by_actual: ByActual, probed: Probe, *, recorded: bool) -> None:
    """`alike` has all the rows of some of the actuals."""
    settings, header = probed.shaped.settings, probed.shaped.table
    for name, least in ({} if recorded else suspects_of(probed)).items():
        counts = np.array(sorted(by_actual.get(name, {}).values(), key=np.sum)).reshape(-1, _BUCKETS)
        counts[:, counts.sum(axis=0).argmax()] = 0  # two sets of mostly zeros agree by chance
        if len(counts) > 1 and stacking.twins(counts[-2], counts[-1]) >= least:
            raise stacking.stacking_error(header, name)
    if not len(alike.rows):
        return
    table, scored = (
        alike.as_table(replace(header, names=alike.cells.column_names)),
        scored_columns(settings, probed.shaped.models),
    )
    if (copies := repeats.duplicates(table, settings)).any():
        raise InputError(
            f"{table.source}, {table.locate(int(copies.argmax()))} of the data repeats an earlier row and its id. Part "
            "by part, such rows cannot be left out. Remove them, or raise --memory-rows to hold all rows in memory."
        )
    if recorded:
        return
    stacking.refuse_stacked(table, settings, [*scored, *probed.shaped.passed_over], {})
    if case := repeats.case_column(table, parse_pair(table, scored[:2], settings).values[0], settings):
        raise AmbiguousInputError(
            f"{table.source}: rows with the same {case!r} have the same actual, and repeats of a case are not more "
            f"evidence. Give {case!r} as --cluster."
        )
