"""The rows by calendar period."""

import math
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from regreport.audit import privacy
from regreport.schema.predictions import MISSING_LABEL, Floats, Labels, Predictions
from regreport.settings.declared import Settings
from regreport.stats.rounding import MINUTES_A_DAY
from regreport.wording import words

LEAST_PERIODS = 6
MOST_PERIODS = 400  # where a few times lie far from all the others

# For times in order, a number that is the same within each period; and the name of the period with such a number.
Unit = tuple[Floats, Callable[[float], str]]


def periods_of(data: Predictions, settings: Settings) -> Labels | None:
    """By the coarsest unit that gives six periods or, if none does, that gives as many as any."""
    # Periods that are set beside the levels of the same column would give the pooled ones away.
    if data.time is None or (settings.aggregate_only and data.time.name in data.segments):
        return None
    times = np.unique(data.time.values)
    times = times[np.isfinite(times)]
    if len(times) < 2:
        return None
    firsts, names = np.zeros(1, dtype=np.intp), list[str]()
    for numbers, name in _calendar(times) if data.time.dates else _round_steps(times):
        starts = np.flatnonzero(np.diff(numbers, prepend=-np.inf))
        if len(firsts) < len(starts) <= MOST_PERIODS:
            firsts, names = starts, [name(number) for number in numbers[starts].tolist()]
        if len(starts) >= min(LEAST_PERIODS, len(times)):
            break
    if not names:
        return None
    codes = np.searchsorted(times[firsts], data.time.values, "right") - 1
    if (undated := ~np.isfinite(data.time.values)).any():
        codes, names = np.where(undated, len(names), codes), [*names, MISSING_LABEL]
    labels = Labels(codes.astype(np.int32), names)
    return privacy.pool_small(labels) if settings.aggregate_only else labels


def _calendar(days: Floats) -> Iterator[Unit]:
    minutes = np.round(days * MINUTES_A_DAY * 60) // 60
    whole_days = minutes // MINUTES_A_DAY
    months = whole_days.astype(np.int64).astype("datetime64[D]").astype("datetime64[M]").astype(np.float64)
    yield months // 12, lambda year: f"{1970 + year:.0f}"
    yield months // 3, lambda quarter: f"{1970 + quarter // 4:.0f} Q{1 + quarter % 4:.0f}"
    yield months, lambda month: f"{1970 + month // 12:.0f}-{1 + month % 12:02.0f}"
    yield (whole_days + 3) // 7, lambda week: f"week of {words.moment(7 * week - 3)}"  # 1970 began on a Thursday
    yield whole_days, words.moment
    for length in (60, 1):
        yield minutes // length * length, lambda at: str(np.datetime64(int(at), "m")).replace("T", " ")


def _round_steps(times: Floats) -> Iterator[Unit]:
    """Steps of 5, 2 and 1 times a power of ten. A period that can hold only one of the times is named by it."""
    largest, whole = math.ceil(math.log10(times[-1] - times[0])), bool((times % 1 == 0).all())
    for step in (digit * 10.0**power for power in range(largest, largest - 12, -1) for digit in (5, 2, 1)):
        numbers = np.floor(np.round(times / step, 9))
        if (whole and step <= 1) or np.diff(numbers).all():
            yield times, words.exact
        else:
            yield numbers, partial(_range_name, step)


def _range_name(step: float, number: float) -> str:
    return f"{words.exact(number * step)} to under {words.exact((number + 1) * step)}"
