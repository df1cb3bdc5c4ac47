"""A pattern is a problem only if something is at stake.

Patterns are tested on the error scale, where rows that hold almost none of the loss or the total count as much as any.
"""

from dataclasses import replace

import numpy as np

from regreport.checks.case import Case
from regreport.checks.examined import Grouped
from regreport.checks.mean import bias, causes, corrections
from regreport.checks.result import Trial
from regreport.schema.checks import PATTERNS
from regreport.schema.findings import Bias, LevelRatios
from regreport.schema.predictions import Floats
from regreport.stats.estimates import Estimate


def demote_negligible(case: Case, trials: list[Trial]) -> list[Trial]:
    """Each pattern with nothing at stake becomes minor, and its echoes with it."""
    negligible = {t.ref for t in trials if t.leads and t.kind in PATTERNS and not _is_at_stake(case, t)}
    settled = []
    for trial in trials:
        if not trial.is_large or (trial.echo_of or trial.ref) not in negligible:
            settled.append(trial)
        elif trial.echo_of and _is_judged_alone(case, trial):
            settled.append(replace(trial, echo_of=None))
        else:
            settled.append(replace(trial, status="minor", gain=None, negligible=True))
    return settled


def _is_judged_alone(case: Case, echo: Trial) -> bool:
    """No echo is dismissed with its cause if it shows in the total, or if the user asked about it."""
    detail = echo.measured.detail
    in_total = isinstance(detail, Bias) and detail.in_total
    alone = in_total or echo.kind in case.settings.fail_on or _is_of_a_named_segment(case, echo)
    return alone and (echo.kind not in PATTERNS or _is_at_stake(case, echo))


def _is_of_a_named_segment(case: Case, trial: Trial) -> bool:
    return bool(trial.column and trial.column.role == "segment" and trial.column.name not in case.data.discovered)


def _is_at_stake(case: Case, trial: Trial) -> bool:
    least = case.settings.thresholds.stake_share
    if isinstance(trial.measured.detail, LevelRatios):  # a field has its own measure of what matters
        return True
    if _is_of_a_named_segment(case, trial):  # a small group may matter
        return True
    if trial.kind == "bias" and bias.shows_in_the_metric(case):
        return True
    return (trial.gain or 0) >= least or _share_off(case, trial) >= least or _gain(case, trial) >= least


def _gain(case: Case, trial: Trial) -> float:
    """The most that correcting it could cut the RMSE of the rows that are no gross errors."""
    case = replace(case, data=replace(case.data, weight=case.kept.weight))
    if trial.kind == "bias":
        found = corrections.of_the_bias(case)
        return found[1] if found else 0.0
    gains = [causes.gain_of(case, trial, with_bias=False)]
    if trial.column and trial.kind == "slope":  # its echoes on the same column may bend
        gains.append(corrections.gain_along(case, trial.column, straight=False, with_bias=False))
    return max(gains)


def _share_off(case: Case, trial: Trial) -> float:
    """How far the pattern's places are shown to be off in all, over the total of the actuals.

    Lower bounds keep the noise of large rows from counting for a pattern among small ones. The mean on the error scale
    is often the surer, and counts in full unless the place's plain total rules it out.
    """
    regions = trial.measured.regions
    if isinstance(trial.column, Grouped):
        places = trial.column.groups
    elif trial.kind == "bias" or not regions:
        places = case.kept
    else:
        codes = corrections.codes_of(regions)
        places = case.kept.by(codes, len(regions) + 1).weighted(codes > 0)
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
