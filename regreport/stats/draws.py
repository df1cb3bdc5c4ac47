"""Draws from each row's predictive distribution, reduced to what scoring needs. No work grows with their square."""

from collections.abc import Iterable

import numpy as np

from regreport.schema.predictions import Draws, Floats


def reduce_draws(chunks: Iterable[tuple[Floats, Floats]]) -> Draws:
    """Each chunk has some rows' actuals, and their draws as a matrix in which NaN fills up the shorter rows."""
    parts = [vars(_reduce(actual, np.sort(draws, axis=1))) for actual, draws in chunks]
    return Draws(**{name: np.concatenate([part[name] for part in parts]) for name in parts[0]})


def _reduce(actual: Floats, ordered: Floats) -> Draws:
    gaps = ordered - actual[:, None]
    count = np.isfinite(gaps).sum(axis=1).astype(np.float64)
    below, tied = (side.sum(axis=1).astype(np.float64) for side in (gaps < 0, gaps == 0))
    gaps = np.nan_to_num(gaps, copy=False)
    # The k-th smallest of m draws is above k - 1 others and below m - k, so Σ|xᵢ - xⱼ| over pairs is Σ (2k - m - 1) xₖ.
    pairs = 2 * gaps @ np.arange(1.0, gaps.shape[1] + 1) - (count + 1) * gaps.sum(axis=1)
    return Draws(count, below, tied, np.abs(gaps).sum(axis=1) / count, 2 * pairs / (count * (count - 1)))
