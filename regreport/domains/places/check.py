"""`spatial`: do the errors of a row's neighbours foretell its own?"""

from dataclasses import dataclass, replace

import numpy as np

from regreport.audit import privacy
from regreport.checks.case import Case, pattern_limit
from regreport.checks.evidence import Evidence, is_real
from regreport.checks.examined import Numeric, Region
from regreport.checks.mean import corrections
from regreport.checks.skips import SAME_ERROR
from regreport.schema.findings import Detail, Skip
from regreport.schema.predictions import Floats
from regreport.settings.limits import MIN_LEVEL_ROWS
from regreport.stats import neighbours
from regreport.stats.arrays import divide, sum_by
from regreport.stats.bins import bin_column
from regreport.stats.neighbours import MIN_SITES, Patches
from regreport.stats.persistence import winsorised
from regreport.stats.units import INDEPENDENT, Dependence

_STEPS = 16  # of each coordinate, between which an area's edges may lie
_LIKE_THE_WORST = 0.25  # an area that is off the other way is named too, if it holds this much of the worst one's error
_FEW_SITES = "Needs at least {needs} different places."
_ONE_CLUSTER = "All neighbours lie in the same cluster, whose rows are expected to be alike."


@dataclass(frozen=True)
class Reach(Detail):
    distance: float  # in kilometres, or else in the unit of the coordinates
    in_kilometres: bool


def measure(levels: list[Patches], case: Case, column: None, alpha: float) -> Evidence | Skip:
    """Neighbours are sought among single places and among ever larger patches, and each look is paid for."""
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
    detail = Reach(neighbours.reach(patches, values, weight), case.data.coordinates.degrees)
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
    """That of the neighbours' mean error as one more feature. No row has helped to foretell itself."""
    bins = bin_column("", foretold, case.data.weight)
    groups = case.kept.under(INDEPENDENT).by(bins.codes, bins.count + 1)
    return corrections.gain_along(case, Numeric("", "feature", groups, bins), straight=True, with_bias=False)


def _worst_areas(case: Case) -> list[Region]:
    """The rectangle that holds the most of the error, and one apart from it that is off the other way."""
    coordinates, least, weight = case.data.coordinates, privacy.least_rows(case.settings), case.kept.weight
    assert coordinates
    axes = [
        bin_column(name, values, case.data.weight, least=least)
        for name, values in zip(coordinates.names, (coordinates.east, coordinates.north), strict=True)
    ]
    bands = [bins.bands(_STEPS) for bins in axes]
    across, up = (bins.band_of_bin(its)[bins.codes].astype(np.intp) for bins, its in zip(axes, bands, strict=True))
    shape = len(bands[0]) + 1, len(bands[1]) + 1  # the last step has the rows without a value
    cells = across * shape[1] + up
    runs = [np.transpose(np.triu_indices(steps, 1)) for steps in shape]  # each with its first step and its end
    within = [
        (run[:, :1] <= np.arange(steps)) & (np.arange(steps) < run[:, 1:])
        for run, steps in zip(runs, shape, strict=True)
    ]

    def in_rectangles(values: Floats) -> Floats:
        return np.asarray(within[0] @ sum_by(cells, values, shape[0] * shape[1]).reshape(shape) @ within[1].T)

    totals, weights, rows = map(in_rectangles, (weight * case.signal.values, weight, np.sign(weight)))
    allowed = (rows >= MIN_LEVEL_ROWS) & (rows <= np.sign(weight).sum() - MIN_LEVEL_ROWS)
    # An area must be off in itself, and not only differ from the others.
    off = totals * (totals + case.signal.mean * weights)
    held = np.where(allowed & (off > 0), divide(off, weights) / case.signal.reference, 0).round(12)
    regions: list[Region] = []
    worst = held.max()
    by_address = Dependence.of(case.data.clusters, coordinates.sites.codes)  # an area is one block of space, or a few
    while len(regions) < 2 and held.max() > _LIKE_THE_WORST * worst:
        chosen = np.unravel_index(held.argmax(), held.shape)
        (west, east), (south, north) = runs[0][chosen[0]], runs[1][chosen[1]]
        spans = (bands[0][west][0], bands[0][east - 1][1]), (bands[1][south][0], bands[1][north - 1][1])
        sides = [bins.side(span) for bins, span in zip(axes, spans, strict=True) if span != (0, bins.count)]
        regions.append(Region(sides, cells, np.outer(within[0][chosen[0]], within[1][chosen[1]]).ravel(), by_address))
        overlapping = np.outer(within[0] @ within[0][chosen[0]], within[1] @ within[1][chosen[1]])
        held = np.where(overlapping | (totals * totals[chosen] > 0), 0, held)
    return regions
