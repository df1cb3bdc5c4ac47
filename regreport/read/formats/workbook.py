"""Excel and OpenDocument workbooks."""

import datetime
import io
import re
import zipfile
from functools import cache
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from regreport.errors import InputError
from regreport.read.formats import xlsx
from regreport.read.formats.headers import HEADER_SEARCH_LINES, with_unnamed
from regreport.read.names import header_rank, header_score, matches, show, tidy
from regreport.read.table import Table, check_shape, from_cells
from regreport.settings.declared import Settings
from regreport.settings.limits import MAX_TEXT_BYTES
from regreport.wording import words

Cell = tuple[int, int]  # its row and column
_OPEN_DOCUMENT = b"application/vnd.oasis.opendocument"  # stored uncompressed, at the start of the file
_MERGES_UNREAD = "has cells merged over several rows. Only the first row gets the value; .xlsx gives it to all."


def read_workbook(data: bytes, source: str, settings: Settings) -> Table:
    try:
        archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None  # .xls is no zip file
        if archive and sum(member.file_size for member in archive.infolist()) > MAX_TEXT_BYTES:
            raise InputError(f"{source} unpacks to more than the limit of {MAX_TEXT_BYTES:,} bytes. Use Parquet.")
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False)
            for name in _wanted_sheets(book.sheet_names, source, settings.sheet)
        }
        hidden = {sheet.name for sheet in book.sheets_metadata if sheet.visible != SheetVisibleEnum.Visible}
        sheet, start, names = _choose_sheet(sheets, hidden if settings.sheet is None else set(), source, settings)
        rows = sheets[sheet].to_python(skip_empty_area=False, empty_as_none=True)
        details = xlsx.inspect(archive, sheet) if archive else xlsx.SheetDetails()
        merged, warnings = [], []
        if archive and _OPEN_DOCUMENT in data[:200]:  # in which the library cannot say which cells are merged
            if re.search(rb'number-rows-spanned="(?!1")', archive.read("content.xml")):
                warnings.append(f"{source} {_MERGES_UNREAD}")
        elif details.may_have_merged_cells:  # finding them takes a second pass over the sheet
            merged = book.get_sheet_by_name(sheet, load_merged_cells=True).merged_cell_ranges
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{source} cannot be read as a workbook ({error}). It may be damaged, cut short or protected by a password."
        ) from error
    reading = [f"Workbook, sheet {sheet}, with the header on row {start + 1}."]
    source = f"{source}, sheet {sheet!r}"
    names = with_unnamed(names, settings)
    uncalculated = _blank_uncalculated(rows, start, details)
    filled = [number for number in range(start + 1, len(rows)) if _is_filled(rows[number])]
    check_shape(source, names, len(filled))
    if _fill_merged(rows, start, merged):
        reading.append("A merged cell gives its value to each of its rows.")
    if count := len(details.hidden_rows.intersection(filled)):
        warnings.append(
            f"{source} has {words.count(count, 'hidden row')}, perhaps by a filter. Hidden rows are read too."
        )

    @cache
    def column(name: str) -> Any:
        position = names.index(name)
        if position in uncalculated:
            raise InputError(
                f"{source}, column {name!r}, row {uncalculated[position] + 1}: the formula was never calculated, so "
                "the file holds no value for it. Open the workbook in a spreadsheet program, and save it again."
            )
        return from_cells(_with_durations([rows[number][position] for number in filled]))

    return Table(
        source,
        names,
        len(filled),
        column,
        locate=lambda index: f"row {filled[index] + 1}",
        reading=reading,
        usual_decimal=None,  # a number is often left as text just because it was written for another locale
        empty_rows=len(rows) - start - 1 - len(filled),
        laid_out=True,
        warnings=warnings,
    )


def _wanted_sheets(names: list[str], source: str, wanted: str | None) -> list[str]:
    found = names if wanted is None else [wanted] if wanted in names else matches(wanted, names)
    if not found:
        raise InputError(f"{source} has no sheet {wanted!r} (--sheet). Its sheets are {show(names)}.")
    return found


def _find_header(sheet: CalamineSheet, source: str, settings: Settings) -> tuple[int, list[str]]:
    check_shape(source, [""] * sheet.width)
    heads = []
    for row in sheet.to_python(skip_empty_area=False, nrows=HEADER_SEARCH_LINES):
        heads.append([tidy(int(cell) if isinstance(cell, float) and cell.is_integer() else cell) for cell in row])
        if header_score(heads[-1], settings) == 2:
            return len(heads) - 1, heads[-1]
    return max(enumerate(heads), key=lambda head: header_rank(head[1], settings))


def _choose_sheet(
    sheets: dict[str, CalamineSheet], hidden: set[str], source: str, settings: Settings
) -> tuple[str, int, list[str]]:
    """The sheet's name, the row of its header, and the column names."""
    headers = {name: _find_header(sheet, source, settings) for name, sheet in sheets.items() if sheet.height}
    fitting = [name for name, (_, names) in headers.items() if header_score(names, settings) == 2]
    shown = [name for name in fitting or headers if name not in hidden]
    if fitting and not shown:
        raise InputError(f"{source} has predictions only on hidden sheets: {show(fitting)}. Choose one with --sheet.")
    if not shown:
        raise InputError(f"{source} is empty. It needs a header and rows of actual and predicted values.")
    if fitting and len(shown) > 1:
        raise InputError(f"{source} has predictions on the sheets {show(shown)}. Choose one with --sheet.")
    best = max(shown, key=lambda name: header_rank(headers[name][1], settings))
    return best, *headers[best]


def _is_filled(row: list[Any]) -> bool:
    return any(cell is not None and (not isinstance(cell, str) or cell.strip()) for cell in row)


def _blank_uncalculated(rows: list[list[Any]], header: int, details: xlsx.SheetDetails) -> dict[int, int]:
    """Empty the cells whose formula has no result. Returns, by column, the first such row that is not a total."""
    first: dict[int, int] = {}
    for (row, position), is_total in details.uncalculated.items():
        if header < row < len(rows) and position < len(rows[row]):
            rows[row][position] = None
        if header < row and not is_total:
            first.setdefault(position, row)
    return first


def _fill_merged(rows: list[list[Any]], header: int, merged: list[tuple[Cell, Cell]]) -> bool:
    """A workbook stores a merged cell's value in its first row only. Returns whether there was such a cell."""
    found = False
    for (top, left), (bottom, _) in merged:
        if header < top < min(bottom, len(rows)) and left < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
            found = True
    return found


def _with_durations(cells: list[Any]) -> list[Any]:
    """A cell that is formatted as hours and minutes arrives as a time of day. Beside durations, it is one too."""
    if not {datetime.timedelta, datetime.time} <= set(map(type, cells)):
        return cells
    day = datetime.datetime.min
    return [datetime.datetime.combine(day, cell) - day if isinstance(cell, datetime.time) else cell for cell in cells]
