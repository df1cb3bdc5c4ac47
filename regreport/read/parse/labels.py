"""Columns of categories. Labels stay as typed, apart from padding and Unicode form."""

import re
import unicodedata
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regreport.read.parse import cells
from regreport.schema.predictions import MISSING_LABEL, Floats, Ints, Labels

_DIGITS = re.compile(r"(\d{1,30})")
_SIGNED_OR_FRACTIONAL = re.compile(r"-\d+|-?\d+\.\d+")
_WHOLE = re.compile(r"-?\d+\.0")


def parse(column: Any, *, ordered: bool = True, rows: Floats | None = None) -> Labels:
    """Levels in natural order or, for identifiers, whose order nobody reads, in order of appearance.

    `rows` says how many rows each cell stands for, if not one.
    """
    raw, positions = cells.distinct(_as_text(column))
    texts = [_unpadded(text or "") for text in raw]
    if not all(map(str.isascii, texts)):
        texts = _commonest_forms(texts, np.bincount(positions, rows))
    # Writers turn whole numbers into 3.0 once a column has a gap, and each spells booleans its own way.
    if all(_WHOLE.fullmatch(text) for text in texts if text):
        texts = [text.removesuffix(".0") for text in texts]
    elif {text.lower() for text in texts} <= {"true", "false", ""}:
        texts = [text.capitalize() for text in texts]
    names = list(dict.fromkeys(text or MISSING_LABEL for text in texts))
    if ordered:
        names.sort(key=_natural)
    code_of = {name: code for code, name in enumerate(names)}
    return Labels(np.array([code_of[text or MISSING_LABEL] for text in texts], dtype=np.int32)[positions], names)


def spelled(column: Any) -> Any:
    """The cells as the text that `parse` starts from."""
    return cells.unchunked(_as_text(column).cast(pa.large_string()))


def bare(texts: Any) -> Any:
    """One form for all spellings of a label, and "" for none. It is never shown, so it needs no Python for each."""
    trimmed = pc.utf8_trim(pc.utf8_trim_whitespace(pc.utf8_normalize(texts.fill_null(""), "NFKC")), '"\u200b\ufeff\0')
    return pc.if_else(pc.ends_with(trimmed, ".0"), pc.utf8_slice_codeunits(trimmed, 0, -2), trimmed)


def _unpadded(text: str) -> str:
    bare = unicodedata.normalize("NFC", text).strip().strip("\u200b\ufeff\0")
    # In `1, "north"`, the space stops a CSV reader from taking the quotes off.
    return bare[1:-1] if text.startswith(' "') and bare.endswith('"') else bare


def _commonest_forms(texts: list[str], rows: Ints) -> list[str]:
    """Ｎｏｒｄ and Nord are one label, which keeps the spelling that most rows have."""
    keys = [unicodedata.normalize("NFKC", text) for text in texts]
    spelling = {keys[i]: texts[i] for i in np.argsort(rows, kind="stable")}
    return [spelling[key] for key in keys]


def lookalikes(labels: Labels) -> list[str]:
    """Levels that differ only by case or a final stop. They stay apart, since grades a and A may well differ."""
    groups: dict[str, list[str]] = {}
    for name in labels.names:
        groups.setdefault(name.casefold().rstrip("."), []).append(name)
    return next((names for names in groups.values() if len(names) > 1), [])


def _as_text(column: Any) -> Any:
    column = cells.plain(column)
    if pa.types.is_floating(column.type):
        values, positions = cells.distinct(column.cast(pa.float64()))
        return pa.array([None if v is None or v != v else repr(v) for v in values], pa.string()).take(positions)
    if pa.types.is_timestamp(column.type):
        return _clock_labels(column)
    return cells.as_text(column)


def _clock_labels(column: Any) -> Any:
    """Moments on their local clock. Only an hour that the clock shows twice, as summer time ends, needs its offset."""
    moments, positions = cells.encode(column)
    zoned = moments.to_pandas()
    local = zoned.dt.tz_localize(None)
    text = pc.replace_substring_regex(cells.as_text(pa.array(local)), r"( 00:00:00(\.0+)?|\.0+)$", "")
    if (twice := local.duplicated(keep=False)).any():
        text = pc.replace_with_mask(text, twice.to_numpy(), pa.array(list(map(str, zoned[twice])), text.type))
    return text.take(positions)


def _natural(name: str) -> tuple[bool, list[Any], str]:
    """Band 2 before band 10, numbers by their value, and the missing level last.

    >>> sorted(["band 10", "3", "0.5", "band 2", "0.25", "-1"], key=_natural)
    ['-1', '0.25', '0.5', '3', 'band 2', 'band 10']
    """
    if _SIGNED_OR_FRACTIONAL.fullmatch(name):
        return False, ["", float(name), ""], name
    parts = _DIGITS.split(name.casefold())
    return name == MISSING_LABEL, [int(part) if i % 2 else part for i, part in enumerate(parts)], name


def cluster_codes(labels: Labels) -> Ints:
    """A row without a cluster is a cluster of its own."""
    codes = labels.codes.astype(np.int64)
    if MISSING_LABEL in labels.names:
        missing = codes == labels.names.index(MISSING_LABEL)
        codes[missing] = len(labels.names) + np.arange(missing.sum())
    return (np.cumsum(np.bincount(codes) > 0) - 1)[codes]
