"""Opening the tables that --join and --history give."""

import os
from dataclasses import replace
from pathlib import Path

from regreport.errors import InputError
from regreport.read.formats import frames
from regreport.read.formats.files import read_file
from regreport.read.reshape.joins import key_names
from regreport.read.reshape.layouts import KEY_NAMES
from regreport.read.source import IN_MEMORY, Companion, Source
from regreport.schema.settings import Settings
from regreport.wording import words


def with_companions(source: Source, join: object, history: object) -> Source:
    """`history` is a path, a frame or None; `join` may also be a list of them."""
    settings = source.settings
    its_keys = [key_names(entry)[1] for entry in settings.on]
    source = replace(source, joined=[_open(table, "join", its_keys, settings) for table in _listed(join)])
    if history is None:
        return source
    keys = [name for name in (settings.time, *settings.series) if name]
    return replace(source, history=_open(history, "history", keys, settings))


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


def changed_companions(source: Source) -> list[str]:
    """A sentence for each file whose hash is not the recorded one. A frame has none; its values speak for it."""
    recorded = filter(None, [*source.settings.join, source.settings.history])
    return [
        f"{companion.table.source}: its SHA-256 is {companion.sha256}, but the report records {digest}."
        for companion, digest in zip(source.companions, recorded, strict=True)
        if companion.sha256 != digest and IN_MEMORY not in (companion.sha256, digest)
    ]


def _listed(join: object) -> list[object]:
    if join is None:
        return []
    return list(join) if isinstance(join, list | tuple) else [join]


def _open(given: object, keyword: str, keys: list[str], settings: Settings) -> Companion:
    if isinstance(given, str | os.PathLike):
        # Its header is the line that names a key, and --sheet speaks of the file of predictions.
        sought = replace(settings, actual=next(iter(keys), None), predicted=keys, quantiles={}, sheet=None)
        table, digest = read_file(Path(given), sought)
        return Companion(table, Path(given), digest)
    if frames.columns_of(given) is None:
        raise InputError(f"{keyword} must be a path or a data frame, not {type(given).__name__}.")
    table, _ = frames.read_frame(given, {}, [*keys, *KEY_NAMES])
    return Companion(replace(table, source="The history" if keyword == "history" else "The joined table"))
