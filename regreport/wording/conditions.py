"""A condition on a column, in words."""

from msgspec import UNSET

from regreport.schema.checks import Side
from regreport.schema.predictions import MISSING_LABEL
from regreport.wording import words

_MOST_LEVELS = 4


def values_of(side: Side, unit: str | None = None) -> str:
    """To follow the word "is".

    >>> values_of(Side("x", low=40.0, high=55.0)), values_of(Side("x", low=None, high=4e5), "$")
    ('40 to under 55', 'below $400,000')
    """
    if side.but is not UNSET:
        return f"not {words.quoted(side.but)}"
    if side.levels is not UNSET:
        if side.levels == [MISSING_LABEL]:
            return "missing"
        return words.listing([words.quoted(level) for level in side.levels], _MOST_LEVELS, "or")
    dates = side.dates is True
    low, high, only = (
        _value(end, side, unit) if isinstance(end, float) else None for end in (side.low, side.high, side.only)
    )
    if only:
        return only
    if low and high:
        return f"{low} to {'before' if dates else 'under'} {high}"
    if high:
        return f"{'before' if dates else 'below'} {high}"
    if low:
        return f"{low} or {'later' if dates else 'more'}"
    return "any value"


def _value(value: float, side: Side, unit: str | None) -> str:
    if side.dates is not True:
        return words.with_unit(words.exact(value, may_be_year=not unit and side.years is True), unit)
    return words.moment(value)
