"""`baseline`, where the rival is a forecast: the named model, the naive forecast or the last actual."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from regreport.checks.case import Case
from regreport.checks.evidence import Evidence
from regreport.checks.skips import FEW_UNITS, INFINITE_LOSS
from regreport.metrics.baseline import Baseline
from regreport.metrics.intervals import all_intervals, name_at, usual_levels
from regreport.schema.checks import Metric
from regreport.schema.findings import Detail, Skip
from regreport.schema.predictions import Floats, Forecast
from regreport.settings.limits import MIN_CHECK_ROWS
from regreport.stats.arrays import divide, sum_by

MOST_LEFT_OUT = 0.5  # of the series; to beat the baseline in fewer shows nothing of the rest
LEAST_KNOWN = 0.25  # of the rows; a naive forecast that is known for fewer is no test of the model
_SAME = 1e-7  # relative difference, as between single and double precision


# The named baseline, the naive forecast known at the cutoff, or the last actual where no horizon is given.
RivalKind = Literal["named", "naive", "last"]

_NO_NAIVE = "The naive forecast is known for too few rows. Give --history, or name a --baseline."
_IS_NAIVE = "The baseline is the naive forecast itself."
_UNLIKE_RIVAL = "The model and the baseline share neither point predictions nor the same quantile levels."
_PERFECT_RIVAL = "The baseline makes no error on any series that has a scale, so none can be set against it."


@dataclass(frozen=True)
class RivalForecast(Detail):
    """A forecast that the model is set against. `skill` is the share of its `metric` that the model removes."""

    kind: RivalKind
    metric: str
    skill: Metric
    rows: int  # for which it is known
    is_copy: bool
    by_series: bool  # the series were scaled, which the metric's name does not say


def against_the_named(case: Case) -> Evidence | Skip:
    assert case.criteria.baseline
    return against(case, case.criteria.baseline, "named")


def against_the_last_actual(case: Case) -> Evidence | Skip:
    """There is one if each time has a single row, or a single row of each cluster."""
    data, periods = case.data, case.periods
    if periods is None:
        return Skip(_NO_NAIVE)
    clusters = np.zeros(len(data), dtype=np.int64) if data.clusters is None else data.clusters.astype(np.int64)
    if (clusters.max() + 1) * periods.count < np.count_nonzero(periods.codes < periods.count):
        return Skip(_NO_NAIVE)
    dated = np.flatnonzero(periods.codes < periods.count)
    keys = clusters[dated] * periods.count + periods.codes[dated]
    order = np.argsort(keys)
    if not np.diff(keys[order]).all():
        return Skip(_NO_NAIVE)
    earlier, later = dated[order[:-1]], dated[order[1:]]
    last = np.full(len(data), np.nan)
    last[later] = np.where(clusters[earlier] == clusters[later], data.actual[earlier], np.nan)
    return against(case, Baseline.of_one_series(Forecast("", "mean", last)), "last")


def against(case: Case, baseline: Baseline, kind: RivalKind) -> Evidence | Skip:
    """On every row, gross errors too, so that the figure is the report's own skill."""
    forecast, rival, known, metrics = case.forecast, baseline.forecast, baseline.known, case.criteria.metrics
    if known.sum() < max(MIN_CHECK_ROWS, LEAST_KNOWN * len(known)):
        return Skip(_NO_NAIVE)
    loss, stated = metrics[_usual_loss(forecast, baseline)], case.settings.loss and metrics[case.settings.loss]
    if stated and stated.nonnegative and stated.by_sample and stated.applies_to(rival):
        loss, baseline = stated, Baseline.of_one_series(rival)
    is_copy = loss.needs == "point" and _are_alike(case, forecast.centre[known], rival.centre[known])
    # A naive forecast has no say in the declared loss, or giving a time could change it.
    judged = [forecast, rival] if kind == "named" else [forecast]
    whole = [m for m in metrics.of_model(forecast) if m.decides and m.compared_if and m.applies_to(rival)]
    if whole and not case.criteria.declared_loss(case.data, judged):
        loss, is_copy = next(m for m in whole if not m.scale_free), False
    elif is_copy and loss is not stated and (of_spread := _loss_of_unlike_spreads(case, rival)):
        loss, is_copy = metrics[of_spread], False
    elif not stated and loss.needs == "point" and (declared := case.criteria.declared_loss(case.data, judged)):
        loss, baseline = declared, Baseline.of_one_series(rival)  # it already counts rows by their size
    if loss.needs != "quantiles" or rival.quantiles.keys() != forecast.quantiles.keys():
        if rival.point == "none":
            return Skip(_UNLIKE_RIVAL)
        if loss.needs == "quantiles":
            rival = _with_quantiles(case, baseline, list(forecast.quantiles))
    own, others = (loss.values(case.rows(each)) for each in (forecast, rival))
    if loss.needs == "point" and not np.isfinite(others[known]).all():  # as for the logarithm of a naive 0
        return Skip(_UNLIKE_RIVAL)
    if not np.isfinite((own + others)[known]).all():
        return Skip(INFINITE_LOSS)
    scores, groups = baseline.skill(case.everyone, own, others, root=loss.root)
    if not groups.rows[0] or not groups.tally(others > 0)[0]:
        return Skip(_PERFECT_RIVAL)
    (skill,) = scores.metrics()
    # Skill takes the root last, so it is no ratio of means of roots.
    metric = loss.name if loss.root else baseline.scale_free.get(loss.name, loss.name)
    detail = RivalForecast(kind, metric, skill, int(known.sum()), is_copy, metric == loss.name and baseline.count > 1)
    effect, harmless = skill.value or 0.0, kind == "last"
    if is_copy:
        if forecast.name == case.settings.baseline:
            return Skip(_IS_NAIVE)
        return Evidence(None, 0.0, 1.0, real=True, harmless=harmless, detail=detail)
    if skill.low is None or skill.high is None:
        return Skip(FEW_UNITS, 2)
    if skill.low > 0 and baseline.series_left_out() > MOST_LEFT_OUT:
        return Skip(_NO_NAIVE)
    if skill.low > 0:
        return Evidence(None, effect, 0.0, bound=0.0, detail=detail)
    # The interval decides, uncorrected: a model that it wrongly calls worse is, at best, hardly better.
    return Evidence(None, effect, 1.0, real=skill.high < 0, harmless=harmless, detail=detail)


def _usual_loss(forecast: Forecast, baseline: Baseline) -> str:
    rival = baseline.forecast
    has_its_levels = bool(forecast.quantiles) and forecast.quantiles.keys() == rival.quantiles.keys()
    if forecast.point == "none" or (has_its_levels and (forecast.point, rival.point) != ("mean", "mean")):
        return "wis"
    return "mae" if forecast.point == "median" else baseline.loss


def _are_alike(case: Case, own: Floats, others: Floats) -> bool:
    return bool(np.allclose(own, others, _SAME, case.round_off))


def _loss_of_unlike_spreads(case: Case, rival: Forecast) -> str | None:
    """A model that shares its rival's point predictions is no copy if its quantiles or intervals differ."""
    quantiles = case.forecast.quantiles
    if quantiles.keys() == rival.quantiles.keys() and not all(
        _are_alike(case, values, rival.quantiles[level]) for level, values in quantiles.items()
    ):
        return "wis"
    own, others = all_intervals(case.forecast), all_intervals(rival)
    shared = own.keys() & others.keys()
    unlike = [level for level in shared if not _are_alike(case, np.array(own[level]), np.array(others[level]))]
    return name_at("interval_score", usual_levels(unlike)[-1]) if unlike else None


def _with_quantiles(case: Case, baseline: Baseline, levels: list[float]) -> Forecast:
    """A point forecast with quantiles from its own errors, taken in both directions: any spread beats none on WIS."""
    centre = baseline.forecast.centre
    known = np.isfinite(centre)
    misses = np.where(known, np.abs(case.data.actual - centre), 0) / case.growth
    by_series = divide(sum_by(baseline.series, misses), sum_by(baseline.series, known.astype(np.float64)))
    usual = by_series[baseline.series]
    relative: Floats = divide(misses, usual)[known]
    offsets = np.quantile(np.concatenate([relative, -relative]), levels)
    quantiles = {level: centre + offset * usual * case.growth for level, offset in zip(levels, offsets, strict=True)}
    return replace(baseline.forecast, quantiles=quantiles)
