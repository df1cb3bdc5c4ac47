"""The columns that checks run along."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from regreport.schema.checks import Side
from regreport.schema.findings import Role
from regreport.schema.predictions import MISSING_LABEL, Bools, Ints, Labels, Predictions
from regreport.settings.limits import MIN_LEVEL_ROWS
from regreport.stats import parallel
from regreport.stats.bins import Bins, Span, bin_column
from regreport.stats.groups import Groups
from regreport.stats.units import Dependence, Periods


@dataclass(frozen=True)
class Region:
    """The rows whose code is one of the `members`, and the conditions that select the same rows."""

    where: list[Side]
    codes: Ints | None = None  # without codes, all rows
    members: Bools | None = None
    dependence: Dependence | None = None  # of its rows, if not that of the check

    def rows(self) -> Bools | None:
        if self.codes is None or self.members is None:
            return None
        return self.members.take(self.codes)


@dataclass(frozen=True, eq=False)
class Numeric:
    """The prediction, a feature or the time. `groups` are its bins."""

    name: str
    role: Role
    groups: Groups
    bins: Bins

    @property
    def codes(self) -> Ints:
        return self.bins.codes

    def region(self, span: Span) -> Region:
        return Region([self.bins.side(span)], self.codes, self.bins.band_of_bin([span]) == 0)


@dataclass(frozen=True, eq=False)
class Grouped:
    """A segment, or whether a feature has a value. `groups` are its levels."""

    name: str
    role: Role
    groups: Groups
    labels: Labels

    @property
    def codes(self) -> Ints:
        return self.labels.codes

    def region(self, level: int) -> Region:
        side = Side(self.name, levels=[self.labels.names[level]])
        if self.role == "gaps" and self.labels.names[level] != MISSING_LABEL:
            side = Side(self.name, low=None, high=None)
        return Region([side], self.codes, np.arange(self.groups.count) == level)


Column: TypeAlias = Numeric | Grouped


@dataclass(frozen=True)
class Examined:
    """The columns that all models share, binned once. No bin has fewer than `least` rows."""

    features: list[Bins]
    gaps: dict[str, Labels]  # missing or not, for each feature with enough rows of both
    time: Bins | None
    periods: Periods | None
    least: int

    @staticmethod
    def of(data: Predictions, least: int) -> "Examined":
        def binned(name: str) -> Bins:
            return bin_column(name, data.features[name], data.weight, least=least, cut_on=data.evenly_drawn)

        features = parallel.each(binned, data.features, len(data))
        gaps = {
            bins.name: Labels((bins.codes == bins.count).astype(np.uint8), ["present", MISSING_LABEL])
            for bins in features
            if min(bins.missing, bins.known) >= MIN_LEVEL_ROWS
        }
        if data.time is None:
            return Examined(features, gaps, None, None, least)
        time = bin_column(data.time.name, data.time.values, data.weight, dates=data.time.dates, least=least)
        return Examined(features, gaps, time, Periods.of(data.time), least)
