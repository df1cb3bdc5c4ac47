"""Measures the share of rows that could not be scored, so that a rule is not met on the few that are left."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from regreport.read.parsed import Columns
from regreport.schema.predictions import MISSING_LABEL, Bools, Floats, Ints, Labels
from regreport.stats.arrays import divide, sum_by

# What `tally` counts. A row is due a score if it has an actual and is not given a weight of 0.
USED, PRESENT, DUE, LACKING, DUE_WEIGHT, LACKING_WEIGHT = range(6)


@dataclass(frozen=True)
class ShortLevel:
    """A level of a segment that lost too much. `rows` is how many it had."""

    label: str
    rows: int


@dataclass(frozen=True)
class Unscored:
    """All models share their rows, so a row that one of them lacks is lost to all."""

    share: float
    of: Literal["rows", "weight"]
    levels: dict[str, list[ShortLevel]] = field(default_factory=dict)


def tally(columns: Columns, in_scope: Bools, usable: Bools, codes: Ints | None = None) -> Floats:
    """Sums that add across the parts of the data: a line for each of the quantities above, and a column a level."""
    settings = columns.settings
    actual = columns.numbers[str(settings.actual)]
    weight = columns.numbers[settings.weighted_by] if settings.weighted_by else None
    due = in_scope & np.isfinite(actual) & (actual > 0 if settings.trim else True)
    if weight is not None:
        due &= weight != 0
    quantities: list[Bools | Floats] = [in_scope & usable, in_scope, due, due & ~usable]
    quantities += quantities[DUE:] if weight is None else [np.nan_to_num(weight) * rows for rows in quantities[DUE:]]
    if codes is None:
        return np.array([[values.sum()] for values in quantities], dtype=np.float64)
    return np.array([sum_by(codes, values.astype(np.float64)) for values in quantities])


def summarise(overall: Floats, by_level: dict[str, tuple[list[str], Floats]], limit: float) -> Unscored:
    """`by_level` has each segment's labels and tally. `limit` is the share that a level may lose."""
    of_rows, of_weight = (float(share[0]) for share in _shares(overall))
    short = {name: _short_levels(labels, sums, limit) for name, (labels, sums) in by_level.items()}
    levels = {name: found for name, found in short.items() if found}
    return Unscored(of_weight, "weight", levels) if of_weight > of_rows else Unscored(of_rows, "rows", levels)


def of_table(columns: Columns, in_scope: Bools, usable: Bools, unpredicted: int) -> Unscored:
    """`unpredicted` counts the actuals in a joined table for which there is no row at all."""
    settings, overall = columns.settings, tally(columns, in_scope, usable)
    overall[[DUE, LACKING]] += unpredicted
    segments: dict[str, Labels] = {}
    if not usable[in_scope].all():
        segments = {name: columns.labels[name] for name in filter(None, [*settings.segments, settings.fold])}
    by_level = {name: (each.names, tally(columns, in_scope, usable, each.codes)) for name, each in segments.items()}
    return summarise(overall, by_level, settings.thresholds.unpredicted_share)


def _shares(sums: Floats) -> tuple[Floats, Floats]:
    return divide(sums[LACKING], sums[DUE]), divide(sums[LACKING_WEIGHT], sums[DUE_WEIGHT])


def _short_levels(labels: list[str], sums: Floats, limit: float) -> list[ShortLevel]:
    # A row with neither a label nor an actual is a note, not a level.
    rows = np.where(np.array(labels, dtype=object) == MISSING_LABEL, sums[DUE], sums[PRESENT])
    is_short = ((rows > 0) & (sums[USED] == 0)) | (np.maximum(*_shares(sums)) > limit)
    return [ShortLevel(labels[code], int(rows[code])) for code in np.flatnonzero(is_short)]
