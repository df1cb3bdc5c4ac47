"""A loss as a function of the predictions: its slope, its shape, and the shift that makes it least."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from regreport.errors import InputError
from regreport.metrics.definition import MetricDefinition
from regreport.metrics.model_rows import ModelRows
from regreport.metrics.questions import At
from regreport.schema.checks import WITHHELD
from regreport.schema.metrics import BEST_SHIFT
from regreport.schema.predictions import Floats, Forecast, Ints, Predictions
from regreport.settings.limits import MIN_GROUP_ROWS
from regreport.stats.estimates import Scores
from regreport.stats.groups import Groups
from regreport.stats.searches import falling_roots, least_among
from regreport.wording import words

PROBED_ROWS, PROBED_STEPS = 400, 60  # where the shape of a loss is looked at
MOST_IN_JUMPS = 0.02  # of all the change in a loss along those steps
MOST_CAPPED = 0.01  # of those steps, where a loss is high and yet flat
_TINY_STEP = 1e-7  # of the usual error
_SAME = 1e-7  # relative difference
_CONSTANTS_TRIED = 41

# Why a loss cannot guide the checks.
Unfit = Literal["jumps", "capped", "one-sided", "not of one prediction"]


@dataclass(frozen=True)
class Shape:
    """A `linear` loss is in proportion to the miss on either side. If alike in all rows, it is least at a `level`."""

    linear: bool = False
    level: float | None = None


MEDIAN = Shape(linear=True, level=0.5)


@dataclass(frozen=True)
class Loss:
    """A metric in which each row's value follows from that row and its prediction alone."""

    metric: MetricDefinition
    rows: ModelRows
    shape: Shape = Shape()

    @property
    def predicted(self) -> Floats:
        return self.rows.predicted

    def at(self, predicted: Floats) -> Floats:
        """Each row's loss under other predictions, before any root. NaN where it is undefined."""
        try:
            return self.metric.values(replace(self.rows, forecast=Forecast("", "mean", predicted)))
        except InputError:  # the user's function refuses them
            return np.full(len(predicted), np.nan)

    def mean_at(self, predicted: Floats) -> float:
        with np.errstate(all="ignore"):
            return float(self.rows.groups.mean(self.at(predicted))[0])

    def score(self, predicted: Floats, groups: Groups) -> float:
        """The metric's own value, over these rows."""
        with np.errstate(all="ignore"):
            return float(groups.mean(self.at(predicted))[0] ** (0.5 if self.metric.root else 1))

    def take(self, chosen: Ints) -> "Loss":
        data, weight = self.rows.data, self.rows.groups.weight[chosen]
        columns = {word: values[chosen] for word, values in data.formula_columns.items()}
        fewer = Predictions(data.actual[chosen], [], weight, data.row_numbers[chosen], formula_columns=columns)
        forecast = Forecast("", "mean", self.predicted[chosen])
        return replace(self, rows=ModelRows(fewer, forecast, Groups.of(weight), self.rows.settings))

    def slopes(self, predicted: Floats, step: Floats | float) -> tuple[Floats, Floats]:
        """How fast each row's loss falls as its prediction rises: over a step above it, and over a step below."""
        here = self.at(predicted)
        with np.errstate(all="ignore"):
            above, below = (here - self.at(predicted + step)) / step, (self.at(predicted - step) - here) / step
        # At the edge of its domain, a loss has a slope on one side only.
        above = np.where(np.isfinite(above), above, below)
        return above, np.where(np.isfinite(below), below, above)

    @cached_property
    def usual_error(self) -> float:
        return float(self.rows.absolute.mean()) or float(np.abs(self.rows.actual).mean()) or 1.0

    def unit_costs(self) -> tuple[Floats, Floats]:
        """Of a linear loss: for each unit too low, and for each unit too high."""
        actual, miss = self.rows.actual, self.usual_error
        return self.at(actual - miss) / miss, self.at(actual + miss) / miss

    def best_shift(self, groups: Groups, *, with_interval: bool = True) -> Scores:
        """What, added to every prediction of a group, makes its loss least.

        The interval holds the shifts under which the mean slope could be 0 (Woodruff, 1952). Where it takes searches
        of its own, it can be left out.
        """
        if self.shape.level is not None:
            return groups.quantile(self.rows.residual, self.shape.level)
        if self.shape.linear:
            under, over = self.unit_costs()
            by_cost = groups.weighted(under + over)
            return by_cost.quantile(self.rows.residual, groups.mean(under) * groups.total / by_cost.total.clip(1e-300))
        size = np.where((usual := groups.mean(self.rows.absolute)) > 0, usual, self.usual_error)
        step = groups.per_row(_TINY_STEP * size)

        def slopes(shift: Floats) -> Floats:
            moved = self.predicted + groups.per_row(shift)
            return np.where(groups.weight > 0, (self.at(moved - step) - self.at(moved + step)) / (2 * step), 0)

        def where_it_is(target: Floats | float, start: Floats, there: Floats, tolerance: Floats) -> Floats:
            """The shift under which the mean slope meets the target. It is `there` at the start."""
            gap = there - target
            first_step = size * np.clip(np.abs(gap) / steepness, 1e-3, 1)
            found = falling_roots(lambda shift: groups.mean(slopes(shift)) - target, start, gap, first_step, tolerance)
            return np.where(np.abs(found) < 10 * _TINY_STEP * size, 0.0, found)

        with np.errstate(all="ignore"):
            unmoved = slopes(np.zeros(groups.count))
            steepness = groups.mean(np.abs(unmoved))
            value = where_it_is(0.0, np.zeros(groups.count), groups.mean(unmoved), 1e-4 * steepness)
            if not with_interval:
                return Scores(value, *np.full((2, groups.count), np.nan))
            best = groups.average(slopes(np.nan_to_num(value))).interval()
            half_width = (best.high - best.low) / 2
            low, high = (where_it_is(side * half_width, value, best.value, half_width / 10) for side in (1, -1))
        return Scores(value, np.minimum(low, value), np.maximum(high, value))

    def best_constant(self, sample: Ints) -> float:
        """Unless it is a quantile, it is sought among the actuals of this sample of the rows, and then between them."""
        if self.shape.linear:
            from_zero = replace(self.rows, forecast=Forecast("", "mean", np.zeros(len(self.predicted))))
            return float(replace(self, rows=from_zero).best_shift(self.rows.groups).value[0])
        fewer = self.take(sample)
        actuals = np.unique(np.quantile(fewer.rows.actual, np.linspace(0, 1, _CONSTANTS_TRIED), method="nearest"))
        return least_among(lambda constant: fewer.mean_at(np.full(len(sample), constant)), actuals)[0]


def shape_of(losses: list[Loss]) -> Shape:
    """Of one metric, under each model's predictions."""
    under, over = losses[0].unit_costs()
    for loss in losses:
        for miss in (loss.rows.residual, -loss.rows.residual):
            linear = np.where(miss > 0, under, -over) * miss
            if not (np.abs(loss.at(loss.rows.actual - miss) - linear) <= _SAME * (linear + linear.mean())).all():
                return Shape()
    alike = all(np.ptp(costs) <= _SAME * costs.max() for costs in (under, over)) and under[0] * over[0] > 0
    return Shape(True, round(float(under[0] / (under[0] + over[0])), 6) if alike else None)


def why_unfit(loss: Loss) -> Unfit | None:
    """Some rows' predictions are moved in steps through their actuals, to see whether the slope tells of all change."""
    by_size = np.argsort(loss.rows.absolute)
    chosen = by_size[np.linspace(0, len(by_size) - 1, min(PROBED_ROWS, len(by_size))).astype(np.intp)]
    probed = loss.take(np.repeat(chosen, PROBED_STEPS))
    half_width = 1.5 * np.maximum(probed.rows.absolute, loss.usual_error)
    moved = probed.rows.actual + half_width * np.tile(np.linspace(-1, 1, PROBED_STEPS), len(chosen))
    width = 2 * half_width / (PROBED_STEPS - 1)
    per_step = (probed.slopes(moved, 1e-4 * width)[0] * width).reshape(-1, PROBED_STEPS)
    with np.errstate(all="ignore"):
        values = probed.at(moved).reshape(-1, PROBED_STEPS)
        changes = np.diff(values)
        steepest = np.maximum(np.abs(per_step[:, 1:]), np.abs(per_step[:, :-1]))
        known = np.isfinite(changes + steepest)
        jumps = np.maximum(np.abs(changes) - 2 * steepest, 0)[known].sum()
    if jumps > MOST_IN_JUMPS * np.abs(changes[known]).sum():
        return "jumps"
    if ((changes == 0) & (values[:, 1:] > np.fmin.reduce(values, axis=1, keepdims=True))).mean() > MOST_CAPPED:
        return "capped"
    return None if (changes[known] > 0).any() and (changes[known] < 0).any() else "one-sided"


def best_shift_under(metric: MetricDefinition, shape: Shape) -> MetricDefinition:
    """It is to that loss what the bias is to RMSE."""
    formula = f"the amount that, added to every p, makes {metric.label} least"
    if shape.level is not None:
        formula += f": the {words.level(shape.level)} quantile of e"
    return MetricDefinition(
        "Median residual" if shape.level == 0.5 else "Best shift",
        "target",
        formula,
        name=BEST_SHIFT,
        formula_of=At(_best_shift, (metric, shape)),
        needs_all_rows=True,
        for_the_mean="omitted",
        privacy="rounded",
        requires="a --loss other than RMSE, or a declared median",
    )


def _best_shift(rows: ModelRows, of: tuple[MetricDefinition, Shape]) -> Scores:
    metric, shape = of
    scores = Loss(metric, rows, shape).best_shift(rows.groups)
    scores = scores.undefined(np.isnan(scores.value), "Undefined: no shift makes the loss least.")
    if not rows.settings.aggregate_only:
        return scores
    above = rows.groups.tally(rows.residual >= rows.groups.per_row(scores.value))
    below = rows.groups.tally(rows.residual <= rows.groups.per_row(scores.value))
    return scores.undefined(np.minimum(above, below) < MIN_GROUP_ROWS / 2, WITHHELD)  # it is one of the extreme rows'
