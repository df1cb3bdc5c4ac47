"""Delimited text in blocks of whole rows. The header, the separator and the encoding are found once."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa

from regreport.read.formats import delimited
from regreport.read.formats.headers import with_unnamed
from regreport.read.formats.lines import BLOCK_BYTES, Body, count_lines
from regreport.read.formats.text import ENCODINGS, Text, decode
from regreport.read.parted import Batch, Parted, part_rows, refuse_what_needs_memory
from regreport.settings.declared import Settings
from regreport.settings.limits import MAX_TEXT_BYTES

_USUAL_ROW_BYTES = 48
_LEAST_BLOCK_BYTES = 64 * 1024
_COUNTED_AT_ONCE = 256 * 1024  # characters


@dataclass(frozen=True)
class _Format:
    path: Path
    header: delimited.Header
    encoding: str | None  # None for ASCII
    names: list[str]
    width: int


@dataclass(frozen=True)
class _Block:
    start: int
    size: int
    lines_above: int
    is_last: bool


def is_large(path: Path, settings: Settings) -> bool:
    """Whether the file has more rows than --memory-rows. They are counted only if the first ones suggest half that."""
    size = path.stat().st_size
    with path.open(encoding="latin-1") as stream:  # in which any bytes are text, and every line ends in \n
        head = stream.read(_COUNTED_AT_ONCE)
        if "\x00" in head:  # UTF-16, which cannot be cut at a byte
            return False
        if size > MAX_TEXT_BYTES:
            return True
        lines = head.count("\n")
        if lines * size <= len(head) * settings.memory_rows / 2:
            return False
        while lines <= settings.memory_rows + 1 and (chunk := stream.read(_COUNTED_AT_ONCE)):
            lines += chunk.count("\n")
    return lines > settings.memory_rows + 1


def open_blocks(path: Path, settings: Settings) -> Parted:
    source, size = path.name, path.stat().st_size
    refuse_what_needs_memory(settings, source)
    with path.open("rb") as stream:
        head = stream.read(BLOCK_BYTES)
        head = head[: _after_last_line(head) or None]
        text = decode(head, source, settings)
        header, start = delimited.find_header(text.utf8, source, settings)
        names, width = delimited.align(header.names, delimited.body_of(text.utf8, start, header, source))
        above = b"".join(head.splitlines(keepends=True)[: header.lines])
        digest, lines, blocks, is_ascii = hashlib.sha256(above), header.lines, [], head.isascii()
        stream.seek(len(above))
        block_bytes = max(_LEAST_BLOCK_BYTES, _USUAL_ROW_BYTES * part_rows(settings))
        for data in _cut(stream, size, block_bytes, header.separator):
            digest.update(data)
            blocks.append(_Block(stream.tell() - len(data), len(data), lines, stream.tell() == size))
            lines += count_lines(data, 0, len(data))
            if not data.isascii():
                is_ascii = False
                if text.encoding == ENCODINGS["utf_8"]:  # until some block shows otherwise
                    text = decode(data, source, settings)
    form = _Format(path.absolute(), header, None if is_ascii else text.encoding, with_unnamed(names, settings), width)
    _, notes = _body(form, blocks[-1])
    empty = pa.table({str(position): pa.array([], pa.string()) for position in range(len(names))})
    table = delimited.as_table(empty, form.names, source, header, Text(b"", text.encoding, text.warnings), notes)
    return Parted(table, [partial(_read, form, block) for block in blocks], None, digest.hexdigest())


def _cut(stream: BinaryIO, size: int, block_bytes: int, separator: str) -> Iterator[bytes]:
    """The last block is never short, so that it holds all of any notes below the table."""
    while size - stream.tell() > 2 * block_bytes:
        start = stream.tell()
        data = stream.read(block_bytes)
        data = data[: _after_last_row(data, separator) or None]
        stream.seek(start + len(data))
        yield data
    yield stream.read()


def _after_last_row(data: bytes, separator: str) -> int:
    """A line may end inside a quoted cell. If not one row is whole, reading the block will say what is wrong."""
    end = _after_last_line(data)
    while b'"' in data and (quote := Body(data, 0, end, separator, "").open_quote()) is not None:
        end = _after_last_line(data[:quote])
    return end


def _after_last_line(data: bytes) -> int:
    return data.rfind(b"\n") + 1 or data.rfind(b"\r") + 1


def _body(form: _Format, block: _Block) -> tuple[Body, int]:
    """The rows, and how many lines of notes were below them."""
    with form.path.open("rb") as stream:
        stream.seek(block.start)
        data = stream.read(block.size)
    if form.encoding:
        data = decode(data, form.path.name, Settings(encoding=form.encoding)).utf8
    body = replace(delimited.body_of(data, 0, form.header, form.path.name), lines_above=block.lines_above)
    if block.is_last:
        return delimited.without_footer(body, len(form.header.names))
    return body, 0


def _read(form: _Format, block: _Block, names: list[str], rows: int) -> Iterator[Batch]:
    """A block is one batch: its size is bounded by its bytes."""
    body, _ = _body(form, block)
    cells, empty = delimited.read_cells(body, form.names, form.width)
    yield Batch(cells.select([form.names.index(name) for name in names]).rename_columns(names), body.locate, empty)
