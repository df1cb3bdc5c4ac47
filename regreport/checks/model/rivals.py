"""`baseline`, where the rival is a forecast: the named model, the naive forecast or the last actual."""

from dataclasses import replace

import numpy as np

from regreport.checks.case import Case
from regreport.checks.evidence import Evidence
from regreport.domains.backtest.metrics import relative_skill
from regreport.domains.metric_set import deciding_loss
from regreport.metrics.baseline import Yardstick, measures, naive_forecast, of_one_series, unscaled_share, yardstick_of
from regreport.metrics.losses import is_defined, losses, point_loss
from regreport.metrics.quantile import all_intervals, name_at, usual_levels
from regreport.schema.findings import Contender, ContenderKind, Skip
from regreport.schema.predictions import Floats, Forecast
from regreport.settings.limits import MIN_CHECK_ROWS
from regreport.stats.arrays import divide, sum_by

MOST_LEFT_OUT = 0.5  # of the series; to beat the baseline in fewer shows nothing of the rest
LEAST_KNOWN = 0.25  # of the rows; a naive forecast that is known for fewer is no test of the model
_SAME = 1e-7  # relative difference, as between single and double precision


def against_the_named(case: Case) -> Evidence | Skip:
    yardstick = yardstick_of(case.data, case.settings)
    assert yardstick is not None
    return _contest(case, yardstick, "named")


def against_the_naive(case: Case) -> Evidence | Skip:
    """Without a horizon, the model may not have known the last actual, so losing to it is only a caution."""
    backtest, yardstick = case.data.backtest, yardstick_of(case.data, case.settings)
    assert backtest is not None and yardstick is not None
    yardstick = replace(yardstick, baseline=naive_forecast(backtest.naive))
    return _contest(case, yardstick, "last" if backtest.horizon is None else "naive")


def against_the_last_actual(case: Case) -> Evidence | Skip:
    """Outside a back-test, there is one if each time has a single row, or a single row of each cluster."""
    data, periods = case.data, case.periods
    if periods is None:
        return Skip("no naive")
    clusters = np.zeros(len(data), dtype=np.int64) if data.clusters is None else data.clusters.astype(np.int64)
    if (clusters.max() + 1) * periods.count < np.count_nonzero(periods.codes < periods.count):
        return Skip("no naive")
    dated = np.flatnonzero(periods.codes < periods.count)
    keys = clusters[dated] * periods.count + periods.codes[dated]
    order = np.argsort(keys)
    if not np.diff(keys[order]).all():
        return Skip("no naive")
    earlier, later = dated[order[:-1]], dated[order[1:]]
    last = np.full(len(data), np.nan)
    last[later] = np.where(clusters[earlier] == clusters[later], data.actual[earlier], np.nan)
    return _contest(case, of_one_series(naive_forecast(last)), "last")


def _contest(case: Case, yardstick: Yardstick, kind: ContenderKind) -> Evidence | Skip:
    """On every row, gross errors too, so that the figure is the report's own skill."""
    forecast, actual, rival = case.forecast, case.data.actual, yardstick.baseline
    known = np.isfinite(rival.centre)
    if known.sum() < max(MIN_CHECK_ROWS, LEAST_KNOWN * len(actual)):
        return Skip("no naive")
    loss = _loss(case, yardstick)
    is_copy = loss != "wis" and _are_alike(case, forecast.centre[known], rival.centre[known])
    if is_copy and (of_spread := _loss_of_unlike_spreads(case, rival)):
        loss, is_copy = of_spread, False
    elif loss != "wis" and (by_field := _fields_loss(case, rival, kind)):
        loss, yardstick = by_field, of_one_series(rival)  # it already counts rows by their size
    if loss == "wis" and rival.quantiles.keys() != forecast.quantiles.keys():
        if rival.point == "none":
            return Skip("unlike rival")
        rival = _with_quantiles(case, yardstick, list(forecast.quantiles))
        yardstick = replace(yardstick, baseline=rival)
    elif (loss != "wis" and rival.point == "none") or not is_defined(loss, rival, case.settings):
        return Skip("unlike rival")
    own, others = (losses(loss, actual, each, case.settings) for each in (forecast, rival))
    if not np.isfinite((own + others)[known]).all():
        return Skip("unbounded")
    scores, groups = relative_skill(yardstick, case.everyone, loss, own, others)
    if not groups.rows[0] or not groups.tally(others > 0)[0]:
        return Skip("perfect rival")
    (skill,) = scores.metrics()
    metric = loss if loss == "rmse" else measures(yardstick).get(loss, loss)  # skill is no ratio of RMSSEs
    detail = Contender(kind, metric, skill, int(known.sum()), is_copy, metric == loss and yardstick.count > 1)
    effect, harmless = skill.value or 0.0, kind == "last"
    if is_copy:
        if forecast.name == case.settings.baseline:
            return Skip("is naive")
        return Evidence(None, 0.0, 1.0, real=True, harmless=harmless, detail=detail)
    if skill.low is None or skill.high is None:
        return Skip("few units", 2)
    if skill.low > 0 and unscaled_share(yardstick, against_baseline=True) > MOST_LEFT_OUT:
        return Skip("no naive")
    if skill.low > 0:
        return Evidence(None, effect, 0.0, bound=0.0, detail=detail)
    # The interval decides, uncorrected: a model that it wrongly calls worse is, at best, hardly better.
    return Evidence(None, effect, 1.0, real=skill.high < 0, harmless=harmless, detail=detail)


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


def _fields_loss(case: Case, rival: Forecast, kind: ContenderKind) -> str | None:
    """A naive forecast has no say in it, or giving a time could change it."""
    return deciding_loss(case.data, [case.forecast, rival] if kind == "named" else [case.forecast], case.settings)


def _loss(case: Case, yardstick: Yardstick) -> str:
    """A mean is judged by its squared error, except in a back-test, where forecasters have their own custom."""
    forecast, rival = case.forecast, yardstick.baseline
    has_its_levels = bool(forecast.quantiles) and forecast.quantiles.keys() == rival.quantiles.keys()
    if forecast.point == "none" or (has_its_levels and (forecast.point, rival.point) != ("mean", "mean")):
        return "wis"
    if forecast.point == "median":
        return "mae"
    return point_loss(case.data.actual) if yardstick.is_backtest else "rmse"


def _with_quantiles(case: Case, yardstick: Yardstick, levels: list[float]) -> Forecast:
    """A point forecast with quantiles from its own errors, taken in both directions: any spread beats none on WIS."""
    centre = yardstick.baseline.centre
    known = np.isfinite(centre)
    misses = np.where(known, np.abs(case.data.actual - centre), 0) / case.growth
    by_series = divide(sum_by(yardstick.series, misses), sum_by(yardstick.series, known.astype(np.float64)))
    usual = by_series[yardstick.series]
    relative: Floats = divide(misses, usual)[known]
    offsets = np.quantile(np.concatenate([relative, -relative]), levels)
    quantiles = {level: centre + offset * usual * case.growth for level, offset in zip(levels, offsets, strict=True)}
    return replace(yardstick.baseline, quantiles=quantiles)
