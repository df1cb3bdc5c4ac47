"""Skill: the share of the baseline's loss that a model removes."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from regreport.metrics.baseline import Baseline, share_removed
from regreport.metrics.cautions import mostly_zero
from regreport.metrics.definition import MetricDefinition
from regreport.metrics.model_rows import ModelRows
from regreport.metrics.point import MAE, RMSE
from regreport.metrics.questions import At, Mean, Ratio, Term
from regreport.schema.predictions import Floats
from regreport.stats.estimates import Scores

_NO_ERROR = "Undefined: the baseline makes no error."
_ON_SQUARES = "On RMSE, since most actuals are 0."
_WHERE_KNOWN = "On the rows whose naive forecast is known."
NO_SCALE = "Undefined: no series has a scale here."


def point_loss(actual: Floats) -> MetricDefinition:
    """What judges point predictions unless a loss is declared. Among zeros, MAE rewards predicting too low."""
    return RMSE if mostly_zero(actual) else MAE


def skill(
    rows: ModelRows, measure: Callable[[ModelRows, MetricDefinition], Scores], loss: MetricDefinition | None = None
) -> Scores:
    """`measure` gives the skill on a loss, of a model that is not the baseline itself."""
    assert rows.baseline
    everywhere, nothing = np.ones(rows.groups.count, dtype=bool), Scores.bare(np.zeros(rows.groups.count))
    if rows.baseline.forecast is rows.forecast:
        return nothing.noted(everywhere, "It is the baseline.")
    if loss:
        return measure(rows, loss)
    if rows.baseline.forecast.point == "none":
        return nothing.undefined(everywhere, "Undefined: the baseline has no point prediction.")
    metric = point_loss(rows.actual)
    return measure(rows, metric).noted(everywhere & metric.root, _ON_SQUARES)


def on_the_loss(usual: MetricDefinition, loss: MetricDefinition) -> MetricDefinition:
    """The metric `skill` under a declared loss. No series is rescaled, since the loss says how much each row counts."""
    formula = f"1 − {loss.label} / the baseline’s"
    return replace(usual, formula=formula, formula_of=At(_declared_skill, loss), series_left_out=0.0)


def _declared_skill(rows: ModelRows, loss: MetricDefinition) -> Scores:
    return skill(rows, _against_the_named if rows.settings.baseline else partial(over_series, scaled=False), loss)


def over_series(rows: ModelRows, metric: MetricDefinition, *, scaled: bool = True) -> Scores:
    """On the rows where the baseline is known. If `scaled`, every series counts alike, each on its own scale."""
    assert rows.baseline
    baseline = rows.baseline if scaled else Baseline.of_one_series(rows.baseline.forecast)
    theirs, known = metric.values(replace(rows, forecast=baseline.forecast)), rows.groups.tally(baseline.known)
    scores, groups = baseline.skill(rows.groups, metric.values(rows), theirs, root=metric.root)
    return (
        scores.undefined(groups.tally(theirs != 0) == 0, _NO_ERROR)
        .undefined(groups.tally(~np.isfinite(theirs)) > 0, "Undefined: the naive forecast has no such loss.")
        .undefined(groups.rows == 0, NO_SCALE)
        .undefined(known == 0, "Undefined: the naive forecast is not known; it needs --history.")
        .noted(known < rows.groups.rows, f"{_ON_SQUARES} {_WHERE_KNOWN}" if scaled and metric.root else _WHERE_KNOWN)
    )


def _against_the_named(rows: ModelRows, metric: MetricDefinition) -> Scores:
    assert metric.row_value
    theirs = At(_of_the_named, metric.row_value)
    ratio = rows.ask(Ratio(metric.row_value, theirs, rooted=metric.root))
    return share_removed(ratio, root=metric.root).undefined(rows.ask(Mean(theirs)) == 0, _NO_ERROR)


def _of_the_named(rows: ModelRows, term: Term) -> Any:
    return term(replace(rows, forecast=rows.data.forecast(str(rows.settings.baseline))))


SKILL = MetricDefinition(
    "Skill",
    "number",
    "1 − MAE / the baseline’s, or RMSE where most actuals are 0; each series is first put on its own scale",
    name="skill",
    family="series",
    better="higher",
    formula_of=At(skill, _against_the_named),
    requires="--baseline, or a naive forecast (--series, --history)",
    by_sample=False,
    for_the_mean="omitted",
    outliers="moderate",
    use="To say what the model adds: 0.2 is a fifth less error than the baseline, and below 0 is more.",
)
