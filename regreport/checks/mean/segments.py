"""`segment`: is the model off in some level of a column of groups?"""

from dataclasses import dataclass, replace

import numpy as np

from regreport.checks.case import Case
from regreport.checks.evidence import Evidence, LevelMarks, is_real
from regreport.checks.examined import Grouped
from regreport.checks.places import mean_outside
from regreport.checks.skips import NO_LEVEL
from regreport.schema.checks import Side
from regreport.schema.findings import Detail, Skip
from regreport.schema.predictions import Bools, Floats
from regreport.settings.limits import MIN_LEVEL_ROWS
from regreport.stats.confidence import ONE_SIDED_Z
from regreport.stats.contrasts import Contrasts, contrast_levels, likeness_within
from regreport.stats.quantiles import Sorted

MOST_NAMED = 4
LEVEL_OVER_WHOLE = 2  # a level may be off by this many times the bias that matters overall
NEARER_RIGHT = 0.5  # a level with less than this share of the median level's error is not the one at fault
CUSTOMARY_TAIL = 0.002  # no control limit is drawn inside the customary 99.8%


@dataclass(frozen=True)
class LevelsOff(Detail):
    """`flagged` counts the levels that stand out. `too_small`: most rows are in levels too small to judge alone."""

    levels: int
    flagged: int
    rest: float = 0.0  # the mean residual, or the best shift, outside the first place
    too_small: bool = False
    reference: Side | None = None  # the level that the others are set against, where the median one is off


@dataclass(frozen=True)
class LevelGaps(LevelMarks):
    """Each level's mean error against the typical one."""

    contrasts: Contrasts
    typical: float  # the median level's mean, or else that of the `reference`
    alpha: float  # for all the levels together
    margin: Floats  # how far from the typical level each may lie by chance
    limit: float  # the gap that matters
    outside: Bools
    reference: int | None = None  # a level that stands out by being right


def compare_levels(case: Case, column: Grouped, alpha: float) -> LevelGaps:
    """Against the typical level, since one that is far off makes all the others differ from the rest."""
    found = contrast_levels(case.signal.sums[column], column.labels.pooled)
    thresholds = case.settings.thresholds
    level = np.inf if case.slopes else case.mean_actual
    limit = min(thresholds.segment_gap * case.variance**0.5, LEVEL_OVER_WHOLE * thresholds.bias_share * level)
    # Once the levels are shown to differ, the other checks are paid for, and only the choice of a level is not.
    alpha = min(thresholds.alpha if found.overall_p() < alpha else alpha / 2, CUSTOMARY_TAIL * found.tests)
    typical, margin = _typical(found, column.groups.total, case.signal.mean), found.margin(alpha)
    outside = found.judged & (np.abs(found.mean - typical) > margin)
    reference = right_level(found.mean + case.signal.mean, typical + case.signal.mean, outside)
    if reference is not None and (found.judged & (np.abs(found.mean - found.mean[reference]) > margin)).any():
        typical = float(found.mean[reference])
    else:
        reference = None
    distance = np.abs(found.mean - typical)
    outside = found.judged & (distance > margin)
    return LevelGaps(
        found.judged, outside & (distance >= limit), found, typical, alpha, margin, limit, outside, reference
    )


def right_level(errors: Floats, typical: float, outside: Bools) -> int | None:
    """A level that stands out only because the others share a bias. They are then set against it."""
    sizes = np.where(outside, np.abs(errors), np.inf)
    return int(sizes.argmin()) if sizes.min() < NEARER_RIGHT * abs(typical) else None


def measure(case: Case, column: Grouped, alpha: float) -> Evidence | Skip:
    if case.flat:
        return case.flat
    levels = compare_levels(case, column, alpha)
    judged_rows = column.groups.rows[levels.contrasts.judged].sum()
    one_by_one = _one_by_one(case, column, levels, alpha) if judged_rows else Skip(NO_LEVEL, MIN_LEVEL_ROWS)
    if judged_rows >= len(case.data) / 2 or levels.flagged.any():
        return one_by_one
    together = _together(case, column)
    if together and (is_real(together, alpha) or not judged_rows):
        return replace(together, marks=levels)
    return one_by_one


def _typical(found: Contrasts, weights: Floats, overall: float) -> float:
    """Of two levels that differ, the typical one is the one that the model gets right."""
    means = found.mean[found.judged]
    if len(means) > 2:
        return float(Sorted(means, weights[found.judged]).at(0.5))
    if len(means) == 2:
        return float(means[np.abs(means + overall).argmin()])
    return float((found.mean - found.gap)[found.judged].sum())  # of one level, the mean of the other rows


def _one_by_one(case: Case, column: Grouped, levels: LevelGaps, alpha: float) -> Evidence:
    found, spread = levels.contrasts, case.variance**0.5
    share, distance = found.explained / case.signal.reference, np.abs(found.mean - levels.typical)
    widest = float(distance[levels.outside].max(initial=0))
    highest = max(widest, float((np.abs(found.gap) + ONE_SIDED_Z * found.error)[found.judged].max()))
    between = share**0.5  # the standard deviation between levels, over that of the errors
    evidence = Evidence(
        p=found.overall_p(),
        effect=max(widest / spread, between),
        size=max(widest / levels.limit, between / case.settings.thresholds.segment_gap),
        effect_high=max(highest / spread, between),
        bound=highest / levels.limit,
        share=share,
        marks=levels,
    )
    if not is_real(evidence, alpha):
        return evidence
    candidates = next(levels for levels in (levels.flagged, levels.outside, found.judged) if levels.any())
    ranked = np.argsort(-column.groups.total * distance**2, kind="stable")
    named = ranked[candidates[ranked]][: MOST_NAMED if levels.flagged.any() else 1]
    regions = [column.region(int(level)) for level in named]
    reference = None if levels.reference is None else column.region(levels.reference).where[0]
    rest = mean_outside(case, regions[:1])
    detail = LevelsOff(column.groups.count, int(levels.flagged.sum()), rest, reference=reference)
    return replace(evidence, regions=regions, detail=detail)


def _together(case: Case, column: Grouped) -> Evidence | None:
    """Levels too small to judge one by one can still differ as a whole. This is a second look, and is paid for."""
    if column.labels.pooled is not None or not (score := likeness_within(column.groups, case.signal.values)):
        return None
    share, upper = (min(squares / case.signal.reference, 1) for squares in (score.explained, score.upper))
    limit, detail = case.settings.thresholds.segment_gap, LevelsOff(column.groups.count, 0, too_small=True)
    between, highest = share**0.5, upper**0.5
    return Evidence(min(1, 2 * score.p), between, between / limit, highest, highest / limit, share, detail=detail)
