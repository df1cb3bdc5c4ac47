"""Skill: the share of the baseline's loss that a model removes."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from regreport.metrics.baseline import share_removed
from regreport.metrics.cautions import mostly_zero
from regreport.metrics.definition import MetricDefinition
from regreport.metrics.model_rows import ModelRows
from regreport.metrics.point import MAE, RMSE
from regreport.metrics.questions import At, Mean, Ratio, Term
from regreport.schema.predictions import Floats
from regreport.stats.estimates import Scores

NO_ERROR = "Undefined: the baseline makes no error."
ON_SQUARES = "On RMSE, since most actuals are 0."


def point_loss(actual: Floats) -> MetricDefinition:
    """What judges point predictions unless a loss is declared. Among zeros, MAE rewards predicting too low."""
    return RMSE if mostly_zero(actual) else MAE


def skill(rows: ModelRows, measure: Callable[[ModelRows, MetricDefinition], Scores]) -> Scores:
    """`measure` gives the skill on a loss, of a model that is not the baseline itself."""
    assert rows.baseline
    everywhere, nothing = np.ones(rows.groups.count, dtype=bool), Scores.bare(np.zeros(rows.groups.count))
    if rows.baseline.forecast is rows.forecast:
        return nothing.noted(everywhere, "It is the baseline.")
    if rows.baseline.forecast.point == "none":
        return nothing.undefined(everywhere, "Undefined: the baseline has no point prediction.")
    metric = point_loss(rows.actual)
    return measure(rows, metric).noted(everywhere & metric.root, ON_SQUARES)


def _against_the_named(rows: ModelRows, metric: MetricDefinition) -> Scores:
    assert metric.row_value
    theirs = At(_of_the_named, metric.row_value)
    ratio = rows.ask(Ratio(metric.row_value, theirs, rooted=metric.root))
    return share_removed(ratio, root=metric.root).undefined(rows.ask(Mean(theirs)) == 0, NO_ERROR)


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
