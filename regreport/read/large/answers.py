"""The pass that adds up. The sample is scored first, to learn what the metrics ask; all rows then give the answers."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from regreport.audit.rules import Limit, PairedRule, metrics_by_level, models_of
from regreport.compute import scoring
from regreport.compute.plan import plan_for
from regreport.metrics import quantile, shared_scale
from regreport.metrics.comparison import ComparedRows, compare, difference
from regreport.metrics.criteria import Criteria
from regreport.metrics.model_rows import ModelRows
from regreport.read.large import clusters
from regreport.read.large.coding import Coded, Coder
from regreport.read.large.over_time import ByPeriod, Recipe
from regreport.read.large.passes import Passes
from regreport.read.large.periods import Blocks
from regreport.read.names import matches
from regreport.read.parted import Batch
from regreport.schema.predictions import COMPARISONS, Floats, Ints, Predictions, Subject
from regreport.settings.own_metrics import MetricFunction
from regreport.stats.groups import Groups
from regreport.stats.scale import ScaleKind, power_divisor
from regreport.stats.units import INDEPENDENT, Dependence, Units

# A table of sums has a cell for each unit and level. Beyond so many cells, units are merged, though never to fewer
# than support an interval.
_MOST_CELLS = 2**17
_LEAST_UNITS = 32
_MOST_UNITS = 2**14  # from so many, an interval's width is known to half a percent
_OVER_TIME = (COMPARISONS, ByPeriod)  # its key among the sums


@dataclass(frozen=True)
class Plan:
    """All that a worker needs to sum a batch."""

    coder: Coder
    means: dict[str | None, Floats]
    buckets: Ints | None  # those that hold a cluster
    blocks: Blocks | None
    guesses: dict[Subject, dict[Any, Any]]
    scale: tuple[ScaleKind, float, float] = ("absolute", 0, 1)  # that models share: its kind, floor and mean
    over_time: Recipe | None = None


def answer_from_all_rows(
    passes: Passes,
    plan: Plan,
    sample: Predictions,
    rules: list[Limit | PairedRule],
    functions: dict[str, MetricFunction],
) -> Predictions:
    """The sample, with the answers for the whole."""
    assert sample.whole
    settings = plan.coder.reader.settings
    scale = shared_scale.of_the_consensus(sample, settings)
    mean = float(np.average(scale.divisor, weights=sample.weight))
    passes.progress("Scoring the sample")
    _ask_everything(plan.coder, replace(sample, clusters=None, time=None), rules, functions)
    plan = replace(plan, guesses=sample.whole.answers, scale=(scale.kind, scale.floor or 0, mean))
    added = passes.add_up("Adding up", plan.coder.reader.names(features=False), partial(_add_up, plan))
    with np.errstate(over="ignore", invalid="ignore"):
        answers = {
            subject: {
                question: question.finish(added[subject, i], guess) for i, (question, guess) in enumerate(asked.items())
            }
            for subject, asked in plan.guesses.items()
        }
    over_time = added[_OVER_TIME].by_model([forecast.name for forecast in sample.forecasts]) if plan.over_time else {}
    return replace(sample, whole=replace(sample.whole, answers=answers, added_up=True, over_time=over_time))


def _ask_everything(
    coder: Coder, data: Predictions, rules: list[Limit | PairedRule], functions: dict[str, MetricFunction]
) -> None:
    """The questions and the sample's answers are left in `data.whole`."""
    criteria, by_level = plan_for(coder.reader.settings, data, functions).criteria, metrics_by_level(rules)
    compared = scoring.compared_rows(data, None, criteria, shared_scale.shared_divisor(data, criteria.settings))
    for forecast in data.forecasts:
        rows = scoring.rows_of_all(compared, forecast)
        metrics = [metric for metric in criteria.metrics.of_model(forecast) if not metric.needs_all_rows]
        scoring.score(rows, metrics)
        quantile.quantile_scores(rows)
        quantile.interval_scores(rows)
        for segment in coder.levels:
            scoring.segment_levels(rows, segment, scoring.per_level(metrics, by_level), criteria)
    scoring.of_the_mean(compared)
    compare(compared)
    for rule in rules:
        if isinstance(rule, PairedRule):
            _ask_paired(compared, rule)


def _ask_paired(compared: ComparedRows, rule: PairedRule) -> None:
    forecasts = {forecast.name: forecast for forecast in compared.data.forecasts}
    metric, (other,) = compared.criteria.metrics[rule.metric], matches(rule.other, list(forecasts))
    for name in models_of(rule, list(forecasts)):
        if metric.computed and metric.applies_to(forecasts[name]) and metric.applies_to(forecasts[other]):
            difference(compared, forecasts[name], forecasts[other], metric, margin=rule.margin)


def _add_up(plan: Plan, batch: Batch, first: int) -> dict[tuple[Subject, Any], Any] | None:
    coded, _ = plan.coder.code(batch, first)
    if not len(coded.rows):
        return None
    data, settings = plan.coder.predictions(coded), plan.coder.reader.settings
    kind, floor, mean = plan.scale
    divisor: Floats | float = 1.0
    if kind != "absolute":
        divisor = power_divisor(kind, floor, shared_scale.consensus_of(data.forecasts)) / mean
    forecasts = [*data.forecasts, scoring.constant_forecast(plan.means[None][0], len(data))]
    groupings = {segment: _groups(plan, coded, data, segment) for segment in plan.means}
    sums: dict[tuple[Subject, Any], Any] = {_OVER_TIME: ByPeriod.of(data, plan.over_time)} if plan.over_time else {}
    for subject, asked in plan.guesses.items():
        model, segment = subject
        groups = groupings[segment]
        rows: object = ComparedRows(data, None, Criteria(settings), divisor)
        if subject != COMPARISONS:
            forecast = next(forecast for forecast in forecasts if forecast.name == model)
            rows = ModelRows(data, forecast, groups, settings, divisor, mean_actual=plan.means[segment])
        # By position, since a question that has travelled to a worker and back may no longer equal itself.
        with np.errstate(all="ignore"):
            for i, (question, guess) in enumerate(asked.items()):
                sums[subject, i] = question.of_part(rows, groups, guess)
    return sums


def _groups(plan: Plan, coded: Coded, data: Predictions, segment: str | None) -> Groups:
    levels = len(plan.means[segment])
    most = int(np.clip(_MOST_CELLS // levels, _LEAST_UNITS, _MOST_UNITS))
    dependence = INDEPENDENT
    if plan.blocks:
        dependence = Dependence(blocks=plan.blocks.of_rows(data, most), inflation=plan.blocks.inflation)
    if plan.buckets is not None:
        ranks = clusters.ranks_among(plan.buckets, coded.clusters)
        dependence = replace(dependence, clusters=Units(ranks % most, min(len(plan.buckets), most)))
    return Groups.of(data.weight, dependence, None if segment is None else coded.codes[segment], levels)
