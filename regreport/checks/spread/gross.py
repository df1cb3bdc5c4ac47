"""Gross errors: misses that stand apart from the tail, and that neither the model nor a column accounts for."""

import numpy as np
from scipy import special

from regreport.schema.predictions import Bools, Floats, Ints, Labels
from regreport.settings.limits import MIN_LEVEL_ROWS
from regreport.stats import tails
from regreport.stats.bins import Bins

MIN_ROWS = 15
CROWDED = 0.3  # with this share of the actuals at their lowest or highest value, only the others show the tail
PATTERN_ROWS = 10  # fewer misses are too few for any other check to name
PATTERN_LEVEL = 1e-6  # for the χ² test of their gathering; strict, since it is tried on every column
ONE_SIDED = 0.9  # the mean of their signs, if they are rare losses or a pattern in the mean
ALLOWED_ROWS = 5  # the whole is always within chance of zero if fewer rows make up most of its error
CLEARLY_OFF = 3  # standard errors
WITHIN_CHANCE = 2  # likewise
BANDS = 8


def informative_rows(actual: Floats, exact: Bools | None = None) -> Bools:
    """All rows but a crowd at the floor (no claim, no sale), at the ceiling, or of exact predictions."""
    rows = np.ones(len(actual), dtype=bool)
    for crowd in (max(actual == actual.min(), actual == actual.max(), key=np.count_nonzero), exact):
        if crowd is not None and CROWDED <= crowd.mean() < 1:
            rows &= ~crowd
    return rows


def distances_of(scaled: Floats, informative: Bools) -> Floats:
    """Each informative row's distance from the median error, in typical errors; 0 for the other rows."""
    distances = np.abs(scaled - np.median(scaled)) * informative
    return np.asarray(distances / (tails.typical_size(distances[informative]) or 1.0))


def find_gross(scaled: Floats, informative: Bools, numeric: list[Bins], labelled: list[Labels]) -> Bools:
    if informative.sum() >= MIN_ROWS:
        distances = distances_of(scaled, informative)
        for nearest in tails.gaps(distances[informative]):
            gross = distances >= nearest
            if not _is_allowed_for(gross, scaled) and not _is_a_pattern(gross, scaled, numeric, labelled):
                return gross
    return np.zeros(len(scaled), dtype=bool)


def _is_allowed_for(far: Bools, scaled: Floats) -> bool:
    """Rare large losses that the predictions allow for. Setting them aside would invent a bias."""
    if far.sum() < ALLOWED_ROWS or not _are_one_sided(far, scaled):
        return False
    rest = scaled[~far]
    clearly_off = abs(rest.mean()) > CLEARLY_OFF * rest.std() / np.sqrt(len(rest))
    # The rare rows' own count is uncertain, so the whole need only be within chance of zero, or nearer to it.
    balanced = abs(scaled.mean()) < max(abs(rest.mean()), WITHIN_CHANCE * scaled.std() / np.sqrt(len(scaled)))
    return bool(clearly_off and balanced and rest.mean() * scaled[far].mean() < 0)


def _is_a_pattern(far: Bools, scaled: Floats, numeric: list[Bins], labelled: list[Labels]) -> bool:
    """Many misses in one direction that gather along a column are left for the checks of the mean to name."""
    if far.sum() < PATTERN_ROWS or not _are_one_sided(far, scaled):
        return False
    if any(_gathers(far, labels.codes) for labels in labelled):
        return True
    return any(_gathers(far, bins.band_of_bin(bins.bands(BANDS))[bins.codes]) for bins in numeric)


def _are_one_sided(far: Bools, scaled: Floats) -> bool:
    return bool(abs(np.sign(scaled[far] - np.median(scaled)).mean()) >= ONE_SIDED)


def _gathers(far: Bools, codes: Ints) -> bool:
    """Pearson's χ², over the groups that are large enough for the other checks to judge."""
    rows = np.bincount(codes)
    large = rows >= MIN_LEVEL_ROWS
    counts = np.bincount(codes[far], minlength=len(rows))[large]
    if large.sum() < 2 or counts.sum() < far.sum() / 2:
        return False
    expected = rows[large] * counts.sum() / rows[large].sum()
    return bool(special.chdtrc(large.sum() - 1, ((counts - expected) ** 2 / expected).sum()) < PATTERN_LEVEL)
