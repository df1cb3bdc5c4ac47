"""--history: earlier actuals, matched to the series of the forecasts."""

from dataclasses import dataclass

import numpy as np

from regreport.errors import InputError
from regreport.read import keys, names
from regreport.read.columns import finite, parse_columns
from regreport.read.conversions import convert
from regreport.read.reshape import filters, joins
from regreport.read.reshape.layouts import LAYOUTS, first_of
from regreport.read.reshape.matching import shared_keys
from regreport.read.table import Table
from regreport.schema.predictions import Floats, Ints, Time
from regreport.settings.declared import Settings


@dataclass(frozen=True)
class History:
    """Times of the forecasts' series, each with its actual or NaN."""

    series: Ints
    times: Floats
    actual: Floats
    utc: Floats | None = None  # the times in UTC, if their zone is known

    def take(self, rows: Ints) -> "History":
        utc = None if self.utc is None else self.utc[rows]
        return History(self.series[rows], self.times[rows], self.actual[rows], utc)

    def __add__(self, other: "History") -> "History":
        if not len(self.times) or not len(other.times):
            return self if len(self.times) else other
        utc = None if self.utc is None or other.utc is None else np.append(self.utc, other.utc)
        series, times = np.append(self.series, other.series), np.append(self.times, other.times)
        return History(series, times, np.append(self.actual, other.actual), utc)


NO_HISTORY = History(np.empty(0, dtype=int), np.empty(0), np.empty(0))


def read_history(past: Table, table: Table, series: Ints, time: Time, settings: Settings) -> History:
    """The known actuals in `past`. A filter on the series applies to them; one on the forecasts' time does not."""
    its_own = [
        condition
        for condition in filters.conditions(settings.where)
        if names.matches(condition.column, past.names) and not filters.on_forecasts(condition, settings)
    ]
    past = past.take(np.flatnonzero(filters.passing(past, its_own, settings)[0]))
    when, actual = _its_name(past, time.name, settings), _its_name(past, str(settings.actual), settings)
    on = [(name, _its_name(past, name, settings)) for name in settings.series]
    if settings.layout == "hub":
        on += _further_keys(past, table, series, settings)
    past, owner = _of_these_series(past, table, series, on, settings)
    if not past.rows:
        raise InputError(f"{past.source} has no row for any series of the forecasts (--history).")
    by = [*(name for _, name in on), when]
    latest = np.flatnonzero(joins.latest_versions(past, by, np.ones(past.rows, dtype=bool), settings))
    past, owner = past.take(latest), owner[latest]
    found = _parsed(past, owner, when, actual, time, settings)

    known = np.flatnonzero(np.isfinite(found.actual) & np.isfinite(found.times))
    # The cells, not the parsed times, since a local clock shows one hour of the year twice.
    key = keys.combined([owner, keys.codes_of(past.column(when))], past.rows)
    if keys.first_pair(key[known]):
        known = known[~keys.is_later_copy(keys.combined([key, keys.codes_of(past.column(actual))], past.rows)[known])]
        keys.refuse_twice(past.take(known), by, key[known], "A history has one actual for each series and time.")
    return found.take(known)


def of_filtered_rows(others: Table, table: Table, series: Ints, time: Time, settings: Settings) -> History:
    """The times and the actuals of the rows that a filter left out, so that the filter changes no naive forecast."""
    others, owner = _of_these_series(others, table, series, [(name, name) for name in settings.series], settings)
    try:
        found = _parsed(others, owner, time.name, str(settings.actual), time, settings, settings.exposure)
    except InputError:  # the cells of such rows are not checked
        return NO_HISTORY
    return found.take(np.flatnonzero(np.isfinite(found.times)))


def _further_keys(past: Table, table: Table, series: Ints, settings: Settings) -> list[tuple[str, str]]:
    """Keys of the join that have one value in each series, as a hub's target has, choose the history's rows too."""
    found = []
    for ours, theirs in map(joins.key_names, settings.on):
        own, its = names.matches(ours, table.names), names.matches(theirs, past.names)
        is_other = not names.matches(ours, [*settings.series, settings.time or "", settings.horizon or ""])
        if own and its and is_other and keys.determines(series, keys.codes_of(table.column(own[0]))):
            found.append((own[0], its[0]))
    return found


def _of_these_series(
    past: Table, table: Table, series: Ints, on: list[tuple[str, str]], settings: Settings
) -> tuple[Table, Ints]:
    ours, theirs = shared_keys(table, past, on, settings)
    series_of = np.full(table.rows + past.rows + 1, -1)
    series_of[ours[ours >= 0]] = series[ours >= 0]
    rows = np.flatnonzero(series_of[theirs] >= 0)
    return past.take(rows), series_of[theirs[rows]]


def _parsed(
    past: Table, owner: Ints, when: str, actual: str, time: Time, settings: Settings, exposure: str | None = None
) -> History:
    alike = ("decimal", "date_order", "missing", "not_missing", "log_target")
    own = Settings(actual=actual, time=when, exposure=exposure, **{name: getattr(settings, name) for name in alike})
    columns = parse_columns(past, own, [], {}, {})
    convert(past, columns, models=[])
    if columns.time is None or columns.time.dates != time.dates:
        kind = "dates" if time.dates else "numbers"
        raise InputError(f"{past.source}: {when!r} must hold {kind}, as it does in the forecasts.")
    return History(owner, columns.time.values, finite(columns.numbers[actual]), columns.time.utc)


def _its_name(past: Table, name: str, settings: Settings) -> str:
    """The same name as in the forecasts, as in the joined table, or as the layout has it in a table of actuals."""
    joined = [theirs for ours, theirs in map(joins.key_names, settings.on) if names.matches(ours, [name])]
    usual = []
    if layout := LAYOUTS.get(settings.layout or "none"):
        usual = [theirs for ours, theirs in layout.on.items() if first_of(ours, [name])]
        if name == settings.actual and "actual" in layout.roles:
            usual.append(layout.roles["actual"].replace(joins.PREFIX, ""))
    found = first_of("|".join(usual), past.names)
    for alias in (name, *joined, name.removeprefix(joins.PREFIX), found or name):
        if named := names.matches(alias, past.names):
            return named[0]
    return names.find(name, past.names, past.source, "--history")
