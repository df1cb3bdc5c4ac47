"""A data frame as parts: the partitions of a Dask frame, or slices of any other."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import pyarrow as pa

from regreport.read.formats.frames import read_frame
from regreport.read.parted import Batch, Part, Parted


def is_dask_frame(data: object) -> bool:
    """Whoever has made one has imported Dask."""
    return "dask.dataframe" in sys.modules and isinstance(data, sys.modules["dask.dataframe"].DataFrame)


def frame_in_parts(frame: Any, keys: list[str]) -> Parted:
    """Levels of the index become columns if they are among the `keys`."""
    if is_dask_frame(frame):
        from dask.dataframe.dispatch import make_meta
        from dask.delayed import delayed

        parts = [delayed(_as_part)(partition, keys) for partition in frame.to_delayed()]
        frame = make_meta(frame)
    else:
        parts = [_as_part(frame, keys)]
    header, _ = read_frame(frame, {}, keys)
    return Parted(replace(header, reading=["Given as a data frame."]), parts)


def _as_part(frame: Any, keys: list[str]) -> Part:
    return partial(_slices, frame, keys)


def _slices(frame: Any, keys: list[str], names: list[str], rows: int) -> Iterator[Batch]:
    table, _ = read_frame(frame, {}, keys)
    cells = pa.table([table.column(name) for name in names], names)
    for start in range(0, table.rows, rows):
        yield Batch(cells.slice(start, rows))
