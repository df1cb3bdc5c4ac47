"""Options, from review.toml or from the caller, turned into checked Settings."""

import datetime
import numbers
import os
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import msgspec

from regreport.errors import InputError
from regreport.schema.defaults import with_defaults
from regreport.settings.chapters import read_chapters
from regreport.settings.declared import SETTINGS, Settings
from regreport.settings.values import as_list, refuse_unknown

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
    chapter_files: tuple[Path, ...] = ()
    scheduler: str | None = None  # never from the file: opening one must not reach the network


def read_review(path: str | os.PathLike[str] | None) -> Review:
    if path is None:
        return Review({})
    file = Path(path)
    try:
        options = tomllib.loads(file.read_text(encoding="utf-8-sig"))
        if (version := options.pop("format_version", FORMAT_VERSION)) != FORMAT_VERSION:
            raise InputError(f"format_version is {version!r}, but this regreport reads {FORMAT_VERSION}. Upgrade it.")
        refuse_unknown(options, [*SETTINGS, *PATH_KEYS], "setting")
        paths = {key: _paths(file.parent, key, options.pop(key)) for key in PATH_KEYS if key in options}
        options["sections"], chapter_files = read_chapters(options.get("sections", []), file.parent)
        _convert(options)  # so that a mistake is blamed on the file
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{file.name} is not UTF-8 text, which TOML must be. Save it as UTF-8.") from error
    except (tomllib.TOMLDecodeError, InputError) as error:
        raise InputError(f"{file.name}: {error}") from error
    output, join = paths.pop("output", ()), paths.pop("join", ())
    single: dict[str, Any] = {key: found[0] for key, found in paths.items()}
    return Review(options, file, output=output, join=join, chapter_files=tuple(chapter_files), **single)


def with_chapters(review: Review, given: object) -> Review:
    """The caller's chapters in place of the file's. Their paths start from the current folder."""
    chapters, files = read_chapters(given, Path())
    return replace(review, options=review.options | {"sections": chapters}, chapter_files=tuple(files))


def make_settings(options: Mapping[str, Any], review: Review) -> Settings:
    """The caller's options replace the file's, key by key; thresholds merge by name."""
    given = {key: value for key, value in options.items() if value is not None}
    refuse_unknown(options, list(SETTINGS), "setting")
    if isinstance(given.get("thresholds"), Mapping):
        given["thresholds"] = {**review.options.get("thresholds", {}), **given["thresholds"]}
    settings = _convert({**review.options, **given})
    return replace(settings, date=settings.date or default_date())


def checked(settings: Settings) -> Settings:
    """Settings from an untrusted report, put through the checks that typed ones pass."""
    return _convert({key: value for key, value in msgspec.to_builtins(settings).items() if value is not None})


def _paths(folder: Path, key: str, value: object) -> tuple[Path, ...]:
    values = value if key in ("output", "join") and isinstance(value, list) else [value]
    if not all(isinstance(item, str) for item in values):
        raise InputError(f"{key} must be a path in quotes.")
    return tuple(folder / str(item) for item in values)


def _convert(options: Mapping[str, Any]) -> Settings:
    types = {item.name: item.type for item in fields(Settings)}
    plain = {}
    for key, value in options.items():
        to_stored = SETTINGS[key].to_stored
        plain[key] = _as_typed(to_stored(_builtin(value)) if to_stored else _builtin(value), types[key])
    try:
        settings: Settings = with_defaults(msgspec.convert(plain, Settings, strict=False))
    except msgspec.ValidationError as error:
        reason, _, where = str(error).partition(" - at `$.")
        name = where.rstrip("`")
        choices = [repr(choice) for kind in get_args(types.get(name.split("[")[0])) for choice in get_args(kind)]
        hint = f" Choose from {', '.join(choices)}." if "enum" in reason and choices else ""
        raise InputError(f"The setting {name} is not valid: {reason.replace('enum ', '')}.{hint}") from error
    for name, option in SETTINGS.items():
        if option.check and getattr(settings, name) is not None:
            option.check(getattr(settings, name))
    _check_combinations(settings)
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
        return [_as_typed(item, get_args(kind)[0]) for item in as_list(value)]
    is_name = kind in (str, str | None, Literal["e", "10"] | None)
    if is_name and isinstance(value, float) and not value.is_integer():
        raise InputError(f"Put {value} in quotes: as a number, 2.10 and 2.1 cannot be told apart.")
    return str(value) if is_name and isinstance(value, int | float) else value


def _check_combinations(settings: Settings) -> None:
    if settings.exposure and settings.weight:
        raise InputError("Give --exposure if the columns are totals, or --weight if they are rates; not both.")
    if settings.exposure and settings.history:
        raise InputError("--history has no exposure. Give rates in both tables, and the exposure as --weight.")
    if settings.trim and "valuation" not in settings.metric_sets:
        raise InputError("--trim leaves ratios out of a ratio study, so it needs --metric-set valuation.")


def default_date() -> str:
    epoch = os.environ.get("SOURCE_DATE_EPOCH")
    try:
        moment = datetime.datetime.fromtimestamp(int(epoch), datetime.UTC) if epoch else None
    except (ValueError, OverflowError, OSError) as error:
        raise InputError(f"SOURCE_DATE_EPOCH must be whole seconds since 1970, not {epoch!r}.") from error
    return (moment or datetime.datetime.now(datetime.UTC)).date().isoformat()
