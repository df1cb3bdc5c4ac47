"""The pass that computes the metrics. It scores the sample to learn which sums they need, then sums all rows."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from regreport.audit.rules import Limit, PairedRule, metrics_by_level, models_of
from regreport.checks.model import overfit
from regreport.compute import scoring
from regreport.compute.plan import ReviewPlan
from regreport.metrics import quantile, shared_scale
from regreport.metrics.comparison import ComparedRows, compare, difference
from regreport.metrics.criteria import Criteria
from regreport.metrics.definition import MetricDefinition
from regreport.metrics.model_rows import ModelRows, Transform
from regreport.read.large import clusters, periods
from regreport.read.large.coding import Coded, Coder
from regreport.read.large.over_time import ByPeriod, Recipe
from regreport.read.large.passes import Passes
from regreport.read.large.periods import Blocks
from regreport.read.large.sampling import Sampled
from regreport.read.large.summary import Summary
from regreport.read.names import matches
from regreport.read.parted import Batch
from regreport.schema.predictions import COMPARISONS, Floats, Forecast, Ints, Predictions, Split, Subject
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
class Summing:
    """All that a worker needs to sum a batch."""

    coder: Coder
    means: dict[Hashable, Floats]  # of the actuals, for each view of the rows
    buckets: Ints | None  # those that hold a cluster
    blocks: Blocks | None
    guesses: dict[Subject, dict[Any, Any]] = field(default_factory=dict)
    scale: tuple[ScaleKind, float, float] = ("absolute", 0, 1)  # that models share: its kind, floor and mean
    over_time: Recipe | None = None

    @staticmethod
    def of(coder: Coder, summary: Summary, sampled: Sampled) -> "Summing":
        buckets = None if summary.rows_by_bucket is None else np.flatnonzero(summary.rows_by_bucket).astype(np.int32)
        return Summing(coder, sampled.means, buckets, periods.blocks_of(summary.times, sampled.by_period))


def answer_for_the_review(
    passes: Passes, summing: Summing, sample: Predictions, plan: ReviewPlan, rules: list[Limit | PairedRule]
) -> Predictions:
    """The sample of the rows that are scored, with the answers for all of them."""
    scale = shared_scale.of_the_consensus(sample, plan.criteria.settings)
    mean = float(np.average(scale.divisor, weights=sample.weight))
    passes.progress("Scoring the sample")
    _ask_everything(_as_independent(sample), list(summing.coder.levels), plan, rules)
    return _with_answers(passes, replace(summing, scale=(scale.kind, scale.floor or 0, mean)), sample)


def answer_for_the_split(passes: Passes, summing: Summing, split: Split, criteria: Criteria) -> Split:
    """Likewise for the table of the samples, and for the comparison of their losses."""
    asked = replace(split, data=_as_independent(split.data))
    for forecast in split.data.forecasts:
        scoring.each_sample(asked, forecast.name, _of_sums(criteria, forecast), criteria)
        overfit.mean_losses(*overfit.by_sample(criteria, asked, forecast.name))
    return replace(split, data=_with_answers(passes, summing, split.data))


def _as_independent(sample: Predictions) -> Predictions:
    """The sample's answers are only guesses, which need no allowance for clusters or time."""
    return replace(sample, clusters=None, time=None)


def _of_sums(criteria: Criteria, forecast: Forecast) -> list[MetricDefinition]:
    return [metric for metric in criteria.metrics.of_model(forecast) if not metric.needs_all_rows]


def _with_answers(passes: Passes, summing: Summing, sample: Predictions) -> Predictions:
    """To each question that the sample has been asked."""
    assert sample.full_data
    summing = replace(summing, guesses=sample.full_data.answers)
    added = passes.add_up("Adding up", summing.coder.reader.names(features=False), partial(_add_up, summing))
    with np.errstate(over="ignore", invalid="ignore"):
        answers = {
            subject: {
                question: question.finish(added[subject, i], guess) for i, (question, guess) in enumerate(asked.items())
            }
            for subject, asked in summing.guesses.items()
        }
    names = [forecast.name for forecast in sample.forecasts]
    over_time = added[_OVER_TIME].by_model(names) if summing.over_time else {}
    return replace(sample, full_data=replace(sample.full_data, answers=answers, added_up=True, over_time=over_time))


def _ask_everything(data: Predictions, segments: list[str], plan: ReviewPlan, rules: list[Limit | PairedRule]) -> None:
    """The questions and the sample's answers are left in `data.full_data`."""
    criteria, by_level = plan.criteria, metrics_by_level(rules)
    compared = scoring.compared_rows(data, None, criteria, shared_scale.shared_divisor(data, criteria.settings))
    transforms = [transform for domain in plan.domains for transform in domain.transforms()]
    for forecast in data.forecasts:
        rows, metrics = scoring.rows_of_all(compared, forecast), _of_sums(criteria, forecast)
        scoring.score(rows, metrics)
        quantile.quantile_scores(rows)
        quantile.interval_scores(rows)
        if criteria.with_totals:
            rows.totals()
        for transform in transforms if forecast.point != "none" else []:
            scoring.transformed(rows, transform, criteria)
        for segment in segments:
            scoring.segment_levels(rows, segment, scoring.per_level(metrics, by_level), criteria)
    scoring.of_the_mean(compared)
    compare(compared)
    for rule in rules:
        if isinstance(rule, PairedRule) and not rule.since_last:
            _ask_paired(compared, rule)


def _ask_paired(compared: ComparedRows, rule: PairedRule) -> None:
    forecasts = {forecast.name: forecast for forecast in compared.data.forecasts}
    metric, (other,) = compared.criteria.metrics[rule.metric], matches(rule.other, list(forecasts))
    for name in models_of(rule, list(forecasts)):
        if metric.computed and metric.applies_to(forecasts[name]) and metric.applies_to(forecasts[other]):
            difference(compared, forecasts[name], forecasts[other], metric, margin=rule.margin)


def _add_up(summing: Summing, batch: Batch, first: int) -> dict[tuple[Subject, Any], Any] | None:
    coded, _ = summing.coder.code(batch, first)
    if not len(coded.rows):
        return None
    data, settings = summing.coder.predictions(coded), summing.coder.reader.settings
    kind, floor, mean = summing.scale
    divisor: Floats | float = 1.0
    if kind != "absolute":
        divisor = power_divisor(kind, floor, shared_scale.consensus_of(data.forecasts)) / mean
    forecasts = [*data.forecasts, scoring.constant_forecast(summing.means[None][0], len(data))]
    groupings = {view: _groups(summing, coded, data, view) for view in {view for _, view in summing.guesses}}
    sums: dict[tuple[Subject, Any], Any] = {}
    if summing.over_time:
        sums[_OVER_TIME] = ByPeriod.of(data, summing.over_time)
    for subject, asked in summing.guesses.items():
        model, view = subject
        groups = groupings[view]
        rows: object = ComparedRows(data, None, Criteria(settings), divisor)
        if subject != COMPARISONS:
            forecast = next(forecast for forecast in forecasts if forecast.name == model)
            own = ModelRows(data, forecast, groups, settings, divisor, mean_actual=summing.means[view])
            rows = own.transformed(view) if isinstance(view, Transform) else own
        # By position, since a question that has travelled to a worker and back may no longer equal itself.
        with np.errstate(all="ignore"):
            for i, (question, guess) in enumerate(asked.items()):
                sums[subject, i] = question.of_part(rows, groups, guess)
    return sums


def _groups(summing: Summing, coded: Coded, data: Predictions, view: Hashable) -> Groups:
    levels = len(summing.means[view])
    most = int(np.clip(_MOST_CELLS // levels, _LEAST_UNITS, _MOST_UNITS))
    dependence = INDEPENDENT
    if summing.blocks:
        dependence = Dependence(blocks=summing.blocks.of_rows(data, most), inflation=summing.blocks.inflation)
    if summing.buckets is not None:
        ranks = clusters.ranks_among(summing.buckets, coded.clusters)
        dependence = replace(dependence, clusters=Units(ranks % most, min(len(summing.buckets), most)))
    return Groups.of(data.weight, dependence, coded.codes[view] if isinstance(view, str) else None, levels)
