"""Errors that repeat with a weekly, yearly or other cycle, which a correlation at lag 1 can miss entirely."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import special

from regreport.checks.evidence import Evidence
from regreport.schema.findings import Detail
from regreport.schema.predictions import Floats, Ints
from regreport.stats.arrays import divide, sum_by
from regreport.stats.lags import PeriodSums
from regreport.stats.splines import SINGULAR

HOURS, WEEKDAYS, MONTHS = 24, 7, 12
DAYS_A_YEAR = 365
STEP_LENGTHS = (4, WEEKDAYS, MONTHS, HOURS, 52)  # for a time that is a plain number
YEARS = (1800, 2200)  # plain numbers in this range are years, which have no cycle
LEAST_CYCLES = 4


@dataclass(frozen=True)
class Cycle(Detail):
    phase: Literal["hour", "weekday", "month", "steps"]
    length: int


def find_cycle(by_period: PeriodSums, dates: bool, limit: float) -> Evidence | None:
    """The clearest cycle, by an F test of the periods' means. It pays for the other cycles, and for the lag."""
    means, precision = divide(by_period.totals, by_period.weights), divide(by_period.weights**2, by_period.squares)
    cycles = list(_cycles(by_period.times, dates=dates))
    found = []
    for cycle, phase in cycles:
        sizes = sum_by(phase, precision)
        fitted = divide(sum_by(phase, precision * means), sizes)[phase]
        df, spare = np.count_nonzero(sizes) - 1, np.count_nonzero(precision) - np.count_nonzero(sizes)
        between = precision @ (fitted - np.average(means, weights=precision)) ** 2
        if df < 1 or spare < (LEAST_CYCLES - 1) * (df + 1) or not between:
            continue
        statistic = between / df / max(precision @ (means - fitted) ** 2 / spare, SINGULAR * between)
        p = min(1.0, 2 * len(cycles) * float(special.fdtrc(df, spare, statistic)))
        explained = between / precision.sum() * max(0, 1 - 1 / statistic)
        share = min(1.0, float(explained / by_period.variance))
        found.append(Evidence(p, share, share / limit, share=share, detail=cycle))
    return min(found, key=lambda evidence: evidence.p or 0, default=None)


def _cycles(times: Floats, *, dates: bool) -> Iterator[tuple[Cycle, Ints]]:
    """Each period's place in each cycle that is at least two steps long."""
    step = float(np.median(np.diff(times)))
    if dates:
        days = np.floor(times).astype(np.int64)
        if step <= 1 / 2:
            yield Cycle("hour", HOURS), np.floor(((times - days) * HOURS).round(6)).astype(np.int64)
        if step <= WEEKDAYS / 2:
            yield Cycle("weekday", WEEKDAYS), days % WEEKDAYS
        if step <= DAYS_A_YEAR / 2 and np.ptp(times) >= 2 * DAYS_A_YEAR:
            yield Cycle("month", MONTHS), days.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64) % MONTHS
    elif not (YEARS[0] <= times[0] and times[-1] <= YEARS[1] and step >= 1):
        steps = np.round((times - times[0]) / step)
        for length in STEP_LENGTHS:
            yield Cycle("steps", length), (steps % length).astype(np.int64)
