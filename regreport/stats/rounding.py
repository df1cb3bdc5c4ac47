"""Round numbers and dates to cut a column at."""

import numpy as np

from regreport.schema.predictions import Floats

_DIGITS = 17  # of a float
_LEADING = np.array([5.0, 1.0])  # a step is one of these times a power of ten
_PAST_HALF = 0.5 + 1e-9  # rounds a midpoint upward, whatever its own round-off
_DAYS_IN = {"Y": 365.0, "M": 30.0, "D": 1.0, "h": 1 / 24}
MINUTES_A_DAY = 1440


def roundest(low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """For each pair, the number with the fewest digits above `low` and at most `high`, and the step that it is on.

    >>> roundest(np.array([398_200, 2, -0.31]), np.array([401_500, 3, -0.28]))[0].tolist()
    [400000.0, 3.0, -0.3]
    """
    size = np.maximum(np.maximum(np.abs(low), np.abs(high)), 1e-280)
    powers = np.floor(np.log10(size))[:, None] + 1 - np.repeat(np.arange(_DIGITS), len(_LEADING))
    leading = np.tile(_LEADING, _DIGITS)
    steps = leading * 10.0**powers
    whole = leading * np.floor((low / 2 + high / 2)[:, None] / steps + _PAST_HALF)
    # Dividing by a power of ten gives the float nearest to the decimal; multiplying by its inverse does not.
    candidates = np.where(powers < 0, whole / 10.0 ** np.abs(powers), whole * 10.0**powers)
    return _first_between(candidates, steps, low, high)


def roundest_date(low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """The same for days since 1970: the start of a year, or else of a month, a day or an hour."""
    moments = np.floor(high * MINUTES_A_DAY + _PAST_HALF).astype(np.int64).astype("datetime64[m]")
    starts = [moments.astype(f"datetime64[{unit}]").astype("datetime64[m]").astype(np.int64) for unit in _DAYS_IN]
    candidates = np.column_stack(starts) / MINUTES_A_DAY
    return _first_between(candidates, np.broadcast_to(list(_DAYS_IN.values()), candidates.shape), low, high)


def _first_between(candidates: Floats, steps: Floats, low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """Where no candidate fits, `high` itself serves."""
    fits = (low[:, None] < candidates) & (candidates <= high[:, None])
    chosen = np.arange(len(low)), fits.argmax(axis=1)
    found = fits.any(axis=1)
    return np.where(found, candidates[chosen], high) + 0.0, np.where(found, steps[chosen], 0)


def round_between(low: float, high: float) -> float:
    return float(roundest(np.array([low]), np.array([high]))[0][0])


def significant(values: Floats, digits: int) -> list[float]:
    return [float(f"{value:.{digits}g}") for value in values]
