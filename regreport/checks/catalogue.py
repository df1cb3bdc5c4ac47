"""Every kind of check, most important first.

The correction for multiplicity, the ranking of findings and the report's table of methods all follow from this list.
"""

from collections.abc import Callable
from dataclasses import asdict, replace
from string import Formatter

from regreport.checks.case import Case
from regreport.checks.examined import Column
from regreport.checks.mean import bias, headroom, pocket, segments
from regreport.checks.mean import cluster_offsets as clusters
from regreport.checks.mean import curves as shape
from regreport.checks.model import baseline, impossible, leakage, overfit, unexamined
from regreport.checks.model import conversion as units
from regreport.checks.result import Entry
from regreport.checks.spread import coverage, crossing, funnel, outliers
from regreport.checks.time import autocorrelation, drift
from regreport.domains import level_ratios as levels
from regreport.domains import metric_set as fields
from regreport.domains.valuation import checks as ratio_study
from regreport.schema.checks import Kind, Method
from regreport.schema.predictions import HORIZON
from regreport.settings.declared import Settings
from regreport.wording import words


def _if(applies: object) -> list[None]:
    return [None] if applies else []


def _always(case: Case) -> list[None]:
    return [None]


def _with_a_point(case: Case) -> list[None]:
    return _if(case.forecast.point != "none")


def _with_a_split(case: Case) -> list[None]:
    return _if(case.split)


def _with_quantiles(case: Case) -> list[None]:
    return _if(case.forecast.quantiles or case.forecast.intervals)


def _with_columns(case: Case) -> list[None]:
    return _if(_with_a_point(case) and (case.features or case.segments))


def _prediction_and_features(case: Case) -> list[Column]:
    return [case.prediction, *case.features] if _with_a_point(case) else []


def _levels(case: Case) -> list[Column]:
    return [*case.segments, *case.gaps, *case.series] if _with_a_point(case) else []


def _time(case: Case) -> list[Column]:
    return [case.time] if case.time and _with_a_point(case) else []


def _clusters(case: Case) -> list[Column]:
    return [case.clusters] if case.clusters and _with_a_point(case) else []


def _every_column(case: Case) -> list[Column]:
    """But for the horizon, with which the spread is meant to grow."""
    by_design = HORIZON if case.data.backtest else None
    return [column for column in case.columns if column.name != by_design] if _with_a_point(case) else []


def _in_its_field(kind: Kind) -> Callable[[Case], list[None]]:
    return lambda case: _if(_with_a_point(case) and kind in fields.own_checks(case.settings))


_RATIO_STUDY = "IAAO, Standard on Ratio Studies"
_VARIANCE = "share of the errors' variance"
_PATTERN = "{pattern_share:%}, or a pattern of {bias_share:%} of the mean actual; with {stake_share:%} at stake"

CATALOGUE = (
    Entry(
        "units",
        _with_a_point,
        units.measure,
        "accuracy",
        test="Whether a factor, a logarithm or a change of temperature scale brings the predictions to the actuals.",
        source="regreport's own rule",
        size="fall in RMSE once converted",
        large_from="a factor of 5, or a known conversion",
        budget=None,
    ),
    Entry(
        "leakage",
        _with_a_point,
        leakage.measure,
        "accuracy",
        test="Predictions equal to a rare actual, against three times the count of the commonest other residual.",
        source="Poisson test",
        size="share of the rows, beyond ties",
        large_from="{leakage_share:%}",
        budget="model",
    ),
    Entry(
        "baseline",
        _always,
        baseline.measure,
        "accuracy",
        test="The model's loss against that of the named baseline, else of the naive forecast, else of a constant.",
        source="Diebold and Mariano (1995)",
        size="share of the rival's loss removed",
        large_from="no gain",
        budget="model",
    ),
    Entry(
        "regressivity",
        _in_its_field("regressivity"),
        ratio_study.measure_regressivity,
        "field",
        test="Whether the 95% interval of PRB, or of the slope between the outer bands' medians, is out of range.",
        source=_RATIO_STUDY,
        size="PRB",
        large_from="outside {prb_low:g} to {prb_high:g}; for PRD, {prd_low:g} to {prd_high:g}",
        form="number",
        budget=None,
    ),
    Entry(
        "ratio_level",
        _in_its_field("ratio_level"),
        ratio_study.measure_level,
        "field",
        test="Whether the 95% interval of the median ratio lies outside its range.",
        source=_RATIO_STUDY,
        size="median ratio",
        large_from="outside {median_ratio_low:g} to {median_ratio_high:g}",
        form="number",
        budget=None,
    ),
    Entry(
        "uniformity",
        _in_its_field("uniformity"),
        ratio_study.measure_uniformity,
        "field",
        test="Whether the 95% interval of COD lies outside its range.",
        source=_RATIO_STUDY,
        size="COD",
        large_from="outside {cod_low:g} to {cod_high:g}",
        form="number",
        budget=None,
    ),
    Entry(
        "bias",
        _with_a_point,
        bias.measure,
        "accuracy",
        test="t test of the mean error, allowing for skew. For a median, a binomial test.",
        source="Hall (1992)",
        size="share of the squared error",
        large_from=_PATTERN,
        budget="model",
        family="mean",
    ),
    Entry(
        "slope",
        _prediction_and_features,
        shape.measure_slope,
        "shape",
        test="Score test of a line, under both a sandwich and a pooled variance.",
        source="Wooldridge (1991)",
        size=_VARIANCE,
        large_from=_PATTERN,
        family="mean",
        of_the_mean=True,
    ),
    Entry(
        "curvature",
        _prediction_and_features,
        shape.measure_curvature,
        "shape",
        test="Score tests of a parabola and of a spline, on what a line leaves.",
        source="Wooldridge (1991)",
        size=_VARIANCE,
        large_from=_PATTERN,
        family="mean",
        of_the_mean=True,
    ),
    Entry(
        "segment",
        _levels,
        levels.measure,
        "segments",
        test="Each level of at least 20 rows against the rest, and smaller levels together.",
        source="Welch (1947); Breusch and Pagan (1980)",
        size="gap, in standard deviations of the errors",
        large_from="{segment_gap:g}, or {bias_share:level%} of the mean actual",
        form="number",
        family="mean",
        of_the_mean=True,
    ),
    Entry(
        "pocket",
        _with_columns,
        pocket.measure,
        "features",
        test="The best box in any pair of columns, beyond their separate effects, corrected for the search.",
        source="Wooldridge (1991)",
        size=_VARIANCE,
        large_from=_PATTERN,
        stage="remainder",
        family="mean",
        of_the_mean=True,
    ),
    Entry(
        "drift",
        _time,
        drift.measure,
        "time",
        test="A line, a step or a curve in the periods' means, against every kind of persistent noise that fits them.",
        source="Patterson and Thompson (1971)",
        size=_VARIANCE,
        large_from=_PATTERN,
        family="mean",
        of_the_mean=True,
    ),
    Entry(
        "headroom",
        _with_columns,
        headroom.measure,
        "features",
        test="Whether randomised trees on all columns foretell the errors of rows that they were not fitted to.",
        source="Geurts, Ernst and Wehenkel (2006)",
        size="fall in RMSE",
        large_from="{headroom_gain:%}",
        budget="search",
        of_the_mean=True,
    ),
    Entry(
        "unexamined",
        unexamined.columns,
        unexamined.measure,
        "accuracy",
        test="The trees of headroom, on the columns that nobody named; and the spread by those of two or three levels.",
        source="Geurts, Ernst and Wehenkel (2006); Brown and Forsythe (1974)",
        size="fall in RMSE",
        large_from="{headroom_gain:%}, or spreads that differ {split_ratio:g}×",
        budget=None,
        stage="unexplained",
    ),
    Entry(
        "coverage",
        coverage.columns,
        coverage.measure,
        "quantiles",
        test="Binomial tests of each quantile and interval, overall and within groups.",
        source="Korn and Graubard (1998)",
        size="gap in coverage",
        large_from="{coverage_gap:%}, or half of the tail",
        family="coverage",
    ),
    Entry(
        "crossing",
        _with_quantiles,
        crossing.measure,
        "quantiles",
        test="Rows whose quantiles, or the ends of whose intervals, are out of order.",
        source="regreport's own rule",
        size="share of the rows",
        large_from="{crossing_share:%}",
        budget=None,
    ),
    Entry(
        "overfit",
        _with_a_split,
        overfit.measure,
        "accuracy",
        test="The held-out loss against the training loss. A caution, unless the held-out predictions suffer.",
        source="Welch (1947)",
        size="their ratio",
        large_from="{overfit_ratio:g}×",
        form="ratio",
        budget="model",
    ),
    Entry(
        "autocorrelation",
        _time,
        autocorrelation.measure,
        "time",
        test="Correlation of successive errors, across periods and within series; an F test of the calendar's cycles.",
        source="Bartlett (1946)",
        size="correlation; for a cycle, its share of the variance",
        large_from="{autocorrelation:g}, if it foretells {pattern_share:%} of the variance",
        form="number",
        family="mean",
    ),
    Entry(
        "cluster",
        _clusters,
        clusters.measure,
        "segments",
        test="Score test of a random effect, from the products of errors within clusters.",
        source="Breusch and Pagan (1980)",
        size="correlation between two errors of one cluster",
        large_from="{autocorrelation:g}",
        form="number",
        budget=None,
        family="mean",
        of_the_mean=True,
    ),
    Entry(
        "funnel",
        _every_column,
        funnel.measure,
        "spread",
        test="Score tests of the distance from the trend, once the problems in the mean are taken out.",
        source="Glejser (1969); Levene (1960)",
        size="widest over narrowest mean distance",
        large_from="{spread_ratio:g}×",
        form="ratio",
        stage="sizes",
        family="spread",
    ),
    Entry(
        "outliers",
        _with_a_point,
        outliers.measure,
        "misses",
        test="Misses of at least 6 typical errors. They are gross if a gap parts them from a Pareto tail fitted below.",
        source="Hill (1975)",
        size="share of the squared error",
        large_from="{outlier_share:%}",
        budget=None,
    ),
    Entry(
        "range",
        _with_a_point,
        impossible.measure,
        "accuracy",
        test="Predictions beyond --bounds; else beyond an end where the actuals pile up, or below 0 if none is.",
        source="regreport's own rule",
        size="share of the rows",
        large_from="{range_share:%}",
        budget=None,
    ),
)


class _Threshold(float):
    """The format `%` prints it as a percentage in full, such as 2.5%, and `level%` prints it for a level."""

    def __format__(self, spec: str) -> str:
        factors = {"%": 1, "level%": segments.LEVEL_OVER_WHOLE}
        return words.level(factors[spec] * float(self)) if spec in factors else format(float(self), spec)


def thresholds_of(kind: Kind, settings: Settings) -> list[str]:
    """The names of the thresholds that say when this kind of fault is large."""
    (entry,) = (_as_run(entry, settings) for entry in CATALOGUE if entry.kind == kind)
    return [name for _, name, _, _ in Formatter().parse(entry.large_from) if name]


def methods(kinds: set[Kind], settings: Settings) -> list[Method]:
    """The table of methods, for the kinds that a report has."""
    values = {name: _Threshold(value) for name, value in asdict(settings.thresholds).items()}
    entries = [_as_run(entry, settings) for entry in CATALOGUE if entry.kind in kinds]
    return [Method(e.kind, e.section, e.test, e.source, e.size, e.form, e.large_from.format(**values)) for e in entries]


def _as_run(entry: Entry, settings: Settings) -> Entry:
    """A field judges levels by its own ratio, and may look at how the rows are ranked."""
    metric_set = fields.leading(settings)
    if metric_set and entry.kind == "segment":
        test = f"{entry.test} Where the field's ratio is defined, levels are judged by it."
        large_from = f"{{{metric_set.ratio_gap}:%}} in one level, or {{bias_share:%}} across them"
        return replace(entry, test=test, size="gap from the typical ratio", large_from=large_from, form="share")
    if metric_set and metric_set.ranks_by and entry.kind == "overfit":
        large_from = f"{entry.large_from}, or a fall in Gini of {{overfit_gini:g}}"
        return replace(entry, test=f"{entry.test} Gini likewise.", large_from=large_from)
    if metric_set and metric_set.ranks_by and entry.kind == "baseline":
        return replace(entry, test=f"{entry.test} A lower loss also passes if Gini is clearly above 0.")
    return entry
