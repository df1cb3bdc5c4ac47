"""A table that is too large for memory, as parts that can each be read alone, on any machine."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from regreport.errors import InputError
from regreport.read.table import Table
from regreport.settings.declared import OPTIONS, Settings
from regreport.wording import words

_PARTS_IN_MEMORY = 20  # a part is this many times smaller than what may be held whole


@dataclass(frozen=True)
class Batch:
    """Consecutive rows. Only text can say where a row came from; other rows are known by their number."""

    cells: Any  # a pyarrow table
    locate: Callable[[int], str] | None = None
    empty_rows: int = 0


# Reads the named columns, in batches of about so many rows.
Part: TypeAlias = Callable[[list[str], int], Iterator[Batch]]


@dataclass(frozen=True)
class Parted:
    header: Table  # the names, and how the source is read; its columns are empty, or raise if they cannot be read
    parts: list[Any]  # each a Part, or one that Dask will compute
    sizes: list[int] | None = None  # the rows of each part, if the source says
    sha256: str | None = None
    unreadable: list[str] = field(default_factory=list)
    on_dask: bool = False


def refuse_what_needs_memory(settings: Settings, source: str) -> None:
    flags = []
    for name, option in OPTIONS.items():
        if isinstance(option.needs_memory, tuple):
            flags += [f"{option.flag} {value}" for value in getattr(settings, name) if value in option.needs_memory]
        elif option.needs_memory and getattr(settings, name):
            flags.append(option.flag)
    if flags:
        raise InputError(
            f"{source} is too large to hold (--memory-rows is {settings.memory_rows:,}), and {words.listing(flags)} "
            "cannot run part by part. To hold all rows in memory, raise --memory-rows."
        )


def part_rows(settings: Settings) -> int:
    return settings.memory_rows // _PARTS_IN_MEMORY
