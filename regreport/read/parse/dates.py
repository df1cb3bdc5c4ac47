"""Time columns: dates and periods on the local clock, or plain numbers."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from regreport.errors import InputError
from regreport.read.parse import calendar, cells, digits, numbers
from regreport.read.table import Table
from regreport.schema.predictions import Floats, Ints, Time
from regreport.settings.declared import Settings

DAY_SECONDS = 86_400
SUMMER_TIME_SECONDS = 3600
_BEFORE_THE_CLOCK = r"(?:T|t|,? +(?:at )?)(\d\d?:\d\d)"
_CLOCK = (
    r"(?i)^(?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:[.,]\d+)?))?[\s\x{a0}\x{202f}]?"
    r"(?P<half>[ap]m)? ?(?P<utc>z|utc|gmt)?(?:(?P<sign>[+-])(?P<hours_ahead>\d\d):?(?P<minutes_ahead>\d\d)?)?$"
)


def parse_time(table: Table, name: str, column: Any, settings: Settings) -> tuple[Time, str]:
    """The column as time, and a sentence on how it was read."""
    if cells.is_period(column):
        starts = column.to_pandas().dt.start_time
        return Time(name, _local_days(starts), dates=True), f"{name} holds periods, which are placed at their start."
    column = cells.plain(column)
    if cells.is_date(column):
        moments = column.to_pandas(date_as_object=False)
        if zone := getattr(column.type, "tz", None):
            time = Time(name, _local_days(moments), dates=True, utc=_local_days(moments.dt.tz_convert("UTC")))
            return time, f"{name} holds dates, read on the clock of {zone}."
        return Time(name, _local_days(moments), dates=True), f"{name} holds dates."
    text = None if cells.is_number(column) else cells.without_missing(column)
    if text is None or (_starts_with_numbers(text, settings) and not digits.is_year_dot_month(text)):
        parsed = numbers.parse(column, settings.decimal)
        if isinstance(parsed, numbers.Numbers):
            return _from_numbers(table, name, parsed, settings)
    time, how = _from_text(table, name, text, settings)
    return time, f"{name} holds dates{how}."


def looks_like_dates(column: Any) -> bool:
    head = cells.plain(column.slice(0, 200))
    if not cells.is_text(head):
        return cells.is_date(head)
    texts = _split(cells.without_missing(head).drop_null().unique())[0].to_pylist()
    return bool(texts) and calendar.are_dates(texts)


def _starts_with_numbers(text: Any, settings: Settings) -> bool:
    """Only the first cells are tried, since the number parser is slow on a long column of dates."""
    return isinstance(numbers.parse(text.slice(0, 100), settings.decimal), numbers.Numbers)


def _local_days(moments: "pd.Series[Any]") -> Floats:
    local = moments.dt.tz_localize(None).to_numpy("datetime64[us]")
    return np.where(np.isnat(local), np.nan, local.astype(np.int64) / 1e6 / DAY_SECONDS)


def _complaints(table: Table, name: str, positions: Ints) -> calendar.Complain:
    """Errors about a distinct value, which cite the first row that has it."""

    def complain(position: int, complaint: str) -> InputError:
        return table.error(name, int(np.argmax(positions == position)), complaint)

    return complain


def _from_numbers(table: Table, name: str, parsed: numbers.Numbers, settings: Settings) -> tuple[Time, str]:
    values = numbers.settle(table, {name: parsed}, settings)[0][name]
    values = np.where(np.isfinite(values), values, np.nan)
    if parsed.duration:
        return Time(name, values, dates=False), f"{name} holds durations, which are counted in seconds."
    positions, distinct = pd.factorize(values)  # a missing value is at -1
    if texts := digits.spelled_out(distinct):
        days, order = calendar.read(texts, settings.date_order, _complaints(table, name, positions))
        return Time(name, np.append(days, np.nan)[positions], dates=True), f"{name} holds dates in digits{order}."
    # A cutoff is counted as its time is, whatever its own name.
    if counted := digits.counted_days(settings.time if settings.time and name == settings.cutoff else name, values):
        return Time(name, counted[0], dates=True), f"{name} holds dates as {counted[1]}."
    return Time(name, values, dates=False), f"{name} holds numbers, in which later is larger."


def _from_text(table: Table, name: str, text: Any, settings: Settings) -> tuple[Time, str]:
    try:  # ISO without an offset, which is what most long columns hold
        text.slice(0, 100).cast(pa.timestamp("us"))  # a failed cast is slow, so fail early
        return Time(name, _local_days(text.cast(pa.timestamp("us")).to_pandas()), dates=True), ""
    except pa.ArrowInvalid:
        pass
    # However many moments there are, they have few dates and few times of day between them.
    moments, moment_of = cells.encode(text)
    unformatted = digits.day_numbers_among(moments)
    dates, clocks = _split(pc.if_else(np.isnan(unformatted), moments, None))
    (dates, date_of), (clocks, clock_of) = cells.encode(dates), cells.encode(clocks)
    days, how = calendar.read(dates.to_pylist(), settings.date_order, _complaints(table, name, date_of[moment_of]))
    seconds, offsets = _read_clocks(clocks, _complaints(table, name, clock_of[moment_of]))
    local = days[date_of] * DAY_SECONDS + seconds[clock_of]
    if np.isfinite(unformatted).any():
        local = np.where(np.isnan(unformatted), local, unformatted * DAY_SECONDS)
        how += ", some as a spreadsheet's day numbers"
    offsets = offsets[clock_of]
    utc = local - np.nan_to_num(offsets)
    if _mixes_zones(local, offsets):
        local = utc
        how += "; they come from several time zones, so they are put in their true order, and hours are in UTC"
    elif np.nan_to_num(offsets).any():
        how += ", read on the local clock"
    time = Time(name, (local / DAY_SECONDS)[moment_of], dates=True)
    if np.isfinite(offsets).any():
        time = replace(time, utc=(utc / DAY_SECONDS)[moment_of])
    return time, how


def _split(moments: Any) -> tuple[Any, Any]:
    """The dates, and the times of day, which are empty where there is none."""
    marked = pc.replace_substring_regex(moments, _BEFORE_THE_CLOCK, "\x1f\\1", max_replacements=1)
    ended = pc.binary_join_element_wise(marked, pa.scalar("", marked.type), pa.scalar("\x1f", marked.type))
    parts = pc.split_pattern(ended, "\x1f")
    return pc.list_element(parts, 0), pc.list_element(parts, 1)


def _read_clocks(clocks: Any, complain: calendar.Complain) -> tuple[Floats, Floats]:
    """Seconds since midnight, and seconds ahead of UTC, which are NaN where the text does not say."""
    found = pc.extract_regex(clocks, _CLOCK)
    if (row := cells.first(pc.and_(pc.is_null(found), pc.not_equal(clocks, "")))) >= 0:
        raise complain(row, "has no real time of day. Write times like 14:30, 2:30 PM or 14:30:00+01:00.")

    def part(key: str) -> Any:
        return pc.utf8_lower(pc.struct_field(found, key)).fill_null("")

    def number(key: str) -> Floats:
        text = pc.utf8_lpad(pc.replace_substring(part(key), ",", "."), 1, "0")
        return np.asarray(text.cast(pa.float64()))

    def has(key: str, value: str) -> Any:
        return cells.flags(pc.equal(part(key), value))

    hour = np.where(has("half", ""), number("hour"), number("hour") % 12 + 12 * has("half", "pm"))
    ahead = np.where(has("sign", "-"), -1, 1) * (3600 * number("hours_ahead") + 60 * number("minutes_ahead"))
    ahead[has("sign", "") & has("utc", "")] = np.nan
    return 3600 * hour + 60 * number("minute") + number("second"), ahead


def _mixes_zones(local: Floats, offsets: Floats) -> bool:
    """One zone's offset moves by an hour at most, and twice a year."""
    known = np.isfinite(offsets) & np.isfinite(local)
    if not known.any() or not np.ptp(offsets[known]):
        return False
    instants, offsets = local[known] - offsets[known], offsets[known]
    changes = np.count_nonzero(np.diff(offsets[np.argsort(instants, kind="stable")]))
    years = np.ptp(instants) / (365 * DAY_SECONDS)
    return bool(np.ptp(offsets) > SUMMER_TIME_SECONDS or changes > 2 * np.ceil(years))
