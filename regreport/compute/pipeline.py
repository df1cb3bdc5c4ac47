"""From loaded data to the result."""

from collections.abc import Callable
from dataclasses import replace

from regreport.audit import changes, privacy, provenance, requirements
from regreport.audit.lineage import Earlier
from regreport.audit.rules import metrics_by_level, read_rules
from regreport.checks import outcome
from regreport.checks.describe import methods
from regreport.checks.examined import Examined
from regreport.checks.prepare import prepare
from regreport.compute import scope, scoring
from regreport.compute.actuals import describe_actuals
from regreport.compute.analysis import analyse
from regreport.compute.choice import rank
from regreport.compute.periods import periods_of
from regreport.compute.plan import describe_metrics, plan_for
from regreport.metrics.shared_scale import shared_divisor
from regreport.read.loaded import Loaded
from regreport.schema import results
from regreport.schema.results import SCHEMA_VERSION, Comparison, Result, Scope
from regreport.stats import parallel
from regreport.stats.blas import one_blas_thread
from regreport.wording import verdict

Progress = Callable[[str], None]


def silent(step: str) -> None:
    """Report no progress."""


def compute(loaded: Loaded, progress: Progress = silent, earlier: Earlier | None = None) -> Result:
    with one_blas_thread():
        result = _compute(loaded, progress, earlier)
    # A trip through JSON leaves exactly what a stored report holds: plain numbers, checked against the schema.
    return results.from_json(results.to_json(result))


def _compute(loaded: Loaded, progress: Progress, earlier: Earlier | None) -> Result:
    data, settings, split = loaded.data, loaded.settings, loaded.split
    plan = plan_for(settings, data, loaded.functions)
    rules = read_rules(settings, [forecast.name for forecast in data.forecasts], plan.criteria.metrics)
    by_level = metrics_by_level(rules)
    progress(f"Binning {len(data):,} rows")
    divisor = parallel.meanwhile(lambda: shared_divisor(data, settings), len(data))
    examined = Examined.of(data, privacy.least_rows(settings))
    record = parallel.meanwhile(lambda: provenance.record(loaded), len(data))
    compared = scoring.compared_rows(data, examined.periods, plan.criteria, divisor())
    of_the_mean = parallel.meanwhile(lambda: scoring.of_the_mean(compared), len(data))
    periods = parallel.meanwhile(lambda: periods_of(data, settings), len(data))
    models, remarks = {}, scope.shared_notes(plan.criteria.design(data), examined, settings)
    for position, forecast in enumerate(data.forecasts, 1):
        progress(f"Checking {forecast.name} ({position} of {len(data.forecasts)})")
        case = replace(prepare(data, split, examined, forecast, plan.criteria), untrimmed=loaded.untrimmed)
        models[forecast.name] = analyse(case, plan, compared, by_level, periods(), loaded.unscored.share)
        remarks += scope.notes_on(case, models[forecast.name].checks)

    progress("Summing up")
    judged = {name: model for name, model in models.items() if name != settings.baseline} or models
    comparisons, ranking, conclusion = list[Comparison](), None, next(iter(models.values())).verdict
    if len(models) > 1:
        comparisons, ranking, of_the_choice = rank(compared, models, plan.checks)
        conclusion = verdict.of_several(judged, of_the_choice)
    warnings = loaded.warnings + privacy.warnings_on(models.values())
    holdout = split.samples.names[split.holdout] if split else None
    kinds = {check.kind for model in models.values() for check in model.checks}
    result = Result(
        SCHEMA_VERSION,
        conclusion,
        loaded.rows,
        Scope(holdout, loaded.not_examined, remarks, warnings, len(data) if data.full_data else None),
        of_the_mean(),
        models,
        comparisons,
        ranking,
        [],
        record(),
        outcome=outcome.worst([model.outcome for model in judged.values()]),
        methods=methods((check for check in plan.checks.values() if check.kind in kinds), settings.thresholds),
        loss=compared.loss.name if compared.loss else None,
        actuals=describe_actuals(data, settings),
    )
    for domain in plan.domains:
        result = domain.extend_result(result, compared)
    result = replace(result, ranking=result.ranking and privacy.redact_ranking(result.ranking, settings))
    result = changes.with_changes(describe_metrics(result, plan.criteria.metrics), data, earlier)
    before = earlier.result if earlier else None
    return replace(result, requirements=requirements.assess(rules, result, before, loaded, compared))
