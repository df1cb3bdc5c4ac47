"""What an Excel sheet's XML says and its values do not: which rows are hidden, and which formulas have no result."""

import posixpath
import re
import zipfile
from dataclasses import dataclass, field
from xml.etree import ElementTree

_HIDDEN_ROW = re.compile(rb'<row r="(\d+)"[^>]*? hidden="(?:1|true)"')
_FORMULA = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>/]*><f(?: [^>]*)?(?:/>|>([^<]*)</f>)(?:<v>([^<]*)</v>)?')
_HAS_FORMULAS = re.compile(rb"<f[ >]")
_RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"


@dataclass(frozen=True)
class SheetDetails:
    """Rows and columns count from 0."""

    hidden_rows: set[int] = field(default_factory=set)
    # By row and column: whether the formula sums up its own column, as in a row of totals.
    uncalculated: dict[tuple[int, int], bool] = field(default_factory=dict)
    may_have_merged_cells: bool = True


def inspect(archive: zipfile.ZipFile, sheet: str) -> SheetDetails:
    try:
        book = archive.read("xl/workbook.xml")
        xml = archive.read(_path_of(archive, book, sheet))
    except (KeyError, ElementTree.ParseError):  # another format, such as .ods or .xlsb
        return SheetDetails()
    hidden = {int(row) - 1 for row in _HIDDEN_ROW.findall(xml)} if b" hidden=" in xml else set()
    formulas = list(_FORMULA.finditer(xml)) if _HAS_FORMULAS.search(xml) else []
    # Programs that write formulas leave the result out, or store 0 and ask the spreadsheet to calculate.
    to_calculate = b'fullCalcOnLoad="1"' in book
    uncalculated = {
        (int(found[2]) - 1, _column_number(found[1])): _sums_own_column(found[3] or b"", found[1])
        for found in formulas
        if (to_calculate and found[4] == b"0") or not (found[4] or b' t="str"' in found[0])  # empty text is a result
    }
    return SheetDetails(hidden, uncalculated, b"mergeCell" in xml)


def _path_of(archive: zipfile.ZipFile, book: bytes, sheet: str) -> str:
    relations = {tag.get("name"): tag.get(_RELATION) for tag in ElementTree.fromstring(book).iterfind(".//{*}sheet")}
    listed = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {tag.get("Id"): tag.get("Target", "") for tag in listed}
    return posixpath.normpath(posixpath.join("/xl", targets[relations[sheet]])).lstrip("/")


def _column_number(letters: bytes) -> int:
    """
    >>> _column_number(b"A"), _column_number(b"AB")
    (0, 27)
    """
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number - 1


def _sums_own_column(formula: bytes, column: bytes) -> bool:
    return bool(re.search(rb"[(,]%b\d+:%b\d+" % (column, column), formula.replace(b"$", b"")))
