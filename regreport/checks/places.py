"""Measures the groups of rows in which a pattern lies, in figures that a reader can recompute."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from regreport.checks.case import Case
from regreport.checks.examined import Column, Region
from regreport.schema.checks import Place
from regreport.schema.predictions import Floats, Ints
from regreport.settings.limits import MIN_GROUP_ROWS
from regreport.stats.bins import Bins, Span
from regreport.stats.groups import Groups

MOST_SWINGS = 3
LEAST_SWING = 0.05  # of the largest swing's sum of squares
SWING_SHARE = 0.02  # a place holds at least this share of the rows, so that its mean is not mere noise


def measure_places(case: Case, column: Column | None, regions: list[Region], *, by_loss: bool) -> list[Place]:
    """`by_loss` says that they were found in the signal, which may be a loss's slopes."""
    dependence = (column.groups if column else case.kept).dependence
    counted, places = case.kept.weight > 0, []
    for region in regions:
        selected = region.rows()
        rows = np.flatnonzero(counted if selected is None else counted & selected)
        if len(rows):
            inside = Groups.of(case.kept.weight[rows], (region.dependence or dependence).take(rows))
            place = _place(case, region, rows, inside)
            places.append(_with_shift(case, place, rows, inside) if by_loss and case.slopes else place)
    return places


def _with_shift(case: Case, place: Place, rows: Ints, inside: Groups) -> Place:
    (shift,) = case.loss.take(rows).best_shift(inside).metrics()
    offset = shift.value or inside.mean(case.signal.values[rows])[0] + case.signal.mean
    return replace(place, shift=shift, direction="under" if offset > 0 else "over")


def _place(case: Case, region: Region, rows: Ints, inside: Groups) -> Place:
    actuals = case.data.actual[rows]
    (residual,) = inside.average(case.residual[rows], skewed=True).interval().metrics()
    actual = float(inside.mean(actuals)[0])
    scaled, scaled_actual = residual, actual
    if case.scale.kind != "absolute":
        (scaled,) = inside.average(case.scaled[rows], skewed=True).interval().metrics()
        scaled_actual = float(inside.mean(actuals / case.scale.divisor[rows])[0])
    place = Place(region.where, len(rows), residual, "under" if (residual.value or 0) > 0 else "over", scaled)
    if not np.isfinite(case.mean_actual) or min(actual, scaled_actual) <= 0:
        return place
    return replace(place, share=(residual.value or 0) / actual, scaled_share=(scaled.value or 0) / scaled_actual)


def mean_outside(case: Case, regions: list[Region]) -> float:
    """The mean residual, or under a loss's slopes the best shift, of the rows in none of the regions."""
    outside = ~np.any([rows for region in regions if (rows := region.rows()) is not None], axis=0)
    weight = case.kept.weight * outside
    if case.slopes and weight.any():
        return float(np.nan_to_num(case.loss.best_shift(Groups.of(weight), with_interval=False).value[0]))
    return float(weight @ case.residual / (weight.sum() or 1))


def swings(bins: Bins, weight: Floats, curve: Floats) -> list[Span]:
    """The cores of the curve's largest excursions from zero, from left to right. Both arrays run over the bins."""
    curve, weight = curve[: bins.count], weight[: bins.count]
    edges = [0, *(np.flatnonzero(np.diff(curve > 0)) + 1).tolist(), bins.count]
    found = []
    for start, end in pairwise(edges):
        heights, weights = curve[start:end] ** 2, weight[start:end]
        squares = float(weights @ heights)
        core = np.flatnonzero(heights * weights.sum() >= squares / 2)
        found.append((squares, _widened(bins, (start + int(core[0]), start + int(core[-1]) + 1))))
    found.sort(key=lambda swing: -swing[0])
    chosen: list[Span] = []
    for squares, (start, end) in found:
        overlaps = any(start < other_end and other_start < end for other_start, other_end in chosen)
        if squares >= LEAST_SWING * found[0][0] and not overlaps:
            chosen.append((start, end))
    return sorted(chosen[:MOST_SWINGS])


def _widened(bins: Bins, span: Span) -> Span:
    """With enough rows to describe, and then out to the rounder of the nearest cuts."""
    start, end = span
    least = min(max(MIN_GROUP_ROWS, SWING_SHARE * bins.known), bins.known)
    while bins.rows[start:end].sum() < least:
        start, end = max(start - 1, 0), min(end + 1, bins.count)
    slack = (end - start) // 8
    return _rounder(bins, start, slack), _rounder(bins, end, slack)


def _rounder(bins: Bins, edge: int, slack: int) -> int:
    if not 0 < edge < bins.count:
        return edge
    near = range(max(1, edge - slack), min(bins.count - 1, edge + slack) + 1)
    return max(near, key=lambda other: (bins.steps[other - 1], -abs(other - edge)))
