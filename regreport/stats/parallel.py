"""Column-by-column work on several cores. Each item is computed alone, so the thread count changes no result."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import TypeVar

Item = TypeVar("Item")
Output = TypeVar("Output")

_WORTHWHILE_ROWS = 50_000
_MOST_THREADS = 4  # each holds a few temporary columns, and keeps their room afterwards


@cache
def _other_threads(process: int) -> ThreadPoolExecutor:
    """One pool for each process, since a forked one has none of its parent's threads."""
    return ThreadPoolExecutor(max(1, min(_MOST_THREADS, os.cpu_count() or 1) - 1), "regreport")


def each(function: Callable[[Item], Output], items: Iterable[Item], rows: int) -> list[Output]:
    """The caller works from the far end, on what no other thread has begun. So work within work cannot stall."""
    items = list(items)
    if rows < _WORTHWHILE_ROWS or len(items) == 1:
        return [function(item) for item in items]
    tasks = [(item, _other_threads(os.getpid()).submit(function, item)) for item in items]
    try:
        own = {task: _finished(function, item) for item, task in reversed(tasks) if task.cancel()}
        return [own.get(task, task).result() for _, task in tasks]
    finally:
        for _, task in tasks:  # after an error or an interrupt
            task.cancel()


def _finished(function: Callable[[Item], Output], item: Item) -> Future[Output]:
    """An error is held back, so that the one raised is the first item's whichever thread met it."""
    task = Future[Output]()
    try:
        task.set_result(function(item))
    except Exception as error:  # noqa: BLE001
        task.set_exception(error)
    return task


def meanwhile(function: Callable[[], Output], rows: int) -> Callable[[], Output]:
    """Start the function beside the caller's own work. What is returned waits for its result."""
    if rows < _WORTHWHILE_ROWS:
        return function
    task = _other_threads(os.getpid()).submit(function)
    return lambda: function() if task.cancel() else task.result()
