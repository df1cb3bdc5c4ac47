"""How the rows spread over each column, and the population stability index (PSI) between two reviews."""

import math
from dataclasses import dataclass, replace
from decimal import ROUND_FLOOR, Decimal

import numpy as np
from scipy import special

from regreport.schema.changes import Bins
from regreport.schema.predictions import Floats, Labels, Predictions
from regreport.settings.limits import MIN_GROUP_ROWS
from regreport.stats import parallel

Columns = dict[str, Floats | Labels]

MOST_RANGES = 10  # deciles, as is customary
MOST_LEVELS = 100
LONGEST_LABEL = 200
_EMPTY_BIN = 0.5  # the rows that an empty bin is given, since its logarithm would be infinite


@dataclass(frozen=True)
class Stability:
    """`p_value` is the chance of so large a PSI between two samples of independent rows from one population."""

    psi: float
    p_value: float


def columns_of(data: Predictions, actual: str) -> Columns:
    predictions = {forecast.name: forecast.centre for forecast in data.forecasts}
    numbers: dict[str, Floats] = {**predictions, actual: data.actual, **data.features}
    even = data.evenly_drawn  # a sample as a whole has too many rows of small levels
    segments = {name: replace(labels, codes=labels.codes[even]) for name, labels in data.segments.items()}
    return {**{name: values[even] for name, values in numbers.items()}, **segments}


def describe(columns: Columns, rows: int) -> dict[str, Bins]:
    """No bin has fewer than MIN_GROUP_ROWS rows, and edges are rounded, so no row can be told from these."""
    described = parallel.each(_bins, columns.values(), rows)
    return {name: bins for name, bins in zip(columns, described, strict=True) if bins.rows}


def _bins(column: Floats | Labels) -> Bins:
    return _levels(column) if isinstance(column, Labels) else _ranges(column)


def _levels(labels: Labels) -> Bins:
    rows = np.bincount(labels.codes, minlength=len(labels.names))
    common = [
        code
        for code in np.flatnonzero(rows >= MIN_GROUP_ROWS).tolist()
        if code != labels.pooled and len(labels.names[code]) <= LONGEST_LABEL
    ]
    kept = sorted(common, key=lambda code: (-rows[code], labels.names[code]))[:MOST_LEVELS]
    return Bins(len(labels.codes), rows[kept].tolist(), levels=[labels.names[code] for code in kept])


def _ranges(values: Floats) -> Bins:
    ordered = np.sort(values)
    ordered = ordered[: np.searchsorted(ordered, np.nan)]
    if len(ordered) < 2 * MIN_GROUP_ROWS:
        return Bins(len(values), [])
    edges, starts = [], [0]
    for edge in _round_edges(ordered):
        start = int(np.searchsorted(ordered, edge))
        if min(start - starts[-1], len(ordered) - start) >= MIN_GROUP_ROWS:
            edges.append(edge)
            starts.append(start)
    return Bins(len(values), np.diff([*starts, len(ordered)]).tolist(), edges)


def _round_edges(ordered: Floats) -> list[float]:
    """Near the deciles. A value that fills a decile, as 0 often does, gets a range of its own."""
    ranges = min(MOST_RANGES, len(ordered) // MIN_GROUP_ROWS)
    deciles = ordered[np.arange(1, ranges) * len(ordered) // ranges]
    first, after = np.searchsorted(ordered, deciles), np.searchsorted(ordered, deciles, "right")
    filled = (after - first >= len(ordered) / ranges) & (after < len(ordered))
    cuts = np.union1d(deciles, ordered[after[filled]])
    cuts = cuts[cuts > ordered[0]]
    gaps = np.minimum(np.diff(cuts, prepend=ordered[0]), np.diff(cuts, append=np.inf))
    return [_rounded_down(cut, gap) for cut, gap in zip(cuts.tolist(), gaps.tolist(), strict=True)]


def _rounded_down(value: float, gap: float) -> float:
    """By less than a tenth of the gap to the nearest cut."""
    step = Decimal(1).scaleb(math.floor(math.log10(gap)) - 1)
    return float(Decimal(repr(value)).quantize(step, ROUND_FLOOR))


def stability(before: Bins, column: Floats | Labels) -> Stability | None:
    """PSI over the earlier review's bins and one for all other rows. None if those bins do not fit the column."""
    if not _is_plausible(before) or isinstance(column, Labels) != (before.levels is not None):
        return None
    if isinstance(column, Labels):
        counts = dict(zip(column.names, np.bincount(column.codes, minlength=len(column.names)).tolist(), strict=True))
        # Where small levels are pooled, one that is absent may be among them.
        pairs = [
            (rows, counts.get(level, 0))
            for level, rows in zip(before.levels or [], before.rows, strict=True)
            if level in counts or column.pooled is None
        ]
        total = len(column.codes)
    else:
        at_least = [np.count_nonzero(column >= edge) for edge in (-np.inf, *before.edges)]
        pairs = list(zip(before.rows, (-np.diff([*at_least, 0])).tolist(), strict=True))
        total = len(column)
    pairs.append((before.total - sum(old for old, _ in pairs), total - sum(new for _, new in pairs)))
    table = np.maximum(np.array([pair for pair in pairs if any(pair)], dtype=np.float64), _EMPTY_BIN)
    old, new = (table / table.sum(axis=0)).T
    psi = float(((new - old) * np.log(new / old)).sum())
    if len(table) == 1:
        return Stability(psi, 1.0)
    # PSI is the Jeffreys divergence, which in large samples is this multiple of a chi-squared variable.
    return Stability(psi, float(special.chdtrc(len(table) - 1, psi / (1 / before.total + 1 / total))))


def _is_plausible(bins: Bins) -> bool:
    """The earlier report is untrusted."""
    count = len(bins.edges) + 1 if bins.levels is None else len(bins.levels)
    distinct = bins.edges == sorted(set(bins.edges)) and len(set(bins.levels or [])) == len(bins.levels or [])
    if not distinct or not 0 < len(bins.rows) == count <= MOST_LEVELS:
        return False
    return min(bins.rows) > 0 and sum(bins.rows) <= bins.total < 2**53
