"""Weighted estimates with standard errors, for all rows at once or for every group of them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from regreport.schema.predictions import Bools, Floats, Ints
from regreport.stats import variance
from regreport.stats.arrays import divide
from regreport.stats.confidence import ALPHA
from regreport.stats.estimates import Estimate, Scores
from regreport.stats.quantiles import Sorted
from regreport.stats.sums import Layout, Sums, Weights, weigh
from regreport.stats.units import INDEPENDENT, Dependence

LEAST_UNITS = 1.5  # for a standard error; two unevenly weighted rows count as fewer than two
MOST_SKEW = 1.0  # beyond this, the corrections for skew are no longer monotone
_NEARLY_NONE = 1e-9  # a weighted count that is zero but for round-off


@dataclass(frozen=True)
class Groups:
    """Rows in groups, with their weights summed. `units` is each group's effective number of independent units."""

    layout: Layout
    weights: Weights
    units: Floats

    @staticmethod
    def of(weight: Floats, dependence: Dependence = INDEPENDENT, codes: Ints | None = None, count: int = 1) -> "Groups":
        layout = Layout(weight, dependence, codes, count)
        weights = Weights.of(layout)
        return Groups(layout, weights, variance.effective_units(weights))

    def by(self, codes: Ints, count: int) -> "Groups":
        return Groups.of(self.weight, self.dependence, codes, count)

    def weighted(self, factor: Floats | Bools) -> "Groups":
        """The same groups with each weight multiplied; a mask so keeps only its rows."""
        return Groups.of(self.weight * factor, self.dependence, self.codes, self.count)

    def under(self, dependence: Dependence) -> "Groups":
        return Groups.of(self.weight, dependence, self.codes, self.count)

    @property
    def weight(self) -> Floats:
        return self.layout.weight

    @property
    def dependence(self) -> Dependence:
        return self.layout.dependence

    @property
    def codes(self) -> Ints | None:
        return self.layout.codes

    @property
    def count(self) -> int:
        return self.layout.count

    @property
    def total(self) -> Floats:
        return self.weights.total

    @property
    def rows(self) -> Ints:
        return self.weights.rows

    @property
    def df(self) -> Floats:
        return _df(self.units)

    def sums(self, values: Floats) -> Sums:
        return Sums.of(values, self.layout, self.weights)

    def tally(self, rows: Bools) -> Ints:
        """How many of the marked rows each group has."""
        rows = rows & (self.weight > 0)
        if self.codes is None:
            return np.array([np.count_nonzero(rows)])
        return np.bincount(self.codes[rows], None, self.count)

    def mean(self, values: Floats) -> Floats:
        if self.codes is None:
            return divide(self.weight @ values, self.total)
        return divide(self.layout.add_up(weigh(values, self.layout, self.weights)), self.total)

    def per_row(self, values: Floats) -> Floats:
        """Each row's group's value, in a shape that broadcasts against rows."""
        return values if self.codes is None else values.take(self.codes)

    def estimate(self, value: Floats, influence: Floats, *, skewed: bool = False) -> Estimate:
        """The delta method: the estimate's error is about the weighted mean of the rows' influence."""
        sums = self.sums(influence)
        estimate = estimate_from(value, sums, self.units)
        if not skewed:
            return estimate
        if self.dependence.clusters is not None:
            return with_skew(estimate, sums, cubes_by_cluster(sums))
        terms = weigh(influence, self.layout, self.weights)
        return with_skew(estimate, sums, self.layout.add_up(terms * terms * terms))

    def average(self, values: Floats, *, skewed: bool = False) -> Estimate:
        mean = self.mean(values)
        return self.estimate(mean, values - self.per_row(mean), skewed=skewed)

    def ratio(self, top: Floats, bottom: Floats) -> Estimate:
        """The ratio of two means."""
        scale = self.mean(bottom)
        value = divide(self.mean(top), scale)
        excess, shares = self.sums(top - self.per_row(value) * bottom), as_weights(self.sums(np.abs(bottom)))
        return ratio_from(value, excess, self.total * np.abs(scale), shares, self.units)

    def share(self, hits: Bools | Floats, alpha: float = ALPHA) -> tuple[Floats, Floats]:
        """The share of hits, and the independent trials that it is worth at this level."""
        values = hits.astype(np.float64)
        if self.dependence.groupings:
            estimate = self.average(values)
        else:  # the error is binomial, and needs no sums
            estimate = Estimate(self.mean(values), np.full(self.count, np.nan), self.df)
        return share_from(estimate, self.weights, self.units, alpha)

    def proportion(self, hits: Bools | Floats) -> Scores:
        return clopper_pearson(*self.share(hits))

    def members(self) -> Iterator[Ints | slice]:
        """The rows of each group in turn."""
        counted = self.weight > 0
        if self.codes is None:
            yield slice(None) if counted.all() else np.flatnonzero(counted)
            return
        keys = np.where(counted, self.codes, self.count).astype(np.min_scalar_type(self.count))
        yield from np.split(np.argsort(keys, kind="stable"), np.cumsum(self.rows))[:-1]

    def sorted(self, values: Floats) -> list[Sorted]:
        """Each group's values. An empty group has a single zero."""
        return [
            Sorted(values[rows], self.weight[rows]) if size else Sorted(np.zeros(1))
            for rows, size in zip(self.members(), self.rows, strict=True)
        ]

    def median(self, values: Floats) -> Scores:
        return self.quantile(values, 0.5)

    def quantile(self, values: Floats, level: Floats | float) -> Scores:
        """Woodruff's (1952) interval: that of the share below the quantile, read off the sorted values."""
        ordered, levels = self.sorted(values), np.broadcast_to(level, self.count)
        middle = np.array([group.at(own) for group, own in zip(ordered, levels, strict=True)])
        error = self.average(np.sign(values - self.per_row(middle)) / 2).error
        rows = variance.effective_rows(self.weights)
        binomial = divide(np.sqrt(levels * (1 - levels)), np.sqrt(rows))
        margin = special.stdtrit(self.df, 1 - ALPHA / 2) * np.maximum(error, binomial)
        # Five rows all lie on one side of the median too often for even their whole range to be an interval.
        enough = levels**rows + (1 - levels) ** rows <= ALPHA
        ends = np.full((self.count, 2), np.nan)
        for group in np.flatnonzero(enough & np.isfinite(margin)):
            ends[group] = ordered[group].at([levels[group] - margin[group], levels[group] + margin[group]])
        return Scores(middle, *ends.T)


def estimate_from(value: Floats, influence: Sums, units: Floats) -> Estimate:
    """This and the functions below finish from sums alone, whether of rows in memory or added up over parts."""
    return Estimate(value, standard_error(variance.of_totals(influence), influence.weights.total, units), _df(units))


def with_skew(estimate: Estimate, influence: Sums, cubes: Floats) -> Estimate:
    skew = divide(cubes, variance.of_totals(influence) ** 1.5)
    return replace(estimate, skew=np.clip(skew, -MOST_SKEW, MOST_SKEW))


def cubes_by_cluster(influence: Sums) -> Floats:
    """A cluster's rows are in the tail together."""
    return np.asarray(influence.by_unit[0].power(3).sum(axis=0))


def as_weights(divisors: Sums) -> Weights:
    return replace(divisors.weights, total=divisors.total, squares=divisors.squares, by_unit=divisors.by_unit)


def ratio_from(value: Floats, excess: Sums, divisor: Floats, shares: Weights, units: Floats) -> Estimate:
    """A unit that holds most of the divisor sets the ratio, and so shows no error of its own.

    Units are therefore counted by their `shares` of the divisor, if that makes them fewer.
    """
    units = np.minimum(units, variance.effective_units(shares))
    return Estimate(value, standard_error(variance.of_totals(excess), divisor, units), _df(units))


def share_from(estimate: Estimate, weights: Weights, units: Floats, alpha: float = ALPHA) -> tuple[Floats, Floats]:
    """The share, and the independent trials that it is worth (Korn and Graubard, 1998)."""
    share = np.minimum(estimate.value, 1)
    if not weights.by_unit:
        return share, units / weights.inflation
    binomial = share * (1 - share)
    trials = np.where(binomial > _NEARLY_NONE, divide(binomial, estimate.error**2, np.inf), units)
    trials = trials * (special.ndtri(alpha / 2) / special.stdtrit(estimate.df, alpha / 2)) ** 2
    return share, np.clip(np.nan_to_num(trials, nan=1.0), 1, np.maximum(variance.effective_rows(weights), 1))


def clopper_pearson(share: Floats, trials: Floats) -> Scores:
    """A share with its interval (Clopper and Pearson, 1934)."""
    yes, no = share * trials, (1 - share) * trials
    low = special.betaincinv(np.maximum(yes, _NEARLY_NONE), no + 1, ALPHA / 2)
    high = special.betaincinv(yes + 1, np.maximum(no, _NEARLY_NONE), 1 - ALPHA / 2)
    return Scores(share, np.where(yes > _NEARLY_NONE, low, 0), np.where(no > _NEARLY_NONE, high, 1))


def _df(units: Floats) -> Floats:
    return np.maximum(units - 1, 1)


def standard_error(spread: Floats, total: Floats, units: Floats) -> Floats:
    """Of a sum with the variance `spread`, over `total`, with Bessel's correction; NaN with too few units."""
    spare = np.where(units >= LEAST_UNITS, units - 1, np.nan)
    return divide(np.sqrt(spread * units / spare), total, np.nan)
