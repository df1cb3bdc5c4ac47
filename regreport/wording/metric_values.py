"""A metric's name and values in words."""

from collections.abc import Sequence

from regreport.schema.checks import Metric
from regreport.schema.metrics import MetricDescription
from regreport.wording import words


def in_a_sentence(metric: MetricDescription) -> str:
    """A metric's label, with a capital only if it is a name or initials."""
    return metric.label if metric.proper_name else words.within_a_sentence(metric.label)


def show(
    metric: MetricDescription,
    value: float | None,
    unit: str | None = None,
    limits: Sequence[float] = (),
    least: int = 3,
) -> str:
    """A metric's value with its unit, in enough digits to lie on the same side of each limit as it really does.

    >>> show(MetricDescription("RMSE", "target", ""), 25000.04, "$", [25000])
    '$25,000.04'
    """
    if value is None:
        return "undefined"
    scale = metric.scale

    def sides(number: float) -> list[int]:
        return [(number > limit) - (number < limit) for limit in (*limits, *(metric.customary or ()))]

    for digits in range(least, 18):
        text = words.r_squared(value, digits) if scale == "r2" else words.number(value, digits)
        if sides(float(text.replace(",", ""))) == sides(float(value)):
            break
    if scale == "target" and unit == "%":
        return f"{text} points"
    return words.with_unit(text, {"target": unit, "percent": "%"}.get(scale))


def show_interval(
    description: MetricDescription, metric: Metric, unit: str | None = None, limits: Sequence[float] = ()
) -> str:
    if metric.low is None or metric.high is None:
        return ""
    # A narrow interval needs more digits, or its ends would read the same.
    for digits in range(3, 9):
        low, high = (show(description, end, unit, limits, digits) for end in (metric.low, metric.high))
        if low != high or metric.high - metric.low <= 1e-9 * abs(metric.high):
            break
    for word in (" points", f" {unit}"):  # said once, at the end
        low = low.removesuffix(word)
    return f"{low} to {high}"
