"""Parse each wanted column of a table as what its role requires."""

from dataclasses import replace

import numpy as np

from regreport.errors import InputError
from regreport.read import keys, missing, roles
from regreport.read.features import other_columns, sort_features
from regreport.read.model_columns import ModelColumns, scored_columns
from regreport.read.parse import dates, labels, numbers
from regreport.read.parse.numbers import Numbers
from regreport.read.parsed import Columns, check_not_huge, check_not_tiny, required_numbers
from regreport.read.table import Table
from regreport.schema.predictions import Floats, Time
from regreport.settings.declared import Settings
from regreport.wording import words


def finite(values: Floats) -> Floats:
    """The values, with NaN for any that is infinite."""
    return np.where(np.isinf(values), np.nan, values) if np.isinf(values).any() else values


def parse_columns(
    table: Table,
    settings: Settings,
    models: list[ModelColumns],
    passed_over: dict[str, str],
    known: dict[str, Numbers],
    *,
    seek_codes: bool = True,
) -> Columns:
    """`passed_over` has the columns that --all-features must not take, and why. `known` are parsed already.

    Codes for a missing value are not sought in a part of a table, which cannot show what stands apart in the whole.
    """
    found = Columns(settings, in_formulas=roles.formula_columns(table, settings))
    scored = scored_columns(settings, models)
    required = filter(None, [*_required_columns(scored, found), settings.horizon])
    parsed = {name: known.get(name) or required_numbers(table, name, settings) for name in required}
    if settings.horizon and parsed[settings.horizon].duration:
        raise table.error(settings.horizon, 0, "is a duration, but --horizon counts steps. Give --cutoff instead.")
    unit = _common_sign(table, {name: parsed[name].sign for name in scored})
    timed, time_unit = numbers.in_one_unit(table, {name: parsed[name] for name in scored}, settings.unit)
    parsed |= timed
    for name in filter(None, [*settings.segments, *settings.series, settings.fold, settings.split]):
        found.labels[name] = labels.parse(table.column(name))
    if settings.series:
        found.series = keys.crossed([found.labels[name] for name in settings.series])
    for name in filter(None, [settings.cluster, settings.id]):
        if name not in found.labels:
            found.labels[name] = labels.parse(table.column(name), ordered=False)
    for name, column in parsed.items():
        check_not_huge(table, name, column.values)
    features, segments = sort_features(table, other_columns(table, scored, passed_over, found), scored, parsed, found)
    found.numbers, has_comma = numbers.settle(table, parsed, settings)
    found.single_precision = [name for name, column in parsed.items() if column.single_precision]
    if seek_codes:
        screen_codes(table, scored, features, found)
    for name in [*scored, *features]:
        check_not_tiny(table, name, found.numbers[name])
    if settings.missing:
        found.reading.append(f"Read as missing: {words.listing(settings.missing)}.")
    if has_comma:
        found.reading.append("Numbers have a decimal comma.")
    if unit:
        found.reading.append("12% is read as 12." if unit == "%" else f"The sign {unit} is read as the unit.")
    if time_unit:
        found.reading.append(f"Durations are counted in {time_unit}.")
    if settings.time:
        found.time = _time(table, settings.time, found)
    if settings.cutoff:
        found.cutoff = _time(table, settings.cutoff, found)
    found.settings = replace(settings, features=features, segments=segments, unit=settings.unit or unit or time_unit)
    return found


def _required_columns(scored: list[str], found: Columns) -> list[str]:
    """The columns of measurements that cannot be done without."""
    settings = found.settings
    return list(filter(None, [*scored, settings.weighted_by, *settings.coordinates, *found.in_formulas.values()]))


def _time(table: Table, name: str, found: Columns) -> Time:
    time, how = dates.parse_time(table, name, missing.blanked(table, name, found.settings.missing), found.settings)
    found.reading.append(how)
    return time


def _codes(name: str, peers: list[str], found: Columns) -> list[float]:
    others = [found.numbers[peer] for peer in peers if peer != name]
    return missing.find_codes(found.numbers[name], others, missing.values_for(name, found.settings.not_missing))


def screen_codes(table: Table, scored: list[str], features: list[str], found: Columns, noun: str = "row") -> None:
    """Look for codes such as -9999 that --missing did not name: refuse them, or in a feature read them as missing."""
    # Neither guess is safe here: one drops the worst misses, and the other scores what was never measured.
    for name in _required_columns(scored, found):
        for code in _codes(name, scored if name in scored else [], found):
            rows = found.numbers[name] == code
            which = f" in {rows.sum():,} rows, from {table.locate(int(rows.argmax()))}"
            raise missing.code_error(f"{table.source}, column {name!r}", code, which)
    # In a feature the guess is safe, since the rows stay in the metrics and in every other check.
    for name in features:
        for code in _codes(name, [], found):
            rows, text = found.numbers[name] == code, missing.spelled(code)
            found.numbers[name] = np.where(rows, np.nan, found.numbers[name])
            found.warnings.append(
                f"In {name}, {text} is read as a code for a missing value ({rows.sum():,} {noun}s). "
                f"If it is real, give --not-missing {text}."
            )


def _common_sign(table: Table, signs: dict[str, str | None]) -> str | None:
    signed = {name: sign for name, sign in signs.items() if sign}
    for name, sign in signed.items():
        for other, other_sign in signs.items():
            if other_sign != sign and (other_sign or sign == "%"):
                raise InputError(
                    f"{table.source}: the column {name!r} has {'percent signs (%)' if sign == '%' else sign} but "
                    f"{other!r} has {other_sign or 'none'}, so they may be on different scales. Write both alike."
                )
    return next(iter(signed.values()), None)
