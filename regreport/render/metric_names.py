"""Looks up which metrics a result has, and which of them a page should show."""

from regreport.metrics.intervals import name_at as name_at
from regreport.schema.metrics import BEST_SHIFT
from regreport.schema.results import Model, Result


def is_defined(result: Result, metric: str) -> bool:
    return any(metric in model.metrics and model.metrics[metric].value is not None for model in result.models.values())


def is_cautioned(result: Result, metric: str) -> bool:
    return any(caution.metric == metric for model in result.models.values() for caution in model.cautions)


def bias_metric(*models: Model) -> str:
    """The metric that says how far too low these models are, as their checks judge it."""
    points = [model for model in models if model.point != "none"]
    return BEST_SHIFT if points and all(BEST_SHIFT in model.metrics for model in points) else "bias"


def declared_first(result: Result, usual: list[str], most: int) -> list[str]:
    """The declared loss, what --metric names, and then as many of the usual metrics as fit. The bias always does."""
    settings, bias = result.provenance.settings, bias_metric(*result.models.values())
    usual = [bias if name == "bias" else name for name in usual]
    names = list(dict.fromkeys(filter(None, [settings.loss, *settings.metrics])))[: most - 1]
    if not names:
        return usual
    rest = [name for name in usual if name not in names and is_defined(result, name)]
    kept = sorted(rest, key=lambda name: name != bias)[: most - len(names)]
    return names + [name for name in rest if name in kept]


def mostly_zero(*models: Model) -> bool:
    """Whether most actuals are 0. That is the only reason for a caution on MAE."""
    return any(caution.metric == "mae" for model in models for caution in model.cautions)


def stated_coverage(result: Result) -> tuple[str, float] | None:
    """The metric and the level of the interval that stands for all."""
    level = _usual(_levels(result))
    return (name_at("coverage", level), level) if level else None


def compared_interval(result: Result) -> list[str]:
    """The interval score that tells the models apart, or else the usual one of those compared."""
    scores = {name_at("interval_score", level): level for level in _levels(result)}
    compared = [c for c in result.comparisons if c.metric in scores]
    level = _usual([scores[c.metric] for c in [c for c in compared if c.better] or compared])
    return [name_at("interval_score", level)] if level else []


def _levels(result: Result) -> list[float]:
    return [score.level for model in result.models.values() for score in model.intervals]


def _usual(levels: list[float]) -> float | None:
    """The nearest to 90%, and of two that are equally near, the wider."""
    return min(sorted(levels, reverse=True), key=lambda level: round(abs(level - 0.9), 9), default=None)
