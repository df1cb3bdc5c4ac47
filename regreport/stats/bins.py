"""Each numeric column is cut once, at round numbers, into fine bins of about equal size.

Tests, sentences and figures all work on these bins, so a reader's own filter finds the very rows that were tested.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import TypeAlias

import numpy as np
from msgspec import UNSET

from regreport.schema.checks import Side
from regreport.schema.predictions import Bools, Floats, Ints
from regreport.settings.limits import MIN_GROUP_ROWS
from regreport.stats.arrays import divide, sum_by
from regreport.stats.rounding import roundest, roundest_date

FINE_BINS = 120  # divides into halves, thirds, fifths, eighths and tenths
BIN_SLACK = 0.4  # a cut may move by this share of a bin's rows, to reach a round number
BAND_SLACK = 0.12  # and the edge of a band by this share of the band's
FENCE_TAIL = 0.05  # the central range leaves out this share at each end
FENCE_RANGES = 10  # a value this many central ranges further out is wild, such as 9999 for unknown

ALL_ROWS = slice(None)
YEARS = (1500, 2200)
GRID_CELLS = 8192  # equal steps from one end of the fence to the other
UNDECIDED = 255  # no bin has this code

Span: TypeAlias = tuple[int, int]  # fine bins, the end excluded


@dataclass(frozen=True)
class Bins:
    """Bin i holds cuts[i − 1] <= x < cuts[i]. One more bin, number `count`, holds the rows without a value."""

    name: str
    values: Floats
    codes: Ints
    cuts: Floats
    steps: Floats  # how round each cut is
    lowest: Floats
    highest: Floats
    rows: Ints
    weight: Floats
    centres: Floats  # the mean position in each bin
    fence: tuple[float, float]
    dates: bool

    @property
    def count(self) -> int:
        return len(self.lowest)

    @property
    def known(self) -> int:
        return int(self.rows[:-1].sum())

    @property
    def missing(self) -> int:
        return int(self.rows[-1])

    def shares(self, *, by_weight: bool = False) -> Floats:
        """The share of the rows that lie below each cut."""
        sizes = self.weight[:-1] if by_weight else self.rows[:-1]
        return np.asarray(np.cumsum(sizes)[:-1] / sizes.sum())

    def positions(self) -> Floats:
        """The values from 0 to 1, the wild ones pulled in."""
        return _positions(self.values, self.fence)

    def value_at(self, positions: Floats) -> Floats:
        return self.fence[0] + positions * (self.fence[1] - self.fence[0])

    def bands(self, wanted: int, *, by_weight: bool = False, least: int = MIN_GROUP_ROWS) -> list[Span]:
        """About `wanted` runs of bins of equal size, none with fewer than `least` rows."""
        candidates = list(range(1, self.count))
        if self.count > max(wanted, 1):
            candidates = self._round_edges(wanted, self.shares(by_weight=by_weight))
        return list(pairwise([*spaced_starts(candidates, self.rows[:-1], least), self.count]))

    def _round_edges(self, wanted: int, shares: Floats) -> list[int]:
        edges = set()
        for band in range(1, wanted):
            distance = np.abs(shares - band / wanted).round(9)  # so that round-off settles no tie
            near = np.flatnonzero(distance <= max(distance.min(), BAND_SLACK / wanted))
            edges.add(int(near[np.lexsort((distance[near], -self.steps[near]))[0]]) + 1)
        return sorted(edges)

    def band_of_bin(self, bands: list[Span]) -> Ints:
        """Each bin's band. Bins in none, and the rows without a value, get the code after the last."""
        codes = np.full(self.count + 1, len(bands), dtype=np.uint8)
        for band, (start, end) in enumerate(bands):
            codes[start:end] = band
        return codes

    def side(self, span: Span) -> Side:
        """The condition that selects exactly the rows of these bins."""
        start, end = span
        ends: list[float | None] = [None, *self.cuts.tolist(), None]
        only = float(self.lowest[start]) if self.lowest[start] == self.highest[end - 1] else UNSET
        years = not self.dates and bool(YEARS[0] <= self.fence[0] and self.fence[1] <= YEARS[1])
        return Side(
            self.name, low=ends[start], high=ends[end], only=only, dates=self.dates or UNSET, years=years or UNSET
        )


def bin_column(
    name: str, values: Floats, weight: Floats, *, dates: bool = False, least: int = 1, cut_on: Bools | slice = ALL_ROWS
) -> Bins:
    """No bin gets fewer than `least` rows. If fewer than that lack a value, they are given the median.

    The bins are about equal in the rows `cut_on`. In a sample, the rows that were added as extremes then get none of
    their own, as they would not among all rows.
    """
    ordered = np.sort(values)
    known = int(np.searchsorted(ordered, np.nan))
    if 0 < len(values) - known < least <= known:
        values = np.nan_to_num(values, nan=ordered[known // 2])
        ordered, known = np.sort(values), len(values)
    ordered = ordered[:known] if known >= least else ordered[:0]
    usual = ordered
    if not isinstance(cut_on, slice) and np.count_nonzero(ordered[1:] != ordered[:-1]) >= FINE_BINS:
        drawn = np.sort(values[cut_on & ~np.isnan(values)])
        usual = drawn if len(drawn) >= FINE_BINS else ordered
    cuts, steps = _cuts(usual, dates, least)
    starts = np.append(0, np.searchsorted(ordered, cuts))[: len(ordered)]
    ends = np.append(starts[1:], len(ordered))[: len(ordered)]
    rows = np.append(ends - starts, len(values) - len(ordered))
    fence = _fence(ordered)
    positions = _positions(values, fence)
    # NaN sorts after everything, so it lands in the bin after the last.
    codes = _codes(values, positions, np.append(cuts, np.nan)[: len(starts)], fence)
    weights = sum_by(codes, weight, len(rows))
    centres = divide(sum_by(codes, weight * positions, len(rows)), weights)[:-1]
    return Bins(
        name, values, codes, cuts, steps, ordered[starts], ordered[ends - 1], rows, weights, centres, fence, dates
    )


def _codes(values: Floats, positions: Floats, edges: Floats, fence: tuple[float, float]) -> Ints:
    """How many edges lie at or below each value.

    A search for each value is slow, so a fine grid answers for all but those that share a cell with an edge.
    """
    cells, edge_cells = _grid_cells(positions), _grid_cells(_positions(edges, fence))
    edges_in_cell = np.bincount(edge_cells, minlength=GRID_CELLS + 2)
    codes = np.where(edges_in_cell, UNDECIDED, np.cumsum(edges_in_cell)).astype(np.uint8).take(cells)
    undecided = np.flatnonzero(codes == UNDECIDED)
    codes[undecided] = np.searchsorted(edges, values[undecided], "right")
    return codes


def _grid_cells(positions: Floats) -> Ints:
    """NaN gets the cell after the last."""
    return np.fmin(positions * GRID_CELLS, GRID_CELLS + 1).astype(np.intp)


def _cuts(ordered: Floats, dates: bool, least: int) -> tuple[Floats, Floats]:
    starts, slack = _starts(ordered)
    cuts, steps = (roundest_date if dates else roundest)(ordered[starts - 1 - slack], ordered[starts + slack])
    # With ties, two cuts can enclose no row.
    below, first = np.unique(np.searchsorted(ordered, cuts), return_index=True)
    edges = spaced_starts(list(range(1, len(below) + 1)), np.diff([0, *below, len(ordered)]), least)
    kept = first[np.array(edges[1:], dtype=np.intp) - 1]
    return cuts[kept], steps[kept]


def _starts(ordered: Floats) -> tuple[Ints, Ints]:
    """Where the bins after the first start in the sorted values, and by how many rows each start may move."""
    changes = ordered[1:] != ordered[:-1]
    if np.count_nonzero(changes) < FINE_BINS:
        starts = np.flatnonzero(changes) + 1
        return starts, np.zeros_like(starts)
    marks = ordered[np.arange(FINE_BINS) * len(ordered) // FINE_BINS]
    first, after = np.searchsorted(ordered, marks), np.searchsorted(ordered, marks, "right")
    common = after - first > len(ordered) / FINE_BINS  # such a value gets a bin to itself
    edges = np.unique([*first, *after[common], len(ordered)])
    sizes = np.diff(edges)
    slack = (BIN_SLACK * np.minimum(sizes[:-1], sizes[1:])).astype(np.intp)
    fixed = np.isin(edges[1:-1], [*first[common], *after[common]])
    return edges[1:-1], np.where(fixed, 0, slack)


def spaced_starts(candidates: list[int], rows: Ints, least: int) -> list[int]:
    """0, and those of the candidate starts that leave at least `least` rows in every run."""
    below = [0, *np.cumsum(rows).tolist()]
    starts = [0]
    for start in candidates:
        if min(below[start] - below[starts[-1]], below[-1] - below[start]) >= least:
            starts.append(start)
    return starts


def _fence(ordered: Floats) -> tuple[float, float]:
    """The range of the values, short of the wild ones that would steer every fitted line."""
    if not len(ordered):
        return 0.0, 0.0
    tail = int(FENCE_TAIL * len(ordered))
    low, high = ordered[tail], ordered[-1 - tail]
    extension = FENCE_RANGES * (high - low) or np.inf
    return float(max(ordered[0], low - extension)), float(min(ordered[-1], high + extension))


def _positions(values: Floats, fence: tuple[float, float]) -> Floats:
    positions = np.clip(values, *fence)
    positions -= fence[0]
    positions /= (fence[1] - fence[0]) or 1.0
    return positions
