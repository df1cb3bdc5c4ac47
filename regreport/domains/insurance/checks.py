"""What insurance adds to the usual checks. Nearly all of a deviance is the noise of the claims, so Gini counts too."""

from dataclasses import replace

import numpy as np
from scipy import special

from regreport.checks.case import Case
from regreport.checks.evidence import Evidence
from regreport.checks.model import overfit
from regreport.checks.model.overfit import Samples
from regreport.schema.findings import Skip
from regreport.schema.predictions import Floats
from regreport.stats.arrays import divide
from regreport.stats.confidence import ERRORS_IN_AN_INTERVAL, ONE_SIDED_Z
from regreport.stats.groups import Groups


def measure_overfit(case: Case, column: None, alpha: float) -> Evidence | Skip:
    """The usual test, and a one-sided test of the fall in Gini from the training to the held-out rows."""
    evidence, split = overfit.measure(case, column, alpha), case.split
    if isinstance(evidence, Skip) or case.forecast.point == "none":
        return evidence
    assert split and split.training is not None and evidence.p is not None and isinstance(evidence.detail, Samples)
    gini = case.criteria.metrics["gini"]
    scores = gini.score(overfit.by_sample(case.criteria, split, case.forecast.name)[1])
    # The held-out rows of large data have a larger sample of their own, which gives the headline figure.
    own, at = (gini.score(case.rows()), 0) if case.data.full_data else (scores, split.holdout)
    trained, held_out = float(scores.value[split.training]), float(own.value[at])
    error = (
        float(np.hypot((scores.high - scores.low)[split.training], (own.high - own.low)[at])) / ERRORS_IN_AN_INTERVAL
    )
    if not np.isfinite(trained + held_out + error) or not error:
        return evidence
    fall, limit = trained - held_out, case.settings.thresholds.overfit_gini
    return replace(
        evidence,
        p=min(1.0, 2 * min(evidence.p, float(special.ndtr(-fall / error)))),  # Bonferroni, for the two tests
        size=max(evidence.size, fall / limit),
        bound=max(evidence.bound, (fall + ONE_SIDED_Z * error) / limit),
        detail=replace(evidence.detail, ranking=("gini", trained, held_out)),
    )


def excess_claims(case: Case, groups: Groups, typical: float) -> Floats:
    """Each row's actual less the typical multiple of its expected.

    Whatever stronger findings explain is left out, so that one missing factor does not mark all its correlates.
    A level's rows share one divisor, which evens out the levels' spreads and leaves each one's total its own.
    """
    explained = (case.scaled - case.kept.mean(case.scaled) - case.signal.values) * case.scale.divisor
    excess = case.data.actual - typical * case.forecast.centre - explained
    return divide(excess, groups.per_row(np.sqrt(groups.mean(case.scale.divisor**2))))
