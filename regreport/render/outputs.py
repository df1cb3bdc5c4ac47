"""Writing files so that nothing is lost: checked first, whole or not at all, and never over an input."""

import os
import secrets
import shutil
import signal
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

from regreport.errors import InputError

FORMATS = (".html", ".json", ".pdf", ".md", ".docx", ".xlsx")
# What an optional format needs: a module, and the extra that installs it.
_OPTIONAL = {".pdf": ("weasyprint", "pdf"), ".docx": ("docx", "office"), ".xlsx": ("xlsxwriter", "office")}


def default_output(data: Path) -> Path:
    """
    >>> default_output(Path("runs/sales.v2.csv.gz")).name, default_output(Path("-")).name
    ('sales.v2.html', 'report.html')
    """
    name = Path(data.absolute().name if str(data) != "-" else "report")
    packed = name.suffix.lower() in (".gz", ".bz2", ".xz", ".zst", ".zip")
    return Path(f"{Path(name.stem).stem if packed else name.stem}.html")


def format_of(path: Path) -> str:
    ending = ".html" if path.suffix.lower() == ".htm" else path.suffix.lower()
    if ending not in FORMATS:
        raise InputError(
            f"Cannot tell the format of {path}. End its name in {', '.join(FORMATS[:-1])} or {FORMATS[-1]}."
        )
    return ending


def check_destinations(paths: Sequence[Path], figures: Path | None, inputs: Sequence[Path]) -> None:
    """Raise now what writing would raise after the work."""
    for path in paths:
        with _explained(path):
            _refuse_input(path, inputs)
            _require_library(format_of(path))
            if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
                raise InputError(f"Cannot write {path}: it is {'read-only' if path.is_file() else 'not a file'}.")
            if not path.resolve().parent.is_dir():
                raise InputError(f"Cannot write {path}: there is no folder {path.parent}.")
            tempfile.TemporaryFile(dir=path.resolve().parent).close()
    if figures:
        with _explained(figures):
            _refuse_input(figures, inputs)
            tempfile.TemporaryFile(dir=next(p for p in (figures, *figures.absolute().parents) if p.exists())).close()


def check_overview_destinations(paths: Sequence[Path], inputs: Sequence[Path]) -> None:
    for path in paths:
        if path.suffix.lower() not in (".html", ".htm", ".xlsx"):
            raise InputError(f"Cannot write {path}: an overview is written as .html or .xlsx.")
    check_destinations(paths, None, inputs)


@contextmanager
def _termination_deferred() -> Iterator[None]:
    """SIGTERM ends a process at once, which would leave drafts behind, or only some of the files replaced."""
    if threading.current_thread() is not threading.main_thread() or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield  # only the main thread can handle a signal, and a caller's own handler stays
        return
    received = []
    signal.signal(signal.SIGTERM, lambda number, _: received.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        if received:
            signal.raise_signal(signal.SIGTERM)


@_termination_deferred()
def write_all(contents: Mapping[Path, bytes], inputs: Sequence[Path]) -> None:
    """No file is replaced until every one has been written in full."""
    drafts: dict[Path, Path] = {}
    try:
        for path, content in contents.items():
            with _explained(path):
                _refuse_input(path, inputs)
                target = path.resolve()  # through a link, not over it
                target.parent.mkdir(parents=True, exist_ok=True)
                draft = drafts.setdefault(target, target.with_name(f".regreport-{secrets.token_hex(8)}.tmp"))
                with draft.open("wb") as stream:
                    if target.exists():
                        shutil.copymode(target, draft)
                    stream.write(content)
                    stream.flush()
                    os.fsync(stream.fileno())
        for target, draft in drafts.items():
            with _explained(target):
                draft.replace(target)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def _require_library(ending: str) -> None:
    if ending not in _OPTIONAL:
        return
    module, extra = _OPTIONAL[ending]
    if not find_spec(module):
        raise InputError(f"To write {ending}, install regreport with its {extra} extra: pip install '.[{extra}]'.")


def _refuse_input(path: Path, inputs: Sequence[Path]) -> None:
    for source in inputs:
        if source.exists() and (
            (path.exists() and path.samefile(source)) or path.resolve().is_relative_to(source.resolve())
        ):
            raise InputError(
                f"Cannot write {path}: it would replace or alter the input {source.name}. Choose another name."
            )


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
