"""Finds cases that have several rows, as after repeated cross-validation. Repeats add no evidence."""

import re
import shlex

import numpy as np

from regreport.errors import AmbiguousInputError
from regreport.read import discovery, keys, names, roles
from regreport.read.parse import labels
from regreport.read.table import Table
from regreport.schema.predictions import MISSING_LABEL, Bools, Floats, Ints
from regreport.settings.declared import Settings

_RESAMPLING = re.compile(r"(cv|k)?(fold|repeat|repetition|rep|resample|iteration|seed)(id|index|no|number)?")
_ROW_NAMES = ("row", ".row", "row_index", "row_number", "sample_index", "test_index", "case", "instance")
_MOST_SEARCHED = 100
_NOTABLE_SHARE = 0.1  # of the rows: fewer repeats narrow no interval by more than a twentieth
_LEAST_CASES = 20


def duplicates(table: Table, settings: Settings) -> Bools:
    """The rows that have every cell of an earlier row, if --id shows that they are the same case.

    It shows that only if it tells all other rows apart, with the time or the fold. A customer may well have equal rows.
    """
    repeated = np.zeros(table.rows, dtype=bool)
    if not settings.id or settings.id == settings.cluster:
        return repeated
    ids = labels.parse(table.column(settings.id), ordered=False)
    missing = ids.names.index(MISSING_LABEL) if MISSING_LABEL in ids.names else -1
    rows = np.flatnonzero((np.bincount(ids.codes)[ids.codes] > 1) & (ids.codes != missing))
    if not len(rows):
        return repeated
    shared = table.take(rows)
    occasion = (settings.time, settings.cutoff, settings.horizon, settings.fold, settings.split)
    case = keys.of_columns(shared, [settings.id, *settings.series, *filter(None, occasion)])
    if keys.first_pair(case):
        written = (name for name in table.names if not names.is_unnamed(name))  # an index numbers the copies too
        if all(keys.determines(case, keys.codes_of(shared.column(name))) for name in written):
            repeated[rows] = keys.is_later_copy(case)
    return repeated


def case_column(table: Table, actual: Floats, settings: Settings) -> str | None:
    """The column to cluster by, if cases have several rows. If they seem to, and no column says which, ask."""
    if settings.cluster or settings.series or settings.cutoff or settings.horizon:
        return None
    ordered = np.sort(actual)
    if (ordered[1:] == ordered[:-1]).sum() < max(_NOTABLE_SHARE * len(actual), 1):
        return None
    value: Ints = np.unique(actual, return_inverse=True)[1]
    if settings.id:
        ids = labels.cluster_codes(labels.parse(table.column(settings.id), ordered=False))
        return settings.id if _often_repeats(keys.combined([ids, value], table.rows)) else None
    free = roles.free_columns(table, settings)[:_MOST_SEARCHED]
    for name in free:
        may_name_cases = discovery.named_like_identifier(name) or names.conventional(_ROW_NAMES, [name])
        if may_name_cases and not is_resampling(name):
            case = keys.codes_of(table.column(name))
            if case.max() + 1 >= _LEAST_CASES and _often_repeats(case) and keys.determines(case, value):
                return name
    # Rows that differ in an ignored column are different cases: that is how the user answers for stacked models.
    apart = [name for name in (settings.time, *settings.ignore) if name in table.names]
    value = keys.combined([value, keys.of_columns(table, apart)], table.rows)
    folds = [name for name in (settings.fold, *free) if name and (name == settings.fold or _holds_folds(table, name))]
    if times := _times_repeated(value, in_any_order=bool(folds)):
        raise _question(table, f"every actual comes {times} times, or a multiple of that", folds)
    for name in folds:
        if _avoids_own_fold(value, keys.codes_of(table.column(name))):
            raise _question(table, f"the same actuals come again under other values of {name!r}", folds)
    return None


def is_resampling(name: str) -> bool:
    return bool(_RESAMPLING.fullmatch(names.fold(name)))


def _holds_folds(table: Table, name: str) -> bool:
    """A name such as `rep` has other meanings, so two levels must also be equally large."""
    if not (is_resampling(name) or re.match(r"(Fold|Repeat|Rep|Resample|Bootstrap)\d", keys.cell_text(table, name, 0))):
        return False
    sizes = np.bincount(keys.codes_of(table.column(name)))
    return len(sizes) > 2 or (len(sizes) == 2 and bool(np.ptp(sizes) <= 1))


def _often_repeats(case: Ints) -> bool:
    return bool(case.max() + 1 <= (1 - _NOTABLE_SHARE) * len(case))


def _times_repeated(value: Ints, *, in_any_order: bool) -> int:
    """How many times the table holds the same actuals, or 0. Repeats that are stacked each hold all of them."""
    counts = np.bincount(value)
    common = int(np.gcd.reduce(counts))
    if len(counts) < _LEAST_CASES:  # with fewer values, their counts may share a factor by chance
        return 0
    for times in (times for times in range(common, 1, -1) if common % times == 0):
        if in_any_order or (np.bincount(value[: len(value) // times], minlength=len(counts)) * times == counts).all():
            return times
    return 0


def _avoids_own_fold(value: Ints, fold: Ints) -> bool:
    """Whether equal actuals share a fold less than half as often as by chance.

    Different cases with equal actuals may be in any fold, but the repeats of one case are never in the same one.
    """

    def pairs(codes: Ints) -> float:
        counts = np.bincount(codes).astype(np.float64)
        return float(counts @ (counts - 1)) / 2

    expected = pairs(value) * pairs(fold) / pairs(np.zeros_like(fold))
    return expected >= _LEAST_CASES and pairs(keys.combined([value, fold], len(fold))) < expected / 2


def _question(table: Table, evidence: str, folds: list[str]) -> AmbiguousInputError:
    one = f" To review one repeat, choose it with --where {shlex.quote(f'{folds[0]}=VALUE')}." if folds else ""
    return AmbiguousInputError(
        f"{table.source}: {evidence}, as after repeated cross-validation. Repeats of a case are not more evidence, "
        f"so name what identifies a case with --id; if every row is a case of its own, that is the row's number.{one}"
    )
