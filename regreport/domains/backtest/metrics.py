"""Metrics that score each series on its own scale and average the series (Hyndman and Koehler, 2006)."""

from collections.abc import Callable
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
from regreport.metrics.skill import NO_ERROR, NO_NAIVE, ON_SQUARES, SKILL, WHERE_KNOWN, point_loss, skill
from regreport.schema.metrics import Scale
from regreport.schema.predictions import Backtest, Floats, Forecast, Predictions
from regreport.settings.declared import Settings
from regreport.stats.arrays import divide, sum_by
from regreport.stats.estimates import Scores
from regreport.wording.context import sentences

SIZE_ROWS = 4  # the median series needs so many for its mean actual to be a size, and not just the actual itself
_NO_SCALE = "Undefined: no series has a scale here."
_NO_HISTORY = "Undefined: it needs --history, with a series that is longer than a season and not flat."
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
    metrics = [
        _over_series(
            "mase",
            "MASE",
            "number",
            "mean over series of MAE / that of the (seasonal) naive forecast one step ahead in the history",
            MAE,
            baseline,
            outliers="moderate",
            use="Each series should count alike. Several steps ahead, a good forecast can score above 1.",
        ),
        _over_series(
            "rmsse",
            "RMSSE",
            "number",
            "mean over series of RMSE / that of the (seasonal) naive forecast one step ahead in the history",
            RMSE,
            baseline,
            outliers="high",
            use="As MASE, where large misses matter or most actuals are 0.",
        ),
        _over_series(
            "series_wape",
            "Mean WAPE",
            "percent",
            "100 · mean over series of MAE / mean |y|",
            MAE,
            baseline,
            outliers="moderate",
            use="Each series should count alike, and there is no history for MASE.",
        ),
        _over_series(
            "series_nrmse",
            "Mean NRMSE",
            "percent",
            "100 · mean over series of RMSE / √mean y²",
            RMSE,
            baseline,
            outliers="high",
            use="As mean WAPE, where large misses matter or most actuals are 0.",
        ),
        _over_series(
            "scaled_wis",
            "Scaled WIS",
            "number",
            "mean over series of WIS / the scale of MASE or, without a history, mean |y|",
            WIS,
            baseline,
            outliers="moderate",
            use="To rank quantile forecasts of series that differ in size.",
        ),
        _over_series(
            "scaled_crps",
            "Scaled CRPS",
            "number",
            "mean over series of CRPS, the fair one for draws, / the scale of MASE or, without a history, mean |y|",
            FAIR_CRPS,
            baseline,
            outliers="moderate",
            use="To rank distributions for series that differ in size.",
        ),
    ]
    if baseline is None:
        return metrics
    unscalable = [m for m in metrics if m.name in ("mase", "rmsse") and not m.computed]
    metrics += [
        replace(m, computed=True, formula_of=_without_history, compared_if=None, replaces=None) for m in unscalable
    ]
    left_out = baseline.series_left_out()
    return [*metrics, replace(SKILL, formula_of=At(skill, _skill_over_series), series_left_out=left_out)]


def _over_series(
    name: str, label: str, scale: Scale, formula: str, base: MetricDefinition, baseline: Baseline | None, **guide: str
) -> MetricDefinition:
    term = partial(_terms, base=base, factor=100 if scale == "percent" else 1)
    return loss(
        name,
        label,
        scale,
        formula,
        term,
        family="series",
        formula_of=partial(_averaged, term=term, base=base),
        regroup=lambda rows: _by_series(rows).groups,
        needs_all_rows=True,
        computed=baseline is not None and name in baseline.scale_free.values(),
        needs=base.needs,
        requires="a back-test that it suits (--series, --history)",
        by_sample=False,
        for_the_mean="omitted",
        series_left_out=float(np.isnan(baseline.scale).mean()) if baseline else 0.0,
        best_constant=base.best_constant,
        compared_if=always,
        scale_free=True,
        decides=base.decides,
        replaces="wis" if base is WIS else "scaled_mae",
        **guide,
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


def _averaged(rows: ModelRows, term: Callable[..., Floats], base: MetricDefinition) -> Scores:
    by_series = _by_series(rows)
    baseline, scores = by_series.baseline, by_series.groups.average(term(rows, by_series=by_series)).log_interval()
    if rows.groups.codes is None and (unscaled := int(np.isnan(baseline.scale).sum())):
        why = "a flat or too short history" if baseline.scale_free == _FROM_HISTORY else "no actual but 0"
        note = f"Without {unscaled:,} of the {baseline.count:,} series, for having {why}."
        scores = scores.noted(np.ones(1, dtype=bool), note)
    scores = scores.undefined(by_series.groups.rows == 0, _NO_SCALE)
    if base is WIS:
        scores = scores.undefined(rows.groups.tally(np.isinf(base.values(rows))) > 0, base.why_undefined)
    return scores


def _without_history(rows: ModelRows) -> Scores:
    return Scores.bare(np.zeros(rows.groups.count)).undefined(np.ones(rows.groups.count, dtype=bool), _NO_HISTORY)


def _skill_over_series(rows: ModelRows, metric: MetricDefinition) -> Scores:
    baseline = rows.baseline
    assert baseline
    own, theirs = metric.values(rows), metric.values(replace(rows, forecast=baseline.forecast))
    scores, groups = baseline.skill(rows.groups, own, theirs, root=metric.root)
    known = rows.groups.tally(baseline.known)
    partly = sentences(ON_SQUARES if metric.root else None, WHERE_KNOWN)
    return (
        scores.undefined(groups.tally(rows.actual != baseline.forecast.centre) == 0, NO_ERROR)
        .undefined(groups.rows == 0, _NO_SCALE)
        .undefined(known == 0, NO_NAIVE)
        .noted(known < rows.groups.rows, partly)
    )
