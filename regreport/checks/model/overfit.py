"""`overfit`: are the errors larger on held-out rows than on the training rows?"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from regreport.checks.case import Case
from regreport.checks.evidence import LARGEST_RATIO, Evidence
from regreport.checks.mean.curves import Slope
from regreport.checks.model.baseline import RivalConstant
from regreport.checks.result import CheckResult
from regreport.checks.skips import INFINITE_LOSS
from regreport.metrics.criteria import Criteria
from regreport.metrics.definition import MetricDefinition
from regreport.metrics.model_rows import ModelRows
from regreport.metrics.questions import Average, Tally
from regreport.schema.checks import Kind
from regreport.schema.findings import Detail, Skip
from regreport.schema.predictions import Split
from regreport.settings.limits import MIN_CHECK_ROWS
from regreport.stats.arrays import divide
from regreport.stats.confidence import LARGEST_LOG, ONE_SIDED_Z
from regreport.stats.estimates import Estimate
from regreport.stats.groups import Groups
from regreport.stats.splines import SINGULAR

_NO_TRAINING = "No sample is recognisable as the training rows; label them train."
_NO_LOSS = "The held-out rows have no loss, so it cannot have risen."
_FEW_IN_SAMPLE = "Needs at least {needs} rows, from two or more clusters if there are any, in both samples."


@dataclass(frozen=True)
class Samples(Detail):
    metric: str
    names: tuple[str, str]  # training, held out
    values: tuple[float, float]
    ranking: tuple[str, float, float] | None = None  # a metric of how well the rows are ordered, in the same two
    harm: Kind | None = None  # the check that shows the held-out predictions to suffer


def measure(case: Case, column: None, alpha: float) -> Evidence | Skip:
    """Welch's test of the log of the ratio of the mean losses."""
    split = case.split
    assert split is not None
    if split.training is None or case.obstacle:
        return case.obstacle or Skip(_NO_TRAINING)
    metric, rows = by_sample(case.criteria, split, case.forecast.name)
    estimate, pair = mean_losses(metric, rows), [split.training, split.holdout]
    if not np.isfinite(estimate.value).all():
        return Skip(INFINITE_LOSS)
    values, errors = estimate.value[pair], estimate.error[pair]
    if metric.root:
        values, errors = np.sqrt(values), divide(errors, 2 * np.sqrt(values))
    trained, held_out = values
    if not held_out:
        return Skip(_NO_LOSS)
    if rows.ask(Tally())[pair].min() < MIN_CHECK_ROWS or np.isnan(errors).any():
        return Skip(_FEW_IN_SAMPLE, MIN_CHECK_ROWS)
    means = np.maximum([trained, held_out], held_out / LARGEST_RATIO)  # training rows may be fitted exactly
    ratio, parts = float(means[1] / means[0]), np.maximum((errors / means) ** 2, SINGULAR**2)
    error, df = float(np.sqrt(parts.sum())), parts.sum() ** 2 / (parts**2 / estimate.df[pair]).sum()
    highest, limit = ratio * np.exp(min(ONE_SIDED_Z * error, LARGEST_LOG)), case.settings.thresholds.overfit_ratio
    names = split.samples.names[split.training], split.samples.names[split.holdout]
    p = float(special.stdtr(df, -np.log(ratio) / error))
    detail = Samples(metric.name, names, (trained, held_out))
    return Evidence(p, ratio, ratio / limit, highest, highest / limit, harmless=True, detail=detail)


def by_sample(criteria: Criteria, split: Split, model: str) -> tuple[MetricDefinition, ModelRows]:
    """The loss, and the rows of every sample, grouped by sample."""
    forecast = split.data.forecast(model)
    usual = criteria.metrics["wis" if forecast.point == "none" else "mae"]
    declared = criteria.declared_loss(split.data, [forecast])
    metric = criteria.metrics.without_root(
        declared if declared and declared.by_sample and declared.nonnegative else usual
    )
    rows = criteria.rows(split.data, forecast, Groups.of(split.data.weight))
    loss = np.nan_to_num(metric.values(rows), posinf=0, neginf=0)
    groups = criteria.design(split.data).groups([loss]).by(split.samples.codes, len(split.samples.names))
    rows = replace(rows, groups=groups)
    rows.answers.take_from(split.data.full_data, (model, criteria.settings.split))
    return metric, rows


def mean_losses(metric: MetricDefinition, rows: ModelRows) -> Estimate:
    assert metric.row_value
    with np.errstate(all="ignore"):
        return rows.ask(Average(metric.row_value))


def with_harm(gap: CheckResult, results: list[CheckResult]) -> CheckResult:
    """A gap alone is a caution, since the best model of many kinds has one. It is a problem if it does harm.

    Predictions that follow the noise of their training rows vary too much on others, or even lose to a constant.
    """
    samples = gap.measured.detail
    assert isinstance(samples, Samples)
    for result in (result for result in results if result.status == "problem"):
        detail, of_the_prediction = result.measured.detail, result.column and result.column.role == "prediction"
        if isinstance(detail, RivalConstant) or (isinstance(detail, Slope) and of_the_prediction and not detail.rising):
            evidence = replace(gap.measured, detail=replace(samples, harm=result.kind))
            return replace(gap, status="problem", evidence=evidence)
    return gap
