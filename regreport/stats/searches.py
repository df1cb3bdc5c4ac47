"""Searches along one dimension: for where a function falls through zero, and for where it is least."""

from collections.abc import Callable

import numpy as np

from regreport.schema.predictions import Floats

MOST_STEPS = 100
GROWTH = 3  # the most by which a step grows, until the root is enclosed
NARROW = 1e-7  # of the first step: a bracket this narrow has found a jump through zero
REFINEMENTS = 8
_GOLDEN = 0.381966


def falling_roots(
    function: Callable[[Floats], Floats], start: Floats, at_start: Floats, step: Floats, tolerance: Floats
) -> Floats:
    """For several functions at once, the root next to `start`; NaN if none is found.

    Secant steps go on until they pass the root, which the Illinois method (Dowell and Jarratt, 1971) then closes in on.
    Where a function is undefined, the step was too long.
    """
    near, at_near = start, at_start
    side, far, at_far = np.sign(at_near), np.full(len(start), np.nan), np.full(len(start), np.nan)
    roots, distance, last = np.where(np.abs(at_near) <= tolerance, start, np.nan), step, np.zeros(len(start))
    searching = np.isnan(roots) & np.isfinite(at_near)
    for _ in range(MOST_STEPS):
        if not searching.any():
            break
        with np.errstate(all="ignore"):
            share = np.nan_to_num(at_near / (at_near - at_far), nan=0.5).clip(0.001, 0.999)
        tried = np.where(searching, np.where(np.isnan(far), near + side * distance, near + share * (far - near)), start)
        value = function(tried)
        short = value * side > 0
        with np.errstate(all="ignore"):  # how much further the secant puts the root, in steps like the last
            further = np.where(value * side < at_near * side, value / (at_near - value), GROWTH).clip(max=GROWTH)
        moved = np.where(short, 1.0, -1.0)
        damping = np.where(moved == last, 0.5, 1.0)
        near, at_near = np.where(short, tried, near), np.where(short, value, damping * at_near)
        far, at_far = np.where(short, far, tried), np.where(short, damping * at_far, value)
        found = searching & ((np.abs(value) <= tolerance) | (np.abs(far - near) <= NARROW * step))
        roots, searching, distance, last = np.where(found, tried, roots), searching & ~found, further * distance, moved
    return roots


def least_among(function: Callable[[float], float], candidates: Floats) -> tuple[float, float]:
    """The best of these ascending values, refined by golden sections, and the function there. NaN is worst."""
    values = np.nan_to_num([function(float(candidate)) for candidate in candidates], nan=np.inf, posinf=np.inf)
    at = int(values.argmin())
    best, least = float(candidates[at]), float(values[at])
    low, high = float(candidates[max(at - 1, 0)]), float(candidates[min(at + 1, len(values) - 1)])
    for _ in range(REFINEMENTS if high > low else 0):
        tried = best + _GOLDEN * (high - best if high - best > best - low else low - best)
        if (value := function(tried)) < least:
            low, high = (best, high) if tried > best else (low, best)
            best, least = tried, value
        else:
            low, high = (low, tried) if tried > best else (tried, high)
    return best, least
