"""Identifiers and constants, which are no features. Nothing here depends on the order of the rows."""

import re

import numpy as np

from regreport.read.names import words_of
from regreport.schema.predictions import Floats, Labels
from regreport.settings.limits import MAX_LEVELS

_ID_WORDS = {"id", "uuid", "guid", "pid", "pin", "key", "rownames", "rowid", "index", "idx", "unnamed"}
_SERIAL = re.compile(r"(?i:(^|[^a-z])(no|nr|num|number|key|ref|code))$|[a-z](No|Nr|Num|Number|Key|Ref|Code)$")
_SPARSEST_ROW_NUMBERS = 10  # a tenth of a table, held out, keeps one row number in ten
_TELLING_TIES = 10  # if chance would give this many ties and there is none, the numbers were assigned


def named_like_identifier(name: str) -> bool:
    """
    >>> [named_like_identifier(name) for name in ("customerId", "Unnamed: 0", "humid", "price_index")]
    [True, True, False, False]
    """
    parts = words_of(name)
    return bool(parts) and (parts[-1] in {"id", "uuid", "guid"} or (len(parts) == 1 and parts[0] in _ID_WORDS))


def unfit_labels(labels: Labels) -> str | None:
    """Why a text column is no segment, if it is not."""
    levels, rows = len(labels.names), len(labels.codes)
    if levels == 1:
        return "has one value only"
    if levels > MAX_LEVELS or levels > rows / 2:
        return "an identifier or free text: most values are different"
    return None


def unfit_numbers(name: str, values: Floats) -> str | None:
    """Why a numeric column is no feature, if it is not."""
    known = np.flatnonzero(np.isfinite(values))
    if not len(known) or (len(known) == len(values) and values.min() == values.max()):
        return "has one value only" if len(known) else "is empty"
    if len(values) >= 10 and _numbers_the_rows(values):
        return "an identifier: it numbers the rows"
    if _SERIAL.search(name) and len(np.unique(values[known])) == len(known) and not (values[known] % 1).any():
        return "an identifier: a different whole number in every row"
    return None


def _numbers_the_rows(values: Floats) -> bool:
    """Different whole numbers that are consecutive, or too close together to differ by chance; years are neither."""
    if not np.isfinite(values).all() or 1800 <= values.min() <= values.max() <= 2200:
        return False
    rows, span = len(values), np.ptp(values) + 1
    is_crowded = rows <= span <= _SPARSEST_ROW_NUMBERS * rows and rows**2 / (2 * span) >= _TELLING_TIES
    if span != rows and not is_crowded:
        return False
    return bool(not (values % 1).any() and np.diff(np.sort(values)).min() == 1)
