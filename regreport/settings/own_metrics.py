"""The setting `metrics`, stored as a text for each name: a formula, a note of a Python function, or none."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from regreport.errors import InputError
from regreport.settings.formula import Formula
from regreport.settings.limits import MAX_OWN_METRICS
from regreport.settings.values import as_list

BUILT_IN = ""
FUNCTION = "Python function "  # and its name. No formula can begin so.
_NAME = re.compile(r"[^\W\d]\w{0,39}")

MetricFunction = Callable[[Any, Any], Any]


def to_stored(given: Any) -> dict[str, Any]:
    """
    >>> to_stored(["kge", "late=residual > 0", max])
    {'kge': '', 'late': 'residual > 0', 'max': 'Python function max'}
    """
    stored: dict[str, Any] = {}
    for name, value in _entries(given):
        if name in stored:
            raise InputError(f"The metric {name!r} is given twice.")
        if callable(value):
            stored[name] = FUNCTION + (_name_of(value) if _NAME.fullmatch(_name_of(value)) else "without a name")
        else:
            stored[name] = " ".join(str(BUILT_IN if value is None else value).split())
    return stored


def check(metrics: dict[str, str]) -> None:
    if len(metrics) > MAX_OWN_METRICS:
        raise InputError(f"{len(metrics):,} metrics are given; the limit is {MAX_OWN_METRICS}.")
    for name in metrics:
        if not _NAME.fullmatch(name):
            raise InputError(
                f"{name[:60]!r} cannot name a metric. A name has up to 40 letters, digits and _, and comes before "
                "the formula, as in --metric 'overstated=predicted > 1.25 * actual'."
            )
    formulas(metrics)


def formulas(metrics: dict[str, str]) -> dict[str, Formula]:
    return {name: Formula(text) for name, text in metrics.items() if text != BUILT_IN and not is_function(text)}


def is_function(text: str) -> bool:
    return text.startswith(FUNCTION)


def functions(given: Any) -> dict[str, MetricFunction]:
    """Those among the caller's metrics. No report can store them."""
    return {name: value for name, value in _entries(given or []) if callable(value)}


def _entries(given: Any) -> Iterator[tuple[str, Any]]:
    for item in as_list(list(given) if isinstance(given, tuple) else given):
        if isinstance(item, Mapping):
            yield from ((str(name), value) for name, value in item.items())
        elif callable(item):
            yield _name_of(item), item
        elif found := re.fullmatch(r"([^=<>!]*)=(?!=)(.*)", str(item), re.DOTALL):
            if not found[2].strip():
                raise InputError(f"The metric {found[1].strip()!r} has no formula after its =.")
            yield found[1].strip(), found[2]
        else:
            yield str(item).strip(), BUILT_IN


def _name_of(function: Any) -> str:
    return str(getattr(getattr(function, "func", function), "__name__", type(function).__name__))
