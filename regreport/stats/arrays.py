"""Two operations that NumPy lacks in this form."""

import numpy as np

from regreport.schema.predictions import Floats, Ints


def sum_by(codes: Ints, values: Floats, count: int = 0) -> Floats:
    """The sum of the values for each code. If a `count` is given, the codes are all below it."""
    total = np.zeros(count or int(codes.max(initial=0)) + bool(len(codes)))
    with np.errstate(invalid="ignore", over="ignore"):
        # Unlike bincount, this neither copies the codes nor holds up the other threads.
        np.add.at(total, codes, np.asarray(values, dtype=np.float64))
    return total


def divide(top: Floats | float, bottom: Floats | float, otherwise: float = 0.0) -> Floats:
    """The quotient, or `otherwise` where the divisor is 0."""
    quotient = np.full(np.broadcast(top, bottom).shape, otherwise)
    return np.asarray(np.divide(top, bottom, out=quotient, where=np.not_equal(bottom, 0)))
