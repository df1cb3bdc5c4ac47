"""The values of single settings: from the command's texts to the library's form, and from that to the stored one."""

import datetime
import math
from collections.abc import Callable, Iterable
from dataclasses import fields
from typing import Any

from regreport.errors import InputError, suggestion

Texts = tuple[str, ...]


def pairs(texts: Texts, form: str, split: Callable[[str, str], tuple[str, str, str]] = str.partition) -> dict[str, str]:
    """`form` is the option as its help shows it, such as "--threshold NAME=VALUE"."""
    found = {}
    for text in texts:
        key, _, value = (part.strip() for part in split(text, "="))
        if key in found:
            raise InputError(f"{key!r} is given twice in {form.split()[0]}.")
        if not key or not value:
            raise InputError(f"Cannot read {text!r}. Write {form}.")
        found[key] = value
    return found


def one_or_by_model(texts: Texts, form: str) -> str | dict[str, str]:
    return texts[0] if len(texts) == 1 and "=" not in texts[0] else pairs(texts, form, str.rpartition)


def by_model_and_level(texts: Texts, form: str) -> dict[str, dict[str, Any]]:
    """
    >>> by_model_and_level(("a:0.9=lo,hi",), "--interval [MODEL:]LEVEL=LOW,HIGH")
    {'a': {'0.9': ['lo', 'hi']}}
    """
    found: dict[str, dict[str, Any]] = {}
    for key, columns in pairs(texts, form).items():
        model, _, level = key.rpartition(":")
        found.setdefault(model, {})[level] = [end.strip() for end in columns.split(",")] if "," in form else columns
    return found


def by_model(texts: Texts, form: str) -> dict[str, str]:
    """
    >>> by_model(("a:sd_a", "b:sd_b"), "--sd [MODEL:]COL")
    {'a': 'sd_a', 'b': 'sd_b'}
    """
    found: dict[str, str] = {}
    for text in texts:
        model, _, column = (part.strip() for part in text.rpartition(":"))
        if model in found:
            raise InputError(f"{form.split()[0]} is given twice for one model. Write {form} once for each, in quotes.")
        found[model] = column
    return found


def one_for_each_model(given: Any) -> Any:
    """The model "" is the only one. A list is of texts as the command takes them."""
    if isinstance(given, list):
        return by_model(tuple(as_texts(given)), "MODEL:COL")
    return {"": given} if isinstance(given, str) else given


def two_columns(given: Any) -> list[str]:
    found = [name.strip() for name in given.split(",")] if isinstance(given, str) else as_list(given)
    if len(found) not in (0, 2):
        raise InputError("--coordinates takes two columns, such as lon,lat.")
    return found


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def as_texts(value: Any) -> list[str]:
    """So that -999.9 needs no quotes."""
    return list(map(str, as_list(value)))


def bounds(given: Any) -> list[float | None]:
    """An end that is infinite, empty or None is recorded as None, since JSON has no infinity.

    >>> bounds("0,inf"), bounds([None, 1])
    ([0.0, None], [None, 1.0])
    """
    try:
        ends = zip(given.split(",") if isinstance(given, str) else given, (-math.inf, math.inf), strict=True)
        low, high = (unbounded if end in (None, "") else float(end) for end, unbounded in ends)
    except (TypeError, ValueError):
        low = high = math.nan
    if not low < high:
        raise InputError(f"--bounds takes a low and a higher end, such as 0,1 or 0,inf; not {given!r}.")
    return [end if math.isfinite(end) else None for end in (low, high)]


def quantiles(given: object) -> dict[str, dict[str, Any]]:
    return _by_model(given, "quantile", '{0.1: "q10", 0.9: "q90"}')


def intervals(given: object) -> dict[str, dict[str, Any]]:
    found = _by_model(given, "interval", '{0.9: ["lo", "hi"]}')
    for ends in (as_list(ends) for levels in found.values() for ends in levels.values()):
        if len(ends) != 2 or ends[0] == ends[1]:
            raise InputError(f"An interval has two columns, its low and its high end, not {', '.join(as_texts(ends))}.")
    return found


def _by_model(given: object, what: str, example: str) -> dict[str, dict[str, Any]]:
    """By model and then by level. The model "" is the only or unnamed one."""
    if not isinstance(given, dict):
        raise InputError(f"{what}s maps levels to columns, as in {example}.")
    nested = all(isinstance(levels, dict) for levels in given.values())
    if nested and list(given) == ["0"]:
        raise InputError(f'Put the {what} levels in quotes, as in "0.9"; TOML splits a bare key at its point.')
    return {model: _levels(levels, what) for model, levels in (given if nested else {"": given}).items() if levels}


def _levels(columns: dict[str, Any], what: str) -> dict[str, Any]:
    levels: dict[float, Any] = {}
    for text, column in columns.items():
        try:
            level = round(float(text), 10)
        except ValueError:
            level = -1
        if not 0 < level < 1:
            raise InputError(f"The {what} level {text!r} must be a number between 0 and 1, such as 0.9.")
        if level in levels:
            raise InputError(f"The {what} level {level} is given twice.")
        levels[level] = column
    return {repr(level): levels[level] for level in sorted(levels)}


def with_keys_of(kind: type, what: str) -> Callable[[Any], Any]:
    """For a table, or a list of them, whose keys must be fields of a dataclass. One text may stand for a list."""

    def checked(given: Any) -> Any:
        for table in (table for table in as_list(given) if isinstance(table, dict)):
            refuse_unknown(table, [item.name for item in fields(kind)], what)
            lists = (item.name for item in fields(kind) if item.default_factory is list)
            table |= {name: as_list(table[name]) for name in lists if name in table}
        return given

    return checked


def refuse_unknown(given: Iterable[str], known: list[str], what: str) -> None:
    for key in given:
        if key not in known:
            raise InputError(f"Unknown {what} {key!r}.{suggestion(str(key), known) or ' Known: ' + ', '.join(known)}")


def requires(holds: Callable[[Any], bool], message: str) -> Callable[[Any], None]:
    def check(value: Any) -> None:
        if not holds(value):
            raise InputError(message)

    return check


def is_date(text: str) -> bool:
    """Python also reads forms such as 20240131, which do not sort as text."""
    try:
        return datetime.date.fromisoformat(text).isoformat() == text
    except ValueError:
        return False


def check_date(text: str | None) -> None:
    if text is not None and not is_date(text):
        raise InputError(f"The date {text!r} must be written YYYY-MM-DD.")
