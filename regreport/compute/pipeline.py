"""From loaded data to the result."""

from collections.abc import Callable
from dataclasses import replace

from regreport.audit import changes, privacy, provenance, requirements
from regreport.audit.rules import metrics_by_level, read_rules
from regreport.checks import catalogue, outcome
from regreport.checks.examined import Examined
from regreport.checks.prepare import prepare
from regreport.compute import scope, scoring
from regreport.compute.analysis import analyse
from regreport.compute.comparison import rank
from regreport.domains.backtest import summary as backtest
from regreport.metrics.catalogue import describe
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


def compute(loaded: Loaded, progress: Progress = silent, earlier: changes.Earlier | None = None) -> Result:
    with one_blas_thread():
        result = changes.with_changes(_compute(loaded, progress), loaded.data, earlier)
    # A trip through JSON leaves exactly what a stored report holds: plain numbers, checked against the schema.
    return results.from_json(results.to_json(result))


def _compute(loaded: Loaded, progress: Progress) -> Result:
    data, settings, split = loaded.data, loaded.settings, loaded.split
    rules = read_rules(settings, [forecast.name for forecast in data.forecasts])
    by_level = metrics_by_level(rules)
    progress(f"Binning {len(data):,} rows")
    divisor = parallel.meanwhile(lambda: shared_divisor(data, settings), len(data))
    examined = Examined.of(data, privacy.least_rows(settings))
    record = parallel.meanwhile(lambda: provenance.record(loaded), len(data))
    field = scoring.field_of(data, examined.periods, settings, divisor())
    of_the_mean = parallel.meanwhile(lambda: scoring.of_the_mean(data, settings, field.divisor), len(data))
    models, notes = {}, scope.shared_notes(data, examined, settings)
    for position, forecast in enumerate(data.forecasts, 1):
        progress(f"Checking {forecast.name} ({position} of {len(data.forecasts)})")
        case = replace(prepare(data, split, examined, forecast, settings), untrimmed=loaded.untrimmed)
        models[forecast.name] = analyse(case, field.divisor, by_level, loaded.unscored.share)
        notes += scope.notes_on(case)

    progress("Summing up")
    judged = {name: model for name, model in models.items() if name != settings.baseline} or models
    comparisons, ranking, conclusion = list[Comparison](), None, next(iter(models.values())).verdict
    if len(models) > 1:
        comparisons, ranking, standing = rank(field, models)
        conclusion = verdict.of_several(judged, standing)
    warnings = loaded.warnings + privacy.warnings_on(models.values())
    holdout = split.samples.names[split.holdout] if split else None
    return Result(
        SCHEMA_VERSION,
        conclusion,
        loaded.rows,
        Scope(holdout, loaded.not_examined, notes, warnings, len(data) if data.whole else None),
        of_the_mean(),
        models,
        comparisons,
        ranking,
        requirements.assess(rules, models, loaded, field),
        record(),
        outcome=outcome.worst([model.outcome for model in judged.values()]),
        methods=catalogue.methods({c.kind for model in models.values() for c in model.checks}, settings),
        backtest=backtest.summarise(field),
        loss=field.loss,
        metrics={name: describe(name) for model in models.values() for name in model.metrics},
    )
