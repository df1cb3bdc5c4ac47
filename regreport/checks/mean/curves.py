"""`slope` and `curvature`: does the mean residual change along a numeric column?"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from regreport.checks.case import Case, pattern_limit, unusable
from regreport.checks.evidence import Evidence, is_real, pattern_evidence
from regreport.checks.examined import Numeric
from regreport.checks.places import swings
from regreport.schema.findings import Detail, Skip
from regreport.stats import variance
from regreport.stats.bins import Span
from regreport.stats.score import either, fitted, score_test
from regreport.stats.splines import Spline, knot_count, polynomial
from regreport.stats.sums import Sums

PLAIN_BEND = 0.7  # the share of a curve that a parabola must explain to be called one
UNITS_PER_KNOT = 3
END_PARTS = (5, 2, 20)  # a slope is described by its outer fifths; or by these, if fifths would contradict it


@dataclass(frozen=True)
class Slope(Detail):
    """`calibration` is the rise in the actual for a rise of 1 in the prediction, where that is what was tested."""

    rising: bool
    calibration: float | None


@dataclass(frozen=True)
class Bend(Detail):
    shape: Literal["u", "arch", "other"]


def spline_for(column: Numeric) -> Spline:
    """As fine as the rows, and the clusters or blocks, can afford."""
    units = variance.overall_units(column.groups.weights)
    knots = min(knot_count(column.bins.known), max(3, int(units // UNITS_PER_KNOT)))
    return Spline.over(column.bins, knots, even=column.role == "time")


def measure_slope(case: Case, column: Numeric, alpha: float) -> Evidence | Skip:
    if skip := unusable(case, column):
        return skip
    sums, bins = case.signal.sums[column], column.bins
    score = score_test(sums, polynomial(bins, 0), polynomial(bins, 1))
    evidence = pattern_evidence(score, case.signal.reference, pattern_limit(case))
    if isinstance(evidence, Skip) or not is_real(evidence, alpha):
        return evidence
    line = fitted(sums, polynomial(bins, 1))[:-1]
    rising, calibration = bool(line[-1] > line[0]), None
    if column.role == "prediction" and case.scale.kind == "absolute" and not case.slopes:
        calibration = 1 + float((line[-1] - line[0]) / np.ptp(bins.value_at(bins.centres)))
    regions = [column.region(span) for span in _ends(column, sums, rising)]
    return replace(evidence, regions=regions, detail=Slope(rising, calibration))


def measure_curvature(case: Case, column: Numeric, alpha: float) -> Evidence | Skip:
    """Tested on what a straight line leaves."""
    if skip := unusable(case, column):
        return skip
    sums, bins = case.signal.sums[column], column.bins
    straight, parabola, spline = polynomial(bins, 1), polynomial(bins, 2), spline_for(column).basis()
    score = either(score_test(sums, straight, parabola), score_test(sums, straight, spline))
    evidence = pattern_evidence(score, case.signal.reference, pattern_limit(case))
    if isinstance(evidence, Skip) or not is_real(evidence, alpha):
        return evidence
    weight, line = sums.weights.total, fitted(sums, straight)
    bend, curve = fitted(sums, parabola) - line, fitted(sums, spline) - line
    detail = Bend("other")
    if weight @ bend**2 >= PLAIN_BEND * (weight @ curve**2):
        detail, curve = Bend("u" if bend[0] > 0 else "arch"), bend
    return replace(evidence, regions=[column.region(span) for span in swings(bins, weight, curve)], detail=detail)


def _ends(column: Numeric, sums: Sums, rising: bool) -> list[Span]:
    for parts in END_PARTS:
        bands = column.bins.bands(parts)
        ends = [bands[0], bands[-1]]
        low, high = (sums.total[a:b].sum() / (sums.weights.total[a:b].sum() or 1) for a, b in ends)
        if len(bands) > 1 and (high > low) == rising:
            return ends
    return []
