"""From a path, or standard input, to the reader for its format."""

import bz2
import gzip
import hashlib
import io
import lzma
import re
import sys
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import pyarrow as pa

from regreport.errors import InputError, suggestion
from regreport.read.formats import blocks
from regreport.read.formats.delimited import read_delimited
from regreport.read.formats.records import read_records
from regreport.read.formats.workbook import read_workbook
from regreport.read.names import show
from regreport.read.parted import Parted
from regreport.read.table import Table
from regreport.settings.declared import Settings
from regreport.settings.limits import MAX_TEXT_BYTES

STANDARD_INPUT = "-"
WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
RECORDS = {".json", ".jsonl", ".ndjson"}
PARQUET = {".parquet", ".pq", ".parq"}
# Their endings, how their files begin, and what reads them.
_OTHER_PROGRAMS = {
    "Stata": ({".dta"}, rb"<stata_dta>", "read_stata"),
    "SPSS": ({".sav", ".zsav"}, rb"\$FL[23]@|.{40}ASCII SPSS PORT FILE", "read_spss"),
    "SAS": ({".sas7bdat", ".xpt"}, rb"HEADER RECORD\*{7}LIB|\x00{12}\xc2\xea\x81\x60", "read_sas"),
    "R": ({".rds", ".rda", ".rdata"}, rb"RD[XA][23]\n", None),
    "Arrow": ({".feather", ".arrow"}, rb"ARROW1\x00", "read_feather"),
}
_KEPT_BYTES = 32 * 1024**2
DECOMPRESSORS: dict[str, Callable[[io.BytesIO], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": lambda stream: pa.CompressedInputStream(stream, "zstd"),
}


def read_file(path: Path, settings: Settings) -> tuple[Table, str]:
    """The table, and the SHA-256 of the bytes as they are stored."""
    if str(path) == STANDARD_INPUT:
        data = _read_limited(sys.stdin.buffer, "standard input")
        ending = ".json" if re.match(rb'\s*(\[\s*)?\{\s*"', data) else ""
        return _parse(data, "standard input", ending, settings), hashlib.sha256(data).hexdigest()
    if not path.exists():
        neighbours = [other.name for other in path.parent.glob("*")]
        raise InputError(f"There is no file {path}.{suggestion(path.name, neighbours)}")
    try:
        if _is_parquet(path):
            from regreport.read.formats.parquet import read_parquet  # slow to import

            _refuse_sheet(settings, path.name)
            return read_parquet(path, settings)
        _check_size(path.stat().st_size, path.name)
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    digest, ending = hashlib.sha256(data).hexdigest(), path.suffix.lower()
    if ending not in {*DECOMPRESSORS, ".zip"}:
        table = _parse(data, path.name, ending, settings)
        if len(data) > _KEPT_BYTES and path.is_file():
            table = replace(table, locate=_locate_by_rereading(path, settings))
        return table, digest
    data, inner = _decompress(data, path)
    table = _parse(data, path.name, Path(inner).suffix.lower(), settings)
    return replace(table, reading=[f"Decompressed ({ending}).", *table.reading]), digest


def stored_sha256(path: Path) -> str:
    """The hash that a report records of a file or a folder, whether or not it can be read as a table."""
    from regreport.read.formats.parquet import digest_of  # slow to import

    return digest_of(path)


def _locate_by_rereading(path: Path, settings: Settings) -> Callable[[int], str]:
    """Only a message asks where a row is, so the text need not be held for that."""
    reread = cache(lambda: _parse(path.read_bytes(), path.name, path.suffix.lower(), settings))
    return lambda index: reread().locate(index)


def open_in_parts(path: Path, settings: Settings) -> Parted | None:
    """Parquet or plain delimited text with more rows than --memory-rows; None for any other file."""
    if settings.sheet is not None or str(path) == STANDARD_INPUT or not (path.is_file() or path.is_dir()):
        return None
    try:
        if _is_parquet(path):
            from regreport.read.formats.parquet import open_row_groups  # slow to import

            return open_row_groups(path, settings)
        if path.suffix.lower() in {*DECOMPRESSORS, ".zip", *WORKBOOKS, *RECORDS} or not blocks.is_large(path, settings):
            return None
        return blocks.open_blocks(path, settings)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def _is_parquet(path: Path) -> bool:
    return path.is_dir() or any(suffix.lower() in PARQUET for suffix in path.suffixes[-2:])


def _parse(data: bytes, source: str, ending: str, settings: Settings) -> Table:
    _refuse_other_programs(data, source, ending)
    if ending in WORKBOOKS:
        return read_workbook(data, source, settings)
    _refuse_sheet(settings, source)
    return (read_records if ending in RECORDS else read_delimited)(data, source, settings)


def _refuse_other_programs(data: bytes, source: str, ending: str) -> None:
    for program, (endings, signature, reader) in _OTHER_PROGRAMS.items():
        if re.match(signature, data[:600], re.DOTALL) or (ending in endings and b"\x00" in data[:600]):
            raise InputError(
                f"{source} is in the format of {program}, which regreport does not read. Export it as CSV or Parquet"
                + (f", or give evaluate() the data frame from pandas.{reader}()." if reader else ".")
            )


def _refuse_sheet(settings: Settings, source: str) -> None:
    if settings.sheet is not None:
        raise InputError(f"--sheet is for workbooks, and {source} is not one.")


def _decompress(data: bytes, path: Path) -> tuple[bytes, str]:
    """The content and its own file name."""
    try:
        if path.suffix.lower() != ".zip":
            with DECOMPRESSORS[path.suffix.lower()](io.BytesIO(data)) as stream:
                return _read_limited(stream, path.name), path.stem
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX" not in name]
            if len(members) != 1:
                raise InputError(f"{path.name} must hold one file, but holds {len(members)}: {show(members)}.")
            _check_size(archive.getinfo(members[0]).file_size, path.name)
            return archive.read(members[0]), members[0]
    except (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise InputError(f"{path.name} cannot be decompressed; it may be damaged or cut short ({error}).") from error


def _read_limited(stream: Any, source: str) -> bytes:
    content = io.BytesIO()
    while chunk := stream.read(1 << 24):
        content.write(chunk)
        _check_size(content.tell(), source)
    return content.getvalue()


def _check_size(size: int, source: str) -> None:
    if size > MAX_TEXT_BYTES:
        raise InputError(f"{source} holds more than the limit of {MAX_TEXT_BYTES:,} bytes of text. Save it as Parquet.")
