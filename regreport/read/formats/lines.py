"""The lines below a header. Arrow reads them; the slower patterns here are asked only about lines and quotes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from regreport.errors import InputError
from regreport.read.table import check_shape
from regreport.settings.limits import MAX_ROWS
from regreport.wording import words

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "pipes", " ": "spaces"}
BLOCK_BYTES = 4 * 1024**2  # also the longest row
# The csv module refuses a long cell, unless a limit is lifted for the whole process.
_QUOTED = rb'"[^"]*+(?:""[^"]*+)*+"'
_LINE_END = rb"\r\n?|\n|\Z"


def count_lines(data: bytes, start: int, end: int) -> int:
    """How many line breaks there are, of any kind."""
    if data.find(b"\r", start, end) < 0:
        return data.count(b"\n", start, end)
    return data.count(b"\n", start, end) + data.count(b"\r", start, end) - data.count(b"\r\n", start, end)


@dataclass(frozen=True)
class Body:
    """The rows of delimited text: the bytes of `data` from `start` to `end`, in UTF-8."""

    data: bytes
    start: int
    end: int
    separator: str
    source: str
    evened: bool = False  # whether surplus separators have been taken off already
    lines_above: int = 0  # in the file, before these bytes

    def read(self, width: int, named: int) -> tuple[Any, int]:
        """Every cell as text, and how many lines held nothing but spaces and separators.

        The columns beyond the first `named` come from separators at the ends of lines, which some lines may lack.
        """
        uneven_lines = []

        def skip_if_blank(row: Any) -> str:
            uneven_lines.append(row.text)
            return "error" if row.text.replace(self.separator, "").strip() else "skip"

        names, quoted = [str(i) for i in range(width)], self.data.find(b'"', self.start, self.end) >= 0
        if not re.compile(rb"\S").search(self.data, self.start, self.end):
            return pa.table({name: pa.array([], pa.string()) for name in names}), 0
        if not quoted and self.end - self.start > MAX_ROWS * width:  # else the lines cannot be too many
            lines = self.data.count(b"\n", self.start, self.end) - self.data.count(b"\n\n", self.start, self.end)
            check_shape(self.source, [], lines)
        try:
            cells = pyarrow.csv.read_csv(
                pa.BufferReader(memoryview(self.data)[self.start : self.end]),
                pyarrow.csv.ReadOptions(column_names=names, block_size=BLOCK_BYTES, use_threads=False),
                pyarrow.csv.ParseOptions(
                    delimiter=self.separator, newlines_in_values=quoted, invalid_row_handler=skip_if_blank
                ),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
            )
        except pa.ArrowInvalid as error:
            self._check_quotes()
            if not uneven_lines or self.evened:
                shown = words.shorten(str(error), 200)
                raise InputError(f"{self.source} cannot be read as a table: {shown}") from error
            return self._read_uneven(named), 0
        # An unclosed quote swallows the following lines without complaint from Arrow.
        if quoted and self._may_hide_lines(cells):
            self._check_quotes()
        return cells, len(uneven_lines)

    def records(self) -> Iterator[tuple[int, list[str]]]:
        """Each record that is not blank, with its offset. Quoted cells keep their quotes."""
        separator = re.escape(self.separator.encode())
        cell = rb"(?:%b)?+[^%b\r\n]*+" % (_QUOTED, separator)
        record = re.compile(rb"(%b(?:%b%b)*+)(?:%b)" % (cell, separator, cell, _LINE_END))
        each_cell = re.compile(f"({cell.decode()}){separator.decode()}")
        for found in record.finditer(self.data, self.start, self.end):
            text = found[1].decode()
            cells = each_cell.findall(text + self.separator) if '"' in text else text.split(self.separator)
            if any(unquoted(cell).strip() for cell in cells):
                yield found.start(), cells

    def locate(self, index: int) -> str:
        offset, _ = next(islice(self.records(), index, None))
        return self._line(offset)

    def _line(self, offset: int) -> str:
        return f"line {self.lines_above + count_lines(self.data, 0, offset) + 1}"

    def _may_hide_lines(self, cells: Any) -> bool:
        last_line = self.data[max(self.start, self.end - BLOCK_BYTES) : self.end].rstrip().splitlines()[-1:]
        if b"".join(last_line).count(b'"') % 2 == 1:
            return True
        unended = not self.data.endswith((b"\n", b"\r"), self.start, self.end)
        if count_lines(self.data, self.start, self.end) + unended == cells.num_rows:  # every line is a row
            return False
        return any(pc.any(pc.match_substring_regex(column, "[\r\n]")).as_py() for column in cells.columns)

    def open_quote(self) -> int | None:
        """Where the first quoted cell that is not closed starts."""
        # Skips from quote to quote. One within a cell is plain text. One that opens a cell must be closed on the same
        # line or, if the cell runs over several lines, right at the cell's end.
        edge = rb"%b\r\n" % re.escape(self.separator.encode())
        closed = rb'(?<=[^%b])"|%b(?![^%b])|"[^"\r\n]*+(?:""[^"\r\n]*+)*+"' % (edge, _QUOTED, edge)
        found = re.compile(rb'(?:[^"]*+(?:%b))*+[^"]*+' % closed).match(self.data, self.start, self.end)
        return found.end() if found and found.end() < self.end else None

    def _check_quotes(self) -> None:
        if (quote := self.open_quote()) is not None:
            raise InputError(
                f"{self.source}, {self._line(quote)}: a quoted value is not closed properly. "
                "Mend the quotes; if this is the last line, the file may have been cut short."
            )

    def _read_uneven(self, width: int) -> Any:
        """Lines that differ only in the separators at their ends are read; any other difference is an error."""
        rows = []
        for offset, record in self.records():
            if len(record) < width or any(unquoted(cell).strip() for cell in record[width:]):
                advice = (
                    f"Put quotes around values that contain {SEPARATORS[self.separator]}, or name every column."
                    if len(record) > width
                    else "Complete or remove the line; if it is the last, the file may have been cut short."
                )
                raise InputError(
                    f"{self.source}, {self._line(offset)}: {words.count(len(record), 'value')} where the header has "
                    f"{width}: {words.shorten(self.separator.join(record), 80)!r}. {advice}"
                )
            rows.append(self.separator.join(record[:width]))
        even = "\n".join(rows).encode()
        return Body(even, 0, len(even), self.separator, self.source, evened=True).read(width, width)[0]


def unquoted(cell: str) -> str:
    return cell[1:-1] if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell
