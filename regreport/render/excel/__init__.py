"""The whole result as a workbook: a sheet for each table, numbers as numbers, and text never as a formula."""

import datetime
import io
from collections.abc import Mapping
from typing import Any

import xlsxwriter

from regreport.render.excel.tables import Cell, Row, tables_of
from regreport.schema.results import Result
from regreport.wording import words

# Excel's own limits.
MOST_ROWS = 1_048_575  # below the heading
_LONGEST_NAME = 31
_LONGEST_TEXT = 32_767

_WIDEST_COLUMN = 60  # letters
_NUMBER_WIDTH = 12


def to_xlsx(result: Result) -> bytes:
    return workbook(tables_of(result), result.provenance.date)


def workbook(tables: Mapping[str, list[Row]], date: str) -> bytes:
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        book.set_properties({"created": datetime.datetime.fromisoformat(date)})
        heading = book.add_format({"bold": True, "bottom": 1})
        for path, rows in tables.items():
            for start in range(0, len(rows), MOST_ROWS):  # a longer table goes on in another sheet
                sheet = book.add_worksheet(_sheet_name(path, book.sheetnames))
                _write_table(sheet, rows[start : start + MOST_ROWS], heading)
    return content.getvalue()


def _sheet_name(path: str, taken: dict[str, Any]) -> str:
    """The table's path in the JSON. Most tables are a model's, so they do without that word."""
    base = "metric_descriptions" if path == "metrics" else path.removeprefix("models.")  # else two would be "metrics"
    name, copy = base[-_LONGEST_NAME:], 1
    while name in taken:
        copy += 1
        name = f"{base} {copy}"[-_LONGEST_NAME:]
    return name


def _write_table(sheet: Any, rows: list[Row], heading: Any) -> None:
    filled = {name for row in rows for name, value in row.items() if value is not None}
    names = [name for name in dict.fromkeys(name for row in rows for name in row) if name in filled]
    for column, name in enumerate(names):
        title = name.removeprefix("metrics.").removesuffix(".value")  # "mae", not "metrics.mae.value"
        _write(sheet, 0, column, title, heading)
        width = max(len(title) + 3, _NUMBER_WIDTH)
        for position, row in enumerate(rows, 1):
            value = row.get(name)
            _write(sheet, position, column, value)
            if isinstance(value, str):
                width = max(width, len(value) + 1)
        sheet.set_column(column, column, min(width, _WIDEST_COLUMN))
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(rows), len(names) - 1)


def _write(sheet: Any, row: int, column: int, value: Cell, style: Any = None) -> None:
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value)
    elif isinstance(value, int | float):
        sheet.write_number(row, column, value)
    elif value and value.startswith("<r>"):
        # XlsxWriter would take this for its own markup, and write it unescaped.
        sheet.write_rich_string(row, column, "<", "r", words.shorten(value, _LONGEST_TEXT // 8)[2:])
    elif value:
        sheet.write_string(row, column, words.shorten(value, _LONGEST_TEXT), style)
