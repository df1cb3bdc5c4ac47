"""Proper scores of whole distributions (Gneiting and Raftery, 2007)."""

from dataclasses import replace

from regreport.domains.distributions.predictive import Normal, predictive_of
from regreport.metrics.definition import MetricDefinition, always, loss
from regreport.metrics.model_rows import ModelRows
from regreport.schema.predictions import Floats


def _crps(rows: ModelRows) -> Floats:
    return predictive_of(rows.actual, rows.forecast).crps()


def _fair_crps(rows: ModelRows) -> Floats:
    return predictive_of(rows.actual, rows.forecast).fair_crps()


def _log_score(rows: ModelRows) -> Floats:
    predictive = predictive_of(rows.actual, rows.forecast)
    assert isinstance(predictive, Normal)
    return predictive.log_score()


CRPS = loss(
    "crps",
    "CRPS",
    "target",
    "mean (E|X − y| − ½ E|X − X′|), for X and X′ from the row’s distribution; with draws, over all pairs",
    _crps,
    family="distribution",
    needs="distribution",
    requires="--sd or --draws",
    decides=True,
    outliers="moderate",
    use="To rank whole distributions. For a point prediction it would be the MAE.",
)
FAIR_CRPS = replace(
    CRPS,
    name="fair_crps",
    label="Fair CRPS",
    formula="CRPS with X and X′ two different draws; with an sd, the CRPS itself",
    row_value=_fair_crps,
    requires="--draws",
    otherwise="crps",
    use="To rank models by their draws, without a penalty for having few.",
)
LOG_SCORE = MetricDefinition(
    "Log score",
    "number",
    "mean −ln f(y), with f the row’s density",
    name="log_score",
    family="distribution",
    better="lower",
    row_value=_log_score,
    why_undefined="Undefined: the sd is 0, or all but 0, in some rows, which leaves no density.",
    needs="density",
    requires="--sd",
    outliers="very high",
    use="An actual that the model ruled out should cost much. Also called the negative log-likelihood.",
)


def definitions(*, with_draws: bool) -> list[MetricDefinition]:
    """Each is given only for the models that have what it needs."""
    if with_draws:
        return [CRPS, replace(FAIR_CRPS, compared_if=always), LOG_SCORE]
    return [replace(CRPS, compared_if=always), replace(FAIR_CRPS, computed=False), LOG_SCORE]
