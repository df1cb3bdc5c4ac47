"""`spatial`: do the errors of a row's neighbours foretell its own?"""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from regreport.audit import privacy
from regreport.checks.case import Case, pattern_limit
from regreport.checks.evidence import Evidence, is_real
from regreport.checks.examined import Numeric, Region
from regreport.checks.mean import corrections
from regreport.checks.skips import SAME_ERROR
from regreport.schema.checks import Side
from regreport.schema.findings import Detail, Skip
from regreport.schema.predictions import Bools, Floats, Ints
from regreport.settings.limits import MIN_LEVEL_ROWS
from regreport.stats import neighbours
from regreport.stats.arrays import divide, sum_by
from regreport.stats.bins import Bins, bin_column
from regreport.stats.neighbours import MIN_SITES, Patches
from regreport.stats.persistence import winsorised
from regreport.stats.units import INDEPENDENT, Dependence

_STEPS = 16  # of each coordinate, between which an area's edges may lie
_LIKE_THE_WORST = 0.25  # an area that is off the other way is named too, if it holds this much of the worst one's error
_FEW_SITES = "Needs at least {needs} different places."
_ONE_CLUSTER = "All neighbours lie in the same cluster, whose rows are expected to be alike."


@dataclass(frozen=True)
class CorrelationRange(Detail):
    """How far apart two places can be and still have like errors."""

    distance: float  # in kilometres, or else in the unit of the coordinates
    in_kilometres: bool


def measure(levels: list[Patches], case: Case, column: None, alpha: float) -> Evidence | Skip:
    """Neighbours are sought among single places and among ever larger patches, with Bonferroni's correction."""
    if case.flat or not levels:
        return case.flat or Skip(_FEW_SITES, MIN_SITES)
    weight, clusters = case.kept.weight, case.data.clusters
    values = winsorised(case.signal.values, weight)
    if not values.any():
        return Skip(SAME_ERROR)
    tested = [(patches, found) for patches in levels if (found := neighbours.moran(patches, values, weight, clusters))]
    if not tested:
        return Skip(_ONE_CLUSTER if clusters is not None else SAME_ERROR)
    patches, best = max(tested, key=lambda pair: (pair[1].p * len(tested) < alpha, pair[1].explained))
    limit, total = pattern_limit(case), case.signal.reference
    share, upper = best.explained / total, max(found.upper for _, found in tested) / total
    evidence = Evidence(
        min(1.0, best.p * len(tested)), min(share, 1), share / limit, min(upper, 1), upper / limit, share
    )
    if not is_real(evidence, alpha):
        return evidence
    assert case.data.coordinates
    detail = CorrelationRange(neighbours.correlation_range(patches, values, weight), case.data.coordinates.degrees)
    evidence = replace(evidence, detail=detail, regions=_worst_areas(case))
    if case.slopes and case.slopes.has_many_ties:  # they were evened out along the columns only
        inside = case.kept.weighted(corrections.codes_of(evidence.regions[:1]) > 0) if evidence.regions else case.kept
        off = inside.under(INDEPENDENT).average(case.slopes.nearest_zero(inside)).p_value()[0]
        evidence = replace(evidence, p=max(evidence.p or 0, float(off)))
    if evidence.size < 1 or not is_real(evidence, alpha):
        return evidence
    foretold = patches.foretold(values, weight, clusters)
    slope = divide((weight * foretold) @ case.signal.values, (weight * foretold) @ foretold)
    return replace(evidence, fitted=slope * foretold, gain=_gain(case, foretold))


def _gain(case: Case, foretold: Floats) -> float:
    """The gain from the neighbours' mean error as one more feature. No row has helped to foretell itself."""
    bins = bin_column("", foretold, case.data.weight)
    groups = case.kept.under(INDEPENDENT).by(bins.codes, bins.count + 1)
    return corrections.gain_along(case, Numeric("", "feature", groups, bins), straight=True, with_bias=False)


def _worst_areas(case: Case) -> list[Region]:
    """The rectangle that holds the most of the error, and one apart from it that is off the other way.

    Unlike `pocket`, this does not discount what each coordinate explains alone: a whole strip may be the worst area.
    """
    coordinates, least, weight = case.data.coordinates, privacy.least_rows(case.settings), case.kept.weight
    assert coordinates
    (across, east, east_sides), (up, north, north_sides) = (
        _ranges(bin_column(name, values, case.data.weight, least=least))
        for name, values in zip(coordinates.names, (coordinates.east, coordinates.north), strict=True)
    )
    shape = east.shape[1], north.shape[1]
    cells = across.astype(np.int16) * shape[1] + up
    totals, weights, rows = (
        east @ sum_by(cells, values, shape[0] * shape[1]).reshape(shape) @ north.T
        for values in (weight * case.signal.values, weight, np.sign(weight))
    )
    allowed = (rows >= MIN_LEVEL_ROWS) & (rows <= rows.max() - MIN_LEVEL_ROWS)
    # An area must be off in itself, and not only differ from the others.
    off = totals * (totals + case.signal.mean * weights)
    shares = np.where(allowed, divide(off, weights) / case.signal.reference, 0).round(12)
    by_address = Dependence.of(case.data.clusters, coordinates.sites.codes)  # an area is one block of space, or a few
    regions, least_share = list[Region](), _LIKE_THE_WORST * shares.max()
    while len(regions) < 2 and shares.max() > least_share:
        i, j = np.unravel_index(shares.argmax(), shares.shape)
        regions.append(Region(east_sides[i] + north_sides[j], cells, np.outer(east[i], north[j]).ravel(), by_address))
        overlapping = np.outer(east @ east[i], north @ north[j])
        shares[overlapping | (totals * totals[i, j] > 0)] = 0
    return regions


def _ranges(bins: Bins) -> tuple[Ints, Bools, list[list[Side]]]:
    """Each row's step along a coordinate; and for every run of steps, the steps in it and its condition, if any."""
    bands = bins.bands(_STEPS)
    steps, runs = np.arange(len(bands) + 1), list(combinations(range(len(bands) + 1), 2))
    spans = [(bands[first][0], bands[end - 1][1]) for first, end in runs]
    return (
        bins.band_of_bin(bands)[bins.codes],  # the last step has the rows without a value, and is in no run
        np.array([(first <= steps) & (steps < end) for first, end in runs]),
        [[] if span == (0, bins.count) else [bins.side(span)] for span in spans],
    )
