"""Echoes between families of checks, and the order of importance."""

from dataclasses import replace

from regreport.checks.case import Case
from regreport.checks.catalogue import CATALOGUE
from regreport.checks.model import overfit
from regreport.checks.precedence import give_way
from regreport.checks.result import Trial
from regreport.domains import metric_set as fields
from regreport.schema.checks import PATTERNS, Kind
from regreport.schema.findings import Rival

MIXED_UP = 0.25  # so many crossed rows suggest swapped columns, which would explain all else
STATUSES = ("problem", "caution", "minor", "inconclusive", "pass", "skipped")
UNITLESS: tuple[Kind, ...] = ("uniformity", "regressivity")  # no factor explains these
_TIERS = {entry.kind: tier for tier, entry in enumerate(CATALOGUE)}


def ranked(case: Case, trials: list[Trial]) -> list[Trial]:
    """By status, with echoes after findings, and then in the catalogue's order."""
    trials = [overfit.with_harm(trial, trials) if trial.kind == "overfit" else trial for trial in trials]
    leads = [trial for trial in trials if trial.leads]
    attributed = []
    for trial in trials:
        if trial.kind == "headroom" and trial.is_real:
            trial = _as_the_whole(trial, leads)
        cause = _cause(case, trial, leads) if trial.is_real else None
        attributed.append(trial.echoing(cause) if cause else trial)
    # An echo of a finding that became an echo itself belongs to the finding that is left.
    echoes = {trial.ref: trial for trial in attributed if trial.echo_of}
    attributed = [trial.echoing(echoes[trial.echo_of]) if trial.echo_of in echoes else trial for trial in attributed]
    attributed = give_way(case, attributed)
    biased = any(lead.kind == "bias" for lead in leads)
    return sorted(attributed, key=lambda t: (STATUSES.index(t.status), bool(t.echo_of), _tier(case, t, biased=biased)))


def _as_the_whole(headroom: Trial, leads: list[Trial]) -> Trial:
    """A correction from the columns can gain at least what a single finding on them does."""
    gains = [lead.gain or 0 for lead in leads if lead.kind in PATTERNS and lead.kind != "drift"]
    if not gains or not headroom.is_large:
        return headroom
    gain = max(headroom.gain or 0, *gains)
    return replace(headroom, evidence=replace(headroom.measured, effect=gain), gain=gain, remaining=0.0)


def _cause(case: Case, trial: Trial, leads: list[Trial]) -> Trial | None:
    others = [lead for lead in leads if lead is not trial]
    by_kind = {lead.kind: lead for lead in reversed(others)}
    if "units" in by_kind and trial.kind not in UNITLESS:
        return by_kind["units"]
    if trial.kind == "outliers" and trial.status == "caution":  # among exact rows, ordinary errors look like a tail
        return by_kind.get("leakage")
    if trial.kind == "bias" and case.forecast.point == "median":
        return next((lead for lead in others if lead.kind == "coverage" and lead.column is None), None)
    if trial.kind == "headroom":  # if it promises no more than one finding does
        best = max((lead for lead in others if lead.kind in PATTERNS), key=lambda lead: lead.gain or 0, default=None)
        if best and (trial.gain or 0) - (best.gain or 0) < case.settings.thresholds.headroom_gain:
            return best
    return None


def _tier(case: Case, trial: Trial, *, biased: bool) -> float:
    metric_set = fields.leading(case.settings)
    if metric_set and trial.is_large and trial.kind in metric_set.first:
        return _TIERS["leakage"] + (1 + metric_set.first.index(trial.kind)) / (1 + len(metric_set.first))
    if trial.kind in PATTERNS:  # they rank among themselves by their share of the error
        return _TIERS[PATTERNS[0]]
    if trial.is_large and trial.kind == "crossing" and trial.measured.effect >= MIXED_UP:
        return _TIERS["leakage"]
    # A model that a recalibration would save fails the baseline because of those patterns, so they come first.
    if trial.is_large and isinstance(rival := trial.measured.detail, Rival) and (rival.recalibratable or biased):
        return _TIERS[PATTERNS[-1]]
    return _TIERS[trial.kind]
