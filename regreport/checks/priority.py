"""Echoes between families of checks, and the order of importance."""

from dataclasses import replace

from regreport.checks.case import Case
from regreport.checks.definition import Checks
from regreport.checks.model import overfit
from regreport.checks.model.baseline import RivalConstant
from regreport.checks.precedence import give_way
from regreport.checks.result import CheckResult
from regreport.checks.spread.coverage import Breach

MIXED_UP = 0.25  # so many crossed rows suggest swapped columns, which would explain all else
STATUSES = ("problem", "caution", "minor", "inconclusive", "pass", "skipped")


def ranked(case: Case, results: list[CheckResult], definitions: Checks) -> list[CheckResult]:
    """By status, with echoes after findings, and then in the catalogue's order."""
    results = [overfit.with_harm(result, results) if result.kind == "overfit" else result for result in results]
    primaries = [result for result in results if result.is_primary]
    attributed = []
    for result in results:
        if result.kind == "headroom" and result.is_real:
            result = _as_the_whole(result, primaries)
        cause = _cause(case, result, primaries) if result.is_real else None
        attributed.append(result.echoing(cause) if cause else result)
    # An echo of a finding that became an echo itself belongs to the finding that is left.
    echoes = {result.ref: result for result in attributed if result.echo_of}
    attributed = [
        result.echoing(echoes[result.echo_of]) if result.echo_of in echoes else result for result in attributed
    ]
    attributed = give_way(case, attributed, definitions)
    biased = any(primary.kind == "bias" for primary in primaries)
    return sorted(
        attributed, key=lambda t: (STATUSES.index(t.status), bool(t.echo_of), _tier(t, definitions, biased=biased))
    )


def _as_the_whole(headroom: CheckResult, primaries: list[CheckResult]) -> CheckResult:
    """A correction from the columns can gain at least what a single finding on them does."""
    gains = [primary.gain or 0 for primary in primaries if _is_in_the_columns(primary)]
    if not gains or not headroom.is_large:
        return headroom
    gain = max(headroom.gain or 0, *gains)
    return replace(headroom, evidence=replace(headroom.measured, effect=gain), gain=gain, remaining=0.0)


def _is_in_the_columns(result: CheckResult) -> bool:
    """Whether it is a pattern that the trees of `headroom` could have found."""
    return result.definition.is_pattern and result.kind != "drift" and result.measured.fitted is None


def _cause(case: Case, result: CheckResult, primaries: list[CheckResult]) -> CheckResult | None:
    others = [primary for primary in primaries if primary is not result]
    by_kind = {primary.kind: primary for primary in reversed(others)}
    if "units" in by_kind and not result.definition.unitless:
        return by_kind["units"]
    if result.kind == "outliers" and result.status == "caution":  # among exact rows, ordinary errors look like a tail
        return by_kind.get("leakage")
    if case.forecast.point == "median" and case.loss.shape.level == 0.5:
        alike = [primary for primary in others if primary.column is result.column]
        if _is_of_the_median(result):
            return next((primary for primary in alike if primary.definition.is_pattern), None)
        if result.kind == "bias":  # the other quantiles are off with it
            return next((p for p in alike if p.kind == "coverage" and not _is_of_the_median(p)), None)
    if result.kind == "headroom":  # if it promises no more than one finding does
        best = max(
            (primary for primary in others if _is_in_the_columns(primary) or primary.kind == "drift"),
            key=lambda primary: primary.gain or 0,
            default=None,
        )
        if best and (result.gain or 0) - (best.gain or 0) < case.settings.thresholds.headroom_gain:
            return best
    return None


def _is_of_the_median(result: CheckResult) -> bool:
    """Its coverage is what the checks of the mean test, and they also say what a correction would gain."""
    breach = result.measured.detail
    return isinstance(breach, Breach) and breach.level == 0.5 and not breach.is_interval


def _tier(result: CheckResult, definitions: Checks, *, biased: bool) -> float:
    position = list(definitions).index
    patterns = [position(kind) for kind, definition in definitions.items() if definition.is_pattern]
    if result.is_large and result.definition.urgency:
        return position("leakage") + 1 / (1 + result.definition.urgency)
    if result.definition.is_pattern:
        return patterns[0]
    if result.is_large and result.kind == "crossing" and result.measured.effect >= MIXED_UP:
        return position("leakage")
    # A model that a recalibration would save fails the baseline because of those patterns, so they come first.
    rival = result.measured.detail if result.is_large else None
    if isinstance(rival, RivalConstant) and (rival.recalibratable or biased):
        return patterns[-1]
    return position(result.kind)
