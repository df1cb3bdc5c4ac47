"""Delimited text: find the header, its separator and where the rows end, then one read."""

import csv
import io
import re
from dataclasses import dataclass, replace
from functools import reduce
from itertools import islice
from typing import Any

import pyarrow.compute as pc

from regreport.errors import InputError
from regreport.read.formats.headers import HEADER_SEARCH_LINES, is_asked_for, with_unnamed
from regreport.read.formats.lines import BLOCK_BYTES, SEPARATORS, Body, unquoted
from regreport.read.formats.text import Text, decode
from regreport.read.names import header_rank, header_score, tidy
from regreport.read.table import Table, check_shape
from regreport.settings.declared import Settings
from regreport.wording import words

SPACE = " "
SAMPLE_RECORDS = 50
MOST_FOOTER_LINES = 20
_RULE = re.compile(r"[-+=|:,; \t]*[-=]{3}[-+=|:,; \t]*\s*")  # as database shells draw below the header
_NUMBER = re.compile(r'[\s"]*[-+]?[\d.,]+(e[-+]?\d+)?[\s"]*', re.IGNORECASE)


@dataclass(frozen=True)
class Header:
    names: list[str]
    separator: str
    line: int  # where it ends
    lines: int  # how many lie above the rows


def read_delimited(data: bytes, source: str, settings: Settings) -> Table:
    text = decode(data, source, settings)
    header, start = find_header(text.utf8, source, settings)
    body, notes = without_footer(body_of(text.utf8, start, header, source), len(header.names))
    names, width = align(header.names, body)
    cells, empty = read_cells(body, names, width)
    names = with_unnamed(names[: cells.num_columns], settings)
    return replace(as_table(cells, names, source, header, text, notes), locate=body.locate, empty_rows=empty)


def find_header(utf8: bytes, source: str, settings: Settings) -> tuple[Header, int]:
    """The header, and the byte at which the rows start."""
    if not re.search(rb"\S", utf8):
        raise InputError(f"{source} is empty. It needs a header and rows of actual and predicted values.")
    if b"\x00" in utf8[:40]:
        raise InputError(f"{source} does not look like a text table. Check its file ending, or give --encoding.")
    head = utf8[:BLOCK_BYTES].decode(errors="ignore")
    lines = list(islice(io.StringIO(head, newline=""), HEADER_SEARCH_LINES))
    header = _best_header(lines, settings)
    check_shape(source, header.names)
    return header, len("".join(lines[: header.lines]).encode())


def body_of(utf8: bytes, start: int, header: Header, source: str) -> Body:
    if header.separator == SPACE:
        utf8 = utf8[:start] + _single_spaced(utf8[start:])
    return Body(utf8, start, len(utf8), header.separator, source)


def read_cells(body: Body, names: list[str], width: int) -> tuple[Any, int]:
    """Every cell as text, and how many rows were empty."""
    cells, skipped = body.read(width, min(width, len(names)))
    if any(pc.any(pc.invert(_is_blank(column))).as_py() for column in cells.columns[len(names) :]):
        body.read(len(names), len(names))  # names the line that has a value beyond the header
    cells, empty = _drop_empty_rows(cells)
    return cells, skipped + empty


def as_table(cells: Any, names: list[str], source: str, header: Header, text: Text, notes: int) -> Table:
    check_shape(source, names, cells.num_rows)
    separated = f"separated by {SEPARATORS[header.separator]}"
    reading = [f"Text in {text.encoding}, {separated}, with the header on line {header.line}."]
    if notes:
        reading.append(f"Notes below the table were skipped: {words.count(notes, 'line')}.")
    return Table(
        source,
        names,
        cells.num_rows,
        column=lambda name: cells.column(names.index(name)),
        reading=reading,
        usual_decimal=None if header.separator == ";" else "point",
        laid_out=True,
        warnings=text.warnings,
    )


def _best_header(lines: list[str], settings: Settings) -> Header:
    """Spaces are tried last, because a title such as "Actual and predicted" is words between spaces too."""
    best, best_rank = Header([], ",", 0, 0), (-1, 0)
    split = False  # once another separator splits the rows, spaces can win only by naming both essentials
    for separators in ([mark for mark in SEPARATORS if mark != SPACE], [SPACE]):
        for start in range(len(lines)):
            for separator in separators:
                header = _header_at(lines, start, separator, settings)
                if header and (rank := header_rank(header.names, settings)) > best_rank and (rank[0] or not split):
                    best, best_rank = header, rank
            if best_rank[0] > 0:
                return best
        split = _splits_the_rows(best, lines)
    return best


def _splits_the_rows(header: Header, lines: list[str]) -> bool:
    return len(header.names) > 1 and all(header.separator in line for line in lines[header.lines :][:1])


def _header_at(lines: list[str], start: int, separator: str, settings: Settings) -> Header | None:
    following = lines[start : start + 10]
    if separator == SPACE:
        following = [" ".join(line.split()) for line in following]
    reader = csv.reader(following, delimiter=separator, skipinitialspace=True)
    try:
        names = _uncommented([tidy(cell) for cell in next(reader)], separator, settings)
        end = start + reader.line_num
        ruled = end < len(lines) and bool(_RULE.fullmatch(lines[end]))
        widths = [len(row) for row in reader if row][ruled:] if separator == SPACE else []
    except csv.Error:  # a field too long to be a name
        return None
    if separator == SPACE and not (widths and widths[0] - len(names) in (0, 1) and _may_be_names(names)):
        return None
    # NumPy writes the header as it was given, and the rows with spaces.
    row = lines[end] if end < len(lines) else ""
    if lines[start].startswith("#") and separator not in row and len(row.split()) == len(names) > 1:
        separator = SPACE
    return Header(names, separator, end, end + ruled)


def _may_be_names(cells: list[str]) -> bool:
    return not any(re.search(r"[,;|].", cell) for cell in cells)


def _uncommented(names: list[str], separator: str, settings: Settings) -> list[str]:
    """Without the "# " that NumPy puts before a header. A column may well be called "# of rooms", though."""
    if not names or not names[0].startswith("#") or is_asked_for(names[0], settings):
        return names
    first = names[0].removeprefix("#").strip()
    if not first:
        return names[1:] if separator == SPACE else names
    bare = [first, *names[1:]]
    one_word = names[0].startswith("# ") and " " not in first and first not in names
    return bare if one_word or header_score(bare, settings) > header_score(names, settings) else names


def _single_spaced(data: bytes) -> bytes:
    """One space between cells and none at the ends of lines, which stay where they are. Quoted text is untouched."""
    pieces = data.split(b'"')
    outside = b'"'.join(pieces[::2]).replace(b"\t", b" ")
    while b"  " in outside:
        outside = outside.replace(b"  ", b" ")
    for padded in (b" \r", b" \n", b"\n ", b"\r "):
        outside = outside.replace(padded, padded.strip(b" "))
    pieces[::2] = outside.strip(b" ").split(b'"')
    return b'"'.join(pieces)


def without_footer(body: Body, width: int) -> tuple[Body, int]:
    """The body without closing remarks such as "(120 rows affected)", and how many lines those have."""
    tail_start = max(body.start, body.end - BLOCK_BYTES // 64)
    lines = body.data[tail_start : body.end].splitlines(keepends=True)[1:][-MOST_FOOTER_LINES:]
    end, notes = body.end, 0
    for position in reversed(range(len(lines))):
        line = lines[position].decode()
        if line.strip():
            set_off = any(not earlier.strip() for earlier in lines[:position])
            if not _is_remark(line, body.separator, width, set_off):
                break
            notes += 1
        end -= len(lines[position])
    return (replace(body, end=end), notes) if notes else (body, 0)


def _is_remark(line: str, separator: str, width: int, set_off: bool) -> bool:
    """A row that was cut short is no remark: it holds numbers, or stops in its first cell without ending the line."""
    cells = line.strip().split(separator)
    if line.count('"') % 2 or (len(cells) >= width and separator != SPACE):
        return False
    if re.fullmatch(r"\(\d+ [^\d()]+\)|# .*|```", line.strip()) or _RULE.fullmatch(line):
        return True
    if not re.search(r"[^\W\d]{2}", line) or any(_NUMBER.fullmatch(cell) for cell in cells) or len(cells) == width:
        return False
    return set_off or (len(cells) == 1 and " " in line.strip() and line.endswith(("\n", "\r")))


def align(names: list[str], body: Body) -> tuple[list[str], int]:
    """The names, with a blank for R's row names, and how many cells the rows have."""
    records = [record for _, record in islice(body.records(), SAMPLE_RECORDS)]
    widths = set(map(len, records))
    if len(widths) != 1:
        return _without_trailing(names, min(widths, default=len(names))), len(names)
    width = widths.pop()
    if width <= len(names):
        names = _without_trailing(names, width)
        return names, len(names)
    if not any(unquoted(cell).strip() for record in records for cell in record[len(names) :]):
        return names, width
    if width == len(names) + 1 and _are_row_names([record[0] for record in records], body.separator):
        return ["", *names], width
    return names, len(names)


def _without_trailing(names: list[str], width: int) -> list[str]:
    return names if any(names[width:]) else names[:width]


def _are_row_names(cells: list[str], separator: str) -> bool:
    """Between commas, a bare 1, 2, 3 could be the front of a number with a decimal comma."""
    quoted = all(cell.startswith('"') for cell in cells)
    numbered = separator != "," and all(cell.isdigit() for cell in cells)
    return len(set(cells)) == len(cells) and (quoted or numbered)


def _is_blank(column: Any) -> Any:
    return pc.equal(pc.utf8_trim_whitespace(column), "")


def _drop_empty_rows(cells: Any) -> tuple[Any, int]:
    blanks = []
    for column in cells.columns:
        blanks.append(_is_blank(column))
        if not pc.any(blanks[-1]).as_py():
            return cells, 0
    kept = cells.filter(pc.invert(reduce(pc.and_, blanks)))
    return kept, cells.num_rows - kept.num_rows
