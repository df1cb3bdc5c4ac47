"""Demotes a pattern in the mean to minor where it matters too little to the loss and to the total."""

from dataclasses import replace

import numpy as np

from regreport.checks.case import Case
from regreport.checks.examined import Grouped
from regreport.checks.mean import bias, causes, corrections
from regreport.checks.mean.bias import Bias
from regreport.checks.result import CheckResult
from regreport.schema.predictions import Floats
from regreport.stats.estimates import Estimate


def demote_negligible(case: Case, results: list[CheckResult]) -> list[CheckResult]:
    """Each pattern with nothing at stake becomes minor, and its echoes with it."""
    negligible = {r.ref for r in results if r.is_primary and r.definition.is_pattern and not _is_at_stake(case, r)}
    settled = []
    for result in results:
        if not result.is_large or (result.echo_of or result.ref) not in negligible:
            settled.append(result)
        elif result.echo_of and _is_judged_alone(case, result):
            settled.append(replace(result, echo_of=None))
        else:
            settled.append(replace(result, status="minor", gain=None, negligible=True))
    return settled


def _is_judged_alone(case: Case, echo: CheckResult) -> bool:
    """No echo is dismissed with its cause if it shows in the total, or if the user asked about it."""
    detail = echo.measured.detail
    in_total = isinstance(detail, Bias) and detail.in_total
    alone = in_total or echo.kind in case.settings.fail_on or _is_of_a_named_segment(case, echo)
    return alone and (not echo.definition.is_pattern or _is_at_stake(case, echo))


def _is_of_a_named_segment(case: Case, result: CheckResult) -> bool:
    return bool(result.column and result.column.role == "segment" and result.column.name not in case.data.discovered)


def _is_at_stake(case: Case, result: CheckResult) -> bool:
    least = case.settings.thresholds.stake_share
    if result.measured.at_stake or _is_of_a_named_segment(case, result):  # a small group may matter
        return True
    if result.is_overall and bias.shows_in_the_metric(case):
        return True
    if (result.gain or 0) >= least:
        return True
    # Only a model of the mean is meant to get totals right.
    return (not case.slopes and _share_off(case, result) >= least) or _gain(case, result) >= least


def _gain(case: Case, result: CheckResult) -> float:
    """The most that correcting it could cut the loss of the rows that are no gross errors."""
    case = replace(case, data=replace(case.data, weight=case.kept.weight), everyone=case.kept)
    if result.is_overall:
        found = corrections.of_the_bias(case)
        return found[1] if found else 0.0
    gains = [causes.gain_of(case, result, with_bias=False)]
    if result.column and result.definition.correction == "line":  # its echoes on the same column may bend
        gains.append(corrections.gain_along(case, result.column, straight=False, with_bias=False))
    return max(gains)


def _share_off(case: Case, result: CheckResult) -> float:
    """How far the pattern's places are shown to be off in all, over the total of the actuals.

    Lower bounds keep the noise of large rows from counting for a pattern among small ones. The mean on the error scale
    is often the surer, and counts in full unless the place's plain total rules it out.
    """
    regions = result.measured.regions
    if isinstance(result.column, Grouped):
        places = result.column.groups
    elif result.is_overall or not regions:
        places = case.kept
    else:
        places = corrections.groups_of(case, regions)
    plain, scaled = places.average(case.residual), places.average(case.scaled)
    implied = _at_least(scaled) * places.mean(np.broadcast_to(case.scale.divisor, len(case.data)))
    ends = plain.interval()
    possible = np.where(scaled.value > 0, ends.high, -ends.low)
    off = np.maximum(_at_least(plain), np.where(implied > possible, plain.value * np.sign(scaled.value), implied))
    total = float(case.kept.weight @ np.abs(case.data.actual))
    return float(places.total @ off) / total if total else np.inf


def _at_least(means: Estimate) -> Floats:
    """The distance from 0 to each 95% interval; 0 without one."""
    ends = means.interval()
    return np.asarray(np.fmax(np.fmax(ends.low, -ends.high), 0))
