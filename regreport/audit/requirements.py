"""Whether the models meet their rules. A gate never passes on nothing: what cannot be judged is not assessable."""

import operator
from dataclasses import dataclass, replace

from regreport.audit import lineage, metric_changes, privacy
from regreport.audit.rules import Limit, PairedRule, is_on_psi, models_of
from regreport.metrics.comparison import ComparedRows, difference
from regreport.metrics.definition import MetricDefinition
from regreport.read.loaded import Loaded
from regreport.read.names import matches
from regreport.schema.checks import ROUNDED, SAMPLED, Metric
from regreport.schema.metrics import MetricDescription
from regreport.schema.results import Level, Model, Requirement, Result, Standing
from regreport.wording import requirements as wording

_OPERATORS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt}


@dataclass(frozen=True)
class Judgement:
    status: Standing
    detail: str
    ruled_out: bool = True
    excess: float = 0.0  # how far beyond its limit a metric is


def assess(
    rules: list[Limit | PairedRule], result: Result, before: Result | None, loaded: Loaded, compared: ComparedRows
) -> list[Requirement]:
    """`before` is the last review, if there is one."""
    metrics, models = compared.criteria.metrics, result.models
    judged: list[tuple[str, str, str | None, Judgement]] = []  # the rule, the model and the metric
    for rule in rules:
        for name in models_of(rule, list(models)):
            if isinstance(rule, PairedRule) and rule.since_last:
                found = _since_last(rule, metrics[rule.metric], name, result, before)
            elif isinstance(rule, PairedRule):
                found = _paired(rule, name, models, compared)
            elif is_on_psi(rule, metrics):
                found = _psi(rule, name, result)
            elif rule.segment:
                found = _for_each(rule, metrics[rule.metric], rule.segment, models[name], loaded)
            else:
                found = _limit(rule, metrics[rule.metric], models[name].metrics, loaded.settings.unit)
            judged.append((rule.text, name, None if is_on_psi(rule, metrics) else rule.metric, found))
    for kind in loaded.settings.fail_on:
        for name, model in models.items():
            if name != loaded.settings.baseline:
                metric = "skill" if kind == "baseline" else None
                judged.append((f"fail on {kind}", name, metric, _fail_on(kind, model)))
    requirements = []
    for text, name, metric, found in judged:
        reason = _too_little_left(metrics[metric] if metric else None, loaded)
        if reason and found.status in ("met", "warning"):
            found = Judgement("not assessable", reason)
        requirements.append(Requirement(text, name, found.status, found.detail, found.ruled_out))
    return requirements


def _too_little_left(metric: MetricDefinition | None, loaded: Loaded) -> str | None:
    """Why too little is left for a rule on this metric to be met, if so."""
    limit = loaded.settings.thresholds.unpredicted_share
    if loaded.unscored.share > limit:
        return wording.unscored(loaded.unscored.share, loaded.unscored.of)
    if metric and metric.series_left_out > limit:
        return wording.unscaled(metric.series_left_out)
    return None


def _limit(rule: Limit, definition: MetricDefinition, metrics: dict[str, Metric], unit: str | None) -> Judgement:
    metric = metrics.get(rule.metric, metrics.get(definition.otherwise or rule.metric))
    value: float | None = getattr(metric, rule.bound, None)
    if metric is None or value is None:
        return Judgement("not assessable", wording.unavailable(definition, metric))
    note = metric.note or ""
    if ROUNDED in note and privacy.rounded(rule.limit) == value:
        return Judgement("not assessable", wording.too_near(definition))
    found = _against_limits(rule, definition, value, unit)
    if SAMPLED in note:
        if metric.low is None or metric.high is None or metric.low <= rule.limit <= metric.high:
            return Judgement("not assessable", wording.too_near_for_a_sample(definition))
        found = replace(found, detail=f"{found.detail} {SAMPLED}")
    return found


def _against_limits(rule: Limit, metric: MetricDescription, value: float, unit: str | None) -> Judgement:
    holds, limits = _OPERATORS[rule.operator], [rule.limit] if rule.warn is None else [rule.limit, rule.warn]
    detail = wording.value_is(metric, rule.bound, value, limits, unit)
    if not holds(value, rule.limit):
        return Judgement("failed", detail, excess=abs(value - rule.limit))
    if rule.warn is not None and not holds(value, rule.warn):
        return Judgement("warning", detail, excess=abs(value - rule.warn))
    return Judgement("met", detail)


def _psi(rule: Limit, name: str, result: Result) -> Judgement:
    if result.changes is None:
        return Judgement("not assessable", wording.NO_PREVIOUS)
    if name not in result.changes.psi:
        return Judgement("not assessable", wording.NO_PSI)
    description = MetricDescription("The PSI of the predictions", "number", "")
    return _against_limits(rule, description, result.changes.psi[name], None)


def _since_last(
    rule: PairedRule, definition: MetricDefinition, name: str, now: Result, before: Result | None
) -> Judgement:
    """The whole interval of the change must lie within the margin. The two samples are taken to be independent."""
    if before is None or now.changes is None:
        return Judgement("not assessable", wording.NO_PREVIOUS)
    new = now.models[name].metrics.get(rule.metric)
    if new is None or new.low is None:
        return Judgement("not assessable", wording.unavailable(definition, new))
    change = next((c for c in now.changes.metrics if (c.model, c.metric) == (name, rule.metric)), None)
    if change is None or now.changes.alters_target:
        return Judgement("not assessable", wording.not_comparable(definition))
    old = before.models[lineage.former_names(before, now)[name]].metrics[rule.metric]
    lower = definition.better == "lower"
    worsening = 1 + (rule.margin if lower == (change.before >= 0) else -rule.margin)
    gap = metric_changes.difference(metric_changes.scaled(old, worsening), new)
    if gap.low is None or gap.high is None:
        return Judgement("not assessable", wording.not_comparable(definition))
    if SAMPLED in (new.note or "") + (old.note or "") and gap.low <= 0 <= gap.high:
        return Judgement("not assessable", wording.too_near_for_a_sample(definition))
    met = gap.high < 0 if lower else gap.low > 0
    detail = wording.since_last(definition, change, gap, rule.margin, now.provenance.settings.unit, met=met)
    return Judgement("met" if met else "failed", detail)


def _for_each(rule: Limit, definition: MetricDefinition, typed: str, model: Model, loaded: Loaded) -> Judgement:
    (segment,) = matches(typed, list(model.segments))
    labels = loaded.data.segments.get(segment, loaded.data.folds)
    assert labels is not None
    levels, pooled = model.segments[segment], labels.pooled
    judged = [
        (level, _limit(rule, definition, level.metrics, loaded.settings.unit))
        for code, level in enumerate(levels)
        if level.rows >= rule.least_rows and code != pooled
    ]
    if found := _worst(judged, "failed", segment) or _worst(judged, "not assessable", segment):
        return found
    if lost := [level.label for level in loaded.unscored.levels.get(segment, []) if level.rows >= rule.least_rows]:
        names = [] if loaded.settings.aggregate_only else lost  # such a level may have only a few rows
        return Judgement("not assessable", wording.lost_levels(segment, len(lost), names))
    if pooled is not None and rule.least_rows <= labels.largest_pooled:
        return Judgement("not assessable", wording.pooled_levels(segment))
    if not judged:
        return Judgement("not assessable", wording.no_level(segment, rule.least_rows))
    met = Judgement("met", wording.in_every_level(segment, len(judged), len(levels), rule.least_rows))
    return _worst(judged, "warning", segment) or met


def _worst(judged: list[tuple[Level, Judgement]], status: Standing, segment: str) -> Judgement | None:
    """The levels with this status, the farthest off first."""
    worst = sorted((item for item in judged if item[1].status == status), key=lambda item: -item[1].excess)
    cited = [(level, found.detail) for level, found in worst]
    return Judgement(status, wording.in_levels(segment, cited, len(judged))) if cited else None


def _paired(rule: PairedRule, name: str, models: dict[str, Model], compared: ComparedRows) -> Judgement:
    (other,) = matches(rule.other, list(models))
    definition = compared.criteria.metrics[rule.metric]
    metrics = [models[model].metrics.get(rule.metric) for model in (name, other)]
    for metric in metrics:
        if metric is None or metric.value is None:
            return Judgement("not assessable", wording.unavailable(definition, metric))
    forecasts = {forecast.name: forecast for forecast in compared.data.forecasts}
    if definition.needs == "quantiles" and forecasts[name].quantiles.keys() != forecasts[other].quantiles.keys():
        return Judgement("not assessable", wording.OTHER_LEVELS)
    found = difference(compared, forecasts[name], forecasts[other], definition, margin=rule.margin)
    if found.low is None or found.high is None:
        return Judgement("not assessable", wording.unavailable(definition, metrics[0]))
    own, others = (metric.value or 0 for metric in metrics if metric)
    met = found.better == name and not found.low <= 0 <= found.high
    detail = wording.against(definition, found, own, others, rule.margin, compared.settings.unit, met=met)
    return Judgement("met" if met else "failed", detail)


def _fail_on(kind: str, model: Model) -> Judgement:
    checks = [check for check in model.checks if kind in ("any", check.kind)]
    failing = ("problem",) if kind == "any" else ("problem", "caution")
    if faults := [check for check in checks if check.status in failing]:
        return Judgement("failed", wording.faults([check for check in faults if not check.echo_of] or faults))
    if suspected := [check for check in checks if check.suspected and kind != "any"]:
        return Judgement("failed", suspected[0].summary)
    ran = [check for check in checks if check.status != "skipped"]
    if not ran:
        return Judgement("not assessable", checks[0].summary if checks else wording.never_ran(kind))
    if kind == "any" and not any(check.kind == "baseline" and check.status == "pass" for check in ran):
        return Judgement("not assessable", wording.NO_BETTER)
    ruled_out = model.outcome == "clear" if kind == "any" else all(check.status != "inconclusive" for check in ran)
    return Judgement("met", wording.no_fault(checks, ruled_out=ruled_out), ruled_out)
