"""A data frame as parts: the partitions of a Dask frame, or slices of any other."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import pyarrow as pa

from regreport.read.formats.frames import is_dask_frame, read_frame
from regreport.read.large.passes import count_rows
from regreport.read.large.workers import workers_for
from regreport.read.parted import Batch, Part, Parted

_COUNTED_AT_ONCE = 1_000_000


def frame_in_parts(frame: Any, keys: list[str], scheduler: str | None, progress: Callable[[str], None]) -> Parted:
    """With its rows counted. Levels of the index become columns if they are among the `keys`."""
    if on_dask := is_dask_frame(frame):
        from dask.dataframe.dispatch import make_meta
        from dask.delayed import delayed

        parts = [delayed(_as_part)(partition, keys) for partition in frame.to_delayed()]
        frame = make_meta(frame)
    else:
        parts = [_as_part(frame, keys)]
    header, _ = read_frame(frame, {}, keys)
    parted = Parted(replace(header, reading=["Given as a data frame."]), parts, on_dask=on_dask)
    with workers_for(scheduler, dask_frame=on_dask) as workers:
        return replace(parted, sizes=count_rows(parted, _COUNTED_AT_ONCE, workers, progress))


def _as_part(frame: Any, keys: list[str]) -> Part:
    return partial(_slices, frame, keys)


def _slices(frame: Any, keys: list[str], names: list[str], rows: int) -> Iterator[Batch]:
    table, _ = read_frame(frame, {}, keys)
    cells = pa.table([table.column(name) for name in names], names)
    for start in range(0, table.rows, rows):
        yield Batch(cells.slice(start, rows))
