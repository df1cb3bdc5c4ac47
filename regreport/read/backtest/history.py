"""--history: earlier actuals, matched to the series of the forecasts."""

from dataclasses import dataclass, replace

import numpy as np

from regreport.errors import InputError
from regreport.read import keys, names
from regreport.read.columns import parse_columns
from regreport.read.conversions import convert
from regreport.read.reshape import filters, joins
from regreport.read.reshape.matching import shared_keys
from regreport.read.table import Table
from regreport.schema.predictions import Floats, Ints, Time
from regreport.schema.settings import Settings


@dataclass(frozen=True)
class History:
    """Rows with a series of the forecasts, a time and an actual."""

    series: Ints
    times: Floats
    actual: Floats
    utc: Floats | None = None  # the times in UTC, if their zone is known


def read_history(past: Table, table: Table, series: Ints, time: Time, settings: Settings) -> History:
    its_own = [c for c in filters.conditions(settings.where) if names.matches(c.column, past.names)]
    past = past.take(np.flatnonzero(filters.passing(past, its_own, settings)[0]))
    when, actual = _its_name(past, time.name, settings), _its_name(past, str(settings.actual), settings)
    on = [(name, _its_name(past, name, settings)) for name in settings.series]
    ours, theirs = shared_keys(table, past, on, settings)
    series_of = np.full(table.rows + past.rows + 1, -1)
    series_of[ours[ours >= 0]] = series[ours >= 0]
    rows = np.flatnonzero(series_of[theirs] >= 0)
    if not len(rows):
        raise InputError(f"{past.source} has no row for any series of the forecasts (--history).")
    past, owner = past.take(rows), series_of[theirs[rows]]
    reading = {
        name: getattr(settings, name) for name in ("decimal", "date_order", "missing", "not_missing", "log_target")
    }
    columns = parse_columns(past, replace(Settings(**reading), actual=actual, time=when), [], {}, {})
    convert(past, columns, [actual])
    values, its_time = columns.numbers[actual], columns.time
    if its_time is None or its_time.dates != time.dates:
        kind = "dates" if time.dates else "numbers"
        raise InputError(f"{past.source}: {when!r} must hold {kind}, as it does in the forecasts.")
    known = np.flatnonzero(np.isfinite(values) & np.isfinite(its_time.values))
    # The cells, not the parsed times, since a local clock shows one hour of the year twice.
    key = keys.combined([owner, keys.codes_of(past.column(when))], past.rows)
    if keys.first_pair(key[known]):
        known = known[~keys.is_later_copy(keys.combined([key, keys.codes_of(past.column(actual))], past.rows)[known])]
        by, advice = [*(name for _, name in on), when], "A history has one actual for each series and time."
        keys.refuse_twice(past.take(known), by, key[known], advice)
    utc = None if its_time.utc is None else its_time.utc[known]
    return History(owner[known], its_time.values[known], values[known], utc)


def _its_name(past: Table, name: str, settings: Settings) -> str:
    """The same name as in the forecasts or, since one table may serve as --join and --history, as in that table."""
    joined = [theirs for ours, theirs in map(joins.key_names, settings.on) if names.matches(ours, [name])]
    for alias in (name, *joined, name.removeprefix(joins.PREFIX)):
        if found := names.matches(alias, past.names):
            return found[0]
    return names.find(name, past.names, past.source, "--history")
