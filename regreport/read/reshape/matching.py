"""Which cells of two tables are the same key, although one format wrote 01 and the other 1."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regreport.errors import InputError
from regreport.read import keys
from regreport.read.parse import cells, dates
from regreport.read.table import Table
from regreport.schema.predictions import Ints, Time
from regreport.settings.declared import Settings

_WITH_EXPONENT = r"^[+-]?\d\.\d+[eE][+-]\d\d$"
_PADDED_NUMBER = r"^\+?(-?)0*(\d+?)(?:\.0*|(\.\d*[1-9])0*)?$"


def shared_codes(ours: Any, theirs: Any, settings: Settings) -> tuple[Ints, Ints]:
    """A number for each cell of two columns, equal where the cells match; -1 for an empty cell.

    Cells match as text. They match as numbers or as dates instead if more of ours then do and no two keys of one
    column become one: 007 finds 7, unless a column holds both.
    """
    (our_keys, our_rows), (their_keys, their_rows) = _distinct(ours), _distinct(theirs)
    best = our_keys, their_keys
    for spell in (_as_numbers, partial(_as_dates, settings=settings)):
        if _matched(*best) == len(our_keys):
            break
        spelled = spell((our_keys, their_keys))
        if all(pc.count_distinct(side).as_py() == len(side) for side in spelled):
            best = max(best, spelled, key=lambda sides: _matched(*sides))
    codes = keys.codes_of(pa.concat_arrays(best))
    our_codes, their_codes = (np.concatenate([side, [-1]]) for side in np.split(codes, [len(our_keys)]))
    return our_codes[our_rows], their_codes[their_rows]


def shared_keys(ours: Table, theirs: Table, on: Sequence[tuple[str, str]], settings: Settings) -> tuple[Ints, Ints]:
    """The same for a key of several columns, each a pair of our name and theirs."""
    parts = [np.concatenate(shared_codes(ours.column(a), theirs.column(b), settings)) for a, b in on]
    key = keys.combined((part + 1 for part in parts), ours.rows + theirs.rows)
    for part in parts:
        key[part < 0] = -1
    return key[: ours.rows], key[ours.rows :]


def _distinct(column: Any) -> tuple[Any, Ints]:
    """The distinct keys as text, and each row's position among them."""
    column = cells.plain(column)
    if pa.types.is_floating(column.type):  # whole numbers become floats once a column has a gap
        column = pc.if_else(pc.is_nan(column), None, column)
        if pc.all(pc.and_(pc.equal(pc.floor(column), column), pc.less(pc.abs(column), 2.0**63))).as_py():
            column = column.cast(pa.int64(), safe=False)
    text = pc.utf8_trim_whitespace(cells.as_text(column).cast(pa.large_string()))
    text = pc.if_else(pc.equal(text, ""), None, pc.utf8_normalize(text, "NFC"))
    encoded = cells.unchunked(text).dictionary_encode()
    return encoded.dictionary, encoded.indices.fill_null(-1).to_numpy()


def _matched(ours: Any, theirs: Any) -> int:
    return int(pc.is_in(ours, theirs).true_count)


def _as_numbers(sides: tuple[Any, Any]) -> tuple[Any, Any]:
    """Numbers without padding zeros or a needless exponent, and booleans in one case."""

    def spelled(texts: Any) -> Any:
        lower = pc.utf8_lower(texts)
        texts = pc.if_else(pc.is_in(lower, pa.array(["true", "false"])), lower, texts)
        exponents = pc.if_else(pc.match_substring_regex(texts, _WITH_EXPONENT), texts, None)
        texts = pc.coalesce(exponents.cast(pa.float64()).cast(texts.type), texts)
        return pc.replace_substring_regex(texts, _PADDED_NUMBER, r"\1\2\3")

    return spelled(sides[0]), spelled(sides[1])


def _as_dates(sides: tuple[Any, Any], settings: Settings) -> tuple[Any, Any]:
    """Dates in one spelling. If both sides give their time zones, the same moment is the same key."""
    ours, theirs = (_time(texts, settings) for texts in sides)
    if ours is None or theirs is None:
        return sides
    days = (ours.values, theirs.values) if ours.utc is None or theirs.utc is None else (ours.utc, theirs.utc)
    return pa.array(days[0]).cast(sides[0].type), pa.array(days[1]).cast(sides[1].type)


def _time(texts: Any, settings: Settings) -> Time | None:
    if not dates.looks_like_dates(texts):
        return None
    try:
        return dates.parse_time(Table("", ["key"], len(texts), lambda _: texts), "key", texts, settings)[0]
    except InputError:  # codes that only resemble dates, or dates that read two ways
        return None
