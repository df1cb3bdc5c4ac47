"""Which metrics suit the data."""

from regreport.domains import pages as domains
from regreport.render.metric_names import (
    bias_metric,
    compared_interval,
    declared_first,
    is_cautioned,
    is_defined,
    mostly_zero,
)
from regreport.schema.metrics import OWN
from regreport.schema.results import Comparison, Result
from regreport.wording import words

MOST_DECLARED = 6  # metrics on a first page that has some of the user's choosing
_MEANINGS = {
    "mae": "average miss",
    "rmse": "stresses large misses",
    "r2": "variation explained",
    "bias": "actual minus predicted",
    "best_shift": "to add to predictions",
    "mape": "average miss in %",
    "wape": "total miss",
}


def headline_metrics(result: Result) -> list[str]:
    """The first page's metrics. None is undefined for every model, and none is one that the report warns against."""
    models, intervals = result.models.values(), compared_interval(result)
    if domain := domains.leading(result):
        names = domain.headline()
    elif mostly_zero(*models):
        names = ["rmse", "r2", "bias"]
    elif intervals or any(model.quantiles for model in models):
        names = ["mae", "rmse", "r2", "bias"]
    else:
        usable = is_defined(result, "mape") and not is_cautioned(result, "mape")
        names = ["mae", "rmse", "r2", "bias", "mape" if usable else "wape"]
    if not any(name.endswith("wis") for name in names):
        names.append("wis")
    names = declared_first(result, [*names, *intervals], MOST_DECLARED)
    return [name for name in dict.fromkeys(names) if is_defined(result, name)]


def meaning(result: Result, metric: str) -> str:
    """A few plain words. A metric that is not known here is given its direction, if it has one."""
    known = _MEANINGS | {name: text for pages in domains.of(result) for name, text in pages.meanings.items()}
    better = result.describe(metric).better
    if result.describe(metric).family == OWN:
        return "the loss" if better else words.shorten(result.describe(metric).formula, 45)
    return known.get(metric, f"{better} is better" if better else "")


def watched_metrics(result: Result) -> list[str]:
    """What is followed over time: a loss, and what shows whether the model is too high or too low."""
    names, ratio = headline_metrics(result), field_ratio(result)
    losses = [name for name in [result.loss, *names] if name in names and result.describe(name).better == "lower"]
    return [*losses[:1], *(name for name in [ratio or bias_metric(*result.models.values())] if name in names)]


def field_ratio(result: Result) -> str | None:
    """The ratio by which a domain judges, if there is one and these rows have it."""
    domain = domains.leading(result)
    return domain.ratio if domain else None


def tabled_metrics(result: Result, *families: str) -> list[str]:
    """Those that say something of at least one model. The metrics of intervals have a table of their own."""
    return [
        name
        for name, metric in result.metrics.items()
        if (metric.family in families if families else metric.family != "interval")
        and is_defined(result, name)
        and not is_redundant(result, name)
    ]


def is_redundant(result: Result, metric: str) -> bool:
    """On an absolute scale, the scaled MAE is the MAE."""
    for domain in domains.of(result):
        if (answer := domain.is_redundant(metric)) is not None:
            return answer
    scales = [model.scale for model in result.models.values() if model.scale]
    return metric == "scaled_mae" and all(scale.kind == "absolute" for scale in scales)


def shown_comparisons(result: Result) -> list[Comparison]:
    hidden = {metric for metric in {c.metric for c in result.comparisons} if is_redundant(result, metric)}
    hidden.update(metric for domain in domains.of(result) for metric in domain.misleading if metric != result.loss)
    return [comparison for comparison in result.comparisons if comparison.metric not in hidden]
