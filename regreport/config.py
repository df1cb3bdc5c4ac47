"""Options, from review.toml or from the caller, turned into checked Settings."""

import datetime
import math
import numbers
import os
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import msgspec

from regreport.errors import InputError, suggestion
from regreport.limits import MAX_LEVELS, MAX_ROWS, MIN_MEMORY_ROWS
from regreport.schema.defaults import with_defaults
from regreport.schema.finding import Kind
from regreport.schema.reviewer import Opinion, Response
from regreport.schema.settings import Settings
from regreport.schema.thresholds import Thresholds

FORMAT_VERSION = 1
PATH_KEYS = ("data", "output", "figures", "templates", "join", "history", "previous")


@dataclass(frozen=True)
class Review:
    """The content of a review.toml, its paths resolved against the file's own folder."""

    options: dict[str, Any]
    path: Path | None = None
    data: Path | None = None
    output: tuple[Path, ...] = ()
    figures: Path | None = None
    templates: Path | None = None
    join: tuple[Path, ...] = ()
    history: Path | None = None
    previous: Path | None = None
    scheduler: str | None = None  # never from the file: opening one must not reach the network


def read_review(path: str | os.PathLike[str] | None) -> Review:
    if path is None:
        return Review({})
    file = Path(path)
    try:
        options = tomllib.loads(file.read_text(encoding="utf-8-sig"))
        if (version := options.pop("format_version", FORMAT_VERSION)) != FORMAT_VERSION:
            raise InputError(f"format_version is {version!r}, but this regreport reads {FORMAT_VERSION}. Upgrade it.")
        _refuse_unknown(options, [*_names(Settings), *PATH_KEYS], "setting")
        paths = {key: _paths(file.parent, key, options.pop(key)) for key in PATH_KEYS if key in options}
        _convert(options)  # so that a mistake is blamed on the file
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{file.name} is not UTF-8 text, which TOML must be. Save it as UTF-8.") from error
    except (tomllib.TOMLDecodeError, InputError) as error:
        raise InputError(f"{file.name}: {error}") from error
    output, join = paths.pop("output", ()), paths.pop("join", ())
    single: dict[str, Any] = {key: found[0] for key, found in paths.items()}
    return Review(options, file, output=output, join=join, **single)


def make_settings(options: Mapping[str, Any], review: Review) -> Settings:
    """The caller's options replace the file's, key by key; thresholds merge by name."""
    given = {key: value for key, value in options.items() if value is not None}
    _refuse_unknown(options, _names(Settings), "setting")
    if isinstance(given.get("thresholds"), Mapping):
        given["thresholds"] = {**review.options.get("thresholds", {}), **given["thresholds"]}
    settings = _convert({**review.options, **given})
    return replace(settings, date=settings.date or _default_date())


def checked(settings: Settings) -> Settings:
    """Settings from an untrusted report, put through the checks that typed ones pass."""
    return _convert({key: value for key, value in msgspec.to_builtins(settings).items() if value is not None})


def _paths(folder: Path, key: str, value: object) -> tuple[Path, ...]:
    values = value if key in ("output", "join") and isinstance(value, list) else [value]
    if not all(isinstance(item, str) for item in values):
        raise InputError(f"{key} must be a path in quotes.")
    return tuple(folder / str(item) for item in values)


def _names(kind: type) -> list[str]:
    return [item.name for item in fields(kind)]


def _refuse_unknown(given: Iterable[str], known: list[str], what: str) -> None:
    for key in given:
        if key not in known:
            raise InputError(f"Unknown {what} {key!r}.{suggestion(str(key), known) or ' Known: ' + ', '.join(known)}")


def _convert(options: Mapping[str, Any]) -> Settings:
    types = {item.name: item.type for item in fields(Settings)}
    plain = {key: _builtin(value) for key, value in options.items()}
    for key in plain.keys() & {"missing", "not_missing"}:  # -999.9 needs no quotes
        plain[key] = [str(value) for value in _as_typed(plain[key], list[object])]
    plain = {key: _as_typed(value, types[key]) for key, value in plain.items()}
    if "bounds" in plain:
        plain["bounds"] = _bounds(plain["bounds"])
    if "quantiles" in plain:
        plain["quantiles"] = _by_model(plain["quantiles"], "quantile", '{0.1: "q10", 0.9: "q90"}')
    if "intervals" in plain:
        plain["intervals"] = _by_model(plain["intervals"], "interval", '{0.9: ["lo", "hi"]}')
    if isinstance(plain.get("thresholds"), Mapping):
        _refuse_unknown(plain["thresholds"], _names(Thresholds), "threshold")
    for response in plain.get("responses", []):
        if isinstance(response, Mapping):
            _refuse_unknown(response, _names(Response), "key in a response:")
    if isinstance(opinion := plain.get("opinion"), dict):
        _refuse_unknown(opinion, _names(Opinion), "key in the opinion:")
        opinion["conditions"] = _as_typed(opinion.get("conditions", []), list[str])
    try:
        settings: Settings = with_defaults(msgspec.convert(plain, Settings, strict=False))
    except msgspec.ValidationError as error:
        reason, _, where = str(error).partition(" - at `$.")
        name = where.rstrip("`")
        choices = [repr(choice) for kind in get_args(types.get(name.split("[")[0])) for choice in get_args(kind)]
        hint = f" Choose from {', '.join(choices)}." if "enum" in reason and choices else ""
        raise InputError(f"The setting {name} is not valid: {reason.replace('enum ', '')}.{hint}") from error
    _check_ranges(settings)
    _check_field_options(settings)
    return settings


def _builtin(value: Any) -> Any:
    """NumPy numbers, dates, tuples and pandas indexes as the plain values they stand for."""
    if isinstance(value, bool | None):
        return value
    if isinstance(value, str | datetime.date):
        return str(value)
    if isinstance(value, numbers.Real):
        return int(value) if isinstance(value, numbers.Integral) else float(value)
    if isinstance(value, Mapping):
        return {str(key): _builtin(item) for key, item in value.items()}
    if isinstance(value, set | frozenset):
        return sorted(map(str, value))
    return [_builtin(item) for item in value] if isinstance(value, Iterable) else value


def _as_typed(value: Any, kind: Any) -> Any:
    """Allow one item where a list is meant, and a whole number where a name is (version 2, holdout 2024)."""
    if get_origin(kind) is list:
        return [_as_typed(item, get_args(kind)[0]) for item in (value if isinstance(value, list) else [value])]
    is_name = kind in (str, str | None, Literal["e", "10"] | None)
    if is_name and isinstance(value, float) and not value.is_integer():
        raise InputError(f"Put {value} in quotes: as a number, 2.10 and 2.1 cannot be told apart.")
    return str(value) if is_name and isinstance(value, int | float) else value


def _bounds(given: Any) -> list[float | None]:
    """An end that is infinite, empty or None is recorded as None, since JSON has no infinity.

    >>> _bounds("0,inf"), _bounds([None, 1])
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


def _by_model(given: object, what: str, example: str) -> dict[str, dict[str, Any]]:
    """Quantiles or intervals by model and then by level, whether or not a model is named."""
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


def _check_ranges(settings: Settings) -> None:
    counts = settings.n_features.values() if isinstance(settings.n_features, dict) else [settings.n_features or 0]
    if not all(0 <= count < 2**63 for count in counts):
        raise InputError("--n-features is a count of features: a whole number, 0 or more.")
    if settings.season is not None and not 1 <= settings.season <= MAX_ROWS:
        raise InputError("--season is the number of steps in a season, such as 12 for months: 1 or more.")
    if abs(settings.first_horizon or 0) > MAX_LEVELS:
        raise InputError("--first-horizon is the number that the data gives to one step ahead, such as 0 or 1.")
    if not MIN_MEMORY_ROWS <= settings.memory_rows <= MAX_ROWS:
        raise InputError(f"--memory-rows must be from {MIN_MEMORY_ROWS:,} to {MAX_ROWS:,}.")
    for ends in (ends for levels in settings.intervals.values() for ends in levels.values()):
        if len(ends) != 2 or ends[0] == ends[1]:
            raise InputError(f"An interval has two columns, its low and its high end, not {', '.join(ends)}.")
    for name, value in vars(settings.thresholds).items():
        if name.endswith(("_low", "_high")):  # checked in pairs
            continue
        low, high = (1, 1000) if name.endswith("_ratio") else (0, 1000) if name == "segment_gap" else (0, 1)
        if not low < value < high:
            raise InputError(f"The threshold {name} must lie between {low} and {high}, not at {value}.")
    _refuse_unknown(settings.fail_on, ["any", *get_args(Kind)], "kind of check for --fail-on:")
    _check_date(settings.date)
    for response in settings.responses:
        _check_date(response.due)
        if (response.kind is None) == (response.requirement is None):
            raise InputError(f"The response {response.text!r} needs either a kind or a requirement, and not both.")


def _check_field_options(settings: Settings) -> None:
    if not (settings.power == 0 or 1 <= settings.power <= 10):
        raise InputError("--tweedie-power must be 0, or from 1 to 10.")
    if settings.exposure and settings.weight:
        raise InputError("Give --exposure if the columns are totals, or --weight if they are rates; not both.")
    if settings.exposure and settings.history:
        raise InputError("--history has no exposure. Give rates in both tables, and the exposure as --weight.")
    if settings.trim is not None and not 0 < settings.trim < math.inf:
        raise InputError("--trim is a number of interquartile ranges above 0, such as 1.5 or 3.")
    if settings.trim and "valuation" not in settings.metric_sets:
        raise InputError("--trim leaves ratios out of a ratio study, so it needs --metric-set valuation.")
    for name, (low, high) in settings.thresholds.ranges.items():
        if not -math.inf < low < high < math.inf:
            raise InputError(f"The thresholds {name}_low and {name}_high must be a range, not {low} to {high}.")


def _check_date(text: str | None) -> None:
    try:
        valid = text is None or datetime.date.fromisoformat(text).isoformat() == text
    except ValueError:
        valid = False
    if not valid:
        raise InputError(f"The date {text!r} must be written YYYY-MM-DD.")


def _default_date() -> str:
    epoch = os.environ.get("SOURCE_DATE_EPOCH")
    try:
        moment = datetime.datetime.fromtimestamp(int(epoch), datetime.UTC) if epoch else None
    except (ValueError, OverflowError, OSError) as error:
        raise InputError(f"SOURCE_DATE_EPOCH must be whole seconds since 1970, not {epoch!r}.") from error
    return (moment or datetime.datetime.now(datetime.UTC)).date().isoformat()
