"""Numbers and lists as a reader expects to see them."""

import datetime
import math
import re
from collections.abc import Sequence

CURRENCY_SIGNS = "$€£¥₹₩₽₺₪₫₦₱"
_EPOCH = datetime.datetime(1970, 1, 1)
_SECONDS_A_DAY = 86_400
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def number(value: float, digits: int = 3, *, rounded: bool = False) -> str:
    """At least `digits` significant digits; `rounded` also drops the further digits of a large number.

    >>> number(0.00016), number(25437.2), number(25437.2, rounded=True)
    ('0.000160', '25,437', '25,400')
    """
    if value == 0:
        return "0"
    near = float(f"{value:.{digits - 1}e}")
    if not 1e-6 <= abs(near) < 1e15:
        return f"{value:.{digits - 1}e}"
    decimals = max(0, digits - 1 - math.floor(math.log10(abs(near))))
    return f"{near if rounded else value:,.{decimals}f}"


def exact(value: float, *, may_be_year: bool = True) -> str:
    """A cut-off or a limit with all its digits, unless they never end. A number that may be a year gets no comma.

    >>> exact(1995.0), exact(400000.0), exact(0.25), exact(1 / 3)
    ('1995', '400,000', '0.25', '0.333333')
    """
    whole_digits = len(f"{abs(value):.0f}")
    digits = 15 if float(f"{value:.12g}") == float(f"{value:.15g}") else min(15, max(6, whole_digits + 3))
    return f"{value + 0.0:{',' if abs(value) >= 10_000 or not may_be_year else ''}.{digits}g}"


def moment(days: float) -> str:
    """A time that is counted in days since 1970.

    >>> moment(365.0), moment(0.5)
    ('1971-01-01', '1970-01-01 12:00:00')
    """
    try:
        return str(_EPOCH + datetime.timedelta(seconds=round(days * _SECONDS_A_DAY))).removesuffix(" 00:00:00")
    except OverflowError:  # outside the years 1 to 9999
        return exact(days)


def with_unit(text: str, unit: str | None) -> str:
    """
    >>> with_unit("-1,200", "$"), with_unit("3.5", "kg"), with_unit("12", "%")
    ('-$1,200', '3.5 kg', '12%')
    """
    if not unit:
        return text
    if unit[-1] in CURRENCY_SIGNS and len(unit) <= 3:
        return f"-{unit}{text[1:]}" if text.startswith("-") else unit + text
    return text + unit if unit == "%" else f"{text} {unit}"


def amount(value: float, unit: str | None) -> str:
    """An error in the target's unit, for use in a sentence."""
    text = number(value, rounded=True)
    # A difference between percentages is in points; "2%" would read as a relative error.
    return f"{text} points" if unit == "%" else with_unit(text, unit)


def distances(low: float | None, high: float | None, unit: str | None) -> list[str]:
    """The ends of an interval that excludes 0, as amounts without a sign, the nearer first.

    >>> distances(-6, -4, "$")
    ['$4.00', '$6.00']
    """
    return [amount(end, unit) for end in sorted(abs(end or 0) for end in (low, high))]


def percent(share: float) -> str:
    """A share that is never rounded to all or nothing.

    >>> percent(0.904), percent(0.062), percent(0.9996), percent(0.00001), percent(1)
    ('90%', '6.2%', '99.96%', 'under 0.01%', '100%')
    """
    if 0 < share < 0.0001:
        return "under 0.01%"
    if 0.9999 < share < 1:
        return "over 99.99%"
    edge = min(abs(share), abs(1 - share))
    decimals = 0 if edge == 0 else 2 if edge < 0.001 else 1 if edge < 0.01 or abs(share) < 0.0995 else 0
    return f"{share:,.{decimals}%}"


def percent_range(low: float, high: float) -> str:
    """
    >>> percent_range(0.79, 0.93), percent_range(0.897, 0.903)
    ('79% to 93%', '89.7% to 90.3%')
    """
    narrow = high - low < 0.03 and 0.1 <= low <= high <= 0.99
    return " to ".join(f"{end:.{1 if high - low > 0.002 else 2}%}" if narrow else percent(end) for end in (low, high))


def level(share: float) -> str:
    """A nominal level, such as 97.5%, in full."""
    return f"{round(100 * share, 8):g}%"


def r_squared(value: float, digits: int = 3) -> str:
    """
    >>> r_squared(0.87379), r_squared(0.9999887), r_squared(-4.77)
    ('0.874', '0.999989', '-4.77')
    """
    if not 0.99 < value < 1:
        return number(value, digits)
    return f"{value:.{min(17, digits - 2 - math.floor(math.log10(1 - value)))}f}"


def p_value(value: float) -> str:
    return "< 0.0001" if value < 0.0001 else number(value, 2)


def p_equals(value: float) -> str:
    """
    >>> p_equals(0.03), p_equals(1e-9)
    ('p = 0.030', 'p < 0.0001')
    """
    shown = p_value(value)
    return f"p {shown}" if shown.startswith("<") else f"p = {shown}"


def count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def listing(items: Sequence[str], most: int = 6, conjunction: str = "and") -> str:
    """
    >>> listing(["a", "b", "c"]), listing(["a", "b", "c", "d"], most=2)
    ('a, b and c', 'a, b and 2 more')
    """
    shown = [*items[:most], f"{len(items) - most:,} more"] if len(items) > most else list(items)
    return f" {conjunction} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def within_a_sentence(label: str) -> str:
    """
    >>> within_a_sentence("Mean WAPE"), within_a_sentence("RMSE")
    ('mean WAPE', 'RMSE')
    """
    return label[0].lower() + label[1:] if label[1:2].islower() else label


def first_sentence(text: str) -> str:
    """Without its intervals. A full stop within a quoted label ends nothing.

    >>> first_sentence("In “St. Ann”, 80% are inside (95% interval 75% to 85%). See row 3.")
    'In “St. Ann”, 80% are inside.'
    """
    found = re.match(r"(?:“[^“”]*”|[^“])*?\.(?= [A-Z0-9])", text)
    return re.sub(r" \(95% interval[^()]*\)", "", found[0] if found else text)


def shorten(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def quoted(label: str) -> str:
    return f"“{shorten(label, 80)}”"


def printable(text: str) -> str:
    """Users' text without the characters that would steer a terminal or break a document."""
    return _UNPRINTABLE.sub(lambda match: " " if match[0].isspace() else "\ufffd", text)
