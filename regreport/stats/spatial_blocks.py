"""Blocks of space that can be treated as independent.

As for time, no test decides: the blocks grow smoothly with what neighbours share, from one address up.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from regreport.schema.predictions import Coordinates, Floats, Ints, Sites
from regreport.stats.arrays import sum_by
from regreport.stats.persistence import MIN_BLOCKS, MOST_INFLATION, winsorised
from regreport.stats.units import Dependence

BLOCK_PER_AREA = 4  # a block holds this many times the sites that share an error
MOST_BLOCKS = 1000  # more would cost time, and make no interval surer
BORDER = 0.5  # the mean step east between two sites that share an error, as a share of the side of their area


@dataclass(frozen=True)
class Sharing:
    """`factor` multiplies the variance of a total. It comes from errors that are shared among `area` sites."""

    factor: float = 1.0
    area: float = 0.0

    @property
    def block(self) -> float:
        return 1 + BLOCK_PER_AREA * self.area * min(self.factor - 1, 1)

    def inflation(self, block: float) -> float:
        """That factor over the one which blocks of so many sites show, since they miss the pairs across a border."""
        return self.factor / (1 + (self.factor - 1) * _within(self.area, block))


def allow_for_space(
    dependence: Dependence,
    places: Coordinates | None,
    weight: Floats,
    series: Iterable[Floats],
    fewest: int = MIN_BLOCKS,
) -> Dependence:
    """The dependence, with blocks that are large enough for the most widely shared of the series."""
    if places is None or (sites := places.sites).count < MIN_BLOCKS:
        return dependence
    shared = [sharing(sites, weight, values) for values in series]
    count = max(min(fewest, sites.count), sites.count // round(max(each.block for each in shared)))
    count = min(count, MOST_BLOCKS)
    inflation = min(max(each.inflation(sites.count / count) for each in shared), MOST_INFLATION)
    unplaced = sites.codes == sites.count
    blocks: Ints = sites.codes.astype(np.int64) * count // sites.count
    blocks[unplaced] = count + np.arange(unplaced.sum())
    clusters, periods = (units.codes if units else None for units in (dependence.clusters, dependence.blocks))
    inflation = max(inflation, dependence.inflation)
    if count + unplaced.sum() == len(weight):  # every row is a block
        return Dependence(dependence.clusters, dependence.blocks, dependence.cells, inflation)
    if periods is None:
        return Dependence.of(clusters, blocks, inflation)
    return Dependence.of(blocks if clusters is None else _whole_clusters(blocks, clusters), periods, inflation)


def sharing(sites: Sites, weight: Floats, values: Floats) -> Sharing:
    """From the variance of the totals of ever longer runs of sites, for as long as it grows."""
    totals = sum_by(sites.codes, weight * winsorised(values, weight), sites.count + 1)[:-1]
    if not totals.any():
        return Sharing()
    totals = totals / np.abs(totals).max()
    running, alone = np.append(0, np.cumsum(totals - totals.mean())), totals @ totals / len(totals)
    factors, length = [1.0], 2
    while length <= len(totals) / MIN_BLOCKS:
        runs = running[length:] - running[:-length]
        factor = runs @ runs / len(runs) / (length * (1 - length / len(totals)) * alone)
        if factor <= factors[-1]:
            break
        factors.append(float(factor))
        length *= 2
    if len(factors) == 1:
        return Sharing()
    # While runs are smaller than the area, each further site adds the correlation of close neighbours.
    closest = max((factor - 1) / (2**step - 1) for step, factor in enumerate(factors) if step)
    longest, area = length / 2, (factors[-1] - 1) / closest
    factor = 1 + (factors[-1] - 1) / _within(area, longest)
    return Sharing(factor, (factor - 1) / closest)


def _within(area: float, block: float) -> float:
    """The share of the covariance that falls within square blocks."""
    return float(1 / (1 + BORDER * np.sqrt(area / block)) ** 2)


def _whole_clusters(blocks: Ints, clusters: Ints) -> Ints:
    """Variances allow for two groupings, so beside blocks of time each cluster joins the first block that it is in."""
    first = np.full(int(clusters.max()) + 1, blocks.max())
    np.minimum.at(first, clusters, blocks)
    return np.unique(first, return_inverse=True)[1][clusters]
