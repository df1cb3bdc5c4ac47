"""`coverage`: do quantiles and intervals hold the share of actuals that they claim?"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from regreport.checks.case import Case
from regreport.checks.evidence import Evidence
from regreport.checks.examined import Column, Grouped, Numeric, Region
from regreport.checks.result import CheckResult
from regreport.checks.skips import CONSTANT, FEW_ROWS, FEW_UNITS, FEW_VALUES, NO_LEVEL
from regreport.metrics.intervals import all_intervals
from regreport.schema.checks import Metric
from regreport.schema.findings import Detail, Skip
from regreport.schema.predictions import HORIZON, Bools, Floats
from regreport.settings.limits import MIN_CHECK_ROWS, MIN_LEVEL_ROWS
from regreport.stats.confidence import ONE_SIDED_Z
from regreport.stats.groups import Groups

FAR_TAIL = 0.001  # the level at which few clusters are allowed for
BANDS, BAND_ROWS = 5, 50
# Within groups, 23 nearly identical tests would cost time and power for nothing, so the nearest to these stand in.
LOCAL_INTERVALS, LOCAL_QUANTILES = (0.5, 0.9), (0.05, 0.5, 0.95)
MOVES_WITH = 0.3  # the correlation from which one column shows another's failure again
_NO_TRIALS = 1e-12


@dataclass(frozen=True)
class Breach(Detail):
    """A quantile or an interval, and the share of the actuals that it holds: overall, or in the place and outside."""

    level: float
    is_interval: bool
    observed: Metric
    elsewhere: float | None = None
    assumed: bool = False  # the level is a tool's default, which the user has not confirmed


@dataclass(frozen=True)
class Claim:
    """That `level` of the actuals lie from `low` to `high`. A quantile has no low end."""

    level: float
    low: Floats | None
    high: Floats
    assumed: bool = False  # the level is a tool's default, which the user has not confirmed

    def held(self, actual: Floats) -> tuple[Bools, Bools]:
        """Strictly, and counting ties. Among counts, any share between the two is right."""
        strictly, at_most = actual < self.high, actual <= self.high
        if self.low is None:
            return strictly, at_most
        return strictly & (self.low < actual), at_most & (self.low <= actual)


@dataclass(frozen=True)
class Failure:
    """Where one claim fails most."""

    evidence: Evidence
    claim: Claim
    group: int
    z: float
    least_p: float  # had every actual missed


def columns(case: Case) -> list[Column | None]:
    if not case.forecast.quantiles and not case.forecast.intervals:
        return []
    return [None, *case.columns]


def measure(case: Case, column: Column | None, alpha: float) -> Evidence | Skip:
    if len(case.data) < MIN_CHECK_ROWS:
        return Skip(FEW_ROWS, MIN_CHECK_ROWS)
    if column is None:
        return _overall(case, _claims(case), alpha)
    groups, spans = _tested(case), []
    unjudged: int | None
    if isinstance(column, Numeric):
        bins = column.bins
        spans = bins.bands(min(BANDS, bins.known // BAND_ROWS), least=MIN_LEVEL_ROWS)
        if len(spans) < 2:
            return Skip(FEW_VALUES, 2 * BAND_ROWS) if bins.count > 1 else Skip(CONSTANT)
        groups, unjudged = groups.by(bins.band_of_bin(spans)[bins.codes], len(spans) + 1), len(spans)
    else:
        if case.design.series:
            groups = groups.under(column.groups.dependence)
        elif not column.groups.dependence.clusters:
            groups = groups.under(groups.dependence.without_clusters())
        groups, unjudged = groups.by(column.codes, column.groups.count), column.labels.pooled
    judged = (groups.rows >= MIN_LEVEL_ROWS) & (np.arange(groups.count) != unjudged)
    if not judged.any():
        return Skip(NO_LEVEL, MIN_LEVEL_ROWS)
    if isinstance(worst := _worst(case, _representative(_claims(case)), groups, judged, alpha), Skip):
        return worst
    region = column.region(worst.group) if isinstance(column, Grouped) else column.region(spans[worst.group])
    return _described(case, worst, groups, [region])


def measure_median(case: Case, alpha: float) -> Evidence | Skip:
    """A median is unbiased when half of the actuals fall on each side, wherever their mean lies."""
    return _overall(case, [Claim(0.5, None, case.forecast.centre)], alpha)


def fold_coverage(case: Case, results: list[CheckResult]) -> list[CheckResult]:
    """A place that fails as all rows do is an echo, and so is a column that moves with a stronger finding's."""
    if not results:
        return results
    overall, *local = results
    folded, primaries = [overall], list[CheckResult]()
    for result in sorted(local, key=lambda result: (-round(result.share, 9), result.ref.on != HORIZON)):
        if result.is_real and overall.is_large and not _stands_out(case, result):
            result = result.echoing(overall)
        elif result.is_large and (isinstance(result.column, Numeric) or result.ref.on == HORIZON):
            if cause := next((primary for primary in primaries if _move_together(primary, result)), None):
                result = result.echoing(cause)
            else:
                primaries.append(result)
        folded.append(result)
    return folded


def _stands_out(case: Case, result: CheckResult) -> bool:
    breach = result.measured.detail
    assert isinstance(breach, Breach)
    if breach.elsewhere is None:
        return False
    value, low, high = (end or 0 for end in (breach.observed.value, breach.observed.low, breach.observed.high))
    return abs(value - breach.elsewhere) >= max(high - low, case.settings.thresholds.coverage_gap)


def _move_together(one: CheckResult, other: CheckResult) -> bool:
    assert one.column and other.column
    return bool(abs(np.corrcoef(one.column.codes, other.column.codes)[0, 1]) > MOVES_WITH)


def _tested(case: Case) -> Groups:
    """Metrics take a few cutoffs as given, but one shock to all series is no fault of an interval."""
    return case.everyone.under(case.kept.dependence) if case.design.series else case.everyone


def _claims(case: Case) -> list[Claim]:
    assumed = case.forecast.intervals if case.forecast.assumed_level else {}
    claims = [Claim(level, *ends, level in assumed) for level, ends in all_intervals(case.forecast).items()]
    return claims + [Claim(level, None, quantile) for level, quantile in case.forecast.quantiles.items()]


def _representative(claims: list[Claim]) -> list[Claim]:
    chosen = []
    for is_quantile, targets in ((False, LOCAL_INTERVALS), (True, LOCAL_QUANTILES)):
        if alike := [claim for claim in claims if (claim.low is None) == is_quantile]:
            levels = np.array([claim.level for claim in alike])
            chosen += [alike[i] for i in np.unique(np.abs(levels - np.array(targets)[:, None]).argmin(axis=1))]
    return chosen


def _overall(case: Case, claims: list[Claim], alpha: float) -> Evidence | Skip:
    worst = _worst(case, claims, _tested(case), np.ones(1, dtype=bool), alpha)
    return worst if isinstance(worst, Skip) else _described(case, worst, case.everyone, [])


def _worst(case: Case, claims: list[Claim], groups: Groups, judged: Bools, alpha: float) -> Failure | Skip:
    """The most telling failure of any claim in any group."""
    most_trials = np.full(groups.count, np.inf)
    if groups.dependence.groupings:
        # The few clusters in a tail say little about how alike a cluster's rows are; a split in half says more.
        most_trials = groups.share(case.scaled > np.median(case.scaled), FAR_TAIL)[1]
    tests = len(claims) * int(judged.sum())
    failures = [_test(case, claim, groups, judged, most_trials, tests, alpha) for claim in claims]
    if min(failure.least_p for failure in failures) >= alpha:
        return Skip(FEW_UNITS)
    serious = [failure for failure in failures if (failure.evidence.p or 0) < alpha and failure.evidence.size >= 1]
    worst = min(failures, key=lambda failure: failure.evidence.p or 0)
    # Of the failures that matter, a stated level is the surest, and an interval the easiest to act on.
    worst = max(serious, key=lambda f: (not f.claim.assumed, f.claim.low is not None, f.z), default=worst)
    bound = max(failure.evidence.bound for failure in failures)
    highest = max(failure.evidence.effect_high for failure in failures)
    return replace(worst, evidence=replace(worst.evidence, bound=bound, effect_high=min(highest, 1), share=worst.z))


def _test(case: Case, claim: Claim, groups: Groups, judged: Bools, cap: Floats, tests: int, alpha: float) -> Failure:
    """Binomial tests of one claim in every group."""
    strictly, at_most = claim.held(case.data.actual)
    most, trials = groups.share(at_most, FAR_TAIL)
    least, trials, level = groups.mean(strictly.astype(np.float64)), np.minimum(trials, cap), claim.level
    too_few = special.betainc((1 - most) * trials + _NO_TRIALS, most * trials + 1, 1 - level)
    too_many = special.betainc(least * trials + _NO_TRIALS, np.maximum(1 - least, 0) * trials + 1, level)
    p = np.where(judged, np.minimum(1, 2 * tests * np.minimum(too_few, too_many)), 1)
    gaps = np.maximum(np.maximum(level - most, least - level), 0)
    tail = min(level, 1 - level)
    limit = min(case.settings.thresholds.coverage_gap, tail / 2)
    errors = np.sqrt(level * (1 - level) / np.maximum(trials, 1))
    highest = float((gaps + ONE_SIDED_Z * errors)[judged].max())
    matters = (p < alpha) & (gaps >= limit)
    group = int(np.where(matters, gaps, 0).argmax() if matters.any() else np.where(judged, p, 2).argmin())
    evidence = Evidence(float(p[group]), float(gaps[group]), gaps[group] / limit, highest, highest / limit)
    return Failure(evidence, claim, group, gaps[group] / errors[group], 2 * tests * tail ** trials[judged].max())


def _described(case: Case, failure: Failure, groups: Groups, regions: list[Region]) -> Evidence:
    claim, group = failure.claim, failure.group
    shares = groups.proportion(claim.held(case.data.actual)[1])
    others = groups.total * (np.arange(groups.count) != group)
    elsewhere = float(others @ shares.value / others.sum()) if others.any() else None
    detail = Breach(claim.level, claim.low is not None, shares.metrics()[group], elsewhere, claim.assumed)
    return replace(failure.evidence, harmless=claim.assumed, regions=regions, detail=detail)
