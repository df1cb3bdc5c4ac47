"""Times that look like numbers and are dates: 20240131, 01.2019, 02012024, a spreadsheet's day count."""

import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regreport.read.parse import calendar, cells
from regreport.schema.predictions import Floats

SPREADSHEET_EPOCH = -25_569  # 1899-12-30, in days since 1970
LIKELY_DAYS = (3652, 32_872)  # 1980 to 2060; a count that means a date outside these is left a number
_NAMED_AS_DATE = re.compile(r"(?i)date(?![a-z])|datum|fecha|datetime|timestamp|^(day|week|month|ds)$")
_COUNTS = {
    "a spreadsheet's day numbers": (1, SPREADSHEET_EPOCH),
    "seconds since 1970, in UTC": (86_400, 0),
    "milliseconds since 1970, in UTC": (86_400_000, 0),
}
# The widths of the parts, by the number of digits. A leading zero is lost when a program stores 02012024 as a number.
_YEAR_FIRST = {6: (4, 2), 8: (4, 2, 2)}
_YEAR_LAST = {6: (2, 4), 8: (2, 2, 4)}
_SHORT_YEAR = (2, 2, 2)
MOST_DATES = 110_000  # every day of three centuries


def spelled_out(numbers: Floats) -> list[str] | None:
    """Distinct finite numbers as dates with separators, if every one of them is a date."""
    if not 0 < len(numbers) <= MOST_DATES or numbers.min() < 1 or numbers.max() >= 1e8:
        return None
    if (numbers % 1).any():
        return _month_dot_year(numbers)
    if numbers.max() < 100_000:
        return None
    width = 6 if numbers.max() < 1e6 else 8
    digits = [f"{int(number):0{width}}" for number in numbers]
    starts_with_year = all(_is_year(text[:4]) for text in digits)
    if starts_with_year and (texts := _split_as_dates(digits, _YEAR_FIRST[width])):
        return texts
    if all(_is_year(text[-4:]) for text in digits) and (texts := _split_as_dates(digits, _YEAR_LAST[width])):
        return texts
    # 202401 to 202452 are weeks, which are in order as they stand.
    return _split_as_dates(digits, _SHORT_YEAR) if width == 6 and not starts_with_year else None


def is_year_dot_month(text: Any) -> bool:
    """As numbers, 2019.10 would come before 2019.2."""
    return cells.all_match(text, r"^(19|20|21)\d\d\.(0?[1-9]|1[0-2])$") and cells.any_match(text, r"\.\d\d$")


def counted_days(name: str, numbers: Floats) -> tuple[Floats, str] | None:
    """Days since 1970, and what was counted. Such counts keep their order, so only a date's name makes them dates."""
    if _NAMED_AS_DATE.search(name) and np.isfinite(numbers).any():
        for counted, (per_day, epoch) in _COUNTS.items():
            days = numbers / per_day + epoch
            if LIKELY_DAYS[0] <= np.nanmin(days) and np.nanmax(days) <= LIKELY_DAYS[1]:
                return days, counted
    return None


def day_numbers_among(text: Any) -> Floats:
    """Days since 1970 for cells that lost their date format in a spreadsheet; NaN for the others."""
    counts = pc.if_else(pc.match_substring_regex(text, r"^\d{5}(\.\d+)?$"), text, None).cast(pa.float64())
    days = cells.unchunked(counts).to_numpy(zero_copy_only=False) + SPREADSHEET_EPOCH
    return np.where((LIKELY_DAYS[0] <= days) & (days <= LIKELY_DAYS[1]), days, np.nan)


def _is_year(digits: str) -> bool:
    return "1900" <= digits < "2200"


def _split_as_dates(digits: list[str], widths: tuple[int, ...]) -> list[str] | None:
    ends = np.cumsum(widths).tolist()
    texts = ["/".join(text[end - size : end] for size, end in zip(widths, ends, strict=True)) for text in digits]
    return texts if calendar.are_dates(texts[:100]) and calendar.are_dates(texts) else None


def _month_dot_year(numbers: Floats) -> list[str] | None:
    """1.2019 is January 2019. Weeks, as in 45.2019, come through too, and are then refused as no dates."""
    if numbers.max() >= 54 or (numbers.round(4) != numbers).any():
        return None
    texts = [f"{number:.4f}" for number in numbers]
    years = {text[-4:] for text in texts}
    return texts if all(map(_is_year, years)) and not years <= {"1900", "2000", "2100"} else None
