"""Paired differences between models, and the ranking that they support."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from regreport import words
from regreport.limits import MIN_GROUP_ROWS
from regreport.metrics.catalogue import METRICS
from regreport.metrics.quantile import wis_losses
from regreport.predictions import Floats, Forecast, Predictions
from regreport.results import Comparison, Model
from regreport.settings import Settings
from regreport.stats import parallel
from regreport.stats.groups import Groups
from regreport.stats.persistence import Periods, allow_for_time

ALPHA = 0.05


def compare(data: Predictions, periods: Periods | None) -> list[Comparison]:
    """Each is a Diebold–Mariano test: of the mean difference in loss, row by row."""
    contests = list(_contests(data.forecasts))
    return parallel.each(lambda contest: _difference(data, periods, *contest, len(contests)), contests, len(data))


def _contests(forecasts: list[Forecast]) -> Iterator[tuple[Forecast, Forecast, str]]:
    for a, b in combinations(forecasts, 2):
        if "none" not in (a.point, b.point):
            yield from ((a, b, "mae"), (a, b, "rmse"))
        if a.quantiles and a.quantiles.keys() == b.quantiles.keys():
            yield a, b, "wis"


def _losses(actual: Floats, forecast: Forecast, metric: str) -> Floats:
    if metric == "wis":
        return wis_losses(actual, forecast)
    return np.abs(actual - forecast.centre) if metric == "mae" else (actual - forecast.centre) ** 2


def _difference(
    data: Predictions, periods: Periods | None, a: Forecast, b: Forecast, metric: str, family: int
) -> Comparison:
    first, second = _losses(data.actual, a, metric), _losses(data.actual, b, metric)
    gaps = first - second
    groups = Groups(data.weight, allow_for_time(periods, data.clusters, data.weight, [gaps]))
    estimate, (mean_a,), (mean_b,) = groups.average(gaps), groups.mean(first), groups.mean(second)
    # RMSE(a) − RMSE(b) = (MSE(a) − MSE(b)) / (RMSE(a) + RMSE(b))
    scale = (mean_a**0.5 + mean_b**0.5 or 1.0) if metric == "rmse" else 1.0
    (scores,) = estimate.interval(ALPHA / family).scaled(1 / scale).metrics()
    difference = estimate.value[0] / scale
    if scores.low is None:
        return Comparison(a.name, b.name, metric, difference, None, None, None, None, None)
    round_off = abs(difference) <= 1e-13 * np.abs(data.actual).max()
    own = 1.0 if round_off else float(estimate.p_value()[0])
    corrected = min(1.0, own * family)
    better = None if corrected >= ALPHA else a.name if difference < 0 else b.name
    return Comparison(a.name, b.name, metric, difference, scores.low, scores.high, corrected, own, better)


def summarise(comparisons: list[Comparison], models: dict[str, Model], unit: str | None) -> str:
    """One sentence for each metric, or one for all where no difference is more than noise."""
    if not comparisons:
        return "The models cannot be compared: they share neither point predictions nor the same quantile levels."
    metrics = [metric for metric in ("mae", "rmse", "wis") if any(c.metric == metric for c in comparisons)]
    if not any(c.better for c in comparisons):
        labels = " or ".join(METRICS[metric].label for metric in metrics)
        return f"No model is shown to be better than another: no difference in {labels} is more than noise."
    return " ".join(_standing([c for c in comparisons if c.metric == metric], models, unit) for metric in metrics)


def _standing(comparisons: list[Comparison], models: dict[str, Model], unit: str | None) -> str:
    metric, label = comparisons[0].metric, METRICS[comparisons[0].metric].label
    names = dict.fromkeys(name for c in comparisons for name in (c.a, c.b))
    leader = min(names, key=lambda name: models[name].metrics[metric].value or 0)
    rivals = {c.b if c.a == leader else c.a: c for c in comparisons if leader in (c.a, c.b)}
    beaten = [name for name, c in rivals.items() if c.better]
    tied = [name for name, c in rivals.items() if not c.better]
    if not tied:
        name, closest = min(rivals.items(), key=lambda rival: abs(rival[1].difference))
        low, high = sorted(abs(end or 0) for end in (closest.low, closest.high))
        return (
            f"On {label}, {leader} is better than {name if len(rivals) == 1 else f'the next best, {name},'} by "
            f"{words.amount(abs(closest.difference), unit)} "
            f"(95% interval {words.amount(low, unit)} to {words.amount(high, unit)})."
        )
    if not beaten:
        return f"On {label}, {leader} scores lowest, but its lead over {words.listing(tied)} is within noise."
    return (
        f"On {label}, {leader} is better than {words.listing(beaten)}, but cannot be told from {words.listing(tied)}."
    )


def disagreements(data: Predictions, comparisons: list[Comparison], settings: Settings) -> list[str]:
    """Pairs that MAE and RMSE rank differently, where at least one of the differences is more than noise."""
    forecasts = {forecast.name: forecast for forecast in data.forecasts}
    by_mae, by_rmse = ([c for c in comparisons if c.metric == metric] for metric in ("mae", "rmse"))
    texts = []
    for mae, rmse in zip(by_mae, by_rmse, strict=True):
        if mae.difference * rmse.difference < 0 and (mae.better or rmse.better):
            typical, steady = (mae.a, mae.b) if mae.difference < 0 else (mae.b, mae.a)
            cause = _cause(data, forecasts[typical], forecasts[steady], settings.aggregate_only)
            noise = (
                "" if mae.better and rmse.better else f" The gap in {'RMSE' if mae.better else 'MAE'} is within noise."
            )
            texts.append(
                f"MAE and RMSE disagree: MAE prefers {typical} and RMSE prefers {steady}.{noise} {cause} "
                f"If cost grows in step with the error, trust MAE and choose {typical}; "
                f"if one large miss costs far more than several small ones, trust RMSE and choose {steady}."
            )
    return texts


def _cause(data: Predictions, typical: Forecast, steady: Forecast, aggregate_only: bool) -> str:
    """The fewest rows without which RMSE would agree with MAE."""
    excess = data.weight * (_losses(data.actual, typical, "rmse") - _losses(data.actual, steady, "rmse"))
    order = np.argsort(-excess, kind="stable")
    rows = order[: int(np.argmax(np.cumsum(excess[order]) > excess.sum())) + 1]
    if aggregate_only:
        which = words.count(len(rows), "row") if len(rows) >= MIN_GROUP_ROWS else f"fewer than {MIN_GROUP_ROWS} rows"
    else:
        numbers = words.listing([str(number) for number in data.row_numbers[rows[:5]]])
        which = (
            f"{words.count(len(rows), 'row')} ({'the largest in ' * (len(rows) > 5)}row{'s' * (len(rows) > 1)} "
            f"{numbers})"
        )
    return f"The cause is {which} where {typical} misses by much more; otherwise it would lead on RMSE too."
