"""Metrics as a report has them: overall, by level and by sample, less what privacy withholds."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from regreport.audit import privacy
from regreport.metrics.comparison import ComparedRows
from regreport.metrics.criteria import Criteria
from regreport.metrics.definition import MetricDefinition
from regreport.metrics.intervals import usual_levels
from regreport.metrics.model_rows import ModelRows, Transform, anchored_means
from regreport.metrics.questions import Tally, WeightSums
from regreport.schema.checks import SAMPLED, Metric
from regreport.schema.predictions import COMPARISONS, STATED_LEVELS, Floats, Forecast, Labels, Predictions, Split
from regreport.schema.results import Level
from regreport.settings.limits import MIN_LEVEL_ROWS
from regreport.stats.groups import Groups
from regreport.stats.units import Periods
from regreport.wording.context import sentences


def rows_of_all(compared: ComparedRows, forecast: Forecast, groups: Groups | None = None) -> ModelRows:
    """One model's rows. Where the data is only a sample, their sums are still those of all rows."""
    rows = compared.rows(forecast, groups)
    rows.answers.take_from(compared.data.full_data, (forecast.name, None))
    return rows


def compared_rows(
    data: Predictions, periods: Periods | None, criteria: Criteria, divisor: Floats | float
) -> ComparedRows:
    compared = ComparedRows(data, periods, criteria, divisor)
    compared.answers.take_from(data.full_data, COMPARISONS)
    return compared


def score(rows: ModelRows, metrics: Iterable[MetricDefinition]) -> list[dict[str, Metric]]:
    """The metrics by name, for each group of the rows."""
    settings, metrics = rows.settings, [metric for metric in metrics if not metric.only_if or metric.only_if(rows)]
    groups: list[dict[str, Metric]] = [{} for _ in range(rows.groups.count)]
    for metric in metrics:
        values = metric.score(rows).metrics()
        if settings.aggregate_only:
            counts = rows.ask(Tally(metric.rests_on)) if metric.rests_on else None
            values = privacy.redact_metric(values, metric.privacy, counts)
        for group, value in zip(groups, values, strict=True):
            group[metric.name] = value
    if settings.weighted_by:
        for code in np.flatnonzero(privacy.dominated(*rows.ask(WeightSums()), privacy.least_rows(settings))):
            groups[code] = privacy.redact_dominated(groups[code], of_all_rows=rows.groups.codes is None)
    beside_sums = rows.answers.of_all_rows and rows.data.is_sampled
    sampled = [metric.name for metric in metrics if metric.needs_all_rows and beside_sums]
    for group in groups:
        for name in sampled if sampled and not privacy.is_withheld(group) else ():
            group[name] = as_sampled(group[name])
    return groups


def as_sampled(metric: Metric) -> Metric:
    """Adds the note that the metric comes from a sample. Rules look for this note too."""
    return metric if SAMPLED in (metric.note or "") else replace(metric, note=sentences(SAMPLED, metric.note))


def per_level(metrics: list[MetricDefinition], asked_for: set[str]) -> list[MetricDefinition]:
    """The metrics that each level of a segment gets. Of many intervals, only the usual ones count."""
    usual = [None, *usual_levels([metric.level for metric in metrics if metric.level is not None])]
    usual += STATED_LEVELS if any(metric.needs == "distribution" for metric in metrics) else ()
    return [metric for metric in metrics if metric.name in asked_for or (metric.by_level and metric.level in usual)]


def levels(
    rows: ModelRows,
    labels: Labels,
    metrics: list[MetricDefinition],
    *,
    with_totals: bool = False,
    segment: str | None = None,
) -> list[Level]:
    """Given the name of a `segment` of data that is only a sample, the sums are still those of all rows."""
    rows = rows.by(labels.codes, len(labels.names))
    if segment is not None:
        rows.answers.take_from(rows.data.full_data, (rows.forecast.name, segment))
    scores = score(rows, metrics)
    # The other levels' totals would give a withheld one away.
    totals = rows.totals() if with_totals and not any(map(privacy.is_withheld, scores)) else [None] * len(scores)
    return [
        Level(label, count, own, count >= MIN_LEVEL_ROWS, totals=sums)
        for label, count, own, sums in zip(labels.names, rows.ask(Tally()).tolist(), scores, totals, strict=True)
    ]


def segment_levels(rows: ModelRows, column: str, metrics: list[MetricDefinition], criteria: Criteria) -> list[Level]:
    """The metrics in each level of a segment, or in each fold."""
    labels = rows.data.segments.get(column, rows.data.folds)
    assert labels is not None
    return levels(rows, labels, metrics, with_totals=criteria.with_totals, segment=column)


def by_period(rows: ModelRows, periods: Labels, metrics: list[MetricDefinition]) -> list[Level]:
    """Under --aggregate-only, only losses: a mean error, less that of a band of time, could be one row's own."""
    found = levels(rows, periods, [m for m in metrics if m.better == "lower" or not rows.settings.aggregate_only])
    if rows.data.full_data is None:
        return found
    return [replace(level, metrics={name: as_sampled(m) for name, m in level.metrics.items()}) for level in found]


def transformed(rows: ModelRows, transform: Transform, criteria: Criteria) -> dict[str, Metric]:
    """The metrics of all rows on another scale, such as the logarithm."""
    rows = rows.transformed(transform)
    rows.answers.take_from(rows.data.full_data, (rows.forecast.name, transform))
    return score(rows, [criteria.metrics[name] for name in transform.metrics])[0]


def each_sample(split: Split, model: str, metrics: list[MetricDefinition], criteria: Criteria) -> list[Level]:
    rows, metrics = criteria.rows_with_errors(split.data, model), [metric for metric in metrics if metric.by_sample]
    return levels(rows, split.samples, metrics, with_totals=criteria.with_totals, segment=criteria.settings.split)


def samples(split: Split, model: str, held_out: dict[str, Metric], criteria: Criteria) -> list[Level]:
    """The held-out sample's figures are the headline ones, to the digit."""
    found = each_sample(split, model, criteria.metrics.of_model(split.data.forecast(model)), criteria)
    found[split.holdout] = replace(found[split.holdout], metrics=held_out)
    return found


def constant_forecast(value: float, rows: int) -> Forecast:
    """It has no name, so that it can be told from every model."""
    return Forecast("", "mean", np.full(rows, value))


def of_the_mean(compared: ComparedRows) -> dict[str, Metric]:
    """What always predicting the mean actual of these rows would score. Round-off must not move a 0."""
    data, known = compared.data, compared.criteria.metrics
    groups = Groups.of(data.weight)
    mean = data.full_data.mean_actual if data.full_data else np.add(*anchored_means(data.actual, groups))[0]
    forecast = constant_forecast(mean, len(data))
    metrics = [metric for metric in known.of_model(forecast) if metric.for_the_mean != "omitted"]
    (scores,) = score(rows_of_all(compared, forecast, groups), metrics)
    return {
        name: Metric(0.0 if known[name].for_the_mean == "zero" and own.value else own.value, note=own.note)
        for name, own in scores.items()
    }
