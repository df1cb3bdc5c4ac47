"""The columns to check the errors against: which they are, and whether each holds numbers or levels."""

from typing import Any

import numpy as np
import pyarrow as pa

from regreport.errors import InputError
from regreport.read import by_products, discovery, missing
from regreport.read.parse import cells, dates, labels, numbers
from regreport.read.parsed import Columns, check_not_huge, largest_size
from regreport.read.reshape.selection import sample_of
from regreport.read.roles import named_columns
from regreport.read.table import Table
from regreport.schema.predictions import NOT_ASKED_FOR, Floats, Ints, Labels
from regreport.settings.declared import Settings
from regreport.settings.limits import MAX_FEATURES, MAX_MAGNITUDE, MIN_MAGNITUDE
from regreport.stats import parallel
from regreport.wording import words

Examinable = numbers.Numbers | Labels

_LEADING_ZEROS = r"^\s*0\d+\s*$"  # codes such as 007 are labels


def other_columns(table: Table, scored: list[str], passed_over: dict[str, str], found: Columns) -> list[str]:
    """The columns without a role that --all-features may examine. The rest are recorded as not examined."""
    settings = found.settings
    taken = {*scored, *(name for _, name in named_columns(settings))}
    found.not_examined = dict.fromkeys(settings.ignore, "ignored on request")
    others = []
    for name in table.names:
        if not name or name in taken:
            continue
        if name in passed_over or not settings.all_features:
            found.not_examined[name] = passed_over.get(name, NOT_ASKED_FOR)
        else:
            others.append(name)
    return others


def sort_features(
    table: Table, others: list[str], scored_names: list[str], parsed: dict[str, numbers.Numbers], found: Columns
) -> tuple[list[str], list[str]]:
    """Parse the named features and the others. Those that hold text become segments."""
    settings, scored = found.settings, [parsed[name].values for name in scored_names]
    if (total := len(settings.features) + len(settings.segments) + len(others)) > MAX_FEATURES:
        raise InputError(f"{table.source}: {total:,} columns to examine; the limit is {MAX_FEATURES:,}. Name fewer.")
    features, segments = [], list(settings.segments)
    order = by_products.sample_order(scored) if settings.features or others else np.empty(0, dtype=int)

    def read(name: str) -> Examinable | str:
        if name not in settings.features:
            return _if_fit(table, name, scored, order, settings)
        column = _parse_feature(table, name, settings)
        if column is None:
            raise InputError(f"{table.source}: the column {name!r} holds dates. Give it as --time, not --feature.")
        if isinstance(column, numbers.Numbers):
            check_not_huge(table, name, column.values)
            if by_products.copies_actual(column.values, scored, order):
                raise _copy_error(table, name)
        return column

    names = [*settings.features, *others]
    for name, column in zip(names, parallel.each(read, names, table.rows), strict=True):
        if isinstance(column, str):
            found.not_examined[name] = column
        elif isinstance(column, Labels):
            found.labels[name] = column
            segments.append(name)
        else:
            parsed[name] = column
            features.append(name)
    for name in segments:
        if by_products.spells_actual(found.labels[name], scored[0]):
            raise _copy_error(table, name)
    return features, segments


def usable_features(
    table: Table, names: list[str], scored: list[Floats], settings: Settings
) -> tuple[dict[str, Floats], dict[str, Labels]]:
    """Those of the columns that --all-features would examine. One that cannot be read is passed over."""
    order = by_products.sample_order(scored)
    features, segments = {}, {}
    for name in names:
        try:
            column = _if_fit(table, name, scored, order, settings)
        except InputError:
            continue
        if isinstance(column, Labels):
            segments[name] = column
        elif isinstance(column, numbers.Numbers):
            values = missing.without_named(column.values, name, settings.missing)
            features[name] = np.where(np.isinf(values), np.nan, values)
    return features, segments


def _copy_error(table: Table, name: str) -> InputError:
    return InputError(
        f"{table.source}: the column {name!r} is a copy of the actual. Even a sound model's errors rise with the "
        "actual, so a check along it would find a fault that is not there. Leave it out of the columns to examine."
    )


def _if_fit(table: Table, name: str, scored: list[Floats], order: Ints, settings: Settings) -> Examinable | str:
    """A column that nobody named; or why it is no feature."""
    if discovery.named_like_identifier(name):
        return "an identifier, by its name"
    column = _parse_feature(table, name, settings)
    if column is None:
        return "holds dates; give it as --time to check for drift"
    if isinstance(column, Labels):
        return discovery.unfit_labels(column) or by_products.origin_of(column, scored, order) or column
    largest = largest_size(column.values)
    if largest > MAX_MAGNITUDE or 0 < largest < MIN_MAGNITUDE:
        return f"its size is outside the limits of {MIN_MAGNITUDE:g} and {MAX_MAGNITUDE:g}"
    return discovery.unfit_numbers(name, column.values) or by_products.origin_of(column.values, scored, order) or column


def _parse_feature(table: Table, name: str, settings: Settings) -> Examinable | None:
    """Numbers, categories, or None for dates."""
    column = table.column(name)
    known = missing.blanked(table.with_columns({name: column}), name, settings.missing)  # without fetching it again
    sample = sample_of(known)
    if pa.types.is_dictionary(column.type) or pa.types.is_boolean(column.type) or _is_mostly_words(sample):
        return None if dates.looks_like_dates(sample) else labels.parse(column)
    parsed = numbers.parse(known, settings.decimal)
    has_fractions = isinstance(parsed, numbers.Numbers) and (parsed.values > np.floor(parsed.values)).any()
    if not has_fractions and cells.is_text(sample) and cells.any_match(cells.plain(known), _LEADING_ZEROS):
        return labels.parse(column)
    if isinstance(parsed, numbers.Numbers):
        return parsed
    if dates.looks_like_dates(sample):
        return None
    categories = labels.parse(column)
    # Rooms of 1, 2, 3 and "4+" are categories; a thousand measurements and one typo are not.
    if parsed.share_numeric >= 0.9 and len(categories.names) > 12:
        hint = f" If {words.shorten(name, 40)!r} holds categories, give it as --segment."
        raise table.error(name, parsed.row, parsed.complaint + hint)
    return categories


def _is_mostly_words(sample: Any) -> bool:
    """Whether most cells are no numbers, so that the whole column need not be parsed to find that out."""
    if not cells.is_text(sample):
        return False
    sample = cells.without_missing(sample).drop_null()
    parsed = numbers.parse(sample, None)
    return isinstance(parsed, numbers.NotNumbers) and parsed.share_numeric < 0.5 and len(sample) >= 100
