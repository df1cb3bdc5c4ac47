"""Which metrics suit the data."""

from regreport.domains.backtest.pages import name_at, stated_coverage, usual_level
from regreport.render import focus
from regreport.schema.results import Comparison, Model, Result


def field_ratio(result: Result) -> str | None:
    """The ratio by which a metric set judges, if there is one and these rows have it."""
    metric_set = focus.leading(result)
    return metric_set.ratio if metric_set and is_defined(result, metric_set.ratio) else None


def headline_metrics(result: Result) -> list[str]:
    """The first page's metrics. None is undefined for every model, and none is one that the report warns against."""
    models, metric_set = list(result.models.values()), focus.leading(result)
    if metric_set and field_ratio(result):
        names = [*metric_set.headline, *filter(None, [result.loss])]
    elif result.backtest:
        return _of_a_backtest(result, result.backtest.measure)
    elif any(map(mostly_zero, models)):
        names = ["rmse", "r2", "bias"]
    elif any(model.quantiles for model in models) or _compared_interval(result):
        names = ["mae", "rmse", "r2", "bias"]
    elif is_defined(result, "mape") and not any(_warns_of(model, "mape") for model in models):
        names = ["mae", "rmse", "r2", "bias", "mape"]
    else:
        names = ["mae", "rmse", "r2", "bias", "wape"]
    return [name for name in [*names, "wis", *_compared_interval(result)] if is_defined(result, name)]


def _compared_interval(result: Result) -> list[str]:
    """The interval score that tells the models apart, or else the usual one of those compared."""
    levels = {score.level for model in result.models.values() for score in model.intervals}
    compared = [
        (at, c.better) for c in result.comparisons for at in levels if c.metric == name_at("interval_score", at)
    ]
    level = usual_level([at for at, better in compared if better] or [at for at, _ in compared])
    return [name_at("interval_score", level)] if level else []


def _of_a_backtest(result: Result, measure: str) -> list[str]:
    """What counts each series comes first. Where most actuals are 0, nothing rests on absolute errors."""
    if any(map(mostly_zero, result.models.values())):
        names = [measure, "skill", "rmse", "bias"]
    elif measure.endswith("wis"):
        names = [measure, "wis", "skill", "mae", "bias"]
    else:
        names = [measure, "rmsse", "skill", "mae", *(["rmse"] if measure == "mae" else []), "bias"]
    if coverage := stated_coverage(result):
        names.append(coverage[0])
    names += _compared_interval(result)
    return [name for name in dict.fromkeys(names) if is_defined(result, name)]


def tabled_metrics(result: Result, *families: str) -> list[str]:
    """The metrics that get a row or a column: those that say something of at least one model."""
    names = [name for name, metric in result.metrics.items() if metric.family in (families or [metric.family])]
    names = [name for name in names if result.metrics[name].family != "interval"]  # these have a table of their own
    return [name for name in names if is_defined(result, name) and not is_redundant(result, name)]


def mostly_zero(model: Model) -> bool:
    """Whether most actuals are 0, which is the one case in which MAE misleads."""
    return _warns_of(model, "mae")


def is_defined(result: Result, metric: str) -> bool:
    return any(metric in model.metrics and model.metrics[metric].value is not None for model in result.models.values())


def is_redundant(result: Result, metric: str) -> bool:
    """On an absolute scale, the scaled MAE is the MAE. A back-test has its own scales, and no use for R²."""
    if result.backtest and metric in ("r2", "adjusted_r2"):
        return True
    if result.backtest and metric == "scaled_mae":
        return all(comparison.metric != metric for comparison in result.comparisons)
    scales = [model.scale for model in result.models.values() if model.scale]
    return metric == "scaled_mae" and all(scale.kind == "absolute" for scale in scales)


def shown_comparisons(result: Result) -> list[Comparison]:
    redundant = {metric for metric in {c.metric for c in result.comparisons} if is_redundant(result, metric)}
    hidden = redundant | focus.misleading(result)
    return [comparison for comparison in result.comparisons if comparison.metric not in hidden]


def _warns_of(model: Model, metric: str) -> bool:
    return any(caution.metric == metric for caution in model.cautions)
