"""What --aggregate-only leaves out. The rules are here; a metric or a check's detail says which of them it needs."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import pairwise
from typing import Any, Literal, TypeVar

import numpy as np

from regreport.schema.changes import Changes
from regreport.schema.checks import ROUNDED, WITHHELD, Metric, Place
from regreport.schema.conclusions import Flip, Misleading
from regreport.schema.findings import Finding
from regreport.schema.predictions import Bools, Floats, Ints, Labels, Predictions
from regreport.schema.results import Comparison, Level, Model, Ranking, RatioBand, Totals
from regreport.settings.declared import Settings
from regreport.settings.limits import MIN_GROUP_ROWS
from regreport.stats import hashing
from regreport.stats.arrays import divide
from regreport.stats.bins import Bins, Span
from regreport.stats.groups import Groups

DIGITS = 3  # of a quantile, which may be one row's own value
POOLED_LABEL = "(small levels, pooled)"
NAMELESS = "(name withheld)"
LEAST_EFFECTIVE_ROWS = 3  # the metrics of two rows can be solved for both
FEW_HOLD_THE_WEIGHT = f"A few rows hold most of the weight. {ROUNDED}"

T = TypeVar("T")


def least_rows(settings: Settings) -> int:
    """No published figure, and no difference between two bins, rests on fewer rows."""
    return MIN_GROUP_ROWS if settings.aggregate_only else 1


def hides_more_than(earlier: Settings, settings: Settings) -> bool:
    """Whether the earlier report showed rows that this one must not."""
    return settings.aggregate_only and not earlier.aggregate_only


def dominated(total: Floats, squares: Floats, least: int) -> Bools:
    """The groups in which a row or two hold so much of the weight that a mean would be theirs.

    They are judged by Kish's effective number of rows, from the sums of the weights and of their squares.
    """
    return np.asarray((least > 1) & (total > 0) & (divide(total**2, squares) < LEAST_EFFECTIVE_ROWS))


def protect(data: Predictions, settings: Settings) -> Predictions:
    """The rows without their ids or the names of series, and with no level that is small enough to expose one."""
    if not settings.aggregate_only:
        return data
    segments = {name: pool_small(labels) for name, labels in data.segments.items()}
    backtest = data.backtest
    if backtest:
        backtest = replace(backtest, series=Labels(backtest.series.codes, [NAMELESS] * len(backtest.series.names)))
    return replace(data, segments=segments, ids=None, folds=data.folds and pool_small(data.folds), backtest=backtest)


def pool_small(labels: Labels, rows_each: Floats | None = None) -> Labels:
    """Merge the smallest levels, nameless. `rows_each` says how many rows each code stands for, if not one."""
    rows = np.bincount(labels.codes, rows_each, minlength=len(labels.names))
    order, small = np.argsort(rows, kind="stable"), int((rows < MIN_GROUP_ROWS).sum())
    if not small:
        return labels
    if rows[order[:small]].sum() < MIN_GROUP_ROWS:
        small += 1
    kept = np.sort(order[small:])
    code_of = np.full(len(rows), len(kept), dtype=np.int32)
    code_of[kept] = np.arange(len(kept))
    names = [*(labels.names[level] for level in kept), POOLED_LABEL]
    return Labels(code_of[labels.codes], names, len(kept), int(rows[order[:small]].max()))


def with_cover(gross: Bools, segments: Iterable[Labels], keys: Ints, settings: Settings) -> Bools:
    """The rows to set aside: none or many, of the whole and of each level. If that takes over half the rows, none.

    A table of all rows, less a figure without the gross errors, would reveal a lone one. So others go with them.
    """
    if not settings.aggregate_only or not gross.any():
        return gross
    groupings = [*(labels.codes for labels in segments), np.zeros(len(gross), dtype=np.uint8)]
    aside, hashed, before = gross.copy(), hashing.uniform(keys), 0
    while before < aside.sum() <= len(aside) / 2:
        before = aside.sum()
        for codes in groupings:
            aside[_cover(aside, codes, groupings, hashed)] = True
    return aside if aside.sum() <= len(aside) / 2 else np.zeros_like(aside)


def _cover(aside: Bools, codes: Ints, groupings: list[Ints], hashed: Floats) -> Ints:
    """More rows for each level that has only a few set aside: first those whose other levels have some already."""
    counts = np.bincount(codes, aside)
    rows = np.flatnonzero(((counts > 0) & (counts < MIN_GROUP_ROWS))[codes] & ~aside)
    new_levels = np.sum([np.bincount(other, aside)[other[rows]] == 0 for other in groupings], axis=0)
    rows = rows[np.lexsort((hashed[rows], new_levels, codes[rows]))]
    place_in_level = np.arange(len(rows)) - np.searchsorted(codes[rows], codes[rows])
    return rows[place_in_level < MIN_GROUP_ROWS]


def redact_metric(
    values: list[Metric], how: Literal["shown", "rounded", "withheld"], rows: Ints | None
) -> list[Metric]:
    """One metric in each group. `rows` counts those that it rests on, if they are not all of the group's."""
    if how == "withheld" or (rows is not None and ((rows > 0) & (rows < MIN_GROUP_ROWS)).any()):
        return [Metric(None, note=WITHHELD)] * len(values)
    return list(map(rounded_metric, values)) if how == "rounded" else values


def redact_dominated(metrics: dict[str, Metric], *, of_all_rows: bool) -> dict[str, Metric]:
    """A level's are withheld. A report cannot do without those of all rows, so they are rounded."""
    if not of_all_rows:
        return dict.fromkeys(metrics, Metric(None, note=WITHHELD))
    return {name: _rounded_for_weight(metric) for name, metric in metrics.items()}


def is_withheld(metrics: dict[str, Metric]) -> bool:
    return bool(metrics) and all(metric.note == WITHHELD for metric in metrics.values())


def _is_dominated(model: Model) -> bool:
    return any(FEW_HOLD_THE_WEIGHT in (metric.note or "") for metric in model.metrics.values())


def redact_finding(finding: Finding, settings: Settings) -> Finding:
    if not settings.aggregate_only:
        return finding
    places = [_with_rounded(_without_few_rows(place), "shift") for place in finding.places]
    if settings.weighted_by:  # a finding cannot do without its places, though a heavy row may dominate one
        places = [_with_rounded(place, "residual", "scaled", "share", "scaled_share") for place in places]
        finding = _with_rounded(finding, "effect", "effect_high")
    finding = replace(finding, places=places)
    return finding.detail.redact(finding) if finding.detail else finding


def with_rounded_effect(finding: Finding) -> Finding:
    """For an effect that is made of medians."""
    effect, highest = (size and round(rounded(size), DIGITS) for size in (finding.effect, finding.effect_high))
    return replace(finding, effect=effect, effect_high=highest)


def _without_few_rows(place: Place) -> Place:
    """A bin has enough rows, but may be left with too few once some are set aside."""
    if place.rows >= MIN_GROUP_ROWS:
        return place
    withheld = Metric(None, note=WITHHELD)
    return replace(
        place, residual=withheld, scaled=withheld, share=None, scaled_share=None, shift=place.shift and withheld
    )


def may_show_untrimmed(trimmed: int, settings: Settings) -> bool:
    """Beside the trimmed figures, the untrimmed ones would give a few trimmed rows away."""
    return not 0 < trimmed < least_rows(settings)


def redact_misleading(found: list[Misleading], settings: Settings) -> list[Misleading]:
    return [replace(item, share=None) if 0 < item.rows < least_rows(settings) else item for item in found]


def redact_flip(flip: Flip, settings: Settings) -> Flip:
    return replace(flip, examples=[]) if settings.aggregate_only else flip


def redact_model(model: Model, settings: Settings) -> Model:
    if not settings.aggregate_only:
        return model
    if _is_dominated(model):
        model = _with_rounded_whole(model)
    shape = _with_rounded(model.distribution, "centre", "spread")
    if settings.weighted_by:  # a heavy row fills a whole run of the sorted errors
        shape = _with_rounded(shape, "quantiles")
    return replace(
        model,
        largest_misses=[],
        without_gross=model.without_gross if model.gross_rows >= MIN_GROUP_ROWS else {},
        samples=[sample for sample in model.samples if sample.rows >= MIN_GROUP_ROWS],
        profiles=[replace(profile, fan=_with_rounded(profile.fan, "quantiles")) for profile in model.profiles],
        distribution=shape,
        ranges=[_with_rounded(item, "low", "high") for item in model.ranges],
        value_bands=list(map(rounded_band, model.value_bands)),
        lift=list(map(rounded_band, model.lift)),
        segments={name: list(map(_rounded_level, levels)) for name, levels in model.segments.items()},
        feature_bands={name: list(map(rounded_band, bands)) for name, bands in model.feature_bands.items()},
    )


def _with_rounded_whole(model: Model) -> Model:
    """Every other figure of all the rows, where a few dominate them."""
    return replace(
        model,
        metrics=redact_dominated(model.metrics, of_all_rows=True),
        quantiles=[_with_rounded(score, "pinball") for score in model.quantiles],
        intervals=[_with_rounded(score, "width") for score in model.intervals],
        totals=_rounded_value(model.totals),
        distribution=None,
    )


def warnings_on(models: Iterable[Model]) -> list[str]:
    text = "A few rows hold most of the weight, so the metrics give their values away to about three digits."
    return [text] if any(map(_is_dominated, models)) else []


def redact_comparisons(
    comparisons: list[Comparison], models: Iterable[Model], private: Collection[str]
) -> list[Comparison]:
    """`private` names the metrics whose own values are rounded."""
    every = any(map(_is_dominated, models))
    return [_with_rounded(c, "difference", "low", "high") if every or c.metric in private else c for c in comparisons]


def redact_ranking(ranking: Ranking, settings: Settings) -> Ranking:
    if not settings.aggregate_only:
        return ranking
    wins = [_with_rounded(win, "totals") for win in ranking.wins]
    return replace(ranking, wins=wins, double_lift=list(map(rounded_band, ranking.double_lift)))


def redact_changes(changes: Changes, earlier: Settings, settings: Settings, private: Collection[str]) -> Changes:
    """An earlier report that showed rows may have one's value for a median, or a small level's name in a title.

    `private` names the metrics that this report rounds or may withhold.
    """
    if not hides_more_than(earlier, settings):
        return changes
    return replace(
        changes,
        metrics=[item for item in changes.metrics if item.metric not in private],
        findings=[
            item if item.now in ("problem", "caution") else replace(item, title=None) for item in changes.findings
        ],
    )


def rounded(value: float) -> float:
    return float(f"{value:.{DIGITS}g}")


def rounded_metric(metric: Metric) -> Metric:
    return replace(_with_rounded(metric, "value", "low", "high"), note=metric.note or ROUNDED)


def _with_rounded(record: T, *names: str) -> T:
    """A copy of a dataclass with these fields rounded. None stays None."""
    given: Any = record
    return record and replace(given, **{name: _rounded_value(getattr(record, name)) for name in names})


def _rounded_value(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_rounded_value, value))
    if isinstance(value, Totals):  # where one row has the only claim, the total is that row's own value
        return _with_rounded(value, "exposure", "actual", "expected")
    return rounded_metric(value) if isinstance(value, Metric) else value and rounded(value)


def _rounded_for_weight(metric: Metric) -> Metric:
    if metric.value is None or FEW_HOLD_THE_WEIGHT in (metric.note or ""):
        return metric
    own = [] if metric.note in (None, ROUNDED) else [str(metric.note)]
    return replace(rounded_metric(metric), note=" ".join([*own, FEW_HOLD_THE_WEIGHT]))


def rounded_band(band: RatioBand) -> RatioBand:
    """The ratio of a band without totals is a median."""
    return _with_rounded(band, "totals" if band.totals else "ratio")


def _rounded_level(level: Level) -> Level:
    return replace(level, totals=_rounded_value(level.totals), judged=level.judged and not is_withheld(level.metrics))


def publishable(bands: list[Span], bins: Bins, rows: Groups, least: int) -> list[Span]:
    """These bands, with each dominated one joined to its heavier neighbour. If all rows are dominated, none remains."""
    if least == 1 or rows.weights.plain:
        return bands
    by_bin = Groups.of(rows.weight, codes=bins.codes, count=bins.count + 1).weights
    edges = [*(start for start, _ in bands), *(end for _, end in bands[-1:])]
    while len(edges) > 1:
        total, squares = (np.add.reduceat(sums[: edges[-1]], edges[:-1]) for sums in (by_bin.total, by_bin.squares))
        if not (found := dominated(total, squares, least)).any():
            break
        band, padded = int(found.argmax()), np.pad(total, 1, constant_values=-1)
        del edges[band if padded[band] > padded[band + 2] else band + 1]
    return list(pairwise(edges))
