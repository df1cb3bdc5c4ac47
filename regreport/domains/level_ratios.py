"""`segment`, under a metric set: does a level stand out by its median ratio, or by its actual to expected?"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from regreport.audit import privacy
from regreport.checks.case import Case
from regreport.checks.definition import Checks
from regreport.checks.evidence import Evidence, LevelMarks, is_real
from regreport.checks.examined import Grouped
from regreport.checks.mean import segments
from regreport.checks.mean.segments import LevelsOff
from regreport.checks.mean.wording import advice_on_levels
from regreport.domains.interface import amended
from regreport.schema.checks import Metric, Side
from regreport.schema.findings import Detail, Finding, Skip
from regreport.schema.predictions import Bools, Floats
from regreport.stats.confidence import ALPHA, ERRORS_IN_AN_INTERVAL, ONE_SIDED_Z
from regreport.stats.contrasts import Contrasts, contrast_levels
from regreport.stats.estimates import Scores
from regreport.stats.groups import Groups
from regreport.stats.quantiles import median
from regreport.wording import words
from regreport.wording.context import Context, Message
from regreport.wording.metric_values import show


@dataclass(frozen=True)
class LevelMeasure:
    """A ratio that is 1 for a right model, and by which levels stand out."""

    metric: str
    threshold: str  # names the gap that matters
    departures: Callable[[Case, Groups, float], Floats]  # of each row; their mean is 0 in a level with the given ratio
    noun: str
    verb: str = ""  # as in "valued 5% lower"
    of_means: bool = False  # it is 1 only for a model of the mean


@dataclass(frozen=True)
class LevelRatio:
    side: Side
    rows: int
    ratio: Metric


@dataclass(frozen=True)
class LevelRatios(Detail):
    """Levels by a metric set's ratio. `flagged` counts those that stand out from the `typical` one."""

    by: LevelMeasure
    typical: float
    levels: int
    flagged: int
    worst: list[LevelRatio]
    reference: Side | None = None  # the level whose ratio is taken for the typical one, where most are off

    def redact(self, finding: Finding) -> Finding:
        worst = [replace(level, ratio=privacy.rounded_metric(level.ratio)) for level in self.worst]
        detail = replace(self, typical=privacy.rounded(self.typical), worst=worst)
        return privacy.with_rounded_effect(replace(finding, detail=detail))


@dataclass(frozen=True)
class _RatioGaps(LevelMarks):
    """Each level's ratio against the typical one."""

    ratios: Scores
    contrasts: Contrasts
    typical: float  # the ratio of the ordinary levels together
    gaps: Floats  # from that, as a share of it
    limit: float  # the gap that matters
    outside: Bools  # further off than chance explains
    reference: int | None = None  # a level that stands out by being right, whose ratio is taken for the typical one


def judging_levels(checks: Checks, by: LevelMeasure) -> Checks:
    """The checks, with `segment` judged by this ratio wherever it is defined."""
    usual = checks["segment"]

    def describe(finding: Finding, detail: Any, context: Context) -> Message:
        return (_describe if isinstance(detail, LevelRatios) else usual.describe)(finding, detail, context)

    def nothing_found(finding: Finding, detail: Any, context: Context) -> str:
        return (_nothing_found if isinstance(detail, LevelRatios) else usual.nothing_found)(finding, detail, context)

    return amended(
        checks,
        "segment",
        measure=partial(_measure, by),
        describe=describe,
        nothing_found=nothing_found,
        test=f"{usual.test} Where the field's ratio is defined, levels are judged by it.",
        size="gap from the typical ratio",
        large_from=f"{{{by.threshold}:%}} in one level, or {{bias_share:%}} across them",
        form="share",
    )


def _compare_levels(by: LevelMeasure, case: Case, column: Grouped) -> _RatioGaps | None:
    """None where the ratio says nothing. Gross errors count, as they do in the tables."""
    metric = case.criteria.metrics[by.metric]
    groups = Groups.of(case.data.weight, column.groups.dependence, column.codes, column.groups.count)
    ratios = metric.score(replace(case.rows(), groups=groups))
    if case.data.actual.min() < 0 or not np.isfinite(ratios.value).all():
        return None
    limit = getattr(case.settings.thresholds, by.threshold)

    def against(typical: float) -> _RatioGaps | None:
        departures = by.departures(case, groups, typical)
        found = contrast_levels(groups.sums(departures), column.labels.pooled)
        if not typical > 0 or not found.judged.any():
            return None
        # Levels are marked only once the column as a whole is at fault, so this need allow for its own levels alone.
        margin = found.margin(ALPHA)
        outside, gaps = found.judged & (np.abs(found.mean) > margin), ratios.value / typical - 1
        return _RatioGaps(found.judged, outside & (abs(gaps) >= limit), ratios, found, typical, gaps, limit, outside)

    if groups.count == 2:  # the typical one is the one that the model gets right
        return against(float(ratios.value[np.abs(ratios.value - 1).argmin()]))
    # One level that is far off drags the overall ratio along, and the median level's is noisy. So the latter only
    # picks out the levels that are left out of the former.
    rough = against(median(ratios.value, groups.total))
    ordinary = ~rough.outside if rough and not rough.outside.all() else np.ones(groups.count, dtype=bool)
    pooled = replace(case.rows(), groups=Groups.of(case.data.weight * ordinary[column.codes]))
    found = against(float(metric.score(pooled).value[0])) or rough
    if found is None or (right := segments.right_level(ratios.value - 1, found.typical - 1, found.flagged)) is None:
        return found
    rebased = against(float(ratios.value[right]))
    return replace(rebased, reference=right) if rebased and rebased.flagged.any() else found


def _measure(by: LevelMeasure, case: Case, column: Grouped, alpha: float) -> Evidence | Skip:
    """By the ratio where it is defined, and else by the mean residual."""
    usual = segments.measure(case, column, alpha)
    if isinstance(usual, Skip) or (case.slopes and by.of_means) or not (levels := _compare_levels(by, case, column)):
        return usual
    if isinstance(usual.detail, LevelsOff) and usual.detail.too_small and not levels.flagged.any():
        return replace(usual, marks=levels)
    judged, gaps, ratios = levels.contrasts.judged, np.abs(levels.gaps), levels.ratios
    errors = np.nan_to_num(ratios.high - ratios.low, nan=np.inf) / ERRORS_IN_AN_INTERVAL / levels.typical
    widest = float(gaps[levels.outside].max(initial=0))
    # Many levels may each be a little off: their typical gap, less what noise would give.
    known = judged & np.isfinite(errors)
    excess = column.groups.total[known] @ (gaps[known] ** 2 - errors[known] ** 2) / column.groups.total.sum()
    between = float(np.sqrt(max(excess, 0)))
    highest = float((gaps + ONE_SIDED_Z * errors)[judged].max())
    p = levels.contrasts.overall_p()
    size = max(widest / levels.limit, between / case.settings.thresholds.bias_share)
    evidence = Evidence(
        p, max(widest, between), size, highest, highest / levels.limit, usual.share, at_stake=True, marks=levels
    )
    named = _worst(levels, column) if is_real(evidence, alpha) else []
    metrics, flagged = ratios.metrics(), int(levels.flagged.sum())
    worst = [LevelRatio(column.region(i).where[0], int(column.groups.rows[i]), metrics[i]) for i in named]
    reference = None if levels.reference is None else column.region(levels.reference).where[0]
    detail = LevelRatios(by, levels.typical, column.groups.count, flagged, worst, reference)
    return replace(evidence, regions=[column.region(i) for i in named], detail=detail)


def _worst(levels: _RatioGaps, column: Grouped) -> list[int]:
    candidates = next(c for c in (levels.flagged, levels.outside, levels.contrasts.judged) if c.any())
    ranked = np.argsort(-column.groups.total * levels.gaps**2, kind="stable")
    most = segments.MOST_NAMED if levels.flagged.any() else 1
    return [int(level) for level in ranked[candidates[ranked]][:most]]


def _describe(finding: Finding, detail: LevelRatios, context: Context) -> Message:
    worst, *others = detail.worst
    name, measure, where = finding.on, detail.by.noun, _where(finding, worst, context)
    gap = (worst.ratio.value or 0) / detail.typical - 1
    size = f"{words.percent(abs(gap))} {'higher' if gap > 0 else 'lower'}"
    off = f"{detail.by.verb} {size}".lstrip()
    metric = context.descriptions[detail.by.metric]
    typical = show(metric, detail.typical)
    rest = "in the other rows" if detail.levels == 2 else "is typical"
    if detail.reference:
        rest = f"in {context.values(detail.reference)}, where it is nearer to 1"
    text = (
        f"Where {where} ({context.counted(worst.rows)}), the {measure} is "
        f"{context.figure(detail.by.metric, worst.ratio)}: {off} than {rest} ({typical})."
    )
    title = f"The {measure} differs by {name}"
    if detail.levels == 2 or detail.flagged == 1:
        title = f"The {measure} is {'high' if gap > 0 else 'low'} where {where}"
    elif others:
        listed = [f"{context.values(level.side)} ({show(metric, level.ratio.value)})" for level in others]
        if unlisted := detail.flagged - len(detail.worst):
            listed.append(f"{unlisted:,} more")
        text += f" Other levels that stand out: {words.listing(listed)}."
    else:
        text = f"The levels differ by more than chance, though no single one stands out. {text}"
    advice = advice_on_levels(finding, "give each level a factor")
    there = "There" if title.endswith(where) else f"Where {where},"
    return Message(title, text, advice, counts_gross=True, brief=f"{there} it is {size} than {rest}.")


def _where(finding: Finding, level: LevelRatio, context: Context) -> str:
    if finding.role == "gaps" and level.side.low is None:
        return f"{finding.on} has a value"
    return f"{finding.on} is {context.values(level.side)}"


def _nothing_found(finding: Finding, detail: LevelRatios, context: Context) -> str:
    gap = f"gap in the {detail.by.noun} between the levels of {finding.on}"
    if finding.role == "gaps":
        gap = f"gap in the {detail.by.noun} between rows with and without {finding.on}"
    if finding.status == "pass":
        return f"No {gap} that is large enough to matter."
    if finding.effect_high is None or finding.effect_high >= 1:
        return f"No clear {gap}, but some levels have too little data to rule out even a large one."
    return f"No clear {gap}. Only one beyond {words.percent(finding.effect_high)} is ruled out."
