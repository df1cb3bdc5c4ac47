"""`bias`: is the model off on average?"""

from dataclasses import dataclass, replace

import numpy as np

from regreport.checks.case import Case
from regreport.checks.evidence import Evidence, is_real, matters
from regreport.checks.examined import Region
from regreport.checks.mean.corrections import Correction
from regreport.checks.skips import FEW_UNITS, ONE_SLOPE, SAME_ERROR
from regreport.schema.checks import Check, Metric
from regreport.schema.findings import Detail, Skip
from regreport.schema.predictions import Floats
from regreport.settings.declared import Settings
from regreport.stats.confidence import ALPHA, ONE_SIDED_Z
from regreport.stats.estimates import Estimate
from regreport.stats.groups import Groups

GROSS_BIAS = 0.1  # of the mean actual; a model with more is not chosen, whatever its scores
LEAST_ROWS_FOR_SIDES = 100
EVEN_SIDES, UNEVEN_SIDES = 0.05, 0.12  # the share above less the share below; between these, noise decides


@dataclass(frozen=True)
class Bias(Detail):
    """What is ruled out: a mean beyond ±`farthest` on the error scale, which is ±`share` of the mean actual."""

    farthest: float
    share: float | None
    in_total: bool = True  # the plain mean residual shows it too
    in_rows: bool = True  # the mean on the error scale shows it too
    correction: Correction | None = None  # the one that the gain assumes
    mean_error: Metric | None = None  # the metric, if its interval excludes 0 and yet the check finds no problem
    like_medians: bool = False  # the mean error is not 0, but the median one may be


@dataclass(frozen=True)
class Offset:
    """A mean error with its test. `limit` is the size that matters, and `level` the mean actual."""

    estimate: Estimate
    variance: float
    level: float
    limit: float

    @property
    def value(self) -> float:
        return float(self.estimate.value[0])


def measure(case: Case, column: None, alpha: float) -> Evidence | Skip:
    if case.obstacle:
        return case.obstacle
    if case.exact[case.kept.weight > 0].all():
        return Skip(SAME_ERROR)
    signal, level = (case.slopes.nearest_zero(case.kept), np.inf) if case.slopes else (case.scaled, case.mean_actual)
    scaled = _offset(case, signal, level)
    if np.isnan(scaled.estimate.error[0]):
        return Skip(FEW_UNITS)
    if case.slopes:
        return _weigh(scaled, looks=1) if scaled.limit else Skip(ONE_SLOPE)
    evidence = _beside_the_metric(case, _test(case, scaled, alpha), alpha)
    assert isinstance(evidence.detail, Bias)
    if is_real(evidence, alpha) and not case.settings.loss and _are_like_medians(case):
        return replace(evidence, detail=replace(evidence.detail, like_medians=True))
    return evidence


def _are_like_medians(case: Case) -> bool:
    """Whether half the actuals lie on each side: overall, and of low and of high predictions. Ties count for either."""
    if case.kept.rows[0] < LEAST_ROWS_FOR_SIDES:
        return False
    bins, signs = case.prediction.bins, np.sign(case.residual) * ~case.exact
    halves = bins.bands(2)
    by_half = case.kept.by(bins.band_of_bin(halves)[bins.codes], len(halves))

    def are_even(groups: Groups, most: float) -> bool:
        sides = groups.average(signs)
        uneven = np.abs(sides.value) - groups.mean(case.exact.astype(np.float64))
        return bool((uneven <= np.clip(2.5 * np.nan_to_num(sides.error), EVEN_SIDES, most)).all())

    return are_even(case.kept, UNEVEN_SIDES) and are_even(by_half, 1)


def _beside_the_metric(case: Case, evidence: Evidence, alpha: float) -> Evidence:
    """The metric's interval is not corrected for the other checks, and includes any gross errors.

    So it can exclude 0 where the test finds nothing. If that mean error is also large, a bias is not ruled out.
    """
    metric, detail = _clear_metric(case), evidence.detail
    assert isinstance(detail, Bias)
    if not metric or matters(evidence, alpha):
        return evidence
    evidence = replace(evidence, detail=replace(detail, mean_error=metric))
    return replace(evidence, suspected=True, bound=max(evidence.bound, 1.0)) if shows_in_the_metric(case) else evidence


def shows_in_the_metric(case: Case) -> bool:
    """Whether the mean error that the report prints is large, with an interval that excludes 0."""
    if not (metric := _clear_metric(case)):
        return False
    level = float(case.everyone.mean(case.data.actual)[0]) if np.isfinite(case.mean_actual) else np.inf
    return abs(metric.value or 0) >= _limit(case, float(case.everyone.mean(case.residual**2)[0]), level)


def _clear_metric(case: Case) -> Metric | None:
    metric = None if case.slopes else case.mean_error
    return metric if metric and ((metric.low or 0) > 0 or (metric.high or 0) < 0) else None


def _test(case: Case, scaled: Offset, alpha: float) -> Evidence:
    if case.scale.kind == "absolute":
        return _weigh(scaled, looks=1)
    # "Overall" is also a claim about the total, which the largest rows decide. So the total is tested too, and a bias
    # on the error scale matters only if the total does not rule it out.
    level = float(case.kept.mean(case.data.actual)[0]) if np.isfinite(case.mean_actual) else np.inf
    total = _offset(case, case.residual, level)
    of_total = _weigh(total, looks=2, in_rows=False)
    ends = total.estimate.interval(2 * ALPHA)
    possible = float(ends.high[0] if scaled.value > 0 else -ends.low[0])
    in_total = bool(total.value * scaled.value > 0 and total.estimate.p_value()[0] < ALPHA)
    of_rows = replace(
        _weigh(scaled, looks=2, in_total=in_total),
        size=min(abs(scaled.value) / scaled.limit, max(possible, 0) / total.limit),
    )
    return of_total if matters(of_total, alpha) and not matters(of_rows, alpha) else of_rows


def _offset(case: Case, errors: Floats, level: float) -> Offset:
    estimate = case.kept.average(errors, skewed=True)
    variance = float(case.kept.mean((errors - estimate.value) ** 2)[0])
    return Offset(estimate, variance, level, _limit(case, variance + float(estimate.value[0]) ** 2, level))


def _limit(case: Case, mean_square: float, level: float) -> float:
    thresholds = case.settings.thresholds
    return float(min((thresholds.pattern_share * mean_square) ** 0.5, thresholds.bias_share * level))


def _weigh(offset: Offset, looks: int, *, in_total: bool = True, in_rows: bool = True) -> Evidence:
    """`looks` is the number of tests of the bias, for which the p-value is corrected."""
    farthest = float(offset.estimate.farthest()[0])
    effect = offset.value**2 / (offset.value**2 + offset.variance)
    return Evidence(
        p=min(1.0, looks * float(offset.estimate.p_value()[0])),
        effect=effect,
        size=abs(offset.value) / offset.limit,
        effect_high=farthest**2 / (farthest**2 + offset.variance),
        bound=farthest / offset.limit,
        share=effect,
        regions=[Region([])],
        enough=float(2 * ONE_SIDED_Z * offset.estimate.error[0] / offset.limit) ** 2,
        detail=Bias(farthest, farthest / offset.level if np.isfinite(offset.level) else None, in_total, in_rows),
    )


def is_gross(check: Check, settings: Settings) -> bool:
    """A declared loss already counts what a bias costs."""
    if not check.places or check.places[0].shift or settings.loss:
        return False
    share = check.places[0].scaled_share
    return abs(share) >= GROSS_BIAS if share is not None else (check.effect or 0) >= GROSS_BIAS
