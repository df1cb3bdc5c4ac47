"""A review's own metrics and checks: the usual ones, as its settings and its domains change them."""

from dataclasses import dataclass, replace

from regreport.checks.catalogue import CATALOGUE
from regreport.checks.definition import Checks
from regreport.domains.catalogue import DOMAINS
from regreport.domains.interface import Domain
from regreport.metrics.baseline import Baseline
from regreport.metrics.criteria import Criteria, Metrics, usual_metrics
from regreport.metrics.user_criteria import with_declared
from regreport.schema.checks import Kind
from regreport.schema.predictions import Predictions
from regreport.schema.results import Result
from regreport.settings.declared import Settings
from regreport.settings.own_metrics import MetricFunction


@dataclass(frozen=True)
class ReviewPlan:
    criteria: Criteria
    checks: Checks
    domains: list[Domain]  # those that apply


def plan_for(
    settings: Settings, data: Predictions | None = None, functions: dict[str, MetricFunction] | None = None
) -> ReviewPlan:
    """A plan made without data lists every metric and check that the settings allow, but cannot compute them."""
    domains = [domain(settings, data) for domain in DOMAINS]
    usual = usual_metrics(settings, [] if data is None else data.forecasts)
    criteria = Criteria(settings, Metrics.of([*usual, *(metric for domain in domains for metric in domain.metrics())]))
    if data is not None and settings.baseline:
        criteria = replace(criteria, baseline=Baseline.of_one_series(data.forecast(settings.baseline)))
    checks, domains = {check.kind: check for check in CATALOGUE}, [domain for domain in domains if domain.applies]
    for domain in domains:
        criteria, checks = domain.criteria(criteria), domain.checks(checks)
    return ReviewPlan(with_declared(criteria, data, functions or {}), checks, domains)


def known_kinds() -> list[Kind]:
    """The names of all checks, including those of every domain."""
    checks = {check.kind: check for check in CATALOGUE}
    for domain in DOMAINS:
        checks = domain(Settings(), None).checks(checks)
    return list(checks)


def describe_metrics(result: Result, metrics: Metrics | None = None) -> Result:
    """The result with a description of each metric that it holds, by default from its own settings."""
    metrics = metrics or plan_for(result.provenance.settings).criteria.metrics
    held = [name for model in result.models.values() for name in model.metrics]
    held += [name for model in result.models.values() for sample in model.samples for name in sample.metrics]
    return replace(
        result, metrics={name: metrics[name].description for name in [*(n for n in metrics if n in held), *held]}
    )


def private_metrics(settings: Settings) -> list[str]:
    """The names of the metrics that --aggregate-only rounds or may withhold."""
    return [m.name for m in plan_for(settings).criteria.metrics.values() if m.privacy != "shown" or m.rests_on]
