"""A back-test's part of the result."""

from dataclasses import replace

import numpy as np

from regreport.audit import privacy
from regreport.compute import scoring
from regreport.domains.backtest.by_series import scores_by_series
from regreport.domains.backtest.design import BacktestDesign
from regreport.metrics.comparison import ComparedRows
from regreport.metrics.definition import MetricDefinition
from regreport.metrics.quantile import WIS
from regreport.schema.backtest import BacktestSummary
from regreport.schema.checks import Metric
from regreport.schema.predictions import HORIZON, Backtest, Forecast


def summarise(compared: ComparedRows) -> BacktestSummary:
    data, baseline = compared.data, compared.criteria.baseline
    assert baseline
    design, loss = BacktestDesign(data), _loss(compared)
    measure = (
        loss if loss is compared.loss else compared.criteria.metrics[baseline.scale_free.get(loss.name, loss.name)]
    )
    cutoffs, models = design.cutoffs(), scores_by_series(compared, baseline, loss, measure)
    if compared.settings.aggregate_only:  # the median series' score may rest on a row or two
        models = {
            name: replace(own, worst=[], median=own.median and privacy.rounded(own.median))
            for name, own in models.items()
        }
    return BacktestSummary(
        baseline.count,
        cutoffs.count if cutoffs and cutoffs.count else None,
        [] if design.horizon is None else np.unique(design.horizon).tolist(),
        bool(data.time and data.time.dates),
        measure.name,
        *_of_the_naive(compared, design.backtest, measure),
        models,
    )


def _loss(compared: ComparedRows) -> MetricDefinition:
    """The declared loss; or else CRPS if all have it, WIS if there is no mean to judge, or the point loss."""
    forecasts, declared = compared.data.forecasts, compared.loss
    if declared and declared.by_sample:
        return declared
    if declared:  # a mean over series, of the loss that has this scale-free form
        assert compared.criteria.baseline
        return next(
            compared.criteria.metrics[k] for k, v in compared.criteria.baseline.scale_free.items() if v == declared.name
        )
    if all(forecast.has_distribution for forecast in forecasts):
        return compared.criteria.metrics["fair_crps" if any(f.draws for f in forecasts) else "crps"]
    same_levels = all(forecast.quantiles.keys() == forecasts[0].quantiles.keys() for forecast in forecasts)
    no_mean = all(f.point == "none" for f in forecasts) or (same_levels and all(f.point != "mean" for f in forecasts))
    return WIS if no_mean else compared.point_loss


def _of_the_naive(
    compared: ComparedRows, backtest: Backtest, measure: MetricDefinition
) -> tuple[dict[str, Metric], dict[str, Metric]]:
    """Its metrics, and the measure by horizon: without intervals, and only if they are over the models' own rows."""
    if not np.isfinite(backtest.naive).all():
        return {}, {}
    naive = Forecast("", "mean", backtest.naive)
    rows = compared.rows(naive)
    (metrics,) = scoring.score(rows, compared.criteria.metrics.of_model(naive))
    by_horizon = {}
    if measure.name in metrics and metrics[measure.name].value is not None and backtest.horizon is not None:
        levels = scoring.levels(rows, compared.data.segments[HORIZON], [measure])
        by_horizon = {level.label: Metric(level.metrics[measure.name].value) for level in levels}
    return {name: replace(metric, low=None, high=None) for name, metric in metrics.items()}, by_horizon
