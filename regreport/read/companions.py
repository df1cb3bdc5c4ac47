"""Opening the tables that --join and --history give."""

import os
from dataclasses import replace
from pathlib import Path

from regreport.errors import InputError
from regreport.read.formats import frames
from regreport.read.formats.files import read_file
from regreport.read.parted import refuse_what_needs_memory
from regreport.read.reshape.joins import key_names
from regreport.read.reshape.layouts import KEY_NAMES
from regreport.read.source import IN_MEMORY, Companion, Source
from regreport.settings.declared import Settings
from regreport.wording import words


def with_companions(source: Source, join: object, history: object) -> Source:
    """`history` is a path, a frame or None; `join` may also be a list of them. The settings record their hashes."""
    settings = source.settings
    if source.parts:  # which cannot be joined, so nothing is opened
        noted = replace(settings, join=[IN_MEMORY] * len(_listed(join)), history=None if history is None else IN_MEMORY)
        refuse_what_needs_memory(noted, source.table.source)
        return source
    its_keys = [key_names(entry)[1] for entry in settings.on]
    joined = [_open(table, "join", its_keys, settings) for table in _listed(join)]
    keys = [name for name in (settings.time, *settings.series) if name]
    past = None if history is None else _open(history, "history", keys, settings)
    if not source.recorded:
        settings = replace(settings, join=[each.sha256 for each in joined], history=past.sha256 if past else None)
    return replace(source, settings=settings, joined=joined, history=past)


def check_given(recorded: Settings, join: object, history: object) -> None:
    """To recompute a report takes the same other tables as it was made from."""
    if len(_listed(join)) != len(recorded.join):
        raise InputError(
            f"The report was made with {words.count(len(recorded.join), 'joined table')}. Give each as --join."
        )
    if (history is None) != (recorded.history is None):
        raise InputError(f"The report was made {'with' if recorded.history else 'without'} --history. Do the same.")
    for path in (*_listed(join), history):
        if isinstance(path, str | os.PathLike) and not Path(path).exists():
            raise InputError(f"There is no file {path}.")


def _listed(join: object) -> list[object]:
    if join is None:
        return []
    return list(join) if isinstance(join, list | tuple) else [join]


def _open(given: object, keyword: str, keys: list[str], settings: Settings) -> Companion:
    if isinstance(given, str | os.PathLike):
        # Its header is the line that names a key, and --sheet speaks of the file of predictions.
        sought = replace(settings, actual=next(iter(keys), None), predicted=keys, quantiles={}, draws={}, sheet=None)
        table, digest = read_file(Path(given), sought)
        return Companion(table, Path(given), digest)
    if frames.columns_of(given) is None:
        raise InputError(f"{keyword} must be a path or a data frame, not {type(given).__name__}.")
    table, _ = frames.read_frame(given, {}, [*keys, *KEY_NAMES])
    return Companion(replace(table, source="The history" if keyword == "history" else "The joined table"))
