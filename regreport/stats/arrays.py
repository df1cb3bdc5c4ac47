"""Two operations that NumPy lacks in this form."""

import numpy as np

from regreport.schema.predictions import Floats, Ints

_CHUNK = 1 << 16  # rows whose codes fit in the processor's cache
_FEW_CODES = _CHUNK // 16


def sum_by(codes: Ints, values: Floats, count: int = 0) -> Floats:
    """The sum of the values for each code. If a `count` is given, the codes are all below it."""
    if len(codes) <= _CHUNK or not 0 < count <= _FEW_CODES:
        return np.asarray(np.bincount(codes, values, count), dtype=np.float64)
    # bincount widens its codes to 64 bits; in chunks, that copy stays in the cache.
    total = np.zeros(count)
    for start in range(0, len(codes), _CHUNK):
        total += np.bincount(codes[start : start + _CHUNK], values[start : start + _CHUNK], count)
    return total


def divide(top: Floats | float, bottom: Floats | float, otherwise: float = 0.0) -> Floats:
    """The quotient, or `otherwise` where the divisor is 0."""
    quotient = np.full(np.broadcast(top, bottom).shape, otherwise)
    return np.asarray(np.divide(top, bottom, out=quotient, where=np.not_equal(bottom, 0)))
