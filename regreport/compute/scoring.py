"""Metrics as a report has them: overall, by level and by sample, less what privacy withholds."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from regreport.audit import privacy
from regreport.domains import bands
from regreport.domains import metric_set as fields
from regreport.metrics import catalogue, point, quantile
from regreport.metrics.baseline import yardstick_of
from regreport.metrics.comparison import ComparedRows
from regreport.metrics.model_rows import Sample, anchored_means, groups_over
from regreport.metrics.questions import Tally, WeightSums
from regreport.schema.checks import SAMPLED, Metric
from regreport.schema.predictions import COMPARISONS, Floats, Forecast, Labels, Predictions, Split
from regreport.schema.results import Level
from regreport.settings.declared import Settings
from regreport.settings.limits import MIN_LEVEL_ROWS
from regreport.stats.groups import Groups
from regreport.stats.units import Periods
from regreport.wording.context import sentences

NOT_SUMS = ("median_ae",)  # of the metrics that can run part by part, those that the sample must give
ZERO_FOR_THE_MEAN = ("bias", "r2", "gini", "gini_normalised")  # by construction; round-off should not say otherwise


def sample_of(
    data: Predictions, forecast: Forecast, groups: Groups, settings: Settings, divisor: Floats | float = 1.0
) -> Sample:
    count = settings.n_features.get(forecast.name) if isinstance(settings.n_features, dict) else settings.n_features
    exposure = 1.0 if data.given_weight is None else float(data.given_weight.mean())
    return Sample(data.actual, forecast, groups, count, settings.power, divisor, yardstick_of(data, settings), exposure)


def sample_of_all(
    data: Predictions, forecast: Forecast, groups: Groups, settings: Settings, divisor: Floats | float
) -> Sample:
    """Where `data` is only a sample, the sums are still those of all rows."""
    sample = sample_of(data, forecast, groups, settings, divisor)
    sample.answers.take_from(data.whole, (forecast.name, None))
    return sample


def field_of(data: Predictions, periods: Periods | None, settings: Settings, divisor: Floats | float) -> ComparedRows:
    field = ComparedRows(data, periods, settings, divisor, yardstick_of(data, settings))
    field.answers.take_from(data.whole, COMPARISONS)
    return field


def score(sample: Sample, names: Iterable[str], settings: Settings) -> list[dict[str, Metric]]:
    groups = privacy.redact_metrics(catalogue.compute(sample, names), point.nonzero_rows(sample), settings)
    if settings.weighted_by:
        for group in np.flatnonzero(privacy.dominated(*sample.ask(WeightSums()), privacy.least_rows(settings))):
            groups[group] = privacy.redact_dominated(groups[group], of_all_rows=sample.groups.codes is None)
    if sample.answers.of_all_rows:
        for metrics in groups:
            for name in () if privacy.is_withheld(metrics) else metrics.keys() & NOT_SUMS:
                metrics[name] = replace(metrics[name], note=sentences(SAMPLED, metrics[name].note))
    return groups


def per_level(names: list[str], asked_for: set[str]) -> list[str]:
    """The metrics that each level of a segment gets."""
    stated = [found[1] for name in names if (found := quantile.read_name(name))]
    coverages = [quantile.name_at("coverage", level) for level in quantile.usual_levels(stated)]
    usual = {*catalogue.BY_LEVEL, *coverages, *asked_for}
    return [name for name in names if name in usual or catalogue.METRICS[name].family not in ("point", "interval")]


def levels(sample: Sample, labels: Labels, names: list[str], settings: Settings) -> list[Level]:
    return _levels(_by(sample, labels), labels, names, settings)


def segment_levels(sample: Sample, data: Predictions, column: str, names: list[str], settings: Settings) -> list[Level]:
    """Of a segment or the folds. Where `data` is only a sample, the sums are still those of all rows."""
    labels = data.segments.get(column, data.folds)
    assert labels is not None
    sample = _by(sample, labels)
    sample.answers.take_from(data.whole, (sample.forecast.name, column))
    return _levels(sample, labels, names, settings)


def _by(sample: Sample, labels: Labels) -> Sample:
    return replace(sample, groups=sample.groups.by(labels.codes, len(labels.names)))


def _levels(sample: Sample, labels: Labels, names: list[str], settings: Settings) -> list[Level]:
    metrics, totals = score(sample, names, settings), bands.totals(sample, fields.leading(settings))
    if any(map(privacy.is_withheld, metrics)):  # the other levels' totals would give the missing one away
        totals = [None] * len(totals)
    return [
        Level(label, rows, own, rows >= MIN_LEVEL_ROWS, totals=sums)
        for label, rows, own, sums in zip(labels.names, sample.ask(Tally()).tolist(), metrics, totals, strict=True)
    ]


def samples(split: Split, model: str, names: list[str], held_out: dict[str, Metric], settings: Settings) -> list[Level]:
    """The held-out sample's figures are the headline ones, to the digit. The scales are that sample's alone."""
    forecast = split.data.forecast(model)
    residual = split.data.actual - forecast.centre
    sample = sample_of(split.data, forecast, groups_over(split.data, [residual, np.abs(residual)]), settings)
    names = [name for name in names if name != "scaled_mae" and catalogue.METRICS[name].family != "series"]
    found = levels(sample, split.samples, names, settings)
    found[split.holdout] = replace(found[split.holdout], metrics=held_out)
    return found


def constant_forecast(value: float, rows: int) -> Forecast:
    """It has no name, so that it can be told from every model."""
    return Forecast("", "mean", np.full(rows, value))


def of_the_mean(data: Predictions, settings: Settings, divisor: Floats | float) -> dict[str, Metric]:
    """What always predicting the mean actual of these rows would score."""
    groups = Groups.of(data.weight)
    mean = data.whole.mean_actual if data.whole else np.add(*anchored_means(data.actual, groups))[0]
    forecast = constant_forecast(mean, len(data))
    names = [name for name in catalogue.applicable(forecast, settings) if name != "adjusted_r2"]
    (metrics,) = score(sample_of_all(data, forecast, groups, settings, divisor), names, settings)
    return {
        name: Metric(0.0 if name in ZERO_FOR_THE_MEAN and metric.value else metric.value, note=metric.note)
        for name, metric in metrics.items()
    }
