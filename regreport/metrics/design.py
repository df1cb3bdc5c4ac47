"""How the rows depend on one another by the design of the study, as overlapping forecasts do."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from regreport.schema.predictions import Bools, Floats, Ints, Labels, Predictions
from regreport.stats.groups import Groups
from regreport.stats.persistence import allow_for_time
from regreport.stats.spatial_blocks import allow_for_space
from regreport.stats.units import Dependence, Periods

FEW_SERIES = 8  # fewer series over time are taken as given, not as a sample of series


@dataclass(frozen=True)
class Design:
    """Rows that are related only by their clusters, times and places. A domain may know more, in a subclass."""

    data: Predictions

    @property
    def series(self) -> Labels | None:
        """If the rows are forecasts of series."""
        return None

    @property
    def horizon(self) -> Ints | None:
        """Each row's steps ahead."""
        return None

    @property
    def overlaps(self) -> bool:
        """Whether forecasts reach several steps ahead, so that even a right model's errors share shocks."""
        return self.horizon is not None and bool(self.horizon.max() > 1)

    def windows(self) -> float:
        """How many of the longest forecast windows the rows span."""
        return np.inf

    def separate_rows(self) -> Bools | None:
        """Rows whose windows do not overlap; None if none do."""
        return None

    def within_series(self) -> Dependence | None:
        """The independent units within one series, if they are not its periods."""
        return None

    def growth(self, errors: Floats) -> Floats:
        """The usual size of each row's error at its horizon, with a mean of 1."""
        return np.broadcast_to(1.0, len(errors))

    def units(self, periods: Periods | None) -> tuple[Periods | None, Ints | None]:
        """The periods and the clusters that a metric's interval rests on."""
        return periods, self.data.clusters

    def note_on_periods(self, periods: Periods | None) -> str | None:
        """A sentence, if `units` gives other periods than these."""
        return None

    def groups(self, values: Iterable[Floats], periods: Periods | None = None) -> Groups:
        """All rows, with their clusters, and with blocks of time and space as large as these values are shared."""
        if periods is None and self.data.time:
            periods = Periods.of(self.data.time)
        values = list(values)
        in_time = allow_for_time(*self.units(periods), self.data.weight, values)
        return Groups.of(self.data.weight, allow_for_space(in_time, self.data.coordinates, self.data.weight, values))
