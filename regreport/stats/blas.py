"""BLAS adds in an order that depends on its thread count, which would change the last digits of a result."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from threadpoolctl import threadpool_limits

# The count belongs to the whole process. Were two calls to overlap, the first to end would lift the other's limit,
# and the second would then restore the limit in place of the caller's own count.
_TURN = threading.RLock()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Hold BLAS to one thread, and give the caller's count back. Calls from several threads take turns."""
    with _TURN, threadpool_limits(1, "blas"):
        yield
