"""Columns of numbers as people write them: decimal commas, thousands, currency and percent signs."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regreport.errors import InputError
from regreport.read import missing
from regreport.read.parse import cells, durations
from regreport.read.table import Table
from regreport.schema.predictions import Bools, Floats
from regreport.settings.declared import Settings
from regreport.wording.words import CURRENCY_SIGNS

_SIGNS = rf"(?:[A-Z]{{1,2}}\$|[{CURRENCY_SIGNS}%]|USD|EUR|GBP|CHF)"
CODE = r"^\s*(0\d+|\d{16,})\s*$"  # 007 is no 7 where a column has both, and a float would lose the last digits
_UNUSUAL = rf"[^\x00-\x7f{CURRENCY_SIGNS}]"
_MARKS = {"point": (".", ","), "comma": (",", ".")}


def _pattern(point: str, thousands: str) -> str:
    # Groups of two allow for lakhs and crores.
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands} ']\d{{3}})+|[1-9]\d?(?:[{thousands}]\d\d)+[{thousands}]\d{{3}}"
    return rf"(?i)^[+-]?(?:(?:(?:\d+|{grouped})(?:[{point}]\d*)?|[{point}]\d+)(?:e[+-]?\d+)?|inf|infinity)$"


_PATTERNS = {style: _pattern(*marks) for style, marks in _MARKS.items()}


@dataclass(frozen=True)
class Numbers:
    """A parsed column. Where it reads two ways, `values` uses the point and `with_comma` the comma."""

    values: Floats
    sign: str | None = None  # a currency or percent sign
    decimal: str | None = None  # the decimal mark that the text itself proves
    with_comma: Floats | None = None
    doubtful: int = -1  # a row that reads two ways
    point_is_usual: bool = True  # it has no comma and no currency sign, so a program may have written it
    duration: bool = False  # the values are seconds
    single_precision: bool = False  # the source stored 32-bit floats


@dataclass(frozen=True)
class NotNumbers:
    row: int
    complaint: str
    share_numeric: float  # of the cells that are not missing


def parse(column: Any, decimal: str | None) -> Numbers | NotNumbers:
    column = cells.plain(column)
    if column.type == cells.MIXED:
        return _mixed_numbers(column, decimal)
    if (seconds := durations.seconds(column)) is not None:
        return Numbers(seconds, duration=True)
    if pa.types.is_decimal(column.type):
        return Numbers(_floats(column.cast(pa.string())))  # by way of text, which rounds correctly
    if cells.is_number(column) or pa.types.is_null(column.type) or pa.types.is_boolean(column.type):
        return Numbers(_floats(column), single_precision=column.type == pa.float32())
    text = cells.as_text(column)
    if decimal != "comma":
        try:
            _floats(text.slice(0, 100))  # a failed cast is slow, so fail early
            return _plain_numbers(text, _floats(text), decimal)
        except pa.ArrowInvalid:
            pass
    return _written_numbers(cells.without_missing(text), decimal)


def are_numbers(text: Any) -> Bools:
    """Which cells are written as a number, in any style."""
    bare = _strip_sign(text)[0]
    number = "|".join(
        f"(?:{pattern})" for pattern in (*_PATTERNS.values(), rf"^[^\pL]*{_SIGNS}[^\pL]*\d|\d *{_SIGNS}$")
    )
    return np.asarray(cells.matching(bare, number))


def among(column: Any, decimal: str | None) -> Floats:
    """The numbers among any cells. NaN for a cell that is a word, a code, or a number that reads two ways."""
    column, positions = cells.plain(column), slice(None)
    if not cells.is_number(column):
        column, positions = cells.encode(cells.as_text(column))
        is_number = are_numbers(column) & ~cells.matching(column, CODE)
        column = pc.if_else(is_number, column, None)
    parsed = parse(column, decimal)
    if isinstance(parsed, NotNumbers):
        return np.full(len(column), np.nan)[positions]
    if parsed.with_comma is None:
        return parsed.values[positions]
    return np.where(parsed.values == parsed.with_comma, parsed.values, np.nan)[positions]


def in_one_unit(table: Table, scored: dict[str, Numbers], unit: str | None) -> tuple[dict[str, Numbers], str | None]:
    """The actual and the predictions with any durations in the wanted unit, and that unit if there were some."""
    timed = [name for name, numbers in scored.items() if numbers.duration]
    if not timed:
        return scored, None
    for name in scored:
        if name not in timed:
            raise InputError(
                f"{table.source}: the column {timed[0]!r} holds durations, but {name!r} holds numbers in no stated "
                "unit. Give both as durations, or both as numbers."
            )
    unit = unit or "seconds"
    length = durations.seconds_in(unit, table.source)
    return {name: replace(numbers, values=numbers.values / length) for name, numbers in scored.items()}, unit


def settle(table: Table, parsed: dict[str, Numbers], settings: Settings) -> tuple[dict[str, Floats], bool]:
    """The final values, with NaN for those that --missing names, and whether any column has a decimal comma.

    A column that reads two ways takes the decimal mark that the others prove.
    """
    proven = {numbers.decimal for numbers in parsed.values()} - {None}
    settled = {}
    for name, numbers in parsed.items():
        values, row = numbers.values, numbers.doubtful
        if numbers.with_comma is not None:
            if proven == {"comma"}:
                values = numbers.with_comma
            elif proven != {"point"} and (proven or not numbers.point_is_usual or not table.usual_decimal):
                raise table.error(
                    name,
                    row,
                    f"reads two ways: as {values[row]:g} with --decimal point, or as "
                    f"{numbers.with_comma[row]:g} with --decimal comma. Give one of these options.",
                )
        settled[name] = missing.without_named(values, name, settings.missing)
    return settled, "comma" in proven


def _floats(column: Any) -> Floats:
    return np.asarray(column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False), dtype=np.float64)


def _mixed_numbers(column: Any, decimal: str | None) -> Numbers | NotNumbers:
    """Only the text is parsed. A cell that is a number already has no decimal mark to misread, and proves none."""
    stored = pc.struct_field(column, "number")
    typed, values = cells.flags(pc.is_valid(stored)), _floats(stored)
    text = cells.without_missing(pc.if_else(typed, None, cells.as_text(column)))
    written = parse(text, decimal)
    if isinstance(written, NotNumbers):
        present = len(text) - text.null_count
        return replace(written, share_numeric=(typed.sum() + written.share_numeric * present) / (typed.sum() + present))
    if (written.sign == "%" or written.duration) and np.nan_to_num(values).any():
        complaint = "is text among cells that are plain numbers, so its scale may differ. Write them all alike."
        return NotNumbers(cells.first(pc.is_valid(text)), complaint, 1)
    if written.with_comma is not None:
        written = replace(written, with_comma=np.where(typed, values, written.with_comma))
    return replace(written, values=np.where(typed, values, written.values))


def _plain_numbers(text: Any, values: Floats, decimal: str | None) -> Numbers:
    """For text that Arrow has read as `values`. Only a column like 1.234, 12.500 could mean something else."""
    for part in (text.slice(0, 100), text):
        pointed = pc.match_substring(part, ".")
        if decimal or pc.any(pc.and_not(pointed, pc.match_substring_regex(part, _PATTERNS["comma"]))).as_py():
            return Numbers(values, decimal="point")
    if (row := cells.first(pointed)) < 0:
        return Numbers(values)
    return Numbers(values, with_comma=_floats(pc.replace_substring(text, ".", "")), doubtful=row)


def _written_numbers(text: Any, decimal: str | None) -> Numbers | NotNumbers:
    bare, sign, signed = _strip_sign(text)
    valid = {style: pc.match_substring_regex(bare, _PATTERNS[style]) for style in ([decimal] if decimal else _MARKS)}
    counts = {style: pc.sum(mask).as_py() or 0 for style, mask in valid.items()}
    present = len(bare) - bare.null_count
    styles = [style for style in valid if counts[style] == present]
    if not styles:
        return _first_fault(bare, sign, max(counts, key=lambda style: counts[style]), max(counts.values()) / present)
    if sign == "%" and (row := cells.first(pc.and_not(pc.match_substring_regex(bare, "[1-9]"), signed))) >= 0:
        return _other_unit(row, sign)
    readings = {style: _read_with(bare, style) for style in styles}
    if len(styles) == 1:
        return Numbers(readings[styles[0]], sign, styles[0])
    differ = np.flatnonzero(np.isfinite(readings["point"]) & (readings["point"] != readings["comma"]))
    commas = cells.any_match(bare, ",")
    if not len(differ) or (commas and sign in ("$", "£")):  # nobody writes $1,250 for a dollar and a quarter
        return Numbers(readings["point"], sign)
    return Numbers(readings["point"], sign, None, readings["comma"], int(differ[0]), not commas and sign in (None, "%"))


def _strip_sign(text: Any) -> tuple[Any, str | None, Any]:
    """The digits with an ordinary minus in front, the column's currency or percent sign, and the cells that have it."""
    if not cells.any_match(text, r"[^\d.,eE+-]|-$"):
        return text, None, None
    if cells.any_match(text, _UNUSUAL):
        text = _ordinary_characters(text)
    sign = signed = None
    if (row := cells.first(pc.match_substring_regex(text, _at_an_end(_SIGNS)))) >= 0:
        sign = re.findall(_SIGNS, text[row].as_py())[0]
        signed = pc.match_substring_regex(text, _at_an_end(re.escape(sign)))
        text = pc.if_else(signed, pc.replace_substring(text, sign, "", max_replacements=1), text)
        text = _rewritten(pc.ascii_trim_whitespace(text), r"^([(+-]) +| +(\))$", r"\1\2")
    text = _rewritten(text, r"^\((.*)\)$|^(.*\d)-$", r"-\1\2")  # the accountant's negatives
    return cells.without_missing(text), sign, signed


def _at_an_end(sign: str) -> str:
    return rf"^[(+-]? *{sign}|{sign}\)?$"


def _rewritten(text: Any, pattern: str, replacement: str) -> Any:
    """Matching is many times quicker than replacing, so only the cells that match are rewritten."""
    matched = pc.match_substring_regex(text, pattern)
    if not pc.any(matched).as_py():
        return text
    return pc.coalesce(pc.replace_substring_regex(pc.if_else(matched, text, None), pattern, replacement), text)


def _ordinary_characters(text: Any) -> Any:
    # Spreadsheets group digits with the first two spaces, and replacing them spares most columns the slow normalising.
    for unusual, usual in (("\u00a0", " "), ("\u202f", " "), ("−", "-"), ("–", "-"), ("’", "'"), ("∞", "inf")):
        text = pc.replace_substring(text, unusual, usual)
    if cells.any_match(text, _UNUSUAL) and not cells.any_match(text, r"\p{No}"):  # normalising would turn 10² into 102
        return pc.utf8_normalize(text, "NFKC")
    return text


def _read_with(bare: Any, style: str) -> Floats:
    point, thousands = _MARKS[style]
    for separator in thousands + (" '" if cells.any_match(bare, "[ ']") else ""):
        bare = pc.replace_substring(bare, separator, "")
    return _floats(bare if point == "." else pc.replace_substring(bare, point, "."))


def _other_unit(row: int, sign: str) -> NotNumbers:
    return NotNumbers(row, f"is not in the unit of the other values ({sign}). Use one unit throughout.", 1)


def _first_fault(bare: Any, sign: str | None, style: str, share: float) -> NotNumbers:
    row = cells.first(pc.invert(pc.match_substring_regex(bare, _PATTERNS[style])))
    if sign and re.fullmatch(rf"-?{_SIGNS} *[\d.,' -]+|[\d.,' -]+{_SIGNS}", bare[row].as_py()):
        return _other_unit(row, sign)
    other = "comma" if style == "point" else "point"
    if pc.match_substring_regex(bare[row], _PATTERNS[other]).as_py():
        return NotNumbers(row, f"does not fit the column's decimal {style} (--decimal). Use one style throughout.", 1)
    return NotNumbers(row, "is not a number. Correct it, or empty the cell to mark it as missing.", share)
