"""Checking a report with metrics that were Python functions. It is recomputed with stand-ins, which are left out."""

from functools import partial
from typing import Any

import numpy as np

from regreport.audit.rules import parse_rule
from regreport.schema.metrics import BEST_SHIFT
from regreport.schema.predictions import Floats
from regreport.schema.results import Result
from regreport.settings import own_metrics
from regreport.settings.own_metrics import MetricFunction

_BY_METRIC = ("metrics", "mean_baseline", "naive")  # the keys of the tables whose own keys are metrics


def names_in(result: Result) -> list[str]:
    return [name for name, text in result.provenance.settings.metrics.items() if own_metrics.is_function(text)]


def resting_on(result: Result) -> list[str]:
    """The metrics whose values need one of the functions."""
    names = names_in(result)
    return [*names, "skill", BEST_SHIFT] if result.provenance.settings.loss in names else names


def stand_ins(result: Result) -> dict[str, MetricFunction]:
    """Each is defined if the function was, since that decides which other metrics the track record has room for."""
    defined = {name for model in result.models.values() for name, m in model.metrics.items() if m.value is not None}
    return {name: partial(_constant, 0.0 if name in defined else np.nan) for name in names_in(result)}


def _constant(value: float, actual: Floats, predicted: Floats) -> Floats:
    return np.full(len(actual), value)


def without(part: Any, names: list[str], key: str = "") -> Any:
    """Part of a result's JSON, less these metrics, their changes and the rules on them."""
    if not names:
        return part
    if isinstance(part, dict):
        return {k: without(value, names, k) for k, value in part.items() if key not in _BY_METRIC or k not in names}
    if isinstance(part, list):
        return [without(item, names) for item in part if not _is_about(item, names, key)]
    return part


def _is_about(item: Any, names: list[str], key: str) -> bool:
    if key == "requirements":
        try:
            return parse_rule(item["rule"]).metric in map(str.lower, names)
        except ValueError:  # it is a --fail-on
            return False
    return key == "metrics" and isinstance(item, dict) and item.get("metric") in names
