"""Moran's I among the nearest sites, and among ever larger patches of them; and how far a correlation reaches."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse, special

from regreport.schema.predictions import Floats, Ints, Sites
from regreport.stats.arrays import divide, sum_by
from regreport.stats.confidence import ONE_SIDED_Z
from regreport.stats.sites import distances

NEIGHBOURS = 8
MIN_SITES = 30  # at any level
_MOST_JUDGED = 25_000  # of more patches, so many are judged, each still against its true neighbours
_MOST_PAIRS = 1_000_000
_LEAST_SKEW = 0.01
_FADED = 0.1  # of the correlation between the nearest
_RINGS_PER_DOUBLING = 3


@dataclass(frozen=True)
class Patches:
    """Runs of consecutive sites. At the first level each is one site."""

    codes: Ints  # of the rows; `count` for one without coordinates
    centres: Floats
    judged: Ints  # the patches that are set against their neighbours: all, or an even sample
    nearest: Ints  # a line of neighbours for each of those

    @staticmethod
    def of(sites: Sites, count: int) -> "Patches":
        patch = (np.arange(sites.count + 1) * count // sites.count).astype(np.int32)
        centres = sites.points
        if count < sites.count:
            centres = (
                np.column_stack([sum_by(patch[:-1], axis) for axis in centres.T]) / np.bincount(patch[:-1])[:, None]
            )
        judged = np.arange(0, count, -(-count // _MOST_JUDGED))
        return Patches(patch[sites.codes], centres, judged, _nearest(centres, judged))

    @property
    def count(self) -> int:
        return len(self.centres)

    @property
    def spacing(self) -> float:
        """The usual distance to a neighbour."""
        return float(np.median(distances(self.centres[self.judged, None], self.centres[self.nearest])))

    def sums(self, values: Floats) -> Floats:
        return sum_by(self.codes, values, self.count + 1)[:-1]

    def centred_sums(self, values: Floats, weight: Floats) -> tuple[Floats, Floats]:
        """Each patch's weighted total of the values less their mean, and its weight."""
        totals, weights = self.sums(weight * values), self.sums(weight)
        totals -= weights * divide(totals.sum(), weights.sum())
        return totals, weights

    def foretold(self, values: Floats, weight: Floats, clusters: Ints | None) -> Floats:
        """For each row, the mean of the rows in the patches next to its own, but for those of its cluster."""
        units, nearest = _units(self, clusters), self._nearest_of_all.T
        totals, weights = (
            sum(sums[column] * (units[column] != units) for column in nearest)
            for sums in map(self.sums, (weight * values, weight))
        )
        return np.asarray(np.append(divide(totals, weights), 0.0)[self.codes])

    @cached_property
    def _nearest_of_all(self) -> Ints:
        return self.nearest if len(self.judged) == self.count else _nearest(self.centres, np.arange(self.count))


def levels_of(sites: Sites) -> list[Patches]:
    """Each level's patches are as large as a whole neighbourhood of the level before."""
    counts = (sites.count // NEIGHBOURS**level for level in range(sites.count.bit_length()))
    return [Patches.of(sites, count) for count in counts if count >= MIN_SITES]


def _nearest(centres: Floats, chosen: Ints) -> Ints:
    from scipy.spatial import cKDTree  # slow to import

    tree = cKDTree(centres, balanced_tree=False, compact_nodes=False)
    parts = np.array_split(chosen, -(-len(chosen) // 100_000))
    ranks = range(2, NEIGHBOURS + 2)  # the nearest is the patch itself
    return np.concatenate([tree.query(centres[part], ranks, workers=-1)[1].astype(np.int32) for part in parts])


@dataclass(frozen=True)
class Moran:
    """`explained` is the sum of squares that the neighbours' mean foretells, and `upper` its upper 95% bound."""

    value: float
    p: float
    explained: float
    upper: float


def moran(patches: Patches, values: Floats, weight: Floats, clusters: Ints | None) -> Moran | None:
    """With equal weights, Moran's (1950) I of the patches' means, with each one's neighbours weighing 1 together.

    The test is one-sided. Its moments are those under random signs, so that an uneven spread does not mislead it.
    Neighbours in one cluster are not compared, and all pairs between two clusters count as one.
    """
    totals, weights = patches.centred_sums(values, weight)
    own, units = patches.judged, _units(patches, clusters)
    apart = units[patches.nearest] != units[own, None]
    around = (weights[patches.nearest] * apart).sum(axis=1)
    parts = divide(totals[patches.nearest] * apart, around[:, None])
    products, lag = totals[own, None] * parts, parts.sum(axis=1)
    if not products.any():
        return None
    error, skew = _under_random_signs(products, np.broadcast_to(units[own, None], apart.shape), units[patches.nearest])
    covariance, spread = float(products.sum()), float(weights[own] @ lag**2)
    to_all = weights.sum() / weights[own].sum()
    return Moran(
        covariance / float(divide(totals[own] ** 2, weights[own]).sum()),
        _upper_tail(covariance / error, skew),
        float(to_all * divide(max(covariance, 0) ** 2, spread)),
        float(to_all * divide(max(covariance + ONE_SIDED_Z * error, 0) ** 2, spread)),
    )


def _under_random_signs(products: Floats, first: Ints, second: Ints) -> tuple[float, float]:
    """The standard deviation and skewness of a sum of products of two units' values, if each unit's sign is random."""
    used, ends = np.unique([first, second], return_inverse=True)
    largest = float(np.abs(products).max())
    table = sparse.csr_array((products.ravel() / largest, ends.reshape(2, -1)), shape=(len(used), len(used)))
    deviation = np.sqrt((table + table.T).power(2).sum() / 2)
    # The third moment is the trace of (T + T′)³. This form of it needs far less memory than that product.
    third = (table @ table).multiply(6 * table + 2 * table.T).sum()
    return float(largest * deviation), float(third / deviation**3)


def _upper_tail(z: float, skew: float) -> float:
    """Of a gamma distribution with this skewness. Neighbours of neighbours are neighbours, which lengthens the tail."""
    shape = 4 / max(skew, _LEAST_SKEW) ** 2
    return float(special.gammaincc(shape, max(shape + z * np.sqrt(shape), 0)))


def _units(patches: Patches, clusters: Ints | None) -> Ints:
    """Each patch's cluster, if all its rows are of one; else a number of its own."""
    own = np.arange(patches.count, dtype=np.int32)
    if clusters is None:
        return own
    lowest, highest = np.full(patches.count + 1, clusters.max()), np.zeros(patches.count + 1, dtype=clusters.dtype)
    np.minimum.at(lowest, patches.codes, clusters)
    np.maximum.at(highest, patches.codes, clusters)
    return np.where(lowest[:-1] == highest[:-1], patches.count + highest[:-1], own)


def correlation_range(patches: Patches, values: Floats, weight: Floats) -> float:
    """The distance at which the covariance of two patches has fallen to a tenth of that between neighbours."""
    totals, weights = patches.centred_sums(values, weight)
    first = patches.judged
    # Steps along the curve of every length give pairs at every distance, and many at the short ones.
    steps = np.unique(np.geomspace(1, patches.count - 1, _MOST_PAIRS // len(first)).round().astype(np.intp))
    second = (first[:, None] + steps) % patches.count
    spacing = patches.spacing
    apart = distances(patches.centres[first, None], patches.centres[second]).ravel() / spacing
    rings = np.ceil(_RINGS_PER_DOUBLING * np.log2(np.maximum(apart, 1))).astype(np.intp)
    covariance, pairs = (sum_by(rings, (each[first, None] * each[second]).ravel()) for each in (totals, weights))
    faded = (pairs > 0) & (divide(covariance, pairs) <= _FADED * divide(covariance[0], pairs[0]))
    ring = int(faded.argmax()) if faded.any() else len(faded)
    return float(spacing * 2 ** (max(ring - 0.5, 0) / _RINGS_PER_DOUBLING))
