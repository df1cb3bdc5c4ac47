"""What the actuals look like, in words."""

from regreport.schema.results import Actuals, SharedValue
from regreport.wording import words


def spread(actuals: Actuals, unit: str | None) -> str:
    for digits in range(3, 12):  # enough to tell the quartiles apart
        texts = [words.number(value, digits, rounded=True) for value in actuals.quantiles]
        if len(set(texts)) == len(set(actuals.quantiles)):
            break

    def shown(value: float) -> str:
        return words.with_unit(words.number(value, digits, rounded=True), unit)

    low, lower, median, upper, high = map(shown, actuals.quantiles)
    text = (
        f"The mean is {shown(actuals.mean)} and the median {median}. The middle half runs from {lower} to {upper}, "
        f"and the middle 90% from {low} to {high}."
    )
    if actuals.lowest is None or actuals.highest is None:
        return text
    return f"{text} The lowest is {shown(actuals.lowest)} and the highest {shown(actuals.highest)}."


def remark(shared: SharedValue, unit: str | None) -> str:
    value = words.with_unit(words.exact(shared.value, may_be_year=False), unit)
    text = f"{words.percent(shared.share)} of the actuals are exactly {value}"
    if shared.place == "cap":
        return f"{text}, the highest value. If that is a cap, the true values and errors there are unknown."
    if shared.value == 0:
        return f"{text}."
    if shared.place == "floor":
        return f"{text}, the lowest value. If that is a floor, the true values and errors there are unknown."
    return f"{text}. Make sure that this is no default, and no code for a missing value."
