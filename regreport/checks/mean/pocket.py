"""`pocket`: is the model off in a region that takes two columns to describe?"""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from regreport.checks.case import Case, pattern_limit, unusable
from regreport.checks.evidence import Evidence, is_real, pattern_evidence
from regreport.checks.examined import Column, Region
from regreport.checks.mean.boxes import CORNER_ROWS, Box, axis_of, cells_of, main_effects, scan_pairs
from regreport.checks.mean.corrections import codes_of
from regreport.checks.places import mean_outside
from regreport.checks.skips import FEW_ROWS
from regreport.schema.findings import Detail, Skip
from regreport.stats.arrays import divide, sum_by
from regreport.stats.groups import Groups
from regreport.stats.score import score_test

MIN_ROWS = 100
MOST_COLUMNS = 24
MOST_COLUMNS_IF_LONG, LONG = 12, 100_000  # the search grows with rows times pairs of columns
NOMINEES = 3  # the scan uses the cheap variance, so its best few face the full test
LIKE_THE_WORST = 0.5  # the opposite corner is named too, if it is at least this far off beside the worst

_NO_PAIR = "Needs two columns that split the rows in different ways."


@dataclass(frozen=True)
class Interaction(Detail):
    columns: tuple[str, str]
    rest: float  # the mean residual, or the best shift, outside the places


def searchable(case: Case) -> list[Column]:
    numeric = [column for column in (case.prediction, *case.features) if not unusable(case, column)]
    return [*numeric, *(column for column in case.segments if column.groups.count > 1)]


def searched(case: Case) -> list[Column]:
    """All columns or, if there are too many, those that the prediction follows most."""
    columns = searchable(case)
    most = MOST_COLUMNS if len(case.data) <= LONG else MOST_COLUMNS_IF_LONG
    if len(columns) <= most:
        return columns
    centred = case.forecast.centre - case.kept.mean(case.forecast.centre)
    total = float(case.kept.mean(centred * centred)[0] * case.kept.total[0]) or 1.0

    def followed(column: Column) -> float:
        groups = column.groups
        return round(float(groups.total @ groups.mean(centred) ** 2) / total - groups.count / len(centred), 9)

    chosen = sorted(columns, key=followed, reverse=True)[:most]
    return [column for column in columns if column in chosen]


def measure(case: Case, column: None, alpha: float) -> Evidence | Skip:
    if case.flat or len(case.data) < MIN_ROWS:
        return case.flat or Skip(FEW_ROWS, MIN_ROWS)
    weight, axes = case.kept.weight, [axis_of(column) for column in searched(case)]
    terms = weight * case.signal.values / case.variance**0.5
    boxes = scan_pairs(axes, terms, weight)
    tried = sum(box.tried for box in boxes)
    nominees = sorted((box for box in boxes if box.tried), key=lambda box: -box.z)[:NOMINEES]
    outcomes = [_test(case, box, tried, alpha) for box in nominees]
    tested = [outcome for outcome in outcomes if isinstance(outcome, Evidence)]
    if not tested:
        return outcomes[0] if outcomes else Skip(_NO_PAIR)
    return min(tested, key=lambda evidence: evidence.p or 0)


def _test(case: Case, box: Box, tried: int, alpha: float) -> Evidence | Skip:
    """Beyond the two columns' separate effects. The p-value pays for every box that was tried."""
    groups = case.kept.by(cells_of(box.first, box.second), box.first.count * box.second.count)
    (one, *_), (two, *_) = box.sides
    corners = np.add.outer(2 * one.steps, two.steps).ravel()
    if sum_by(corners, groups.rows.astype(np.float64), 4).min() < CORNER_ROWS:  # a few heavy rows can fool the scan
        return Skip(_NO_PAIR)
    sums, additive = groups.sums(case.signal.values), main_effects(box.first, box.second)
    score = score_test(sums, additive, np.outer(one.steps, two.steps).reshape(-1, 1).astype(np.float64))
    score = replace(score, p=min(1.0, score.p * tried))
    if score.p < alpha:  # one box understates a smooth interaction
        explained = max(score.explained, score_test(sums, additive, np.eye(groups.count)).explained)
        score = replace(score, explained=explained, upper=max(explained, score.upper))
    evidence = pattern_evidence(score, case.signal.reference, pattern_limit(case))
    if isinstance(evidence, Skip) or not is_real(evidence, alpha):
        return evidence
    regions = _worst_corners(case, box, groups)
    if case.slopes and case.slopes.has_many_ties:  # they were evened out along single columns only
        inside = case.kept.weighted(codes_of(regions[:1]) > 0)
        off = float(inside.average(case.slopes.nearest_zero(inside)).p_value()[0])
        evidence = replace(evidence, p=max(score.p, off))
    detail = Interaction((box.first.name, box.second.name), mean_outside(case, regions))
    return replace(evidence, regions=regions, detail=detail)


def _worst_corners(case: Case, box: Box, groups: Groups) -> list[Region]:
    """The corner that is worst both in the errors and in what single columns leave; and its opposite, if alike."""
    corners = list(product(*box.sides))
    members = np.array([np.outer(one.steps, two.steps).ravel() for one, two in corners])
    weights = members @ groups.total
    means, left = (divide(members @ groups.sums(values).total, weights) for values in (case.scaled, case.signal.values))
    explained = divide(means * left * weights, groups.total.sum() - weights) / case.variance
    chosen = [int(np.where(members @ groups.rows >= CORNER_ROWS, explained.round(9), -np.inf).argmax())]
    for corner, (one, two) in enumerate(corners):
        opposite = one is not corners[chosen[0]][0] and two is not corners[chosen[0]][1]
        alike = explained[corner] > 0 and means[corner] * means[chosen[0]] >= LIKE_THE_WORST * means[chosen[0]] ** 2
        if opposite and alike and members[corner] @ groups.rows >= CORNER_ROWS:
            chosen.append(corner)
    return [Region([side.side for side in corners[corner]], groups.codes, members[corner]) for corner in chosen]
