"""Running the catalogue on one model: the correction for multiplicity, the stages, and the order of importance."""

from dataclasses import dataclass, replace
from typing import get_args

import numpy as np

from regreport.checks import priority as ranking
from regreport.checks.attribution import fold
from regreport.checks.case import Case
from regreport.checks.catalogue import CATALOGUE
from regreport.checks.examined import Column
from regreport.checks.mean import causes, stakes
from regreport.checks.places import measure_places
from regreport.checks.result import Entry, Stage, Trial, run
from regreport.checks.spread import coverage, funnel
from regreport.schema.findings import Finding, Skip
from regreport.stats import parallel
from regreport.stats.multiplicity import Budget, penalties

ASKED_PENALTY = 8  # for each feature or segment, however many are named; no more than the first one usually pays


@dataclass(frozen=True)
class Planned:
    entry: Entry
    column: Column | None
    penalty: int


def plan(case: Case) -> dict[Stage, list[Planned]]:
    """Every check that applies, with what its p-value is multiplied by."""
    checks = [(entry, column, _budget(entry, column)) for entry in CATALOGUE for column in entry.columns(case)]
    prices = penalties(budget for _, _, budget in checks if budget)
    planned: dict[Stage, list[Planned]] = {stage: [] for stage in get_args(Stage)}
    for entry, column, budget in checks:
        penalty = prices[budget] if budget else 1
        if budget and entry.kind in case.settings.fail_on:
            penalty = _penalty_when_asked(case, column)
        planned[entry.stage].append(Planned(entry, column, penalty))
    return planned


def _penalty_when_asked(case: Case, column: Column | None) -> int:
    """A kind that --fail-on names was asked about beforehand, so its level must not fall as columns are added.

    Only the columns that --all-features found, which nobody asked about, still pay for their number.
    """
    if column is None or column.role in ("prediction", "time"):
        return 1
    return max(ASKED_PENALTY, len(case.data.discovered) if column.name in case.data.discovered else 0)


def diagnose(case: Case) -> list[Trial]:
    """All of a model's checks, most important first."""
    planned = plan(case)
    first = _run(planned["errors"], case)
    trials = [trial for trial in first if trial.entry.family is None]
    trials += coverage.fold_coverage(case, [trial for trial in first if trial.entry.family == "coverage"])
    if mean := [trial for trial in first if trial.entry.family == "mean"]:
        patterns, unexplained = _settle_the_mean(case, mean, planned["remainder"])
        trials += _run(planned["unexplained"], unexplained)
        sizes = funnel.with_sizes(unexplained)
        funnels = _run(planned["sizes"], sizes)
        funnels = fold(sizes, funnels, funnel.even_out, [], {trial.ref for trial in funnels}).trials
        trials += patterns + sorted(funnels, key=lambda trial: -round(trial.share, 9))
    return ranking.ranked(case, trials)


def _settle_the_mean(case: Case, mean: list[Trial], pockets: list[Planned]) -> tuple[list[Trial], Case]:
    """The patterns in the mean, and the case with the errors that they leave."""
    folded = causes.fold_columns(case, mean)
    for pocket in _run(pockets, folded.remainder):
        folded = causes.add_pocket(case, mean, folded, pocket)
    return stakes.demote_negligible(case, causes.settle(case, folded.trials)), folded.remainder


def findings_of(case: Case, trials: list[Trial]) -> list[Finding]:
    return parallel.each(lambda trial: _finding(case, trial), trials, len(case.data))


def _budget(entry: Entry, column: Column | None) -> Budget | None:
    if entry.budget != "columns":
        return entry.budget
    of_the_model = column.role in ("prediction", "time") if column else entry.stage == "errors"
    return "model" if of_the_model else "columns"


def _run(planned: list[Planned], case: Case) -> list[Trial]:
    return parallel.each(lambda check: run(check.entry, check.column, check.penalty, case), planned, len(case.data))


def _finding(case: Case, trial: Trial) -> Finding:
    evidence, role = trial.evidence, trial.column.role if trial.column else None
    finding = Finding(trial.kind, trial.ref.on, role, trial.status)
    if isinstance(evidence, Skip):
        return replace(finding, skip=evidence)
    return replace(
        finding,
        p_value=evidence.p,
        p_adjusted=None if evidence.p is None else min(1.0, evidence.p * trial.penalty),
        effect=evidence.effect,
        effect_high=evidence.effect_high if np.isfinite(evidence.effect_high) else None,
        places=measure_places(case, trial.column, evidence.regions) if trial.is_real else [],
        detail=evidence.detail,
        gain=trial.gain if trial.is_real else None,
        echo_of=trial.echo_of,
        remaining=trial.remaining,
        expected=evidence.expected,
        ruled_out=trial.status == "pass" or (trial.status == "minor" and evidence.bound < 1),
        excused=evidence.excused,
        negligible=trial.negligible,
        suspected=evidence.suspected,
    )
