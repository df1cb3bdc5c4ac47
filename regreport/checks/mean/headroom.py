"""`headroom`: could the columns examined, taken together, foretell the errors?"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from regreport.checks.case import Case
from regreport.checks.evidence import Evidence
from regreport.checks.examined import Column, Numeric
from regreport.checks.mean import loss_gains
from regreport.checks.mean.pocket import searchable
from regreport.checks.result import CheckResult
from regreport.checks.skips import CONSTANT, FEW_ROWS, FEW_UNITS, SAME_ERROR
from regreport.schema.findings import Detail, Skip
from regreport.schema.predictions import Floats, Ints
from regreport.stats import hashing
from regreport.stats.arrays import divide, sum_by
from regreport.stats.forest import out_of_bag
from regreport.stats.groups import Groups

MIN_ROWS = 100
MIN_UNITS = 8  # clusters or blocks: some to fit to, and enough others to judge on
MOST_ROWS = 20_000  # of more, so many are drawn at random
MOST_LEVELS = 20  # of a segment's largest, each a column for the trees
FITTED_NUMBERS = 2  # the slope and the bias are fitted to the very rows that the gain is measured on
MOST_NAMED = 4
NOTABLE = 0.2  # a column is named if it has this share of the first one's importance


@dataclass(frozen=True)
class Headroom(Detail):
    """`rows` were used; `columns` are those that the correction leans on, most first."""

    columns: list[str]
    rows: int


@dataclass(frozen=True)
class Part:
    """One column as the trees see it. `levels` are its codes, if it has too many to each be a column of `numbers`."""

    numbers: NDArray[np.float32]
    levels: Ints | None = None


@dataclass(frozen=True)
class Fit:
    """What the trees foretell of each row, centred; its p-value; and each column's importance."""

    fitted: Floats
    p: float
    importance: Floats


def measure(case: Case, column: None, alpha: float) -> Evidence | Skip:
    if skip := obstacle(case):
        return skip
    if not (columns := searchable(case)):
        return Skip(CONSTANT)
    rows = case.sample(MOST_ROWS)
    if not np.ptp(case.signal.values[rows]):
        return Skip(SAME_ERROR)
    found = foretell(case, rows, case.keys[rows], [design(column, rows) for column in columns])
    squares = case.residual**2
    kept_share = float((case.kept.weight @ squares) / (case.data.weight @ squares))
    gained = gain(case, rows, found.fitted, case.scaled, kept_share)
    detail, thresholds = Headroom(leading(columns, found.importance), len(rows)), case.settings.thresholds
    # Trees can also foretell where rows tie, which is no fault unless it lowers the loss.
    p = 1.0 if case.slopes and case.slopes.has_many_ties and gained < thresholds.stake_share else found.p
    return Evidence(p, gained, gained / thresholds.headroom_gain, detail=detail, gain=gained)


def with_all_gains(headroom: CheckResult, results: list[CheckResult]) -> CheckResult:
    """All the columns can gain at least what a finding on one of them does. Trees do not see the time."""
    seen = [found for found in _on_columns(results) if not (found.column and found.column.role == "time")]
    if not seen:
        return headroom
    gain = max(found.gain or 0 for found in (headroom, *seen))
    return replace(headroom, evidence=replace(headroom.measured, effect=gain), gain=gain, remaining=0.0)


def cause(case: Case, headroom: CheckResult, findings: list[CheckResult]) -> CheckResult | None:
    """The finding that gains most, if the trees promise little more."""
    best = max(_on_columns(findings), key=lambda found: found.gain or 0, default=None)
    return best if best and (headroom.gain or 0) - (best.gain or 0) < case.settings.thresholds.headroom_gain else None


def _on_columns(results: list[CheckResult]) -> list[CheckResult]:
    """The findings of a pattern in the mean that follows the columns, or is in all rows."""
    return [r for r in results if r.is_primary and r.definition.is_pattern and r.measured.fitted is None]


def obstacle(case: Case) -> Skip | None:
    if case.flat or case.kept.rows[0] < MIN_ROWS:
        return case.flat or Skip(FEW_ROWS, MIN_ROWS)
    return Skip(FEW_UNITS, MIN_UNITS) if case.kept.units[0] < MIN_UNITS else None


def foretell(case: Case, rows: Ints, keys: Ints, parts: list[Part]) -> Fit:
    """The signal in these rows, from each column's part of the design. `keys` draw rows that share no unit."""
    dependence, weight, errors = case.kept.dependence, case.kept.weight[rows], case.signal.values[rows]
    by_unit = [hashing.unit_keys(units, case.keys)[rows] for units in dependence.groupings]
    levels = {owner: part.levels for owner, part in enumerate(parts) if part.levels is not None}
    numbers = np.hstack([part.numbers for part in parts])
    foretold = out_of_bag(numbers, errors, weight, by_unit or [keys], list(levels.values()))
    groups = Groups.of(weight, dependence.take(rows))
    fitted, errors = (values - groups.mean(values) for values in (foretold.values, errors))
    owners = np.array([owner for owner, part in enumerate(parts) for _ in part.numbers.T] + list(levels))
    return Fit(fitted, _p_value(groups, foretold.values, errors), sum_by(owners, foretold.importance))


def design(column: Column, rows: Ints) -> Part:
    """A number is halfway between its rank and its value, so that random cuts reach both the bulk and a long tail."""
    if isinstance(column, Numeric):
        bins = column.bins
        ranks = (np.cumsum(bins.rows[:-1]) - bins.rows[:-1] / 2) / bins.known
        places = np.append(ranks + bins.centres, -0.5)  # rows without a value stand apart
        return Part(places.astype(np.float32)[bins.codes[rows], None])
    largest = np.argsort(-column.groups.rows, kind="stable")[: min(MOST_LEVELS, column.groups.count)]
    codes = column.codes[rows]
    return Part(np.asarray(codes[:, None] == largest, np.float32), codes if column.groups.count > MOST_LEVELS else None)


def _p_value(groups: Groups, foretold: Floats, errors: Floats) -> float:
    """One-sided, for the covariance of the errors with the ranks of what was foretold of them.

    Ranks keep the few rows that neighbour a far miss from swelling the variance.
    Each pair of neighbouring rows enters twice, as each helps to foretell the other, which doubles the variance.
    """
    ranks = np.asarray(pd.Series(foretold).rank(), dtype=np.float64)
    covariance = groups.average((ranks - groups.mean(ranks)) * errors)
    if not covariance.value[0] > 0:
        return 1.0
    return float(replace(covariance, error=np.sqrt(2) * covariance.error).p_value()[0]) / 2


def gain(case: Case, rows: Ints, fitted: Floats, errors: Floats, kept_share: float) -> float:
    """The fall in the loss of all rows from adding what was foretold, shrunk by its slope, and any overall bias.

    `errors` are on the error scale, and `kept_share` is the part of their squares that is not in gross errors. Only
    RMSE needs them: any other loss is tried with what the case's own signal has left.
    """
    if not case.in_rmse:
        slope = divide((case.kept.weight[rows] * fitted) @ case.signal.values[rows], case.kept.weight[rows] @ fitted**2)
        return loss_gains.of_a_fit(case, rows, slope.clip(0) * fitted + case.signal.mean, with_bias=True)
    weight, scaled, divisor = case.kept.weight[rows], errors[rows], case.scale.divisor[rows]
    slope = divide((weight * fitted) @ scaled, (weight * fitted) @ fitted)
    left = scaled - slope.clip(0) * fitted - np.average(scaled, weights=weight)
    saved = 1 - (weight @ (left * divisor) ** 2) / (weight @ (scaled * divisor) ** 2)
    saved -= 2 * FITTED_NUMBERS / len(rows)  # Mallows' correction
    return float(1 - np.sqrt(1 - max(saved, 0) * kept_share))


def leading(columns: list[Column], importance: Floats) -> list[str]:
    """Measured against the first column other than the prediction, which stands in for all that the model uses."""
    own = [importance[i] for i, column in enumerate(columns) if column.role != "prediction"]
    ranked = np.argsort(-importance.round(9), kind="stable")[:MOST_NAMED]
    least = NOTABLE * max([0, *own])
    return [columns[i].name for i in ranked if importance[i] >= least or i == ranked[0]]
