"""Small operations on Arrow columns, and the spellings of a missing value."""

from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

# In number and date columns only: among labels, NA is Namibia.
MISSING = (
    "", "na", "n/a", "n.a.", "nan", "-nan", "nat", "null", "none", "nil", "missing", "<na>", "\\n", "(blank)", "(null)",
    "-", "--", "–", "—", ".", "?",
    "#n/a", "#na", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#spill!", "#calc!", "#error!",
    "#nv", "#wert!", "#zahl!", "#bezug!",
)  # fmt: skip

# A column in which only some cells are numbers, as in a workbook. Each cell has its text; numbers keep their value too.
MIXED = pa.struct([("text", pa.large_string()), ("number", pa.float64())])


def plain(column: Any) -> Any:
    """The column without dictionary encoding or string views, which many Arrow functions lack."""
    if _pandas_type(column):
        return _as_pandas_prints(column)
    if pa.types.is_dictionary(column.type):
        if pa.types.is_string_view(column.type.value_type):
            column = column.cast(pa.dictionary(column.type.index_type, pa.large_string()))
        column = column.cast(column.type.value_type)
    return column.cast(pa.large_string()) if pa.types.is_string_view(column.type) else column


def is_text(column: Any) -> bool:
    return bool(pa.types.is_string(column.type) or pa.types.is_large_string(column.type))


def is_number(column: Any) -> bool:
    kind = column.type
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind))


def is_date(column: Any) -> bool:
    return bool(pa.types.is_timestamp(column.type) or pa.types.is_date(column.type))


def is_period(column: Any) -> bool:
    return _pandas_type(column) == "pandas.period"


def _pandas_type(column: Any) -> str | None:
    name = getattr(column.type, "extension_name", None)
    return name if name in ("pandas.period", "pandas.interval") else None


def _as_pandas_prints(column: Any) -> Any:
    """Periods, intervals and durations as pandas prints them, where Arrow would give a count of some unit."""
    positions, values = pd.factorize(column.to_pandas())
    return pa.array(list(map(str, values)), pa.large_string()).take(pa.array(positions, mask=positions < 0))


def as_text(column: Any) -> Any:
    column = plain(column)
    if is_text(column):
        return column
    if column.type == MIXED:
        return pc.struct_field(column, "text")
    if pa.types.is_duration(column.type):
        return _as_pandas_prints(column)
    try:
        return column.cast(pa.large_string())
    except pa.ArrowException:  # lists, structs, bytes
        return pa.array([None if cell is None else str(cell) for cell in column.to_pylist()], pa.large_string())


def without_missing(column: Any) -> Any:
    """The column as trimmed text, null wherever it spells a missing value."""
    trimmed = pc.utf8_trim_whitespace(as_text(column))
    return pc.if_else(pc.is_in(pc.utf8_lower(trimmed), pa.array(MISSING, trimmed.type)), None, trimmed)


def selectable(column: Any) -> Any:
    """The column without string views, from which Arrow cannot select rows. Categories stay categories."""
    if not pa.types.is_string_view(getattr(column.type, "value_type", column.type)):
        return column
    return plain(column).dictionary_encode() if pa.types.is_dictionary(column.type) else plain(column)


def unchunked(column: Any) -> Any:
    """The column in one piece."""
    return column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column


def encode(column: Any) -> tuple[Any, Any]:
    """The distinct values in order of appearance, null among them, and each row's position among those."""
    encoded = unchunked(column).dictionary_encode(null_encoding="encode")
    return encoded.dictionary, encoded.indices.to_numpy()


def distinct(column: Any) -> tuple[list[Any], Any]:
    """As `encode`, with the values in a list."""
    values, positions = encode(column)
    return values.to_pylist(), positions


def flags(mask: Any) -> Any:
    """An Arrow mask as NumPy's, in which null is false."""
    return mask.fill_null(False).to_numpy(zero_copy_only=False)


def matching(text: Any, pattern: str) -> Any:
    """A NumPy mask of the cells in which the regular expression is found."""
    return flags(pc.match_substring_regex(text, pattern))


def any_match(text: Any, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(text, pattern)).as_py())


def all_match(text: Any, pattern: str) -> bool:
    """Nulls do not count, and there must be one cell that does."""
    return bool(pc.all(pc.match_substring_regex(text, pattern)).as_py())


def first(mask: Any) -> int:
    """The position of the first true value, or -1."""
    return int(pc.index(mask, True).as_py())
