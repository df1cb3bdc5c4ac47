"""Reads a file, a frame or a fitted model, of any size, into the rows that are scored."""

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa

from regreport.errors import InputError
from regreport.read.command import Command
from regreport.read.companions import with_companions
from regreport.read.formats import frames, models
from regreport.read.formats.cross_validation import cross_validate
from regreport.read.formats.files import open_in_parts, read_file
from regreport.read.in_memory import load_in_memory
from regreport.read.loaded import Loaded
from regreport.read.reshape.layouts import KEY_NAMES
from regreport.read.source import Source
from regreport.schema.results import Result
from regreport.settings import own_metrics
from regreport.settings.declared import ARRAY_ROLES, Settings
from regreport.settings.review import Review, checked, make_settings


def load(
    data: Any,
    options: Mapping[str, Any],
    review: Review,
    progress: Callable[[str], None] = lambda step: None,
    recorded: Result | None = None,
) -> Loaded:
    """To recompute a report, give it as `recorded`. Of the `options`, only the other tables then count."""
    own = {key: value for key, value in options.items() if key not in ("join", "history")}
    source = _open_as_recorded(data, recorded) if recorded else _open(data, own, review, progress)
    source = replace(source, command=Command(options, source.path, review.path))
    join, history = options.get("join"), options.get("history")
    source = with_companions(
        source, review.join if join is None else join, review.history if history is None else history
    )
    functions = own_metrics.functions(options.get("metrics"))
    if source.parts:
        from regreport.read.large.in_parts import load_in_parts  # slow to import

        loaded = load_in_parts(source, review.scheduler, progress, functions)
    else:
        loaded = load_in_memory(source)
    del source
    pa.default_memory_pool().release_unused()  # Arrow keeps the room that the cells took as text, until asked
    return replace(loaded, functions=functions)


def _open(data: Any, options: dict[str, Any], review: Review, progress: Callable[[str], None]) -> Source:
    if (cv := options.pop("cv", None)) is not None:
        return Source(*cross_validate(data, options, cv, review))
    if isinstance(data, str | os.PathLike):
        return _open_file(Path(data), _settings_by_name(options, review, "a file"), may_be_parts=True)
    if frames.is_dask_frame(data):
        from regreport.read.large.frames import frame_in_parts

        settings = _settings_by_name(options, review, "a Dask frame")
        parts = frame_in_parts(data, _names_in(settings), review.scheduler, progress)
        if sum(parts.sizes or []) > settings.memory_rows:
            return Source(parts.header, settings, parts=parts)
        data = data.compute()
    data, options, reading = models.as_columns(data, options, review.options)
    table, named = frames.read_frame(data, options, KEY_NAMES)
    return Source(replace(table, reading=[*table.reading, *reading]), make_settings(named, review))


def _open_as_recorded(data: Any, report: Result) -> Source:
    """Opens the data as the report read it, in memory or in parts, whatever holds the rows now."""
    settings, in_parts = checked(report.provenance.settings), report.scope.sampled_rows is not None
    source = None
    if isinstance(data, str | os.PathLike):
        source = _open_file(Path(data), settings, may_be_parts=in_parts)
        if source.parts or not in_parts:
            return replace(source, recorded=report.provenance)
        data = {name: source.table.column(name) for name in source.table.names if name}  # it could only be read whole
    if not in_parts:
        frame = data.compute() if frames.is_dask_frame(data) else data
        table, _ = frames.read_frame(frame, {"draws": settings.draws}, _names_in(settings))
        return Source(table, settings, recorded=report.provenance)
    from regreport.read.large.frames import frame_in_parts

    parts = frame_in_parts(data, _names_in(settings), None, lambda step: None)
    source = source or Source(parts.header, settings)
    return replace(source, parts=replace(parts, header=source.table), recorded=report.provenance)


def _open_file(path: Path, settings: Settings, *, may_be_parts: bool) -> Source:
    if may_be_parts and (parts := open_in_parts(path, settings)):
        return Source(parts.header, settings, path, parts.sha256, parts)
    table, digest = read_file(path, settings)
    return Source(table, settings, path, digest)


def _names_in(settings: Settings) -> list[str]:
    return frames.named_in(msgspec.to_builtins(settings))


def _settings_by_name(options: Mapping[str, Any], review: Review, what: str) -> Settings:
    """The settings for a file or a Dask frame, whose columns must be given by name and not as arrays."""
    if models.holds_model(options.get("predicted")):
        raise InputError(models.NEEDS_INPUTS)
    for role in (*ARRAY_ROLES, "sd", "draws"):
        given = options.get(role)
        is_by_model = role not in ARRAY_ROLES and isinstance(given, Mapping)
        if any(map(frames.holds_values, options[role].values() if is_by_model else [given])):
            raise InputError(f"With {what}, {role} must name its columns. To give arrays, leave the data out.")
    return make_settings(options, review)
