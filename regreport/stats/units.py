"""The units of evidence: rows, or else clusters and blocks of time."""

from dataclasses import dataclass

import numpy as np

from regreport.schema.predictions import Floats, Ints, Time
from regreport.stats.arrays import sum_by


@dataclass(frozen=True)
class Units:
    """Row i belongs to the unit `codes[i]`, one of `count`."""

    codes: Ints
    count: int

    @staticmethod
    def of(codes: Ints) -> "Units":
        return Units(codes.astype(np.int32, copy=False), int(codes.max()) + 1)  # sparse tables take the codes' width


@dataclass(frozen=True)
class Dependence:
    """Rows are independent unless they share a cluster or a block.

    With both, `cells` are their intersections. `inflation` multiplies variances, to make up for the correlation that
    crosses from one block into the next.
    """

    clusters: Units | None = None
    blocks: Units | None = None
    cells: Units | None = None
    inflation: float = 1.0

    @staticmethod
    def of(clusters: Ints | None, blocks: Ints | None = None, inflation: float = 1.0) -> "Dependence":
        cells = None
        if clusters is not None and blocks is not None:
            pairs = clusters.astype(np.int64) * (int(blocks.max()) + 1) + blocks
            cells = np.unique(pairs, return_inverse=True)[1]
        by_cluster, by_block, by_cell = (
            None if codes is None else Units.of(codes) for codes in (clusters, blocks, cells)
        )
        return Dependence(by_cluster, by_block, by_cell, inflation)

    def take(self, rows: Ints) -> "Dependence":
        """For some of the rows."""
        clusters, blocks, cells = (
            units and Units(units.codes[rows], units.count) for units in (self.clusters, self.blocks, self.cells)
        )
        return Dependence(clusters, blocks, cells, self.inflation)

    def without_clusters(self) -> "Dependence":
        return Dependence(None, self.blocks, None, self.inflation)

    def without_time(self) -> "Dependence":
        return Dependence(self.clusters)

    @property
    def groupings(self) -> list[Units]:
        return [units for units in (self.clusters, self.blocks) if units is not None]

    @property
    def partitions(self) -> list[Units]:
        """The groupings, and then their cells if there are two."""
        return [units for units in (self.clusters, self.blocks, self.cells) if units is not None]


INDEPENDENT = Dependence()


@dataclass(frozen=True)
class Periods:
    """Each row's rank among the distinct times. Rows without a time get the code `count`."""

    codes: Ints
    times: Floats

    @staticmethod
    def of(time: Time) -> "Periods":
        distinct, codes = np.unique(time.values, return_inverse=True)
        return Periods(codes, distinct[np.isfinite(distinct)])

    @property
    def count(self) -> int:
        return len(self.times)

    def sums(self, values: Floats) -> Floats:
        return sum_by(self.codes, values, self.count + 1)[:-1]
