"""`segment`, in a field: does a level stand out by its median ratio, or by its actual to expected?"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from regreport.checks.case import Case
from regreport.checks.evidence import Evidence, is_real
from regreport.checks.examined import Grouped
from regreport.checks.mean import segments
from regreport.domains import metric_set as fields
from regreport.metrics.catalogue import METRICS
from regreport.metrics.model_rows import Sample
from regreport.schema.findings import LevelRatio, LevelRatios, LevelsOff, Skip
from regreport.schema.predictions import Bools, Floats
from regreport.stats.arrays import divide
from regreport.stats.confidence import ALPHA, ERRORS_IN_AN_INTERVAL, ONE_SIDED_Z
from regreport.stats.contrasts import Contrasts, contrast_levels
from regreport.stats.estimates import Scores
from regreport.stats.groups import Groups
from regreport.stats.quantiles import median


@dataclass(frozen=True)
class Standings:
    """Where the levels stand. The sentences, the tables and the figures all mark levels by this alone."""

    metric: str
    ratios: Scores
    contrasts: Contrasts
    typical: float  # the ratio of the ordinary levels together
    gaps: Floats  # from that, as a share of it
    limit: float  # the gap that matters
    outside: Bools  # further off than chance explains
    flagged: Bools  # and far enough to matter
    reference: int | None = None  # a level that stands out by being right, whose ratio is taken for the typical one


def _sides(case: Case, groups: Groups, typical: float) -> Floats:
    """Which side of the typical ratio each row is on: Mood's (1950) test of medians, which no wild sale can sway."""
    return np.asarray(np.sign(case.forecast.centre / case.data.actual - typical))


def _excess_claims(case: Case, groups: Groups, typical: float) -> Floats:
    """Each row's actual less the typical multiple of its expected.

    Whatever stronger findings explain is left out, so that one missing factor does not mark all its correlates.
    A level's rows share one divisor, which evens out the levels' spreads and leaves each one's total its own.
    """
    explained = (case.scaled - case.kept.mean(case.scaled) - case.signal.values) * case.scale.divisor
    excess = case.data.actual - typical * case.forecast.centre - explained
    return divide(excess, groups.per_row(np.sqrt(groups.mean(case.scale.divisor**2))))


# For each ratio, a quantity whose mean is 0 in a level that has the typical ratio.
_DEPARTURES: dict[str, Callable[[Case, Groups, float], Floats]] = {
    "median_ratio": _sides,
    "actual_to_expected": _excess_claims,
}


def stand(case: Case, column: Grouped) -> Standings | None:
    """None without a metric set, or where its ratio says nothing. Gross errors count, as they do in the tables."""
    metric_set = fields.leading(case.settings)
    if metric_set is None:
        return None
    groups = Groups.of(case.data.weight, column.groups.dependence, column.codes, column.groups.count)
    ratios = METRICS[metric_set.ratio].compute(Sample(case.data.actual, case.forecast, groups))
    if case.data.actual.min() < 0 or not np.isfinite(ratios.value).all():
        return None
    limit = getattr(case.settings.thresholds, metric_set.ratio_gap)

    def against(typical: float) -> Standings | None:
        departures = _DEPARTURES[metric_set.ratio](case, groups, typical)
        found = contrast_levels(groups.sums(departures), column.labels.pooled)
        if not typical > 0 or not found.judged.any():
            return None
        # Levels are marked only once the column as a whole is at fault, so this need allow for its own levels alone.
        reach = found.reach(ALPHA)
        outside, gaps = found.judged & (np.abs(found.mean) > reach), ratios.value / typical - 1
        return Standings(metric_set.ratio, ratios, found, typical, gaps, limit, outside, outside & (abs(gaps) >= limit))

    if groups.count == 2:  # the typical one is the one that the model gets right
        return against(float(ratios.value[np.abs(ratios.value - 1).argmin()]))
    # One level that is far off drags the overall ratio along, and the median level's is noisy. So the latter only
    # picks out the levels that are left out of the former.
    rough = against(median(ratios.value, groups.total))
    ordinary = ~rough.outside if rough and not rough.outside.all() else np.ones(groups.count, dtype=bool)
    pooled = Sample(case.data.actual, case.forecast, Groups.of(case.data.weight * ordinary[column.codes]))
    found = against(float(METRICS[metric_set.ratio].compute(pooled).value[0])) or rough
    if found is None or (right := segments.right_level(ratios.value - 1, found.typical - 1, found.flagged)) is None:
        return found
    rebased = against(float(ratios.value[right]))
    return replace(rebased, reference=right) if rebased and rebased.flagged.any() else found


def measure(case: Case, column: Grouped, alpha: float) -> Evidence | Skip:
    """By the field's ratio where there is one, and else by the mean residual."""
    usual = segments.measure(case, column, alpha)
    if isinstance(usual, Skip) or not (standings := stand(case, column)):
        return usual
    if isinstance(usual.detail, LevelsOff) and usual.detail.too_small and not standings.flagged.any():
        return usual
    judged, gaps, ratios = standings.contrasts.judged, np.abs(standings.gaps), standings.ratios
    errors = np.nan_to_num(ratios.high - ratios.low, nan=np.inf) / ERRORS_IN_AN_INTERVAL / standings.typical
    widest = float(gaps[standings.outside].max(initial=0))
    # Many levels may each be a little off: their typical gap, less what noise would give.
    known = judged & np.isfinite(errors)
    excess = column.groups.total[known] @ (gaps[known] ** 2 - errors[known] ** 2) / column.groups.total.sum()
    between = float(np.sqrt(max(excess, 0)))
    highest = float((gaps + ONE_SIDED_Z * errors)[judged].max())
    p = standings.contrasts.overall_p()
    size = max(widest / standings.limit, between / case.settings.thresholds.bias_share)
    evidence = Evidence(p, max(widest, between), size, highest, highest / standings.limit, usual.share)
    named = _worst(standings, column) if is_real(evidence, alpha) else []
    metrics, flagged = ratios.metrics(), int(standings.flagged.sum())
    worst = [LevelRatio(column.region(i).where[0], int(column.groups.rows[i]), metrics[i]) for i in named]
    reference = None if standings.reference is None else column.region(standings.reference).where[0]
    detail = LevelRatios(standings.metric, standings.typical, column.groups.count, flagged, worst, reference)
    return replace(evidence, regions=[column.region(i) for i in named], detail=detail)


def _worst(standings: Standings, column: Grouped) -> list[int]:
    candidates = next(c for c in (standings.flagged, standings.outside, standings.contrasts.judged) if c.any())
    ranked = np.argsort(-column.groups.total * standings.gaps**2, kind="stable")
    most = segments.MOST_NAMED if standings.flagged.any() else 1
    return [int(level) for level in ranked[candidates[ranked]][:most]]
