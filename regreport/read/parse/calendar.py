"""Dates without their time of day. pandas reads each layout; this module decides which layout the column has."""

import re
import unicodedata
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from regreport.errors import InputError
from regreport.schema.predictions import Bools, Floats

Complain = Callable[[int, str], InputError]  # about the text at this position

_MONTHS = (
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
)  # fmt: skip
_MONTH_NUMBERS = {name[:size]: i for i, name in enumerate(_MONTHS, 1) for size in (3, 4, 9)}
_MONTHS_IN = {"q": 3, "h": 6}
_FILLER = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th)\b|(?<=\d{4}-\d\d-\d\d)/[\d-]{10}$")
_ALLOWED = re.compile(r"[a-z\d][a-z\d\-/.,: ]*", re.ASCII)

# Layouts of the text as `_simplified` leaves it, where "m" marks a month that was named.
_NAMED_MONTH_AND_YEAR = "m %m %y"
_CERTAIN = ("%Y %m %d", "%d m %m %Y", "m %m %d %Y", "%Y m %m %d", "%Y %m", "%m %Y", "m %m %Y", "%Y m %m", "%G w %V %u")
_YEAR_LAST = ("%d m %m %y", "m %m %d %y", _NAMED_MONTH_AND_YEAR)
_BY_ORDER = {
    "dmy": ("%d %m %Y", "%d %m %y", *_YEAR_LAST),
    "mdy": ("%m %d %Y", "%m %d %y", *_YEAR_LAST),
    "ymd": ("%y %m %d", "%y m %m %d"),
}
_WITHOUT_YEAR = ("m %m %d", "%d m %m", "%d %m", "%m %d", "m %m")
_FIRST = {"dmy": "day", "mdy": "month", "ymd": "year"}

# Days of the month that are misread as years scatter the dates over some thirty years.
SCATTERED_DAYS = 20 * 365
LONGEST_STEP_DAYS = 186  # months, quarters and half-years follow each other within this
FEWEST_SWAPPED = 3  # fewer dates than this may fall early in their months by chance


def read(texts: Sequence[str | None], given: str | None, complain: Complain) -> tuple[Floats, str]:
    """Days since 1970 for distinct texts in their order of appearance, and the order of day and month in words."""
    simple = pd.Series([text and _simplified(text) for text in texts], dtype=object)
    certain = _days(simple, _CERTAIN)
    unsure = simple.notna().to_numpy() & np.isnan(certain)
    if not unsure.any():
        return certain, ""
    readings = {order: np.where(unsure, _days(simple, layouts), certain) for order, layouts in _BY_ORDER.items()}
    fitting = {order: days for order, days in readings.items() if not np.isnan(days[unsure]).any()}
    if not fitting or (given and given not in fitting):
        order = given or min(readings, key=lambda order: np.isnan(readings[order]).sum())
        row = int(np.argmax(unsure & np.isnan(readings[order])))
        has_order = any(np.isfinite(days[row]) for days in readings.values())
        raise complain(row, _why_not(simple[row], order if has_order else None))
    _check_years_are_years(simple, complain)
    if not given:
        given = _only_order(fitting, [text for text, doubt in zip(texts, unsure, strict=True) if doubt], complain)
        _check_not_swapped(certain, readings, unsure, complain)
    if given != "ymd" and np.array_equal(readings["dmy"], readings["mdy"], equal_nan=True):
        return fitting[given], ""
    return fitting[given], f" with the {_FIRST[given]} first"


def are_dates(texts: Sequence[str]) -> bool:
    """Whether each text is a date in one layout or another."""
    if not all(re.search(r"\d\d", text) for text in texts):  # without a year there is no layout to try
        return False
    layouts = [*_CERTAIN, *dict.fromkeys(layout for layouts in _BY_ORDER.values() for layout in layouts)]
    return bool(np.isfinite(_days(pd.Series(list(map(_simplified, texts)), dtype=object), layouts)).all())


def _simplified(text: str) -> str:
    """
    >>> [_simplified(text) for text in ("Sun, 31st March 2024", "2024Q3", "2024-W05", "31.03.24", "2024年3月1日")]
    ['31 m 3 2024', '2024 m 7', '2024 w 05 1', '31 03 24', '2024 3 1']
    """
    folded = re.sub("[年月日년월일]", " ", unicodedata.normalize("NFKC", text).lower())
    if not _ALLOWED.fullmatch(folded):
        return "?"
    folded = _FILLER.sub("", folded)
    folded = re.sub(r"([qh])([1-4])(?=\D|$|\d{4})", lambda m: f"m{(int(m[2]) - 1) * _MONTHS_IN[m[1]] + 1} ", folded)
    folded = re.sub(r"(w\d\d?)$", r"\1 1", folded)  # a week stands for its Monday
    parts = re.findall(r"[a-z]+|\d+", folded)
    return " ".join(f"m {_MONTH_NUMBERS[part]}" if part in _MONTH_NUMBERS else part for part in parts)


def _days(simple: "pd.Series[str]", layouts: Sequence[str]) -> Floats:
    """Each text by the first layout that fits it exactly; NaN if none does."""
    days = np.full(len(simple), np.nan)
    parts = simple.fillna("").str.count(" ").to_numpy()
    for layout in layouts:
        # pandas reads "now" and "today" under any layout, and the count of parts keeps them out.
        rest = np.flatnonzero(np.isnan(days) & (parts == layout.count(" ")))
        if len(rest):
            dates = pd.to_datetime(simple.iloc[rest], format=layout, errors="coerce").to_numpy("datetime64[D]")
            days[rest] = np.where(np.isnat(dates), np.nan, dates.astype(np.int64))
    return days


def _why_not(simple: str, order: str | None) -> str:
    if order:
        return f"is not a real date with the {_FIRST[order]} first. Correct it, or see --date-order."
    if np.isfinite(_days(pd.Series([f"2000 {simple}"]), [f"%Y {layout}" for layout in _WITHOUT_YEAR])[0]):
        return "has no year, so its place in time is unknown. Write the year in four digits, like 2024-03-31."
    return "is not a date. Write dates like 2024-03-31, or periods like 2024Q1."


def _check_years_are_years(simple: "pd.Series[str]", complain: Complain) -> None:
    """In "Mar 01" the number is a year if some cannot be days, or if as years they give an unbroken run of months."""
    days = _days(simple, [_NAMED_MONTH_AND_YEAR])
    rows = np.flatnonzero(np.isfinite(days))
    numbers = {int(text.split()[-1]) for text in simple.iloc[rows]}
    if len(rows) < 2 or not numbers <= set(range(1, 32)):
        return
    months = np.sort(days[rows])
    if numbers == {1} or np.diff(months).max() > LONGEST_STEP_DAYS or np.ptp(months) > SCATTERED_DAYS:
        raise complain(
            int(rows[0]), "could end in a year, or in a day and have no year. Write the year in four digits."
        )


def _only_order(fitting: dict[str, Floats], unsure: list[str | None], complain: Complain) -> str:
    """The one order that the column allows, or an error that offers the choice."""
    orders = list(fitting)
    if "dmy" in orders and "mdy" in orders and all("." in str(text) for text in unsure):
        orders.remove("mdy")  # dates with dots never put the month first
    if "ymd" in orders and len(orders) > 1:
        named_months = all(re.search("[A-Za-z]", str(text)) for text in unsure)
        if named_months or _is_misread(fitting["ymd"], fitting[orders[0]]):
            orders.remove("ymd")
    for other in orders[1:]:
        if (differ := np.abs(fitting[other] - fitting[orders[0]]) > 0).any():
            firsts = " or ".join(f"the {_FIRST[order]}" for order in orders)
            options = " or ".join(f"--date-order {order}" for order in orders)
            raise complain(int(differ.argmax()), f"could have {firsts} first. Give {options}.")
    return orders[0]


def _is_misread(year_first: Floats, year_last: Floats) -> bool:
    """Whether the year cannot be first, although nearly any 31/03/24 is also a date of 2031.

    It cannot if that scatters the dates over decades, unless it also gives starts of months or puts the rows in order.
    """
    year_first, year_last = year_first[np.isfinite(year_first)], year_last[np.isfinite(year_last)]
    scattered = np.ptp(year_first) > max(SCATTERED_DAYS, np.ptp(year_last))
    month_starts = (pd.to_datetime(year_first, unit="D").day == 1).all()
    sorts_the_rows = (np.diff(year_first) >= 0).all() and not (np.diff(year_last) >= 0).all()
    return bool(scattered and not month_starts and not sorts_the_rows)


def _check_not_swapped(certain: Floats, readings: dict[str, Floats], unsure: Bools, complain: Complain) -> None:
    """A spreadsheet that expects the other order swaps day and month where it can, and leaves the rest as text."""
    converted = pd.to_datetime(certain[np.isfinite(certain)], unit="D")
    swappable = (converted.day <= 12).all() and (converted.day != converted.month).sum() >= FEWEST_SWAPPED
    if swappable and (np.isnan(readings["dmy"]) != np.isnan(readings["mdy"]))[unsure].all():
        raise complain(
            int(unsure.argmax()),
            "is text among dates that all fall before the 13th, which a spreadsheet may have read with day and "
            "month swapped. Import the dates again or, if they are right, give --date-order.",
        )
