"""Adds the metrics of --metric and the loss of --loss to a review's criteria."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from regreport.errors import InputError, suggestion
from regreport.metrics import on_request, own
from regreport.metrics.criteria import CheckedLoss, Criteria, Metrics
from regreport.metrics.definition import MetricDefinition
from regreport.metrics.intervals import read_name
from regreport.metrics.loss import MEDIAN, Loss, best_shift_under, shape_of, why_unfit
from regreport.metrics.model_rows import ModelRows
from regreport.metrics.point import MAE
from regreport.metrics.questions import Tally
from regreport.metrics.skill import on_the_loss
from regreport.schema.metrics import BEST_SHIFT
from regreport.schema.predictions import Forecast, Predictions
from regreport.settings.declared import Settings
from regreport.settings.limits import MIN_GROUP_ROWS
from regreport.settings.own_metrics import BUILT_IN, MetricFunction
from regreport.stats.groups import Groups
from regreport.wording import words


def with_declared(criteria: Criteria, data: Predictions | None, functions: dict[str, MetricFunction]) -> Criteria:
    """Without the data, only the names are checked."""
    settings = criteria.settings
    of_a_median = replace(best_shift_under(MAE, MEDIAN), only_if=_is_a_median)
    named = {word.lower() for text in (*settings.metrics, *settings.require) for word in re.findall(r"\w+", text)}
    requested = [replace(metric, computed=metric.name in named) for metric in on_request.METRICS]
    built_in = Metrics.of([*criteria.metrics.values(), of_a_median, *requested])
    _check_names(settings, built_in, with_data=data is not None)
    metrics = Metrics.of([*own.definitions(settings, data, functions), *built_in.values()])
    criteria = replace(criteria, metrics=metrics)
    if settings.loss is None:
        return criteria
    loss = metrics[settings.loss] = replace(_named_loss(settings.loss, metrics), misleading=False)
    criteria = replace(criteria, loss_rule=_as_declared)
    if data is None:
        return criteria
    losses = [Loss(loss, criteria.rows(data, forecast, Groups.of(data.weight))) for forecast in data.forecasts]
    for each in losses:
        _check_values(each)
    checked_loss = _checked_loss(losses)
    if loss.nonnegative and criteria.baseline and loss.by_sample and loss.applies_to(criteria.baseline.forecast):
        metrics["skill"] = on_the_loss(metrics["skill"], loss)
    if checked_loss.metric:
        metrics[BEST_SHIFT] = replace(
            best_shift_under(checked_loss.metric, checked_loss.shape), computed=checked_loss.by_slope
        )
    return replace(criteria, checked_loss=checked_loss)


def _is_a_median(rows: ModelRows) -> bool:
    return rows.forecast.point == "median"


def _as_declared(data: Predictions, forecasts: Sequence[Forecast], settings: Settings) -> str | None:
    return settings.loss


def _check_names(settings: Settings, built_in: Metrics, *, with_data: bool) -> None:
    seen = set()
    for name, text in settings.metrics.items():
        if name.lower() in seen:  # a rule could not tell them apart
            raise InputError(f"The metric {name!r} is given twice.")
        seen.add(name.lower())
        if text != BUILT_IN:
            if name.lower() in built_in or read_name(name.lower()):
                raise InputError(f"{name!r} is the name of a built-in metric. Give yours another.")
        elif name not in built_in and not read_name(name):
            hint = suggestion(name, built_in) or f" For one of your own, write --metric '{name}=FORMULA'."
            raise InputError(f"There is no built-in metric {name!r}.{hint}")
        elif with_data and not (name in built_in and built_in[name].computed):
            raise InputError(f"The metric {name!r} needs {built_in[name].requires}.")


def _named_loss(name: str, metrics: Metrics) -> MetricDefinition:
    possible = [metric.name for metric in metrics.values() if metric.is_loss and metric.computed]
    if name not in metrics and not read_name(name):
        hint = suggestion(name, possible) or " Define it with --metric NAME=FORMULA."
        raise InputError(f"--loss names {name[:60]!r}, which is no metric.{hint}")
    if not metrics[name].is_loss or name == "scaled_mae":  # whose scale depends on the other models
        choices = words.listing([each for each in possible if each != "scaled_mae"], len(possible), "or")
        raise InputError(f"{name} cannot be the loss, which is a mean over rows that is better lower: {choices}.")
    return metrics[name]


def _check_values(loss: Loss) -> None:
    metric, rows = loss.metric, loss.rows
    opening = f"The loss {metric.name} cannot judge {rows.forecast.name}"
    if not metric.computed or not metric.applies_to(rows.forecast):
        raise InputError(f"{opening}: it needs {metric.requires}.")
    if metric.nonnegative and (negative := int(np.count_nonzero(metric.values(rows) < 0))):
        raise InputError(
            f"{opening}: it is below 0 in {words.count(negative, 'row')}, and gains are shares of it. Write it as "
            "what is lost beside a perfect prediction."
        )
    (score,) = metric.score(rows).metrics()
    if score.value is None:
        raise InputError(f"{opening}. {score.note}")
    if rows.settings.aggregate_only and metric.rests_on and 0 < rows.ask(Tally(metric.rests_on))[0] < MIN_GROUP_ROWS:
        raise InputError(f"{opening} under --aggregate-only: it is above 0 in too few rows.")


def _checked_loss(losses: list[Loss]) -> CheckedLoss:
    metric = losses[0].metric
    if not metric.is_of_one_prediction:
        nearest = CheckedLoss(MAE, MEDIAN) if metric.best_constant == "median" else CheckedLoss()
        return replace(nearest, unfit="not of one prediction")
    if metric.best_constant == "mean":
        return CheckedLoss(metric)
    if unfit := next(filter(None, map(why_unfit, losses)), None):
        return CheckedLoss(unfit=unfit)
    return CheckedLoss(metric, shape_of(losses))
