"""`coverage`: do quantiles and intervals hold the share of actuals that they claim?"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import special

from regreport.checks.case import Case
from regreport.checks.evidence import Evidence, matters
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

    def stands_out(self, least: float) -> bool:
        """Whether the place differs from the other rows by more than chance, and by at least so much."""
        if self.elsewhere is None:
            return False
        value, low, high = (end or 0 for end in (self.observed.value, self.observed.low, self.observed.high))
        return abs(value - self.elsewhere) >= max(high - low, least)


Held = Bools | Floats  # for each row; a fraction where a rank or a tie leaves it open


@dataclass(frozen=True)
class Claim:
    """That an interval holds `level` of the actuals, or a quantile has that share below it."""

    level: float
    is_interval: bool
    held: Callable[[], tuple[Held, Held]]  # strictly, and counting ties; among counts, any share between is right
    assumed: bool = False  # the level is a tool's default, which the user has not confirmed
    shown: Callable[[], Held] | None = None  # what the finding quotes, if not the second of `held`
    halves: Callable[[], tuple[Held, Held]] | None = None  # a claim of its kind at 50%; by default, the error's sign


def _held(actual: Floats, low: Floats | None, high: Floats) -> tuple[Bools, Bools]:
    strictly, at_most = actual < high, actual <= high
    if low is None:
        return strictly, at_most
    return strictly & (low < actual), at_most & (low <= actual)


@dataclass(frozen=True)
class Failure:
    """Where one claim fails most."""

    evidence: Evidence
    claim: Claim
    group: int
    z: float  # the gap in standard errors
    least_p: float  # had every actual missed


def columns(case: Case) -> list[Column | None]:
    if not case.forecast.quantiles and not case.forecast.intervals:
        return []
    return [None, *case.columns]


def measure(case: Case, column: Column | None, alpha: float) -> Evidence | Skip:
    return measure_claims(case, column, _claims(case), alpha)


def measure_claims(case: Case, column: Column | None, claims: list[Claim], alpha: float) -> Evidence | Skip:
    if len(case.data) < MIN_CHECK_ROWS:
        return Skip(FEW_ROWS, MIN_CHECK_ROWS)
    if column is None:
        return _overall(case, claims, alpha)
    groups, spans = tested(case), []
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
    if isinstance(worst := _worst(case, _representative(claims), groups, judged, alpha), Skip):
        return worst
    region = column.region(worst.group) if isinstance(column, Grouped) else column.region(spans[worst.group])
    return _described(case, worst, groups, [region])


def attribute_coverage(case: Case, results: list[CheckResult]) -> list[CheckResult]:
    """A place that fails as all rows do is an echo, and so is a column that moves with a stronger finding's."""
    if not results:
        return results
    overall, *local = results
    attributed, primaries = [overall], list[CheckResult]()
    for result in sorted(local, key=lambda result: (-round(result.share, 9), result.ref.on != HORIZON)):
        if result.is_real and overall.is_large and not _stands_out(case, result):
            result = result.echoing(overall)
        elif result.is_large and (isinstance(result.column, Numeric) or result.ref.on == HORIZON):
            if stronger := next((primary for primary in primaries if _move_together(primary, result)), None):
                result = result.echoing(stronger)
            else:
                primaries.append(result)
        attributed.append(result)
    return attributed


def _stands_out(case: Case, result: CheckResult) -> bool:
    breach = result.measured.detail
    assert isinstance(breach, Breach)
    return breach.stands_out(case.settings.thresholds.coverage_gap)


def _move_together(one: CheckResult, other: CheckResult) -> bool:
    assert one.column and other.column
    return bool(abs(np.corrcoef(one.column.codes, other.column.codes)[0, 1]) > MOVES_WITH)


def cause(case: Case, result: CheckResult, findings: list[CheckResult]) -> CheckResult | None:
    """The checks of the mean test a declared median's coverage too, and also say what a correction would gain."""
    if not _is_checked_as_a_median(case) or not _is_of_the_median(result):
        return None
    return next((found for found in findings if found.column is result.column and found.definition.is_pattern), None)


def cause_of_a_bias(case: Case, bias: CheckResult, findings: list[CheckResult]) -> CheckResult | None:
    """A declared median that is off along with the other quantiles is part of their failure."""
    failures = (found for found in findings if found.column is None and found.definition.family == "coverage")
    return next((found for found in failures if _is_checked_as_a_median(case) and not _is_of_the_median(found)), None)


def _is_checked_as_a_median(case: Case) -> bool:
    return case.forecast.point == "median" and case.loss.shape.level == 0.5


def _is_of_the_median(result: CheckResult) -> bool:
    breach = result.measured.detail
    return isinstance(breach, Breach) and breach.level == 0.5 and not breach.is_interval


def tested(case: Case) -> Groups:
    """All rows, as coverage is tested on them. Series share shocks, so their periods are the units, however few."""
    return case.everyone.under(case.kept.dependence) if case.design.series else case.everyone


def _claims(case: Case) -> list[Claim]:
    assumed = case.forecast.intervals if case.forecast.assumed_level else {}
    actual, intervals, quantiles = case.data.actual, all_intervals(case.forecast), case.forecast.quantiles
    claims = [Claim(level, True, partial(_held, actual, *ends), level in assumed) for level, ends in intervals.items()]
    return claims + [Claim(level, False, partial(_held, actual, None, end)) for level, end in quantiles.items()]


def _representative(claims: list[Claim]) -> list[Claim]:
    chosen = []
    for is_interval, targets in ((True, LOCAL_INTERVALS), (False, LOCAL_QUANTILES)):
        if alike := [claim for claim in claims if claim.is_interval == is_interval]:
            levels = np.array([claim.level for claim in alike])
            chosen += [alike[i] for i in np.unique(np.abs(levels - np.array(targets)[:, None]).argmin(axis=1))]
    return chosen


def _overall(case: Case, claims: list[Claim], alpha: float) -> Evidence | Skip:
    worst = _worst(case, claims, tested(case), np.ones(1, dtype=bool), alpha)
    return worst if isinstance(worst, Skip) else _described(case, worst, case.everyone, [])


def _worst(case: Case, claims: list[Claim], groups: Groups, judged: Bools, alpha: float) -> Failure | Skip:
    """The most telling failure of any claim in any group."""
    most_trials = dict.fromkeys((claim.halves for claim in claims), np.full(groups.count, np.inf))
    for halves in most_trials if groups.dependence.groupings else ():
        # The few clusters in a tail say little about how alike a cluster's rows are; a split in half says more.
        most_trials[halves] = groups.share(halves()[1] if halves else case.scaled > np.median(case.scaled), FAR_TAIL)[1]
    tests = len(claims) * int(judged.sum())
    failures = [_test(case, claim, groups, judged, most_trials[claim.halves], tests, alpha) for claim in claims]
    if min(failure.least_p for failure in failures) >= alpha:
        return Skip(FEW_UNITS)
    serious = [failure for failure in failures if matters(failure.evidence, alpha)]
    worst = min(failures, key=lambda failure: failure.evidence.p or 0)
    # Of the failures that matter, a stated level is the surest, and an interval the easiest to act on.
    worst = max(serious, key=lambda f: (not f.claim.assumed, f.claim.is_interval, f.z), default=worst)
    bound = max(failure.evidence.bound for failure in failures)
    highest = max(failure.evidence.effect_high for failure in failures)
    return replace(worst, evidence=replace(worst.evidence, bound=bound, effect_high=min(highest, 1), share=worst.z))


def _test(case: Case, claim: Claim, groups: Groups, judged: Bools, cap: Floats, tests: int, alpha: float) -> Failure:
    """Binomial tests of one claim in every group."""
    strictly, at_most = claim.held()
    most, trials = groups.share(at_most, FAR_TAIL)
    least = most if strictly is at_most else groups.mean(strictly.astype(np.float64))
    trials, level = np.minimum(trials, cap), claim.level
    too_few = special.betainc((1 - most) * trials + _NO_TRIALS, most * trials + 1, 1 - level)
    too_many = special.betainc(least * trials + _NO_TRIALS, np.maximum(1 - least, 0) * trials + 1, level)
    p = np.where(judged, np.minimum(1, 2 * tests * np.minimum(too_few, too_many)), 1)
    gaps = np.maximum(np.maximum(level - most, least - level), 0)
    tail = min(level, 1 - level)
    limit = min(case.settings.thresholds.coverage_gap, tail / 2)
    errors = np.sqrt(level * (1 - level) / np.maximum(trials, 1))
    highest = float((gaps + ONE_SIDED_Z * errors)[judged].max())
    serious = (p < alpha) & (gaps >= limit)
    group = int(np.where(serious, gaps, 0).argmax() if serious.any() else np.where(judged, p, 2).argmin())
    evidence = Evidence(float(p[group]), float(gaps[group]), gaps[group] / limit, highest, highest / limit)
    return Failure(evidence, claim, group, gaps[group] / errors[group], 2 * tests * tail ** trials[judged].max())


def _described(case: Case, failure: Failure, groups: Groups, regions: list[Region]) -> Evidence:
    claim, group = failure.claim, failure.group
    shares = groups.proportion(claim.shown() if claim.shown else claim.held()[1])
    others = groups.total * (np.arange(groups.count) != group)
    elsewhere = float(others @ shares.value / others.sum()) if others.any() else None
    detail = Breach(claim.level, claim.is_interval, shares.metrics()[group], elsewhere, claim.assumed)
    return replace(failure.evidence, harmless=claim.assumed, regions=regions, detail=detail)
