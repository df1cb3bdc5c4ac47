"""One pass over all the rows: each batch gives something small, and those add up."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from typing import Any, TypeVar

from regreport.errors import InputError
from regreport.read.large.workers import Workers
from regreport.read.parted import Batch, Part, Parted

Total = TypeVar("Total")

_BATCH_CELLS = 10_000_000  # a wide table is read in fewer rows at a time


@dataclass(frozen=True)
class Passes:
    parted: Parted
    sizes: list[int]  # the rows of each part
    batch_rows: int
    workers: Workers
    progress: Callable[[str], None]

    @property
    def rows(self) -> int:
        return sum(self.sizes)

    def add_up(self, step: str, names: list[str], work: Callable[[Batch, int], Total | None]) -> Total:
        """`work` gets a batch of the named columns and the position of its first row."""
        source, rows = self.parted.header.source, min(self.batch_rows, _BATCH_CELLS // len(names))
        firsts = [0, *accumulate(self.sizes)]
        results = self.workers(partial(_through, source, work, names, rows), self.parted.parts, firsts[:-1])
        total: Total | None = None
        self.progress(f"{step}: 0 of {self.rows:,} rows")
        for (found, end), expected in zip(results, firsts[1:], strict=True):
            if end != expected:
                raise InputError(
                    f"{source} changed while it was read. It is read several times, and must stay as it is."
                )
            total = add(total, found)
            self.progress(f"{step}: {end:,} of {self.rows:,} rows")
        assert total is not None
        return total


def count_rows(parted: Parted, batch_rows: int, workers: Workers, progress: Callable[[str], None]) -> list[int]:
    """The rows of each part."""
    if parted.sizes is not None:
        return parted.sizes
    task = partial(_through, parted.header.source, _nothing, parted.header.names[:1], batch_rows)
    sizes = []
    for _, rows in workers(task, parted.parts, [0] * len(parted.parts)):
        sizes.append(rows)
        progress(f"Counting: {sum(sizes):,} rows")
    return sizes


def add(first: Any, second: Any) -> Any:
    """Tuples and dictionaries add up item by item, lists are joined, and None is nothing."""
    if first is None or second is None:
        return second if first is None else first
    if isinstance(first, dict):
        return {key: add(first.get(key), second.get(key)) for key in first | second}
    if isinstance(first, tuple):
        items: Iterable[Any] = map(add, first, second)
        return first._make(items) if hasattr(first, "_make") else tuple(items)
    return first + second


def _nothing(batch: Batch, first: int) -> None:
    """For a pass that only counts."""


def _through(
    source: str, work: Callable[[Batch, int], Any], names: list[str], rows: int, part: Part, first: int
) -> tuple[Any, int]:
    """What a worker does. It returns the part's total, and the position after its last row."""
    total = None
    try:
        for batch in part(names, rows):
            if batch.cells.num_rows or batch.empty_rows:
                total = add(total, work(batch, first))
                first += batch.cells.num_rows
    except OSError as error:
        raise InputError(f"Cannot read {source}: {error}. Every worker needs it under the same path.") from error
    return total, first
