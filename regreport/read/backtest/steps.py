"""Times as whole steps of each series' own calendar."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from regreport.schema.predictions import Floats, Ints
from regreport.wording import words

_DAY = 86_400
_SHORTEST_MONTH = 25  # days between the last working days of two months
_MONTH_END_SLACK = 4  # days by which the stamps of a monthly series wander, from the 28th to the 31st
_HOLIDAY_SHARE = 0.1  # weekdays that no series has are holidays, unless there are more than this
# On a regular calendar, the shortest gap and the usual one are at most this many steps.
_SHORTEST_GAP, _USUAL_GAP = 3, 30


@dataclass(frozen=True)
class Steps:
    """Positions count within a series. A cutoff has that of the last step at or before it, or NaN."""

    times: Floats
    cutoffs: Floats
    step: str  # in words


def count_steps(series: Ints, times: Floats, cutoffs: Floats, *, dates: bool) -> Steps:
    """`times` are finite, and days since 1970 if they are `dates`."""
    position, distinct = pd.factorize(times, sort=True)
    base = series.astype(np.int64) * len(distinct)
    pairs = np.sort(pd.unique(base + position))
    owner, moment = np.divmod(pairs, len(distinct))
    follows = owner[1:] == owner[:-1]

    def gaps(ticks: Floats) -> Floats:
        return np.asarray(np.diff(ticks[moment])[follows])

    if follows.any():
        ticks, cutoff_ticks, unit = _ticks(distinct, gaps(distinct), cutoffs, times, dates=dates)
        between = gaps(ticks).astype(np.int64)
        step = int(np.gcd.reduce(between))
        if 0 < between.min() <= _SHORTEST_GAP * step and np.median(between) <= _USUAL_GAP * step:
            # Weekly series need not share their weekday.
            start = np.zeros(series.max() + 1)
            start[owner] = ticks[moment] % step
            times, cutoffs = ((values - start[series]) // step for values in (ticks[position], cutoff_ticks))
            return Steps(times, cutoffs, _in_words(step, unit))
    # No calendar fits, so the steps are the times that each series has.
    before = np.searchsorted(pairs, base + np.searchsorted(distinct, cutoffs, side="right")) - 1
    ranks = np.searchsorted(pairs, base + position).astype(float)
    return Steps(ranks, np.where(np.isnan(cutoffs), np.nan, before), "the next time that a series has")


def _ticks(
    distinct: Floats, gaps: Floats, cutoffs: Floats, times: Floats, *, dates: bool
) -> tuple[Floats, Floats, str]:
    """The distinct times and the cutoffs as whole numbers of a unit that suits them."""
    if not dates:
        if (distinct % 1 == 0).all():
            return distinct, np.floor(cutoffs), "unit"
        return np.round(distinct * 1e6), np.round(cutoffs * 1e6), "millionth"
    known = np.nan_to_num(cutoffs)
    if _is_monthly(distinct, gaps):
        is_early = _day_of_month(known) < _stamp_days(distinct, times, known)
        return _months(distinct), np.where(np.isnan(cutoffs), np.nan, _months(known) - is_early), "month"
    if gaps.min() == 1 and (gaps % 1 == 0).all() and np.is_busday(_days(distinct)).all():
        holidays = _holidays(np.union1d(_days(distinct), _days(cutoffs[~np.isnan(cutoffs)])))
        counted = [np.busday_count(np.datetime64(0, "D"), _days(t + 1), holidays=holidays) for t in (distinct, known)]
        return counted[0].astype(float), np.where(np.isnan(cutoffs), np.nan, counted[1]), "business day"
    return np.round(distinct * _DAY), np.round(cutoffs * _DAY), "second"


def _is_monthly(distinct: Floats, gaps: Floats) -> bool:
    """Months, quarters or years, as opposed to four weeks or thirty days."""
    if gaps.min() < _SHORTEST_MONTH:
        return False
    is_uneven = np.gcd.reduce(np.round(gaps).astype(np.int64)) < _SHORTEST_MONTH
    return bool(is_uneven or np.ptp(_day_of_month(distinct)) == 0 or (_day_of_month(distinct + 1) == 0).all())


def _stamp_days(distinct: Floats, times: Floats, cutoffs: Floats) -> Floats:
    """The day, from 0, on which the value of each cutoff's month is stamped. An earlier cutoff does not know it."""
    months = _months(cutoffs)
    last_day = pd.DatetimeIndex(_days(cutoffs)).days_in_month.to_numpy() - 1.0
    if (_day_of_month(distinct + 1) == 0).all():
        return np.asarray(last_day)
    if np.ptp(_day_of_month(distinct)) == 0:
        return np.asarray(np.minimum(_day_of_month(times), last_day))
    # Stamps such as last working days wander, so that month's own counts if the data has it.
    nearest = distinct[np.minimum(np.searchsorted(_months(distinct), months), len(distinct) - 1)]
    return np.where(_months(nearest) == months, _day_of_month(nearest), _day_of_month(times) - _MONTH_END_SLACK)


def _holidays(present: NDArray[np.datetime64]) -> NDArray[np.datetime64]:
    """The weekdays that are absent, unless they are too many to be holidays."""
    span = np.arange(present[0], present[-1] + np.timedelta64(1, "D"))
    weekdays = span[np.is_busday(span)]
    absent = np.setdiff1d(weekdays, present)
    return absent if len(absent) <= _HOLIDAY_SHARE * len(weekdays) else absent[:0]


def _days(times: Floats) -> NDArray[np.datetime64]:
    return np.floor(times).astype(np.int64).astype("datetime64[D]")


def _months(times: Floats) -> Floats:
    return _days(times).astype("datetime64[M]").astype(float)


def _day_of_month(times: Floats) -> Floats:
    """From 0."""
    days = _days(times)
    return np.asarray(days - days.astype("datetime64[M]")).astype(float)


def _in_words(step: int, unit: str) -> str:
    """
    >>> _in_words(3, "month"), _in_words(7 * 86400, "second"), _in_words(250_000, "millionth")
    ('3 months', '7 days', '0.25')
    """
    if unit in ("unit", "millionth"):
        return words.exact(step if unit == "unit" else step / 1e6)
    for name, seconds in (("day", _DAY), ("hour", 3600), ("minute", 60)):
        if unit == "second" and step % seconds == 0:
            return words.count(step // seconds, name)
    return words.count(step, unit)
