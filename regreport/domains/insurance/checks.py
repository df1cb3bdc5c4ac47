"""How well a model orders the risks. Nearly all of a deviance is the noise of the claims, which hides a real gain."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from regreport.checks.case import Case
from regreport.domains import metric_set as fields
from regreport.metrics.catalogue import METRICS
from regreport.metrics.model_rows import Sample
from regreport.schema.checks import Metric
from regreport.settings.declared import Settings
from regreport.stats.confidence import ERRORS_IN_AN_INTERVAL, ONE_SIDED_Z


@dataclass(frozen=True)
class Fall:
    """The field's metric of ranking in the training and the held-out sample, with a one-sided test of its fall."""

    metric: str
    trained: float
    held_out: float
    highest: float  # the upper 95% bound of the fall
    p: float


def better_than_chance(case: Case) -> tuple[str, Metric] | None:
    """The field's metric of ranking, if its whole interval is above 0."""
    sample = Sample(case.data.actual, case.forecast, case.everyone)
    if not (name := _metric(sample, case.settings)):
        return None
    (metric,) = METRICS[name].compute(sample).metrics()
    return (name, metric) if metric.low is not None and metric.low > 0 else None


def fall(samples: Sample, pair: list[int], settings: Settings) -> Fall | None:
    """`pair` numbers the training and the held-out sample among the groups."""
    if not (name := _metric(samples, settings)):
        return None
    scores = METRICS[name].compute(samples)
    trained, held_out = scores.value[pair].tolist()
    error = float(np.hypot(*(scores.high - scores.low)[pair])) / ERRORS_IN_AN_INTERVAL
    if not np.isfinite(trained + held_out + error) or not error:
        return None
    drop = trained - held_out
    return Fall(name, trained, held_out, drop + ONE_SIDED_Z * error, float(special.ndtr(-drop / error)))


def _metric(sample: Sample, settings: Settings) -> str | None:
    metric_set = fields.leading(settings)
    return metric_set.ranks_by if metric_set and sample.forecast.point != "none" else None
