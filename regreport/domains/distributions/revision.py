"""What a distribution changes in the other checks' findings, and they in those of `coverage`."""

from dataclasses import replace

import numpy as np

from regreport.audit import privacy
from regreport.checks.case import Case, pattern_limit
from regreport.checks.definition import Checks
from regreport.checks.diagnose import diagnose
from regreport.checks.evidence import Evidence, is_real
from regreport.checks.examined import Examined, Numeric
from regreport.checks.model.baseline import RivalConstant
from regreport.checks.prepare import prepare
from regreport.checks.priority import STATUSES
from regreport.checks.result import CheckResult
from regreport.checks.spread.coverage import measure_claims
from regreport.checks.spread.gross import distances_of, informative_rows
from regreport.domains.distributions import wording
from regreport.domains.distributions.predictive import Ensemble
from regreport.domains.distributions.stated import Stated, claims_of
from regreport.schema.predictions import Floats
from regreport.stats.arrays import divide
from regreport.stats.tails import FAR

SLIGHT_NOISE = 0.25  # of the size at which a pattern matters; less noise in a mean of draws cannot make one
MOSTLY_NOISE = 0.5  # a pattern keeps less than this share of its size, once the noise is allowed for
WEAKER = 10  # or its p-value grows so many times, and is no longer significant
FORETOLD = 4  # stated standard deviations, within which a large miss is no surprise
BANDS = 10


def revise(case: Case, results: list[CheckResult], checks: Checks, stated: Stated) -> list[CheckResult]:
    revised = [_if_foretold(case, result, stated) for result in _without_noise(case, results, checks, stated)]
    # An echo of a finding that is gone stands for itself.
    gone = {old.ref for old, new in zip(results, revised, strict=True) if old.is_large and not new.is_large}
    revised = [replace(result, echo_of=None) if result.echo_of in gone else result for result in revised]
    revised = _as_echoes(case, revised, stated)
    return sorted(revised, key=lambda result: (STATUSES.index(result.status), bool(result.echo_of)))


def _excused(result: CheckResult, excuse: str) -> CheckResult:
    return replace(result, status="minor", excuse=excuse)


def _is_of_the_mean(result: CheckResult) -> bool:
    return result.is_large and (result.definition.is_pattern or result.kind in ("headroom", "unexamined"))


def _without_noise(case: Case, results: list[CheckResult], checks: Checks, stated: Stated) -> list[CheckResult]:
    """The checks run again with the pooled mean as the prediction, where right draws show no pattern of any kind."""
    if case.flat or stated.noise < SLIGHT_NOISE * pattern_limit(case):
        return results
    results = [_against_a_constant(case, result, stated) for result in results]
    if not any(map(_is_of_the_mean, results)):
        return results
    forecast = replace(case.forecast, centre=stated.pooled[case.forecast.name].bins.values)
    gaps, least = {column.name: column.labels for column in case.gaps}, privacy.least_rows(case.settings)
    time = case.time.bins if case.time else None
    examined = Examined([column.bins for column in case.features], gaps, time, case.periods, least)
    pooled = {r.ref: r for r in diagnose(prepare(case.data, case.split, examined, forecast, case.criteria), checks)}

    def revised(result: CheckResult) -> CheckResult:
        fair = pooled.get(result.ref)
        if not _is_of_the_mean(result) or fair is None or fair.is_large or fair.status == "skipped":
            return result
        is_halved = fair.measured.effect < MOSTLY_NOISE * result.measured.effect
        is_gone = not fair.is_real and (fair.measured.p or 0) > WEAKER * (result.measured.p or 0)
        if not (is_halved or is_gone):
            return result
        if fair.status == "inconclusive" and result.definition.required:  # what hides in the noise is not ruled out
            return replace(fair, column=result.column)
        return _excused(result, wording.noise_of_a_mean(stated.draws))

    found = list(map(revised, results))
    standing = {result.ref for result in found if result.is_large}
    return [old if old.echo_of in standing else new for old, new in zip(results, found, strict=True)]


def _against_a_constant(case: Case, result: CheckResult, stated: Stated) -> CheckResult:
    """A mean of few draws may lose to a constant by its noise alone. That leaves the model unproven."""
    if not (result.is_large and isinstance(result.measured.detail, RivalConstant)):
        return result
    assert isinstance(stated.predictive, Ensemble)
    groups, actual, draws = case.kept, case.data.actual, stated.predictive.draws
    gain = groups.average((actual - groups.mean(actual)) ** 2 - case.residual**2 + draws.sd**2 / draws.count)
    return replace(result, status="inconclusive", echo_of=None) if gain.interval().high[0] > 0 else result


def _if_foretold(case: Case, result: CheckResult, stated: Stated) -> CheckResult:
    """Large misses are no surprise where the model gave those rows a large spread."""
    if result.kind != "outliers" or not result.is_large:
        return result
    far, predictive = case.gross, stated.predictive
    if not far.any():
        far = distances_of(case.misses, informative_rows(case.data.actual, case.exact)) >= FAR
    unforeseen = far & (np.abs(predictive.error) > FORETOLD * predictive.sd)
    if isinstance(predictive, Ensemble):
        unforeseen &= (predictive.pit.low == 0) | (predictive.pit.high == 1)
    squares = case.data.weight * case.residual**2
    matter = squares @ unforeseen >= case.settings.thresholds.outlier_share * squares.sum()
    return result if matter else _excused(result, wording.FORETOLD)


def _as_echoes(case: Case, results: list[CheckResult], stated: Stated) -> list[CheckResult]:
    """A failure of coverage echoes the patterns in the mean, if it goes once the distributions are moved by them."""
    patterns = [result for result in results if result.is_primary and result.definition.is_pattern]
    if not patterns or not any(result.kind == "coverage" and result.is_primary for result in results):
        return results
    predictive, echoes = stated.predictive, {}
    spread = np.sqrt(predictive.implied_squares)
    # The mean may be off in proportion to the stated spread, or on the model's error scale.
    for divisor in (spread, np.ones(len(spread)) if case.forecast.lognormal else case.scale.divisor):
        shift = divide(_fitted(case, patterns, divide(predictive.error, divisor)) * divisor, spread)
        claims = claims_of(predictive.pit.shifted(shift), stated.levels)
        for result in (r for r in results if r.kind == "coverage" and r.is_primary and r.ref not in echoes):
            alpha = case.settings.thresholds.alpha / result.penalty
            left = measure_claims(case, result.column, claims, alpha)
            if isinstance(left, Evidence) and not (is_real(left, alpha) and left.size >= 1):
                echoes[result.ref] = next((p for p in patterns if p.column is result.column), patterns[0])
    return [r.echoing(cause) if (cause := echoes.get(r.echo_of or r.ref)) else r for r in results]


def _fitted(case: Case, patterns: list[CheckResult], errors: Floats) -> Floats:
    """Their means by band or level, along each pattern's column in turn."""
    fitted = np.zeros(len(errors))
    for column in dict.fromkeys(pattern.column for pattern in patterns):
        groups = column.groups if column else case.kept
        if isinstance(column, Numeric):
            bands = column.bins.bands(BANDS)
            groups = groups.by(column.bins.band_of_bin(bands)[column.codes], len(bands) + 1)
        fitted += groups.per_row(groups.mean(errors - fitted))
    return fitted
