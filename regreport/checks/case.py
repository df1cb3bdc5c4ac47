"""What a check is given: one model's errors, prepared once. It holds values and computes nothing lazily."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from regreport.checks.examined import Column, Grouped, Numeric
from regreport.checks.skips import CONSTANT, FEW_VALUES
from regreport.checks.slopes import Slopes
from regreport.metrics.criteria import Criteria
from regreport.metrics.design import Design
from regreport.metrics.loss import Loss
from regreport.metrics.model_rows import ModelRows
from regreport.schema.checks import Metric
from regreport.schema.findings import Skip
from regreport.schema.predictions import Bools, Floats, Forecast, Ints, Predictions, Split
from regreport.settings.declared import Settings
from regreport.settings.limits import MIN_CHECK_ROWS
from regreport.stats import hashing, parallel
from regreport.stats.groups import Groups
from regreport.stats.scale import Scale
from regreport.stats.sums import Sums
from regreport.stats.units import Periods

_ALL_MISSING = "{On} is missing in every {row}."


@dataclass(frozen=True)
class Signal:
    """The quantity in which patterns are sought, usually the scaled residuals. It is centred, and summed by bin.

    `reference` is its sum of squares before any correction. The size of a pattern is a share of that.
    """

    values: Floats
    mean: float
    reference: float
    sums: dict[Column, Sums]

    @staticmethod
    def of(values: Floats, groups: Groups, columns: Iterable[Column], reference: float | None = None) -> "Signal":
        mean = float(groups.mean(values)[0])
        centred, distinct = values - mean, list(dict.fromkeys(columns))
        sums = parallel.each(lambda column: column.groups.sums(centred), distinct, len(values))
        if reference is None:
            reference = float((groups.weight * centred) @ centred)
        return Signal(centred, mean, reference, dict(zip(distinct, sums, strict=True)))


@dataclass(frozen=True)
class Case:
    data: Predictions
    split: Split | None
    criteria: Criteria
    design: Design
    forecast: Forecast
    residual: Floats
    round_off: float  # differences this small come from arithmetic
    exact: Bools  # the rows that are predicted exactly
    scale: Scale
    scaled: Floats  # the residuals on that scale
    growth: Floats  # the usual size of an error at each row's horizon, with a mean of 1
    misses: Floats  # the scaled residuals, adjusted for horizon and exposure, among which outliers are sought
    mean_actual: float  # on that scale; infinite where a share of it means nothing
    gross: Bools  # the rows whose errors stand far apart from all others
    everyone: Groups  # all rows as one group, with the weights and the dependence that the metrics use
    kept: Groups  # the same for seeking patterns, where gross errors have a weight of 0
    keys: Ints  # a hash of each row, by which samples are drawn
    prediction: Numeric
    features: list[Numeric]
    time: Numeric | None
    periods: Periods | None
    segments: list[Grouped]
    gaps: list[Grouped]  # whether a feature is missing, as two levels
    series: list[Grouped]  # the design's series as levels, if they can be judged and are no segment already
    clusters: Grouped | None  # as levels, if some have several rows
    loss: Loss  # the checks ask whether the model could lower this loss
    slopes: Slopes | None  # of that loss, unless it is least at the mean
    signal: Signal  # the slopes or the scaled residuals, less any corrections; for `funnel`, their sizes
    obstacle: Skip | None  # why no check of the residuals can run
    flat: Skip | None  # why no pattern in them can be sought
    untrimmed: Predictions | None = None  # under --trim, the rows before it
    mean_error: Metric | None = None  # the metric `bias`, as the report prints it
    distances: Floats | None = None  # each error's distance from the fitted patterns; set only for `funnel`

    @property
    def settings(self) -> Settings:
        return self.criteria.settings

    def rows(self, forecast: Forecast | None = None) -> ModelRows:
        """All rows, as the metrics have them: with this model's predictions, or with a rival's."""
        return self.criteria.rows(self.data, forecast or self.forecast, self.everyone)

    @property
    def columns(self) -> list[Column]:
        """A time that is also a segment is there once, as a segment."""
        columns: list[Column] = [self.prediction, *self.features, *filter(None, [self.time]), *self.segments]
        return list({column.name: column for column in columns}.values())

    @property
    def summed(self) -> list[Column]:
        """The columns along which the signal is summed at first."""
        return [self.prediction, *self.features, *filter(None, [self.time]), *self.segments, *self.gaps, *self.series]

    @property
    def in_rmse(self) -> bool:
        """Whether gains are in RMSE, and so follow from sums of squares."""
        return self.loss.metric.name == "rmse"

    @property
    def corrected_predictions(self) -> Floats:
        return self.slopes.predicted if self.slopes else self.forecast.centre

    def sample(self, most: int) -> Ints:
        """The positions of about `most` kept rows, ordered by hash so that the order of the file does not matter."""
        chosen = self.kept.weight > 0
        if (rows := int(chosen.sum())) > most:
            chosen &= hashing.uniform(self.keys) < most / rows
        found = np.flatnonzero(chosen)
        return found[np.argsort(self.keys[found])]

    def by_slopes_at(self, predicted: Floats, reference: float | None = None) -> "Case":
        """With the loss's slopes under these predictions as the signal."""
        slopes = Slopes.of(self.loss, predicted, self.scale, self.kept)
        values = slopes.least_patterned(self.kept, [*self.summed, *filter(None, [self.clusters])])
        return replace(self, slopes=slopes, signal=Signal.of(values, self.kept, self.summed, reference))

    @property
    def variance(self) -> float:
        """The variance of the signal, before any correction."""
        return self.signal.reference / float(self.kept.total[0])

    def corrected(self, fitted: Floats, columns: Iterable[Column]) -> "Case":
        """With a pattern taken out of the signal, which is then summed along these columns only."""
        return replace(self, signal=Signal.of(self.signal.values - fitted, self.kept, columns, self.signal.reference))


def pattern_limit(case: Case) -> float:
    """The share of the variance at which a pattern in the mean matters: sooner, where noise dwarfs the mean actual."""
    thresholds = case.settings.thresholds
    if case.slopes:
        return thresholds.pattern_share
    return float(min(thresholds.pattern_share, (thresholds.bias_share * case.mean_actual) ** 2 / case.variance))


def unusable(case: Case, column: Numeric) -> Skip | None:
    """Why a pattern along this column cannot be sought."""
    bins = column.bins
    if case.obstacle and case.exact.all():
        return case.obstacle
    if not bins.count:
        return Skip(_ALL_MISSING)
    if bins.count == 1 or (column.role == "prediction" and np.ptp(bins.fence) <= case.round_off):
        return Skip(CONSTANT)
    if not case.flat and column.groups.rows[:-1].sum() < MIN_CHECK_ROWS:
        return Skip(FEW_VALUES, MIN_CHECK_ROWS)
    return case.flat
