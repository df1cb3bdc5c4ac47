"""`overfit`: are the errors larger on held-out rows than on the training rows?"""

from dataclasses import replace

import numpy as np
from scipy import special

from regreport.checks.case import Case
from regreport.checks.evidence import Evidence
from regreport.checks.result import Trial
from regreport.domains import metric_set as fields
from regreport.domains.insurance import checks as ranking
from regreport.metrics.losses import losses
from regreport.metrics.model_rows import Sample, groups_over
from regreport.schema.findings import Rival, Samples, Skip, Slope
from regreport.schema.predictions import Forecast, Split
from regreport.settings.declared import Settings
from regreport.settings.limits import MIN_CHECK_ROWS
from regreport.stats.confidence import LARGEST_LOG, ONE_SIDED_Z
from regreport.stats.splines import SINGULAR

LARGEST_RATIO = 1000.0  # a model may fit its training rows exactly


def measure(case: Case, column: None, alpha: float) -> Evidence | Skip:
    """Welch's test of the log of the ratio of the mean losses."""
    split = case.split
    assert split is not None
    if split.training is None or case.obstacle:
        return case.obstacle or Skip("no training")
    forecast = split.data.forecast(case.forecast.name)
    metric = _loss(split, forecast, case.settings)
    loss = losses(metric, split.data.actual, forecast, case.settings)
    if not np.isfinite(loss).all():
        return Skip("unbounded")
    samples = groups_over(split.data, [loss]).by(split.samples.codes, len(split.samples.names))
    estimate, pair = samples.average(loss), [split.training, split.holdout]
    (trained, held_out), errors = estimate.value[pair], estimate.error[pair]
    if samples.rows[pair].min() < MIN_CHECK_ROWS or np.isnan(errors).any():
        return Skip("few in sample", MIN_CHECK_ROWS)
    means = np.maximum([trained, held_out], held_out / LARGEST_RATIO)
    ratio, parts = float(means[1] / means[0]), np.maximum((errors / means) ** 2, SINGULAR**2)
    error, df = float(np.sqrt(parts.sum())), parts.sum() ** 2 / (parts**2 / estimate.df[pair]).sum()
    highest, limit = ratio * np.exp(min(ONE_SIDED_Z * error, LARGEST_LOG)), case.settings.thresholds.overfit_ratio
    names = split.samples.names[split.training], split.samples.names[split.holdout]
    p = float(special.stdtr(df, -np.log(ratio) / error))
    detail = Samples(metric, names, (trained, held_out))
    evidence = Evidence(p, ratio, ratio / limit, highest, highest / limit, harmless=True, detail=detail)
    if not (fall := ranking.fall(Sample(split.data.actual, forecast, samples), pair, case.settings)):
        return evidence
    # Either can show it, and the second look is paid for.
    limit = case.settings.thresholds.overfit_gini
    return replace(
        evidence,
        p=min(1.0, 2 * min(p, fall.p)),
        size=max(evidence.size, (fall.trained - fall.held_out) / limit),
        bound=max(evidence.bound, fall.highest / limit),
        detail=replace(detail, ranking=(fall.metric, fall.trained, fall.held_out)),
    )


def with_harm(gap: Trial, trials: list[Trial]) -> Trial:
    """A gap alone is a caution, since the best model of many kinds has one. It is a problem if it does harm.

    Predictions that follow the noise of their training rows vary too much on others, or even lose to a constant.
    """
    if not gap.is_large:
        return gap
    samples = gap.measured.detail
    assert isinstance(samples, Samples)
    for trial in (trial for trial in trials if trial.status == "problem"):
        detail, of_the_prediction = trial.measured.detail, trial.column and trial.column.role == "prediction"
        if isinstance(detail, Rival) or (isinstance(detail, Slope) and of_the_prediction and not detail.rising):
            evidence = replace(gap.measured, detail=replace(samples, harm=trial.kind))
            return replace(gap, status="problem", evidence=evidence)
    return gap


def _loss(split: Split, forecast: Forecast, settings: Settings) -> str:
    if forecast.point == "none":
        return "wis"
    loss = fields.deciding_loss(split.data, [forecast], settings)
    return "mse" if loss == "rmse" else loss or "mae"
