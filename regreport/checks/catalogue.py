"""The usual kinds of check, most important first. A domain may add to them and amend them.

The correction for multiplicity, the order of the findings and the report's table of methods follow from this list.
"""

from regreport.checks.case import Case
from regreport.checks.definition import CheckDefinition, Required, every_problem, with_a_point
from regreport.checks.examined import Column
from regreport.checks.mean import bias, cluster_offsets, curves, headroom, pocket, segments
from regreport.checks.mean import wording as mean_wording
from regreport.checks.model import (
    baseline,
    baseline_wording,
    conversion,
    impossible,
    leakage,
    overfit,
    unexamined,
    unexamined_wording,
)
from regreport.checks.model import wording as model_wording
from regreport.checks.spread import coverage, crossing, funnel, outliers
from regreport.checks.spread import wording as spread_wording
from regreport.checks.time import autocorrelation, drift
from regreport.checks.time import wording as time_wording
from regreport.schema.predictions import HORIZON
from regreport.wording.nothing_found import FixedSentence, NotFound, pattern_ruled_out


def _if(applies: object) -> list[None]:
    return [None] if applies else []


def _always(case: Case) -> list[None]:
    return [None]


def _with_a_split(case: Case) -> list[None]:
    return _if(case.split)


def _with_quantiles(case: Case) -> list[None]:
    return _if(case.forecast.quantiles or case.forecast.intervals)


def _with_columns(case: Case) -> list[None]:
    return _if(with_a_point(case) and (case.features or case.segments))


def _prediction_and_features(case: Case) -> list[Column]:
    return [case.prediction, *case.features] if with_a_point(case) else []


def _levels(case: Case) -> list[Column]:
    return [*case.segments, *case.gaps, *case.series] if with_a_point(case) else []


def _time(case: Case) -> list[Column]:
    return [case.time] if case.time and with_a_point(case) else []


def _clusters(case: Case) -> list[Column]:
    return [case.clusters] if case.clusters and with_a_point(case) else []


def _every_column(case: Case) -> list[Column]:
    """But for the horizon, with which the spread is meant to grow."""
    by_design = HORIZON if case.design.series else None
    return [column for column in case.columns if column.name != by_design] if with_a_point(case) else []


_ALONG = Required("a pattern in the errors from low to high predictions", ("mean", "median"), along_prediction=True)
_VARIANCE = "share of the errors' variance"
_PATTERN = "{pattern_share:%}, or a pattern of {bias_share:%} of the mean actual; with {stake_share:%} at stake"

CATALOGUE = (
    CheckDefinition(
        "units",
        with_a_point,
        conversion.measure,
        model_wording.units,
        FixedSentence("There is no sign that the predictions are in another unit than the actuals."),
        "accuracy",
        test="Whether a factor, a logarithm or a change of temperature scale brings the predictions to the actuals.",
        source="regreport's own rule",
        size="fall in RMSE once converted",
        large_from="a factor of 5, or a known conversion",
        budget=None,
        explains_all=True,
        disqualifies=every_problem,
    ),
    CheckDefinition(
        "leakage",
        with_a_point,
        leakage.measure,
        model_wording.leakage,
        NotFound("excess of exact predictions", model_wording.excess_ruled_out),
        "accuracy",
        test="Predictions equal to a rare actual, against three times the count of the commonest other residual.",
        source="Poisson test",
        size="share of the rows, beyond ties",
        large_from="{leakage_share:%}",
        budget="model",
        disqualifies=every_problem,
    ),
    CheckDefinition(
        "baseline",
        _always,
        baseline.measure,
        baseline_wording.describe,
        baseline_wording.nothing_found,
        "accuracy",
        test="The model's loss against that of the named baseline, else of the naive forecast, else of a constant.",
        source="Diebold and Mariano (1995)",
        size="share of the rival's loss removed",
        large_from="no gain",
        budget="model",
        ranks_at=baseline.ranks_at,
        required=Required(None),
        disqualifies=baseline.disqualifies,
    ),
    CheckDefinition(
        "bias",
        with_a_point,
        bias.measure,
        mean_wording.bias,
        mean_wording.no_bias,
        "accuracy",
        test="t test of the mean error, allowing for skew.",
        source="Hall (1992)",
        size="share of the squared error",
        large_from=_PATTERN,
        budget="model",
        family="mean",
        is_pattern=True,
        correction="overall",
        cause=coverage.cause_of_a_bias,
        required=Required("a bias"),
        disqualifies=bias.is_gross,
    ),
    CheckDefinition(
        "slope",
        _prediction_and_features,
        curves.measure_slope,
        mean_wording.slope,
        NotFound("trend in the errors along {on}", pattern_ruled_out),
        "shape",
        test="Score test of a line, under both a sandwich and a pooled variance.",
        source="Wooldridge (1991)",
        size=_VARIANCE,
        large_from=_PATTERN,
        family="mean",
        is_pattern=True,
        correction="line",
        required=_ALONG,
    ),
    CheckDefinition(
        "curvature",
        _prediction_and_features,
        curves.measure_curvature,
        mean_wording.curvature,
        NotFound("curve in the errors along {on}", pattern_ruled_out),
        "shape",
        test="Score tests of a parabola and of a spline, on what a line leaves.",
        source="Wooldridge (1991)",
        size=_VARIANCE,
        large_from=_PATTERN,
        family="mean",
        is_pattern=True,
        correction="curve",
        required=_ALONG,
    ),
    CheckDefinition(
        "segment",
        _levels,
        segments.measure,
        mean_wording.segment,
        mean_wording.no_gap,
        "segments",
        test="Each level of at least 20 rows against the rest, and smaller levels together.",
        source="Welch (1947); Breusch and Pagan (1980)",
        size="gap, in standard deviations of the errors",
        large_from="{segment_gap:g}, or {bias_share:level%} of the mean actual",
        form="number",
        family="mean",
        is_pattern=True,
        correction="levels",
    ),
    CheckDefinition(
        "pocket",
        _with_columns,
        pocket.measure,
        mean_wording.pocket,
        NotFound("pocket of errors in a pair of columns", pattern_ruled_out),
        "features",
        test="The best box in any pair of columns, beyond their separate effects, corrected for the search.",
        source="Wooldridge (1991)",
        size=_VARIANCE,
        large_from=_PATTERN,
        stage="remainder",
        family="mean",
        is_pattern=True,
    ),
    CheckDefinition(
        "drift",
        _time,
        drift.measure,
        time_wording.drift,
        NotFound("drift in the errors over {on}", pattern_ruled_out),
        "time",
        test="A line, a step or a curve in the periods' means, against every kind of persistent noise that fits them.",
        source="Patterson and Thompson (1971)",
        size=_VARIANCE,
        large_from=_PATTERN,
        family="mean",
        is_pattern=True,
    ),
    CheckDefinition(
        "headroom",
        _with_columns,
        headroom.measure,
        mean_wording.headroom,
        FixedSentence("Trees fitted to these columns found no clear gain. That does not show that none is to be had."),
        "features",
        test="Whether randomised trees on all columns foretell the errors of rows that they were not fitted to.",
        source="Geurts, Ernst and Wehenkel (2006)",
        size="fall in RMSE",
        large_from="{headroom_gain:%}",
        budget="search",
        revise=headroom.with_all_gains,
        cause=headroom.cause,
    ),
    CheckDefinition(
        "unexamined",
        unexamined.columns,
        unexamined.measure,
        unexamined_wording.describe,
        unexamined_wording.nothing_found,
        "accuracy",
        test="The trees of headroom, on the columns that nobody named; and the spread by those of two or three levels.",
        source="Geurts, Ernst and Wehenkel (2006); Brown and Forsythe (1974)",
        size="fall in RMSE",
        large_from="{headroom_gain:%}, or spreads that differ {split_ratio:g}×",
        budget=None,
        stage="unexplained",
    ),
    CheckDefinition(
        "coverage",
        coverage.columns,
        coverage.measure,
        spread_wording.coverage,
        spread_wording.no_gap_in_coverage,
        "quantiles",
        test="Binomial tests of each quantile and interval, overall and within groups.",
        source="Korn and Graubard (1998)",
        size="gap in coverage",
        large_from="{coverage_gap:%}, or half of the tail",
        family="coverage",
        cause=coverage.cause,
        required=Required("a gap in coverage", ("median", "none")),
    ),
    CheckDefinition(
        "crossing",
        _with_quantiles,
        crossing.measure,
        spread_wording.crossing,
        FixedSentence("The quantiles are in order in every {row}."),
        "quantiles",
        test="Rows whose quantiles, or the ends of whose intervals, are out of order.",
        source="regreport's own rule",
        size="share of the rows",
        large_from="{crossing_share:%}",
        budget=None,
        ranks_at=crossing.ranks_at,
    ),
    CheckDefinition(
        "overfit",
        _with_a_split,
        overfit.measure,
        model_wording.overfit,
        NotFound("rise in the error from training to held-out rows", spread_wording.ratio_ruled_out),
        "accuracy",
        test="The held-out loss against the training loss. A caution, unless the held-out predictions suffer.",
        source="Welch (1947)",
        size="their ratio",
        large_from="{overfit_ratio:g}×",
        form="ratio",
        budget="model",
        revise=overfit.with_harm,
    ),
    CheckDefinition(
        "autocorrelation",
        _time,
        autocorrelation.measure,
        time_wording.autocorrelation,
        time_wording.no_autocorrelation,
        "time",
        test="Correlation of successive errors, across periods and within series; an F test of the calendar's cycles.",
        source="Bartlett (1946)",
        size="correlation; for a cycle, its share of the variance",
        large_from="{autocorrelation:g}, if it foretells {pattern_share:%} of the variance",
        form="number",
        family="mean",
    ),
    CheckDefinition(
        "cluster",
        _clusters,
        cluster_offsets.measure,
        mean_wording.cluster,
        NotFound("lasting offset in the errors of each {on}", mean_wording.correlation_ruled_out),
        "segments",
        test="Score test of a random effect, from the products of errors within clusters.",
        source="Breusch and Pagan (1980)",
        size="correlation between two errors of one cluster",
        large_from="{autocorrelation:g}",
        form="number",
        budget=None,
        family="mean",
    ),
    CheckDefinition(
        "funnel",
        _every_column,
        funnel.measure,
        spread_wording.funnel,
        NotFound("change in the spread with {on}", spread_wording.ratio_ruled_out),
        "spread",
        test="Score tests of the distance from the trend, once the problems in the mean are taken out.",
        source="Glejser (1969); Levene (1960)",
        size="widest over narrowest mean distance",
        large_from="{spread_ratio:g}×",
        form="ratio",
        stage="sizes",
        family="spread",
    ),
    CheckDefinition(
        "outliers",
        with_a_point,
        outliers.measure,
        spread_wording.outliers,
        spread_wording.no_outliers,
        "misses",
        test="Misses of at least 6 typical errors. They are gross if a gap parts them from a Pareto tail fitted below.",
        source="Hill (1975)",
        size="share of the squared error",
        large_from="{outlier_share:%}",
        budget=None,
        cause=outliers.cause,
    ),
    CheckDefinition(
        "range",
        with_a_point,
        impossible.measure,
        model_wording.impossible,
        model_wording.within_range,
        "accuracy",
        test="Predictions beyond --bounds; else beyond an end where the actuals pile up, or below 0 if none is.",
        source="regreport's own rule",
        size="share of the rows",
        large_from="{range_share:%}",
        budget=None,
    ),
)
