"""Metrics that score each series on its own scale and average the series (Hyndman and Koehler, 2006)."""

from dataclasses import replace
from functools import partial

import numpy as np

from regreport.domains.distributions.metrics import FAIR_CRPS
from regreport.metrics.baseline import Baseline, BySeries
from regreport.metrics.definition import MetricDefinition, always, loss
from regreport.metrics.model_rows import ModelRows
from regreport.metrics.point import MAE, RMSE
from regreport.metrics.quantile import WIS
from regreport.metrics.questions import At
from regreport.metrics.skill import NO_SCALE, SKILL, over_series, point_loss, skill
from regreport.schema.metrics import Scale
from regreport.schema.predictions import Backtest, Floats, Forecast, Predictions
from regreport.settings.declared import Settings
from regreport.stats.arrays import divide, sum_by
from regreport.stats.estimates import Scores

SIZE_ROWS = 4  # the median series needs so many for its mean actual to be a size, and not just the actual itself
_NO_HISTORY = "Undefined: it needs --history, with a series that is longer than a season and not flat."
# For each loss, the metric that is its mean on the series' scales.
_OF_SPREADS = {"wis": "scaled_wis", "crps": "scaled_crps", "fair_crps": "scaled_crps"}
_FROM_HISTORY = {"mae": "mase", "rmse": "rmsse", **_OF_SPREADS}
_FROM_SIZES = {"mae": "series_wape", "rmse": "series_nrmse", **_OF_SPREADS}


def baseline_of(data: Predictions, backtest: Backtest, settings: Settings) -> Baseline:
    """The named model or the naive forecast. The scales are the history's naive errors, or else the actuals' sizes."""
    forecast = data.forecast(settings.baseline) if settings.baseline else Forecast("", "mean", backtest.naive)
    series, on = backtest.series.codes, point_loss(data.actual).name
    if backtest.naive_mae is not None and backtest.naive_mse is not None and np.isfinite(backtest.naive_mae).any():
        return Baseline(forecast, series, backtest.naive_mae, np.sqrt(backtest.naive_mse), on, _FROM_HISTORY)
    weights = sum_by(series, data.weight)
    sizes, squares = (sum_by(series, data.weight * np.abs(data.actual) ** power) / weights for power in (1, 2))
    sizes, squares = (np.where(squares > 0, means, np.nan) for means in (sizes, squares))
    have_sizes = len(sizes) > 1 and np.median(np.bincount(series)) >= SIZE_ROWS
    return Baseline(forecast, series, sizes, np.sqrt(squares), on, _FROM_SIZES if have_sizes else {})


def definitions(baseline: Baseline | None) -> list[MetricDefinition]:
    """Without a history, MASE and RMSSE are still given, to say that they need one."""
    if baseline is None:
        return list(_METRICS)
    metrics, unscaled = [], float(np.isnan(baseline.scale).mean())
    for usual in _METRICS:
        metric = replace(usual, computed=usual.name in baseline.scale_free.values(), series_left_out=unscaled)
        if metric.name in ("mase", "rmsse") and not metric.computed:
            metric = replace(metric, computed=True, formula_of=_without_history, compared_if=None, replaces=None)
        metrics.append(metric)
    return [*metrics, replace(SKILL, formula_of=At(skill, over_series), series_left_out=baseline.series_left_out())]


def _mean_over_series(
    name: str, label: str, scale: Scale, formula: str, base: MetricDefinition, use: str
) -> MetricDefinition:
    factor = 100 if scale == "percent" else 1
    return loss(
        name,
        label,
        scale,
        formula,
        partial(_terms, base=base, factor=factor),
        family="series",
        formula_of=partial(_averaged, base=base, factor=factor),
        regroup=lambda rows: _by_series(rows).groups,
        needs_all_rows=True,
        computed=False,
        needs=base.needs,
        requires="a back-test that it suits (--series, --history)",
        by_sample=False,
        for_the_mean="omitted",
        best_constant=base.best_constant,
        compared_if=always,
        scale_free=True,
        decides=base.decides,
        replaces="wis" if base is WIS else "scaled_mae",
        outliers=base.outliers,
        use=use,
    )


def _by_series(rows: ModelRows) -> BySeries:
    assert rows.baseline
    return BySeries.of(rows.baseline, rows.groups)


def _terms(rows: ModelRows, base: MetricDefinition, factor: float, by_series: BySeries | None = None) -> Floats:
    """A term for each row, whose mean is that of the series' scaled scores."""
    by_series = by_series or _by_series(rows)
    weight, cells = by_series.groups.weight, by_series.cells
    scaled = by_series.scaled(base.values(rows), root=base.root)
    if not base.root:
        return factor * scaled
    # A root is replaced by its tangent at the series' own value, which has the same mean: the delta method.
    rmse = np.sqrt(divide(sum_by(cells, weight * scaled), sum_by(cells, weight)))[cells]
    return factor * (rmse + divide(scaled, rmse)) / 2


def _averaged(rows: ModelRows, base: MetricDefinition, factor: float) -> Scores:
    by_series = _by_series(rows)
    baseline, scores = (
        by_series.baseline,
        by_series.groups.average(_terms(rows, base, factor, by_series)).log_interval(),
    )
    if rows.groups.codes is None and (unscaled := int(np.isnan(baseline.scale).sum())):
        why = "a flat or too short history" if baseline.scale_free == _FROM_HISTORY else "no actual but 0"
        note = f"Without {unscaled:,} of the {baseline.count:,} series, for having {why}."
        scores = scores.noted(np.ones(1, dtype=bool), note)
    scores = scores.undefined(by_series.groups.rows == 0, NO_SCALE)
    if base is WIS:
        scores = scores.undefined(rows.groups.tally(np.isinf(base.values(rows))) > 0, base.why_undefined)
    return scores


def _without_history(rows: ModelRows) -> Scores:
    return Scores.bare(np.zeros(rows.groups.count)).undefined(np.ones(rows.groups.count, dtype=bool), _NO_HISTORY)


_METRICS = (
    _mean_over_series(
        "mase",
        "MASE",
        "number",
        "mean over series of MAE / that of the (seasonal) naive forecast one step ahead in the history",
        MAE,
        "Each series should count alike. Several steps ahead, a good forecast can score above 1.",
    ),
    _mean_over_series(
        "rmsse",
        "RMSSE",
        "number",
        "mean over series of RMSE / that of the (seasonal) naive forecast one step ahead in the history",
        RMSE,
        "As MASE, where large misses matter or most actuals are 0.",
    ),
    _mean_over_series(
        "series_wape",
        "Mean WAPE",
        "percent",
        "100 · mean over series of MAE / mean |y|",
        MAE,
        "Each series should count alike, and there is no history for MASE.",
    ),
    _mean_over_series(
        "series_nrmse",
        "Mean NRMSE",
        "percent",
        "100 · mean over series of RMSE / √mean y²",
        RMSE,
        "As mean WAPE, where large misses matter or most actuals are 0.",
    ),
    _mean_over_series(
        "scaled_wis",
        "Scaled WIS",
        "number",
        "mean over series of WIS / the scale of MASE or, without a history, mean |y|",
        WIS,
        "To rank quantile forecasts of series that differ in size.",
    ),
    _mean_over_series(
        "scaled_crps",
        "Scaled CRPS",
        "number",
        "mean over series of CRPS, the fair one for draws, / the scale of MASE or, without a history, mean |y|",
        FAIR_CRPS,
        "To rank distributions for series that differ in size.",
    ),
)
