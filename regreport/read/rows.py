"""Which rows can be scored, and why the others cannot."""

import numpy as np

from regreport.errors import InputError
from regreport.read import names
from regreport.read.draws import LEAST_DRAWS
from regreport.read.model_columns import ModelColumns
from regreport.read.parsed import Columns
from regreport.read.table import Table
from regreport.schema.predictions import MISSING_LABEL, Bools, Labels
from regreport.stats.arrays import divide

# A reason, the column at fault, and the rows.
Fault = tuple[str, str, Bools]


def usable_rows(table: Table, faults: list[Fault], cases: Bools) -> tuple[Bools, dict[str, int]]:
    usable, excluded = without_faults(faults, cases)
    if complaint := most_are_unusable(excluded, int(cases.sum())):
        _, name, rows = max(faults, key=lambda fault: int(fault[2].sum()))
        raise InputError(
            f"{table.source}: {complaint} "
            f"Check the column {name!r}, from {table.locate(int(rows.argmax()))}, or remove those rows."
        )
    return usable, excluded


def without_faults(faults: list[Fault], cases: Bools) -> tuple[Bools, dict[str, int]]:
    """Those of the cases that can be scored. Each other one is counted once, under the first reason that applies."""
    usable = cases.copy()
    excluded: dict[str, int] = {}
    for reason, _, rows in faults:
        if count := int((rows & usable).sum()):
            excluded[reason] = excluded.get(reason, 0) + count
            usable &= ~rows
    return usable, excluded


def most_are_unusable(excluded: dict[str, int], total: int) -> str | None:
    """A sentence that says so, if they are. A zero weight is a choice; the other reasons are accidents."""
    unusable = sum(excluded.values())
    if unusable < total and unusable - excluded.get("zero weight", 0) - excluded.get("zero exposure", 0) <= total / 2:
        return None
    reasons = ", ".join(f"{reason}: {count:,}" for reason, count in excluded.items())
    return f"most rows are unusable, {unusable:,} of {total:,} ({reasons})."


def find_faults(table: Table, columns: Columns, models: list[ModelColumns], unmatched: dict[str, Bools]) -> list[Fault]:
    """`unmatched` has, for each joined column, the rows that found no match in its table."""
    settings = columns.settings
    faults = _not_finite(columns, str(settings.actual), "actual")
    for model in models:
        faults += _prediction_faults(table, columns, model)
    if settings.weight:
        faults += _weight_faults(table, columns, settings.weight, "weight")
    if settings.exposure:
        # These claims are in no total, which a reader must be able to see.
        lost = (columns.numbers[settings.exposure] == 0) & (columns.numbers[str(settings.actual)] != 0)
        faults.append(("zero exposure, but an actual other than 0", settings.exposure, lost))
        faults += _weight_faults(table, columns, settings.exposure, "exposure")
    if settings.split and MISSING_LABEL in (samples := columns.labels[settings.split]).names:
        faults.append(("missing sample label", settings.split, samples.codes == samples.names.index(MISSING_LABEL)))
    joined = [(name, stored) for _, name, _ in faults for stored in names.matches(name, list(unmatched))]
    return [("no match in the joined table", name, unmatched[stored]) for name, stored in joined] + faults


def _prediction_faults(table: Table, columns: Columns, model: ModelColumns) -> list[Fault]:
    if model.sd and (negative := columns.numbers[model.sd] < 0).any():
        raise table.error(model.sd, int(negative.argmax()), "cannot be a standard deviation, which is 0 or more.")
    faults = []
    if draws := model.draws:
        infinite = np.isinf(draws.for_rows(draws.lowest)) | np.isinf(draws.for_rows(draws.highest))
        too_few = draws.for_rows(draws.count) < LEAST_DRAWS  # a case without a row lacks its prediction
        faults += [("fewer than two draws", draws.name, too_few), ("infinite draw", draws.name, infinite)]
    for (kind, _), name in model.parts.items():
        found = _not_finite(columns, name, "prediction" if kind.like_the_actual else kind.name)
        faults += found[:1] if kind.may_be_infinite else found
    return faults


def _not_finite(columns: Columns, name: str, what: str) -> list[Fault]:
    values = columns.numbers[name]
    if np.isfinite(values).all():
        return []
    return [(f"missing {what}", name, np.isnan(values)), (f"infinite {what}", name, np.isinf(values))]


def _weight_faults(table: Table, columns: Columns, name: str, what: str) -> list[Fault]:
    weight = columns.numbers[name]
    if (invalid := (weight < 0) | np.isinf(weight)).any():
        article = "an" if what == "exposure" else "a"
        raise table.error(name, int(invalid.argmax()), f"cannot be {article} {what}, which is finite and 0 or more.")
    if not (weight > 0).any():
        raise InputError(f"{table.source}, column {name!r}: every {what} is 0 or missing.")
    return [(f"missing {what}", name, np.isnan(weight)), (f"zero {what}", name, weight == 0)]


def extreme_ratios(columns: Columns, models: list[ModelColumns], usable: Bools, split: Labels | None) -> Bools:
    """The rows whose ratio lies over --trim interquartile ranges beyond a quartile (Tukey's fences).

    Models share their rows, so a row that is extreme for one is left out for all. Each sample has its own fences.
    """
    settings, extreme = columns.settings, np.zeros(len(usable), dtype=bool)
    if not (multiple := settings.trim):
        return extreme
    samples = [usable & (split.codes == code) for code in np.unique(split.codes[usable])] if split else [usable]
    actual = columns.numbers[str(settings.actual)]
    for rows in samples:
        for name in filter(None, (model.point for model in models)):
            ratios = divide(columns.numbers[name][rows], actual[rows])
            low, high = np.quantile(ratios, [0.25, 0.75])
            extreme[rows] |= (ratios < low - multiple * (high - low)) | (ratios > high + multiple * (high - low))
        if extreme[rows].sum() > rows.sum() / 2:
            raise InputError(f"--trim {multiple:g} would leave out most of the rows. Give more, such as 1.5 or 3.")
    return extreme
