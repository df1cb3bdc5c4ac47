"""How the usual checks give way to a field's: what only restates its findings, and what it counts as no fault."""

from dataclasses import replace

from regreport.checks.case import Case
from regreport.checks.result import Trial
from regreport.domains import metric_set as fields
from regreport.domains.metric_set import MetricSet
from regreport.schema.checks import CheckRef, Kind


def give_way(case: Case, trials: list[Trial]) -> list[Trial]:
    """An echo goes the way of its finding. A kind that --fail-on names keeps its status."""
    metric_set = fields.leading(case.settings)
    if metric_set is None:
        return trials
    whole = {trial.kind: trial for trial in trials if trial.ref.on in (None, case.forecast.name)}
    own_checks_ran = all(whole[kind].status != "skipped" for kind in metric_set.checks if kind in whole)
    settled = []
    for trial in trials:
        lead = trial.echo_of or trial.ref
        is_of_the_whole = lead.on in (None, case.forecast.name)
        excused = lead.kind in metric_set.natural or (
            is_of_the_whole and own_checks_ran and lead.kind in metric_set.superseded
        )
        if trial.is_real and is_of_the_whole and (cause := _restated(lead, metric_set, whole)):
            trial = trial.echoing(cause)
        elif trial.is_large and excused and trial.kind not in case.settings.fail_on:
            trial = replace(trial, status="minor", gain=None, evidence=replace(trial.measured, excused=True))
        settled.append(trial)
    return settled


def _restated(lead: CheckRef, metric_set: MetricSet, whole: dict[Kind, Trial]) -> Trial | None:
    causes = (whole[kind] for kind in metric_set.restating.get(lead.kind, ()) if kind in whole)
    return next((cause for cause in causes if cause.status == "problem"), None)
