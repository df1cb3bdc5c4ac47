"""Loading data: whole if it is small enough, or else part by part."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa

from regreport.config import Review
from regreport.read import in_memory
from regreport.read.formats import frames
from regreport.read.formats.files import open_in_parts
from regreport.read.in_memory import Loaded, is_path
from regreport.read.large.frames import frame_in_parts, is_dask_frame
from regreport.read.large.passes import Passes, count_rows
from regreport.read.large.workers import workers_for
from regreport.read.parted import Parted, part_rows, refuse_what_needs_memory
from regreport.read.source import IN_MEMORY, Source
from regreport.schema.settings import Settings


def load_data(data: Any, options: Mapping[str, Any], review: Review, progress: Callable[[str], None]) -> Loaded:
    with workers_for(review.scheduler, dask_frame=is_dask_frame(data)) as workers:
        if is_path(data):
            settings = _settings(options, review, "a file")
            if parted := open_in_parts(Path(data), settings):
                passes = _passes(parted, settings, workers, progress)
                return _in_parts(passes, settings, command=in_memory.command_for(Path(data), options, review))
        elif is_dask_frame(data):
            settings = _settings(options, review, "a Dask frame")
            passes = _passes(_frame(data, settings), settings, workers, progress)
            if passes.rows > settings.memory_rows:
                return _in_parts(passes, settings)
            data = data.compute()
    loaded = in_memory.load(in_memory.open_source(data, options, review))
    pa.default_memory_pool().release_unused()  # Arrow keeps the room that the cells took as text, until asked
    return loaded


def load_recorded_parts(data: Any, settings: Settings, single_precision: Sequence[str]) -> Loaded:
    """The data of a report that was made part by part, under that report's settings."""
    if not is_path(data):
        parted = _frame(data, settings)
    elif (found := open_in_parts(Path(data), settings)) is not None:
        parted = found
    else:  # the same rows in a format that is read whole
        source = in_memory.open_recorded(data, settings)
        columns = {name: source.table.column(name) for name in source.table.names if name}
        parted = replace(frame_in_parts(columns, []), header=source.table, path=source.path, sha256=source.sha256)
    with workers_for(None, dask_frame=is_dask_frame(data)) as workers:
        passes = _passes(parted, settings, workers, lambda step: None)
        return _in_parts(passes, settings, recorded=True, single_precision=single_precision)


def _settings(options: Mapping[str, Any], review: Review, what: str) -> Settings:
    """Other tables are only noted, so that they can be refused."""
    settings = in_memory.settings_by_name(options, review, what)
    joins, has_history = options.get("join") is not None or review.join, options.get("history") is not None
    return replace(
        settings, join=[IN_MEMORY] if joins else [], history=IN_MEMORY if has_history or review.history else None
    )


def _frame(frame: object, settings: Settings) -> Parted:
    return frame_in_parts(frame, frames.named_in(msgspec.to_builtins(settings)))


def _passes(parted: Parted, settings: Settings, workers: Any, progress: Callable[[str], None]) -> Passes:
    rows = part_rows(settings)
    return Passes(parted, count_rows(parted, rows, workers, progress), rows, workers, progress)


def _in_parts(
    passes: Passes,
    settings: Settings,
    *,
    command: Sequence[str] = (),
    recorded: bool = False,
    single_precision: Sequence[str] = (),
) -> Loaded:
    from regreport.read.large.whole import load_in_parts  # slow to import

    parted = passes.parted
    refuse_what_needs_memory(settings, parted.header.source)
    source = Source(parted.header, settings, parted.path, parted.sha256, recorded=recorded, command=list(command))
    return load_in_parts(passes, source, list(single_precision))
