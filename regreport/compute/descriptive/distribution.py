"""The shape of the errors, on their scale: a histogram, and their quantiles against a normal distribution's."""

import numpy as np
from scipy import special

from regreport.audit import privacy
from regreport.checks.case import Case
from regreport.schema.predictions import Floats
from regreport.schema.results import Distribution
from regreport.stats.bins import spaced_starts
from regreport.stats.quantiles import Sorted
from regreport.stats.rounding import round_between, significant
from regreport.wording.notes import middle_range

POINTS = 61
LEAST_POINTS = 4  # of the Q–Q plot; each takes as many rows as privacy asks for
FARTHEST_TAIL = 1e-5
NORMAL_IQR = 1.349
TAILS = (0.05, 0.25)  # the sentence gives the first that has enough rows beyond it
BARS = (5, 40)  # about the fewest and the most
EXTENSION = 1.5  # the histogram runs beyond the middle 90% by at most so many times its width
DIGITS = 6


def describe_distribution(case: Case) -> Distribution | None:
    """None if the errors are too few, or all alike."""
    rows, least, weight = len(case.data), privacy.least_rows(case.settings), case.data.weight
    if case.flat or rows < LEAST_POINTS * least:
        return None
    ordered, outermost = Sorted(case.scaled, weight), (least - 0.5) / rows  # the farthest level that may be shown
    scores, quantiles = _normal_plot(ordered, max(outermost, FARTHEST_TAIL), least)
    low, centre, high = ordered.at([0.25, 0.5, 0.75])
    spread = (high - low) / NORMAL_IQR or float(case.scaled.std())
    edges = _edges(ordered, least)
    shares = np.histogram(case.scaled, edges, weights=weight)[0] / weight.sum()
    outside = max(0.0, round(1 - float(shares.sum()), 9))
    tail, scaled = next((tail for tail in TAILS if tail >= 2 * outermost), TAILS[-1]), case.scale.kind != "absolute"
    ends = (Sorted(case.residual, weight) if scaled else ordered).at([tail, 1 - tail])
    summary = middle_range(1 - 2 * tail, ends[0], ends[1], case.settings)
    shares_, scores_, quantiles_ = (significant(values, DIGITS) for values in (shares, scores, quantiles))
    centre, spread = significant(np.array([centre, spread]), DIGITS)
    return Distribution(edges.tolist(), shares_, outside, scores_, quantiles_, centre, spread, summary, scaled)


def _normal_plot(ordered: Sorted, outermost: float, least: int) -> tuple[Floats, Floats]:
    """Each point is the mean of a run of `least` sorted rows, and no row is in two runs."""
    rows = len(ordered.values)
    largest_z = -special.ndtri(outermost)
    ranks = (
        np.floor(special.ndtr(np.linspace(-largest_z, largest_z, POINTS)) * rows) if rows > POINTS else np.arange(rows)
    )
    hidden = int(least > 1)  # runs at each end, whose mean would give an extreme row away
    runs = np.unique(np.clip(ranks // least, hidden, rows // least - 1 - hidden))
    levels = (runs * least + least / 2) / rows
    within = (np.arange(least) + 0.5 - least / 2) / rows
    return special.ndtri(levels), ordered.at(levels[:, None] + within).mean(axis=1)


def _edges(ordered: Sorted, least: int) -> Floats:
    """Round, equal steps over all but the far tails; bars of too few rows are merged."""
    values = ordered.values
    inner_low, inner_high = ordered.at([TAILS[0], 1 - TAILS[0]])
    extension = EXTENSION * (inner_high - inner_low) or np.inf
    extreme = least if least > 1 else 0
    low, high = max(values[extreme], inner_low - extension), min(values[-1 - extreme], inner_high + extension)
    if low >= high:
        low, high = low - (abs(low) or 1), low + (abs(low) or 1)
    width = (high - low) / np.clip(np.sqrt(2 * len(values)), *BARS)
    width = round_between(0.8 * width, 1.3 * width)
    edges = np.unique(np.arange(np.floor(low / width), np.floor(high / width) + 2) * width)
    if len(edges) < 2:
        return np.array([low, np.nextafter(high, np.inf)])
    if least == 1:
        return edges
    kept = spaced_starts(list(range(1, len(edges) - 1)), np.diff(np.searchsorted(values, edges)), least)
    return np.asarray(edges[[*kept, -1]])
