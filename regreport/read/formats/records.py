"""JSON records and JSON Lines."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from itertools import chain, islice
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from regreport.errors import InputError
from regreport.read.formats.headers import with_unnamed
from regreport.read.formats.lines import BLOCK_BYTES
from regreport.read.formats.text import decode
from regreport.read.names import header_score, tidy
from regreport.read.table import EXACT_INTEGERS, Table, check_shape, from_cells
from regreport.settings.declared import Settings
from regreport.settings.limits import MAX_COLUMNS

_NEXT_VALUE = re.compile(r"\S")
_ONE_RECORD_A_LINE = re.compile(rb"\s*\{[^\n]*\}\s*\n\s*\{")
_LIST_OF_RECORDS = re.compile(rb"\s*\[\s*\{")
_ON_ONE_LINE = bytes.maketrans(b"\r\n", b"  ")

Columns = list[tuple[str, Callable[[], Any]]]  # each is made into an array only when asked for


def read_records(data: bytes, source: str, settings: Settings) -> Table:
    text = decode(data, source, settings)
    if (typed := _read_with_arrow(text.utf8)) is not None:
        columns: Columns = [(name, partial(typed.column, name)) for name in typed.column_names]
        rows, lines = typed.num_rows, not _LIST_OF_RECORDS.match(text.utf8)
    else:
        columns, rows, lines = _read_with_python(text.utf8.decode(), source, settings)
    names = with_unnamed([tidy(key) for key, _ in columns], settings)
    check_shape(source, names, rows)
    return Table(
        source,
        names,
        rows,
        column=cache(lambda name: columns[names.index(name)][1]()),
        locate=lambda index: _locate(text.utf8.decode(), source, index, lines=lines),
        reading=[f"{'JSON Lines' if lines else 'JSON'} in {text.encoding}."],
        warnings=text.warnings,
    )


def _read_with_arrow(data: bytes) -> Any | None:
    """Arrow is the quicker by far, but needs flat records with one type to a key, and cannot say where a fault is."""
    is_list = bool(_LIST_OF_RECORDS.match(data))
    if not is_list and not _ONE_RECORD_A_LINE.match(data):
        return None

    def read(schema: Any) -> Any:
        reading = pyarrow.json.ReadOptions(use_threads=False, block_size=BLOCK_BYTES)
        return pyarrow.json.read_json(pa.BufferReader(data), reading, pyarrow.json.ParseOptions(schema))

    try:
        if is_list:  # Arrow wants one record a line
            records = msgspec.json.decode(data.translate(_ON_ONE_LINE), type=list[msgspec.Raw])
            data = b"\n".join(records)
        table = read(None)
        # Arrow takes text that looks like a time for one, and drops its offset.
        if any(pa.types.is_timestamp(field.type) for field in table.schema):
            table = read(pa.schema(map(_text_for_time, table.schema)))
    except (pa.ArrowException, msgspec.DecodeError, RecursionError):
        return None
    return table if all(map(_is_exact, table.columns)) else None


def _text_for_time(field: Any) -> Any:
    return field.with_type(pa.string()) if pa.types.is_timestamp(field.type) else field


def _is_exact(column: Any) -> bool:
    """Whether the column is flat, and has lost no digit of a long identifier."""
    if pa.types.is_floating(column.type):
        return not pc.any(pc.greater_equal(pc.abs(column), float(EXACT_INTEGERS))).as_py()
    return not pa.types.is_nested(column.type)


def _read_with_python(text: str, source: str, settings: Settings) -> tuple[Columns, int, bool]:
    """The columns, the number of rows, and whether each row is a document of its own."""
    documents = [value for _, value in _documents(text, source)]
    if not documents:
        raise InputError(f"{source} is empty. It needs records of actual and predicted values.")
    lines = len(documents) > 1
    if not lines and isinstance(documents[0], dict) and (lists := _as_columns(documents[0], source, settings)):
        return [(key, partial(from_cells, cells)) for key, cells in lists], len(lists[0][1]), False
    records = documents if lines else _records(documents[0])
    for index, record in enumerate(records):
        if not isinstance(record, dict):
            raise InputError(
                f"{source}, {_locate(text, source, index, lines=lines)}: expected a record such as "
                f'{{"actual": 3, "predicted": 2.5}}, found {json.dumps(record)[:40]}.'
            )

    def column(key: str) -> Any:
        return from_cells([record.get(key) for record in records])

    return [(key, partial(column, key)) for key in _keys(records)], len(records), lines


def _keys(records: Iterable[dict[str, Any]]) -> list[str]:
    return list(dict.fromkeys(chain.from_iterable(records)))


def _locate(text: str, source: str, index: int, *, lines: bool) -> str:
    if not lines:
        return f"record {index + 1}"
    offset, _ = next(islice(_documents(text, source), index, None))
    return f"line {_line(text, offset)}"


def _line(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def _documents(text: str, source: str) -> Iterator[tuple[int, Any]]:
    """Each top-level value with its offset: one for JSON, one a line for JSON Lines."""
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeats, strict=False)
    end = 0
    while found := _NEXT_VALUE.search(text, end):
        try:
            value, end = decoder.raw_decode(text, found.start())
        except json.JSONDecodeError as error:
            raise InputError(
                f"{source}, line {error.lineno}: not valid JSON ({error.msg}) at {text[error.pos :][:30]!r}. "
                "Mend it there; if that is its end, the file may have been cut short."
            ) from error
        except (ValueError, RecursionError) as error:
            raise InputError(f"{source}, from line {_line(text, found.start())}: {error}.") from error
        yield found.start(), value


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        keys = [key for key, _ in pairs]
        raise ValueError(f"a record has the key {max(record, key=keys.count)!r} more than once. Rename one")
    return record


def _lists_of_records(document: dict[str, Any]) -> list[list[Any]]:
    return [value for value in document.values() if isinstance(value, list) and value and isinstance(value[0], dict)]


def _records(document: Any) -> list[Any]:
    """The records of a lone document: a list, a list under one key, or the document itself."""
    if isinstance(document, dict) and len(lists := _lists_of_records(document)) == 1:
        return lists[0]
    return document if isinstance(document, list) else [document]


def _as_columns(document: dict[str, Any], source: str, settings: Settings) -> list[tuple[str, list[Any]]]:
    """The columns of pandas' layouts split, index and columns, or of plain lists. An index comes first, unnamed."""
    values = list(document.values())
    if not values or len(_lists_of_records(document)) == 1:
        return []
    if all(isinstance(value, dict) for value in values):
        inner = _keys(values)
        inner_score, outer_score = (header_score(keys[:MAX_COLUMNS], settings) for keys in (inner, list(document)))
        if inner_score > outer_score or (not outer_score and all(map(str.isdigit, document))):
            check_shape(source, inner)
            return [("", list(document)), *((key, [record.get(key) for record in values]) for key in inner)]
        check_shape(source, list(document))
        return [("", inner), *((key, list(map(column.get, inner))) for key, column in document.items())]
    if not all(isinstance(value, list) for value in values):
        return []
    columns = list(document.items())
    if document.keys() - {"index"} == {"columns", "data"}:
        names, rows = document["columns"], document["data"]
        if all(isinstance(row, list) and len(row) == len(names) for row in rows):
            index = [("", document["index"])] if "index" in document else []
            columns = index + [(str(name), [row[i] for row in rows]) for i, name in enumerate(names)]
    if _lists_of_records(document) or len({len(cells) for _, cells in columns}) > 1:
        raise InputError(f"{source} holds several lists that do not form one table. Save one list of records.")
    return columns
