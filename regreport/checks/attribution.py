"""One cause, one finding: lead with the column that explains the most, and fold what it explains under it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from regreport.checks.case import Case
from regreport.checks.examined import Column
from regreport.checks.result import Trial
from regreport.schema.checks import CheckRef
from regreport.stats import parallel

MOST_LEADS = 10
ECHO_SHARE = 0.75  # an echo keeps less than this share of its size, and is no longer large
AKAIKE_MARGIN = 2  # in rows' worth of variance: by so much a feature must beat the prediction
LEVEL_PREFERENCE = 1.25  # levels win a near tie with a curve that only runs through them: a name is easier to act on
CURVE_PREFERENCE = 4  # a curve leads a slope of up to this many times its share: a straight correction would not do

# Takes a finding out of the case's signal, and sums what is left along the given columns.
Correct = Callable[[Case, Trial, list[Column]], Case]


@dataclass(frozen=True)
class Folded:
    trials: list[Trial]  # in the order given
    remainder: Case


def fold(case: Case, trials: list[Trial], correct: Correct, first: list[Trial], can_lead: set[CheckRef]) -> Folded:
    """Forward selection: correct for the strongest finding, and see which of the others are still there.

    The trials in `first` are corrected for before any is chosen.
    """
    waiting = {trial.ref: trial for trial in trials if trial.is_real and trial.ref not in {t.ref for t in first}}
    settled: dict[CheckRef, Trial] = {}
    causes: dict[CheckRef, tuple[float, Trial]] = {}
    queue, can_lead = list(first), can_lead & {trial.ref for trial in trials if trial.is_large}
    while len(settled) < MOST_LEADS:
        candidates = [trial for ref, trial in waiting.items() if trial.is_large and ref in can_lead]
        if queue:
            lead = queue.pop(0)
        elif candidates:
            lead = _strongest(candidates, len(case.data))
            settled[lead.ref] = replace(waiting.pop(lead.ref), share=_column_share(lead, candidates))
        else:
            break
        case = correct(case, lead, [trial.column for trial in waiting.values() if trial.column])
        for again in parallel.each(partial(Trial.again, case=case), waiting.values(), len(case.data)):
            drop = waiting[again.ref].share - again.share
            if again.ref not in causes or drop > causes[again.ref][0]:
                causes[again.ref] = drop, lead
            waiting[again.ref] = again

    def outcome(trial: Trial) -> Trial:
        left = settled.get(trial.ref) or waiting.get(trial.ref) or trial
        explained = trial.ref in waiting and not left.is_large and left.share < ECHO_SHARE * trial.share
        if explained:
            return trial.echoing(causes[trial.ref][1])
        remaining = min(1.0, left.measured.share / trial.share) if left.is_real and trial.share else 1.0
        return replace(trial, share=left.share, remaining=remaining)

    return Folded([outcome(trial) for trial in trials], case)


def _column_share(member: Trial, candidates: list[Trial]) -> float:
    return sum(trial.share for trial in candidates if trial.column is member.column)


def _strongest(candidates: list[Trial], rows: int) -> Trial:
    """The largest finding on the column that explains the most."""
    shares: dict[Column | None, float] = {}
    for trial in candidates:
        margin = AKAIKE_MARGIN / rows if trial.column and trial.column.role == "prediction" else 0
        preference = LEVEL_PREFERENCE if trial.kind == "segment" else 1
        shares[trial.column] = shares.get(trial.column, margin) + preference * trial.share

    def merit(trial: Trial) -> tuple[float, float]:
        # Rounded, so that a copy of a column in other units cannot win by round-off.
        return round(shares[trial.column], 9), trial.share * (CURVE_PREFERENCE if trial.kind == "curvature" else 1)

    return max(candidates, key=merit)
