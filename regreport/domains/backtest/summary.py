"""A back-test's part of the result."""

from dataclasses import replace

import numpy as np

from regreport.audit import privacy
from regreport.compute import scoring
from regreport.domains.backtest.by_series import standings
from regreport.domains.backtest.design import cutoffs_of
from regreport.metrics import catalogue
from regreport.metrics.baseline import measures, naive_forecast
from regreport.metrics.comparison import ComparedRows
from regreport.schema.backtest import BacktestSummary
from regreport.schema.checks import Metric
from regreport.schema.predictions import HORIZON
from regreport.stats.groups import Groups


def summarise(field: ComparedRows) -> BacktestSummary | None:
    data, yardstick, backtest = field.data, field.yardstick, field.data.backtest
    if backtest is None or yardstick is None:
        return None
    measure = _measure(field)
    cutoffs = cutoffs_of(backtest)
    summary = BacktestSummary(
        yardstick.count,
        cutoffs.count if cutoffs and cutoffs.count else None,
        [] if backtest.horizon is None else np.unique(backtest.horizon).tolist(),
        bool(data.time and data.time.dates),
        measure,
        *_of_the_naive(field, measure),
        standings(data, yardstick, measure, field.settings),
    )
    return privacy.redact_backtest(summary, field.settings)


def _measure(field: ComparedRows) -> str:
    """A field's own loss; or else, on each series' scale, WIS if there is no mean to judge, or the point loss."""
    if field.loss:
        return field.loss
    forecasts, loss = field.data.forecasts, field.point_loss
    same_levels = all(forecast.quantiles.keys() == forecasts[0].quantiles.keys() for forecast in forecasts)
    if all(f.point == "none" for f in forecasts) or (same_levels and all(f.point != "mean" for f in forecasts)):
        loss = "wis"
    return measures(field.yardstick).get(loss, loss)


def _of_the_naive(field: ComparedRows, measure: str) -> tuple[dict[str, Metric], dict[str, Metric]]:
    """Its metrics, and the measure by horizon: without intervals, and only if they are over the models' own rows."""
    data, settings = field.data, field.settings
    assert data.backtest is not None
    if not np.isfinite(data.backtest.naive).all():
        return {}, {}
    forecast = naive_forecast(data.backtest.naive)
    sample = scoring.sample_of(data, forecast, Groups.of(data.weight), settings, field.divisor)
    names = catalogue.applicable(forecast, settings, sample.yardstick)
    (metrics,) = scoring.score(sample, names, settings)
    by_horizon = {}
    if measure in names and metrics[measure].value is not None and data.backtest.horizon is not None:
        levels = scoring.levels(sample, data.segments[HORIZON], [measure], settings)
        by_horizon = {level.label: Metric(level.metrics[measure].value) for level in levels}
    return {name: replace(metric, low=None, high=None) for name, metric in metrics.items()}, by_horizon
