"""Running a review's checks on one model: the correction for multiplicity, the stages, and the order of importance."""

from dataclasses import dataclass, replace
from typing import get_args

import numpy as np

from regreport.checks.attribution import attribute
from regreport.checks.case import Case
from regreport.checks.definition import CheckDefinition, Checks, Stage
from regreport.checks.examined import Column
from regreport.checks.mean import causes, stakes
from regreport.checks.places import measure_places
from regreport.checks.priority import ranked
from regreport.checks.result import CheckResult, run
from regreport.checks.skips import ONE_SLOPE
from regreport.checks.spread import coverage, funnel
from regreport.schema.findings import Finding, Skip
from regreport.stats import parallel
from regreport.stats.multiplicity import Budget, penalties

ASKED_PENALTY = 8  # for each feature or segment, however many are named; no more than the first one usually pays
SAME_SLOPE = 1e-6  # slopes that differ by less than this share differ by round-off


@dataclass(frozen=True)
class PlannedCheck:
    """A check to run on one column. `penalty` multiplies its p-value."""

    definition: CheckDefinition
    column: Column | None
    penalty: int


def plan(case: Case, definitions: Checks) -> dict[Stage, list[PlannedCheck]]:
    """Every check that applies, with what its p-value is multiplied by."""
    checks = [
        (definition, column, _budget(definition, column))
        for definition in definitions.values()
        for column in definition.columns(case)
    ]
    by_budget = penalties(budget for _, _, budget in checks if budget)
    planned: dict[Stage, list[PlannedCheck]] = {stage: [] for stage in get_args(Stage)}
    for definition, column, budget in checks:
        penalty = by_budget[budget] if budget else 1
        if budget and definition.kind in case.settings.fail_on:
            penalty = _penalty_when_asked(case, column)
        planned[definition.stage].append(PlannedCheck(definition, column, penalty))
    return planned


def _penalty_when_asked(case: Case, column: Column | None) -> int:
    """A kind that --fail-on names was asked about beforehand, so its level must not fall as columns are added.

    Only the columns that --all-features found, which nobody asked about, still pay for their number.
    """
    if column is None or column.role in ("prediction", "time"):
        return 1
    return max(ASKED_PENALTY, len(case.data.discovered) if column.name in case.data.discovered else 0)


def diagnose(case: Case, definitions: Checks) -> list[CheckResult]:
    """All of a model's checks, most important first."""
    planned, of_residuals = plan(case, definitions), case
    if case.slopes and np.ptp(case.signal.values[case.kept.weight > 0]) <= SAME_SLOPE * np.abs(case.slopes.most).max():
        case = replace(case, flat=case.flat or Skip(ONE_SLOPE))
    first = _run(planned["errors"], case)
    results = [result for result in first if result.definition.family is None]
    results += coverage.attribute_coverage(case, [result for result in first if result.definition.family == "coverage"])
    if mean := [result for result in first if result.definition.family == "mean"]:
        patterns, unexplained = _mean_patterns(case, mean, planned["remainder"])
        results += _run(planned["unexplained"], unexplained)
        sizes = funnel.with_sizes(causes.residuals_left(of_residuals, patterns) if case.slopes else unexplained)
        funnels = _run(planned["sizes"], sizes)
        funnels = attribute(sizes, funnels, funnel.even_out, [], {result.ref for result in funnels}).results
        results += patterns + sorted(funnels, key=lambda result: -round(result.share, 9))
    return ranked(case, results, definitions)


def _mean_patterns(case: Case, mean: list[CheckResult], pockets: list[PlannedCheck]) -> tuple[list[CheckResult], Case]:
    """The patterns in the mean, and the case with the errors that they leave."""
    attributed = causes.attribute_columns(case, mean)
    for pocket in _run(pockets, attributed.remainder):
        attributed = causes.add_pocket(case, mean, attributed, pocket)
    return stakes.demote_negligible(case, causes.settle(case, attributed.results)), attributed.remainder


def findings_of(case: Case, results: list[CheckResult]) -> list[Finding]:
    return parallel.each(lambda result: _finding(case, result), results, len(case.data))


def _budget(definition: CheckDefinition, column: Column | None) -> Budget | None:
    if definition.budget != "columns":
        return definition.budget
    of_the_model = column.role in ("prediction", "time") if column else definition.stage == "errors"
    return "model" if of_the_model else "columns"


def _run(planned: list[PlannedCheck], case: Case) -> list[CheckResult]:
    return parallel.each(
        lambda check: run(check.definition, check.column, check.penalty, case), planned, len(case.data)
    )


def _finding(case: Case, result: CheckResult) -> Finding:
    evidence, role = result.evidence, result.column.role if result.column else None
    finding = Finding(result.kind, result.ref.on, role, result.status)
    if isinstance(evidence, Skip):
        return replace(finding, skip=evidence)
    regions = evidence.regions if result.is_real else []
    return replace(
        finding,
        p_value=evidence.p,
        p_adjusted=None if evidence.p is None else min(1.0, evidence.p * result.penalty),
        effect=evidence.effect,
        effect_high=evidence.effect_high if np.isfinite(evidence.effect_high) else None,
        places=measure_places(case, result.column, regions, by_loss=result.definition.family == "mean"),
        detail=evidence.detail,
        gain=result.gain if result.is_real else None,
        echo_of=result.echo_of,
        remaining=result.remaining,
        expected=evidence.expected,
        ruled_out=result.status == "pass" or (result.status == "minor" and evidence.bound < 1),
        excuse=result.excuse,
        negligible=result.negligible,
        suspected=evidence.suspected,
    )
