"""A model's predictive distributions beside the actuals: their scores, and the factor that would mend their spread."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import special

from regreport.schema.checks import Metric
from regreport.schema.predictions import Draws, Floats, Forecast, Ints, Rescaled
from regreport.stats.arrays import divide
from regreport.stats.draws import POWERS, at_factor
from regreport.stats.estimates import Estimate
from regreport.stats.groups import Groups
from regreport.stats.pit import Pit

MANY_TIES = 0.02  # the chance that a draw equals the actual, from which stretching the draws would make no sense
HALVINGS = 6  # of the range of factors, to a step in which a straight line will do


@dataclass(frozen=True)
class Normal:
    """`error` and `sd` are those of the logarithm, if it has a `centre`."""

    error: Floats
    sd: Floats
    centre: Floats | None = None

    @cached_property
    def pit(self) -> Pit:
        return Pit.of_normal(self.error, self.sd)

    @property
    def has_ties(self) -> bool:
        return self.pit.low is not self.pit.high

    @property
    def implied_squares(self) -> Floats:
        """The squared error that each row expects."""
        return self.sd**2

    def take(self, rows: Ints) -> "Normal":
        return Normal(self.error[rows], self.sd[rows], None if self.centre is None else self.centre[rows])

    def surprise(self, factor: float) -> Floats:
        return 2 * Pit.of_normal(self.error, factor * self.sd).extremity()

    def fair_crps(self, factor: float = 1.0) -> Floats:
        """Gneiting and others (2005), and for the lognormal Baran and Lerch (2015). An sd of 0 leaves |e|."""
        sd = factor * self.sd
        with np.errstate(over="ignore", invalid="ignore"):
            z = divide(self.error, sd)
            if self.centre is None:
                density = np.exp(-z * z / 2) / np.sqrt(2 * np.pi)
                scores = self.error * (2 * special.ndtr(z) - 1) + sd * (2 * density - 1 / np.sqrt(np.pi))
                return np.where(sd > 0, scores, np.abs(self.error))
            below = 2 * np.exp(sd * sd / 2) * (special.ndtr(z - sd) - special.ndtr(-sd / np.sqrt(2)))
            scores = np.maximum(np.exp(self.error) * (2 * special.ndtr(z) - 1) - below, 0)
            return self.centre * np.where(sd > 0, scores, np.abs(np.expm1(self.error)))

    crps = fair_crps  # they differ only for draws

    def log_score(self) -> Floats:
        """Of the actual itself, also where its logarithm is what is normal."""
        with np.errstate(all="ignore"):
            scores = (self.error / self.sd) ** 2 / 2 + np.log(self.sd) + np.log(2 * np.pi) / 2
        return np.asarray(scores if self.centre is None else scores + self.error + np.log(self.centre))


@dataclass(frozen=True)
class Ensemble:
    draws: Draws
    has_ties: bool

    @property
    def error(self) -> Floats:
        return self.draws.error

    @property
    def sd(self) -> Floats:
        return self.draws.sd

    @cached_property
    def pit(self) -> Pit:
        return Pit.of_ranks(self.draws.below, self.draws.tied, self.draws.count)

    @property
    def implied_squares(self) -> Floats:
        """The mean of the draws has an error of its own (Fortin and others, 2014)."""
        return self.sd**2 * (1 + 1 / self.draws.count)

    def take(self, rows: Ints) -> "Ensemble":
        columns = {name: values[rows] for name, values in vars(self.draws).items() if isinstance(values, np.ndarray)}
        rescaled = Rescaled(self.draws.rescaled.extremity[rows], self.draws.rescaled.growth[rows])
        return replace(self, draws=Draws(**columns, intervals={}, rescaled=rescaled))

    def pooled_squares(self, factor: float) -> tuple[Floats, Floats]:
        """What the actual adds to the draws' sum of squares, once its error is divided by a factor; and the whole."""
        count = self.draws.count
        added = count / (count + 1) * (self.error / factor) ** 2
        return added, added + (count - 1) * self.sd**2

    def surprise(self, factor: float) -> Floats:
        """By rank. Stretching would part every tie, so counts go by the actual's share of the sum of squares."""
        if not self.has_ties:
            return 2 * at_factor(self.draws.rescaled.extremity, factor)
        added, whole = self.pooled_squares(factor)
        return divide(self.draws.count * added, whole, 1.0)

    def fair_crps(self, factor: float = 1.0) -> Floats:
        """Ferro (2014)."""
        growth = 1.0 if factor == 1 else np.exp(at_factor(self.draws.rescaled.growth, factor))
        return np.maximum(self.draws.distance * growth - factor * self.draws.dispersion / 2, 0)

    def crps(self) -> Floats:
        return self.draws.distance - self.draws.dispersion * (1 - 1 / self.draws.count) / 2


# `surprise(factor)` says how far out each actual lies once the spread is multiplied by the factor. Its mean is 1 if
# that spread is right, and falls as the factor grows.
Predictive = Normal | Ensemble


def predictive_of(actual: Floats, forecast: Forecast) -> Predictive:
    """A point prediction is a distribution without spread."""
    if draws := forecast.draws:
        return Ensemble(draws, bool(np.mean(draws.tied / draws.count) > MANY_TIES))
    if forecast.sd is not None and forecast.lognormal:
        return Normal(np.log(actual) - np.log(forecast.centre), forecast.sd, forecast.centre)
    return Normal(actual - forecast.centre, np.zeros(len(actual)) if forecast.sd is None else forecast.sd)


def spread_factor(predictive: Predictive, groups: Groups) -> Metric:
    """By bisection of its logarithm, with an interval by the delta method. Undefined beyond 128 either way."""
    low, high = float(POWERS[0]), float(POWERS[-1])
    ends: dict[bool, Floats] = {}
    for _ in range(HALVINGS):
        middle = (low + high) / 2
        surprise = predictive.surprise(2**middle)
        too_small = bool(groups.mean(surprise)[0] > 1)
        ends[too_small] = surprise
        low, high = (middle, high) if too_small else (low, middle)
    if len(ends) < 2:
        return Metric(None)
    above, below = (float(groups.mean(ends[side])[0]) for side in (True, False))
    part = (above - 1) / (above - below)
    mean = groups.average((1 - part) * ends[True] + part * ends[False])
    power = Estimate(np.array([low + part * (high - low)]), mean.error * (high - low) / (above - below), mean.df)
    (found,) = power.interval().within(POWERS[0], POWERS[-1]).metrics()
    value, least, most = (
        None if end is None else float(f"{2**end:.3g}") for end in (found.value, found.low, found.high)
    )
    return Metric(value, least, most)


def gain_of(predictive: Predictive, factor: float | None, groups: Groups) -> float | None:
    """The share of the fair CRPS that rescaling removes. Counts cannot be rescaled."""
    if factor is None or (isinstance(predictive, Ensemble) and predictive.has_ties):
        return None
    before, after = (float(groups.mean(predictive.fair_crps(each))[0]) for each in (1.0, factor))
    return 1 - after / before if 0 < before < np.inf and np.isfinite(after) else None
