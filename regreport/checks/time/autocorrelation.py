"""`autocorrelation`: does one period's error foretell the next?

Of forecasts of several steps, only errors whose windows do not overlap are judged: the others are correlated by design.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from regreport.checks.case import Case, unusable
from regreport.checks.evidence import Evidence, is_real, matters
from regreport.checks.examined import Numeric
from regreport.checks.time.cycles import find_cycle
from regreport.schema.findings import Detail, Skip
from regreport.schema.predictions import Floats
from regreport.stats.arrays import divide, sum_by
from regreport.stats.confidence import ONE_SIDED_Z
from regreport.stats.lags import MIN_PAIRS, Correlation, PeriodSums, across_periods, within_series
from regreport.stats.persistence import winsorised

_LEAST_SHARE = 1e-12
_STRETCHES = 120

CYCLE_MARGIN = 1.25  # a near tie goes to the lag, which is the simpler account
_FEW_PERIODS = "There are too few distinct times for any correlation to be significant; it takes over {needs}."
_FEW_CUTOFFS = "Errors whose windows overlap are correlated by design, and too few others are left to judge."


@dataclass(frozen=True)
class Lag(Detail):
    within_series: bool
    of_means: bool  # a period has several rows
    horizon: int | None = None  # with horizons, only the forecasts so many steps ahead are judged


def measure(case: Case, column: Numeric, alpha: float) -> Evidence | Skip:
    if skip := unusable(case, column):
        return skip
    assert case.periods is not None
    weight, clusters, design = case.kept.weight, case.data.clusters, case.design
    horizon = None if design.horizon is None else int(design.horizon.min())
    too_few = Skip(_FEW_PERIODS, MIN_PAIRS) if horizon is None else Skip(_FEW_CUTOFFS)
    judged = design.separate_rows()
    if judged is None:
        values = winsorised(case.signal.values, weight)
    else:
        weight, values = weight * judged, np.zeros(len(weight))
        if not weight.any():
            return too_few
        values[judged] = winsorised(case.signal.values[judged], weight[judged])
    by_period = period_sums(case, values, weight)
    found = [(across_periods(by_period), Lag(False, by_period.of_means, horizon))]
    if clusters is not None:
        full_data = case.data.full_data
        drawn = weight * full_data.evenly_drawn if full_data else weight  # the others have no neighbours
        found.append((within_series(case.periods, clusters, values, drawn), Lag(True, False, horizon)))
    lags = [(lag, detail) for lag, detail in found if lag]
    # With few pairs, even a correlation of 1 would not be significant.
    if not any(_p_value(replace(lag, value=1.0), len(lags)) < alpha for lag, _ in lags):
        return too_few
    weighed = [_weigh(case, lag, detail, len(lags)) for lag, detail in lags]
    best = max(weighed, key=lambda evidence: (is_real(evidence, alpha), evidence.size))
    best = replace(best, bound=max(evidence.bound for evidence in weighed))
    # A smooth season also makes each error like the last, so it is named if it explains clearly more.
    cycle = find_cycle(by_period, column.bins.dates, case.settings.thresholds.pattern_share)
    if cycle and matters(cycle, alpha) and (not matters(best, alpha) or cycle.share > CYCLE_MARGIN * best.share):
        best = cycle
    # Runs of ties, such as days without a sale, may persist although no other prediction would do better.
    return replace(best, harmless=bool(case.slopes and case.slopes.has_many_ties))


def _p_value(lag: Correlation, tests: int) -> float:
    return min(1.0, tests * 2 * float(special.stdtr(lag.df, -abs(lag.value) / lag.error)))


def _weigh(case: Case, lag: Correlation, detail: Lag, tests: int) -> Evidence:
    # With many rows a period, a faint common wobble can be highly correlated and still foretell almost nothing.
    thresholds = case.settings.thresholds
    limit = max(thresholds.autocorrelation, (thresholds.pattern_share / max(lag.variance_share, _LEAST_SHARE)) ** 0.5)
    size = abs(lag.value)
    highest = size + ONE_SIDED_Z * lag.error
    share = size * size * lag.variance_share
    return Evidence(
        _p_value(lag, tests), lag.value, size / limit, min(highest, 1), highest / limit, share, detail=detail
    )


def period_sums(case: Case, values: Floats, weight: Floats) -> PeriodSums:
    """`values` are centred. Where the rows are a sample, the sums are still those of all rows."""
    periods, full_data = case.periods, case.data.full_data
    assert periods is not None
    variance = float(np.average(values * values, weights=weight))
    if full_data is None or case.slopes or case.scale.kind == "series":  # only the sample has slopes, or series' scales
        weights = periods.sums(weight)
        of_means = np.count_nonzero(weight) > np.count_nonzero(weights)
        sums = periods.sums(weight * values), weights, periods.sums(weight * weight)
        return PeriodSums(periods.times, *sums, variance, float(weight.sum()), bool(of_means))
    own = full_data.over_time[case.forecast.name]
    totals = own.scaled - own.weight * _corrected(case, own.times)
    totals -= own.weight * totals.sum() / own.weight.sum()
    return PeriodSums(own.times, totals, own.weight, own.squares, variance, own.weight.sum(), bool(own.rows.max() > 1))


def _corrected(case: Case, times: Floats) -> Floats:
    """What stronger findings have taken out of the errors around each time, as the sample shows it."""
    assert case.periods is not None
    periods, weight = case.periods, case.kept.weight
    stretch = np.arange(periods.count) * min(periods.count, _STRETCHES) // periods.count
    weights, taken = (sum_by(stretch, periods.sums(weight * v)) for v in (1.0, case.scaled - case.signal.values))
    centres = sum_by(stretch, periods.times) / np.bincount(stretch)
    return np.asarray(np.interp(times, centres, divide(taken, weights)))
