"""Which findings in the mean explain which others, and what correcting each would gain."""

from dataclasses import replace

import numpy as np

from regreport.checks.attribution import Attributed, attribute
from regreport.checks.case import Case, Signal
from regreport.checks.examined import Column
from regreport.checks.mean import corrections
from regreport.checks.mean.bias import Bias
from regreport.checks.result import CheckResult
from regreport.schema.predictions import Floats
from regreport.stats.quantiles import median

LOCAL_BIAS = 1 / 3  # a pattern is the cause of a bias if the typical row has less than this share of that bias


def attribute_columns(case: Case, results: list[CheckResult], pocket: CheckResult | None = None) -> Attributed:
    """A bias is corrected first, since predictions that are all 10% too low also show as a slope."""
    bias, others = _bias_and_others(results)
    first = [result for result in (bias, pocket) if result and result.is_large]
    found = attribute(case, others, _correct, first, {result.ref for result in others if result.definition.is_pattern})
    return Attributed([bias, *found.results], found.remainder)


def _bias_and_others(results: list[CheckResult]) -> tuple[CheckResult, list[CheckResult]]:
    (bias,) = (result for result in results if result.is_overall)
    return bias, [result for result in results if result is not bias]


def add_pocket(case: Case, results: list[CheckResult], found: Attributed, pocket: CheckResult) -> Attributed:
    """A pocket comes first if it explains more than any single column, whose patterns may then be its echoes."""
    if not pocket.is_large:
        return Attributed([*found.results, pocket], found.remainder)
    fitted = _pattern(case, pocket)
    share = float((case.kept.weight * fitted) @ fitted) / case.signal.reference
    _, others = _bias_and_others(found.results)
    if all(share > result.share for result in others if result.is_primary and result.definition.is_pattern):
        pocket = replace(pocket, share=max(share, pocket.share))
        found = attribute_columns(case, results, pocket)
    else:  # it gains only what the single columns leave
        pocket = replace(pocket, gain=gain_of(found.remainder, pocket, with_bias=False), remaining=0.0)
    # A pocket is often the end of a smooth interaction, so its whole grid is taken out.
    left, grid = found.remainder, pocket.measured.regions[0].codes
    assert grid is not None
    return Attributed([*found.results, pocket], left.corrected(corrections.by_codes(left, grid), []))


def settle(case: Case, results: list[CheckResult]) -> list[CheckResult]:
    """The results, the largest share of the squared error first, each finding with its gain."""
    bias, others = _bias_and_others(results)
    bias_share = bias.share if bias.is_real else 0.0
    patterns = [replace(result, share=result.share * (1 - bias_share)) for result in others]
    patterns.sort(key=lambda result: -result.share)
    primaries = [result for result in patterns if result.is_primary and result.definition.is_pattern]
    suspects = [primary for primary in primaries if bias.is_large and primary.gain is None]
    if cause := next((suspect for suspect in suspects if _is_the_cause(case, suspect, bias)), None):
        bias = bias.echoing(cause)
    settled, unbiased = [], case
    if case.slopes and bias.is_primary and primaries:
        unbiased = corrections.without_bias(case, [])
    for result in (bias, *patterns):
        if result is bias and bias.is_primary:
            result = _with_correction(case, bias)
        elif result is cause:
            result = replace(result, gain=gain_of(case, result, with_bias=True), share=result.share + bias_share)
        elif result.gain is None and any(result is primary for primary in primaries):
            result = replace(result, gain=gain_of(unbiased, result, with_bias=False))
        elif result.echo_of == bias.ref:
            result = result.echoing(bias)
        settled.append(result)
    return sorted(settled, key=lambda result: -round(result.share, 9))


def _with_correction(case: Case, bias: CheckResult) -> CheckResult:
    detail = bias.measured.detail
    assert isinstance(detail, Bias)
    if not (found := corrections.of_the_bias(case)):
        return bias
    correction, gain = found
    return replace(bias, gain=gain, evidence=replace(bias.measured, detail=replace(detail, correction=correction)))


def _correct(case: Case, primary: CheckResult, columns: list[Column]) -> Case:
    if primary.is_overall:
        return corrections.without_bias(case, columns)
    if primary.column and primary.definition.correction == "line" and primary.column not in columns:
        # No curve is real here, and a spline's freedom could take in what another column explains.
        return case.corrected(corrections.along(case, primary.column, straight=True), columns)
    return case.corrected(_pattern(case, primary), columns)


def residuals_left(case: Case, results: list[CheckResult]) -> Case:
    """The case with its residuals as the signal again, less their trend along each column that has a finding."""
    columns = list(dict.fromkeys(r.column for r in results if r.is_large and r.definition.is_pattern and r.column))
    case = replace(case, slopes=None, signal=Signal.of(case.scaled, case.kept, columns[:1]))
    for position, column in enumerate(columns, 1):
        case = case.corrected(corrections.along(case, column), columns[position : position + 1])
    return case


def _pattern(case: Case, primary: CheckResult) -> Floats:
    if primary.measured.fitted is not None:
        return primary.measured.fitted
    if primary.column is None:
        return corrections.by_codes(case, corrections.codes_of(primary.measured.regions))
    return corrections.along(case, primary.column)


def _is_the_cause(case: Case, primary: CheckResult, bias: CheckResult) -> bool:
    """Of a bias that the typical row is spared, or that small predictions have and the total does not."""
    detail, size = bias.measured.detail, case.signal.mean
    assert isinstance(detail, Bias)
    if primary.column is case.prediction and not detail.in_total:
        return True
    if not detail.in_rows:  # what every row would need, on the error scale, to make up the total's bias
        size = np.average(case.scaled, weights=case.kept.weight * case.scale.divisor)
    typical = median(case.signal.mean + _pattern(case, primary), case.kept.weight)
    return bool(np.abs(typical) < LOCAL_BIAS * abs(size))


def gain_of(case: Case, primary: CheckResult, *, with_bias: bool) -> float:
    if primary.column is not None:
        straight = primary.definition.correction == "line"
        return corrections.gain_along(case, primary.column, straight=straight, with_bias=with_bias)
    # Only the pocket is corrected. A few large rows outside it would otherwise lend it their own gain.
    groups = corrections.groups_of(case, primary.measured.regions)
    return corrections.gain_in(case, groups, [None], with_bias=with_bias)
