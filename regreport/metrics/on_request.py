"""Metrics that some fields expect, and that a review has only if --metric or a rule names them."""

from dataclasses import replace

import numpy as np

from regreport.metrics.definition import MetricDefinition
from regreport.metrics.model_rows import ModelRows, anchored_means
from regreport.metrics.questions import At, Mean, Ratio
from regreport.schema.checks import WITHHELD
from regreport.schema.predictions import Floats
from regreport.settings.limits import MIN_GROUP_ROWS
from regreport.stats.arrays import divide, sum_by
from regreport.stats.estimates import Scores
from regreport.stats.groups import Groups

_CONSTANT = "Undefined: the actual or the prediction is constant."
_NO_TOTAL = "Undefined: the actuals add up to 0."
_NEARLY_ONE = 1 - 1e-15
_RESIDUAL, _ACTUAL = At(getattr, "residual"), At(getattr, "actual")


def bias_percent(rows: ModelRows) -> Scores:
    ratio = rows.ask(Ratio(_RESIDUAL, _ACTUAL))
    scores = replace(ratio, error=np.abs(ratio.error)).interval().scaled(100)
    return scores.undefined(rows.ask(Mean(_ACTUAL)) == 0, _NO_TOTAL)


def pearson(rows: ModelRows) -> Scores:
    (y, y_spread), (p, p_spread) = (_standardised(rows.groups, values) for values in (rows.actual, rows.predicted))
    return _fisher(rows.groups, *_correlation(rows.groups, y, p)).undefined(y_spread * p_spread == 0, _CONSTANT)


def spearman(rows: ModelRows) -> Scores:
    """Pearson's, of the weighted mid-ranks within each group. A row also has influence through the others' ranks."""
    groups, columns = rows.groups, (rows.actual, rows.predicted)
    ranks = (_mean_below(groups, values, np.ones(len(values))) for values in columns)
    (y, y_spread), (p, p_spread) = (_standardised(groups, values) for values in ranks)
    value, influence = _correlation(groups, y, p)
    for values, own, other, spread in ((columns[0], y, p, y_spread), (columns[1], p, y, p_spread)):
        pull = divide(_mean_below(groups, values, other - groups.per_row(value) * own), groups.per_row(spread))
        influence -= pull - groups.per_row(groups.mean(pull))
    return _fisher(groups, value, influence).undefined(y_spread * p_spread == 0, _CONSTANT)


def kge(rows: ModelRows) -> Scores:
    groups = rows.groups
    (y, y_spread), (p, p_spread) = (_standardised(groups, values) for values in (rows.actual, rows.predicted))
    level = groups.mean(rows.actual)
    spreads, means = divide(p_spread, y_spread), divide(groups.mean(rows.predicted), level)
    parts = (
        _correlation(groups, y, p),
        (spreads, groups.per_row(spreads) * (p * p - y * y) / 2),
        (means, divide(rows.predicted - groups.per_row(means) * rows.actual, groups.per_row(level))),
    )
    distance = np.sqrt(np.sum([(value - 1) ** 2 for value, _ in parts], axis=0))
    influence = np.sum([groups.per_row(divide(1 - value, distance)) * own for value, own in parts], axis=0)
    scores = groups.estimate(1 - distance, influence).interval().within(-np.inf, 1)
    return scores.undefined(level == 0, _NO_TOTAL).undefined(y_spread * p_spread == 0, _CONSTANT)


def p95_ae(rows: ModelRows) -> Scores:
    near_the_largest = rows.settings.aggregate_only & (0.05 * rows.groups.rows < MIN_GROUP_ROWS)
    return rows.groups.quantile(rows.absolute, 0.95).undefined(near_the_largest, WITHHELD)


def _standardised(groups: Groups, values: Floats) -> tuple[Floats, Floats]:
    """In standard deviations from each group's mean, and those standard deviations."""
    anchors, offsets = anchored_means(values, groups)
    centred = values - groups.per_row(anchors) - groups.per_row(offsets)
    spread = np.sqrt(groups.mean(centred * centred))
    return divide(centred, groups.per_row(spread)), spread


def _correlation(groups: Groups, y: Floats, p: Floats) -> tuple[Floats, Floats]:
    """Of standardised values, with each row's influence."""
    value = groups.mean(y * p).clip(-1, 1)
    return value, y * p - groups.per_row(value) * (y * y + p * p) / 2


def _fisher(groups: Groups, value: Floats, influence: Floats) -> Scores:
    """The interval on the scale of Fisher's z, which stays within ±1."""
    inner = value.clip(-_NEARLY_ONE, _NEARLY_ONE)
    ends = groups.estimate(np.arctanh(inner), influence / groups.per_row(1 - inner**2)).interval()
    return Scores(value, np.minimum(np.tanh(ends.low), value), np.maximum(np.tanh(ends.high), value))


def _mean_below(groups: Groups, order: Floats, values: Floats) -> Floats:
    """For each row, the part of its group's mean that the rows below it contribute. Ties count half."""
    found = np.zeros(len(order))
    for members, total in zip(groups.members(), groups.total, strict=True):
        ties = np.unique(order[members], return_inverse=True)[1]
        parts = sum_by(ties, groups.weight[members] * values[members]) / total
        found[members] = (np.cumsum(parts) - parts / 2)[ties]
    return found


METRICS = (
    MetricDefinition(
        "Bias in percent",
        "percent",
        "100 · Σe / Σy",
        name="bias_percent",
        formula_of=bias_percent,
        for_the_mean="zero",
        outliers="moderate",
        use="Totals matter, and targets of different sizes are compared.",
    ),
    MetricDefinition(
        "Pearson’s r",
        "r2",
        "the correlation of y and p",
        name="pearson",
        formula_of=pearson,
        better="higher",
        proper_name=True,
        needs_all_rows=True,
        outliers="high",
        use="To say whether predictions follow the actuals. It is blind to any bias or wrong scale.",
    ),
    MetricDefinition(
        "Spearman’s ρ",
        "r2",
        "the correlation of the mid-ranks of y and p",
        name="spearman",
        formula_of=spearman,
        better="higher",
        proper_name=True,
        needs_all_rows=True,
        outliers="none",
        use="Only the order of the rows matters.",
    ),
    MetricDefinition(
        "KGE",
        "r2",
        "1 − √((r − 1)² + (sd p / sd y − 1)² + (mean p / mean y − 1)²), with r Pearson’s",
        name="kge",
        formula_of=kge,
        better="higher",
        needs_all_rows=True,
        outliers="high",
        use="Correlation, spread and level should all match, as in hydrology (Gupta et al., 2009).",
    ),
    MetricDefinition(
        "P95 absolute error",
        "target",
        "the 95th percentile of |e|",
        name="p95_ae",
        formula_of=p95_ae,
        better="lower",
        needs_all_rows=True,
        privacy="rounded",
        outliers="low",
        use="A tolerance must hold for nearly every row.",
    ),
)
