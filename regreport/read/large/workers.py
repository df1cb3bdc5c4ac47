"""Who works through the parts: threads here, or Dask's workers. Results come in the order of the parts."""

import sys
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeAlias

from regreport.errors import InputError

Task: TypeAlias = Callable[[Any, int], Any]  # of a part and the position of its first row
Workers: TypeAlias = Callable[[Task, list[Any], list[int]], Iterator[Any]]

_AT_ONCE = 2  # each holds a batch of rows, so memory does not depend on the machine


@contextmanager
def workers_for(scheduler: str | None, *, dask_frame: bool) -> Iterator[Workers]:
    if scheduler is not None:
        with _connect(scheduler) as client:
            yield partial(_on_a_cluster, client)
    elif not dask_frame:
        yield in_threads
    elif client := _active_client():
        yield partial(_on_a_cluster, client)
    else:
        yield _on_local_dask


def in_threads(task: Task, parts: list[Any], firsts: list[int]) -> Iterator[Any]:
    running: deque[Future[Any]] = deque()
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        for part, first in zip(parts, firsts, strict=True):
            running.append(pool.submit(task, part, first))
            if len(running) > _AT_ONCE:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def _connect(scheduler: str) -> Any:
    try:
        from distributed import Client
        from distributed.comm import get_address_host
    except ImportError as error:
        raise InputError("For --scheduler, install regreport with its dask extra: pip install '.[dask]'.") from error
    try:
        get_address_host(scheduler)  # a client that fails on its address would hang at exit
        return Client(scheduler, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {scheduler}: {error}") from error


def _active_client() -> Any:
    if "distributed" not in sys.modules:
        return None
    try:
        return sys.modules["distributed"].default_client()
    except ValueError:
        return None


def _delayed(task: Task, parts: list[Any], firsts: list[int]) -> list[Any]:
    """The task is one node of the graph, so that it travels to each worker once."""
    from dask.delayed import delayed

    shared = delayed(task, traverse=False)
    return [delayed(_perform)(shared, part, first) for part, first in zip(parts, firsts, strict=True)]


def _perform(task: Task, part: Any, first: int) -> Any:
    return task(part, first)


def _on_local_dask(task: Task, parts: list[Any], firsts: list[int]) -> Iterator[Any]:
    import dask

    waiting = _delayed(task, parts, firsts)
    for start in range(0, len(waiting), _AT_ONCE):
        yield from dask.compute(*waiting[start : start + _AT_ONCE])


def _on_a_cluster(client: Any, task: Task, parts: list[Any], firsts: list[int]) -> Iterator[Any]:
    """If a worker dies, Dask gives its parts to another. A task only reads, so it may run twice."""
    from distributed import KilledWorker

    futures = deque(client.compute(_delayed(task, parts, firsts)))
    try:
        while futures:
            yield futures.popleft().result()
    except KilledWorker as error:
        raise InputError(f"Dask's workers keep dying on one part; they may need more memory. {error}") from error
    finally:
        futures.clear()  # which releases the parts that are still to do
