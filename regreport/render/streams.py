"""Standard output and error for the command: whatever becomes of them, they raise nothing."""

import errno
import io
import os
import sys
from typing import Any, TextIO


class _Forgiving(io.FileIO):
    """Drops what it cannot write, and remembers why."""

    failure: OSError | None = None

    def write(self, content: Any, /) -> int:
        try:
            return super().write(content)
        except OSError as error:
            self.failure = error
            return len(content)


def guard() -> None:
    """Python and click both exit 1 when a write fails, which would read as a requirement that was not met."""
    sys.stdout, sys.stderr = _guarded(sys.stdout), _guarded(sys.stderr)


def _guarded(stream: TextIO | None) -> TextIO:
    if stream is None:  # closed before the start
        return io.TextIOWrapper(_Forgiving(os.devnull, "w"), "utf-8")
    if not isinstance(stream, io.TextIOWrapper) or stream not in (sys.__stdout__, sys.__stderr__):
        return stream  # a caller's own
    # An ASCII terminal is nearly always a missing locale; any other encoding is the user's choice.
    stream.reconfigure(encoding="utf-8" if stream.encoding == "ascii" else None, errors="backslashreplace")
    if stream.isatty():
        return stream
    buffer = io.BufferedWriter(_Forgiving(stream.fileno(), "w", closefd=False))
    return io.TextIOWrapper(buffer, stream.encoding, stream.errors, line_buffering=True)


def lost_output() -> str | None:
    """Why standard output was not written, unless its reader only stopped listening, as `| head` does."""
    sys.stdout.flush()
    raw = getattr(getattr(sys.stdout, "buffer", None), "raw", None)
    if isinstance(raw, _Forgiving) and raw.failure and raw.failure.errno != errno.EPIPE:
        return raw.failure.strerror
    return None
