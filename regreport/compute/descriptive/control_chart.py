"""The funnel plot of a segment's levels (Spiegelhalter, 2005), drawn so that its limit is the check's own."""

import numpy as np
from scipy import special

from regreport.checks.case import Case
from regreport.checks.examined import Grouped
from regreport.checks.mean.segments import LevelGaps
from regreport.schema.results import ControlChart, LevelPoint

MOST_WORST, MOST_OTHERS = 100, 300  # levels that are drawn: the farthest out, and an even sample of all
MOST_LABELS = 6


def control_chart(case: Case, column: Grouped, levels: LevelGaps, *, real: bool) -> ControlChart:
    """A level's size is the number of ordinary, independent rows that would give it the same limit.

    Levels are flagged only if the check found the differences between them to be `real`.
    """
    found, names = levels.contrasts, column.labels.names
    judged = np.flatnonzero(found.judged & (levels.margin > 0))
    limit = float(-special.ndtri(levels.alpha / found.tests / 2))
    distance = np.abs(found.mean - levels.typical)[judged] / levels.margin[judged]
    ranked = judged[np.lexsort((-distance, ~levels.flagged[judged]))]
    named = set(ranked[levels.outside[ranked]][:MOST_LABELS].tolist())
    drawn = np.union1d(ranked[:MOST_WORST], judged[:: 1 + len(judged) // MOST_OTHERS])
    points = [
        LevelPoint(
            case.variance * (limit / levels.margin[level]) ** 2,
            case.signal.mean + found.mean[level],
            names[level] if level in named else None,
            ("flagged" if real and levels.flagged[level] else "small") if levels.outside[level] else None,
        )
        for level in drawn.tolist()
    ]
    centre, scaled = case.signal.mean + levels.typical, case.scale.kind != "absolute"
    return ControlChart(len(names), len(judged), centre, case.variance, 0.0, points, limit, scaled)
