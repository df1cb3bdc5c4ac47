"""`leakage`: do more predictions equal their actual than ties explain?"""

import numpy as np
from scipy import special

from regreport.checks.case import Case
from regreport.checks.counting import CountedRows
from regreport.checks.evidence import Evidence
from regreport.checks.skips import FEW_RARE_ACTUALS
from regreport.schema.findings import Skip
from regreport.schema.predictions import Bools, Floats
from regreport.settings.limits import MIN_CHECK_ROWS
from regreport.stats.confidence import ALPHA

COMMON_SHARE = 0.02  # an actual that so many rows have, such as 0 or a cap, is easy to predict exactly
PEAK = 3  # among rounded values, a residual of 0 may be this many times as common as the next most common


def measure(case: Case, column: None, alpha: float) -> Evidence | Skip:
    if not case.exact.any() and len(case.data) >= MIN_CHECK_ROWS:
        return _weigh(case, case.exact, 0.0)
    rare = _rare_actuals(case)
    if rare.sum() < MIN_CHECK_ROWS:
        return Skip(FEW_RARE_ACTUALS, MIN_CHECK_ROWS)
    drawn = case.data.evenly_drawn
    misses = case.residual[drawn][(rare & ~case.exact)[drawn]].astype(np.float32)  # so that equal steps are equal
    commonest = np.unique(misses, return_counts=True)[1].max(initial=0)
    return _weigh(case, rare & case.exact, PEAK * float(commonest))


def _weigh(case: Case, copied: Bools, expected: float) -> Evidence:
    """A Poisson test of the count, against what ties would give."""
    drawn = copied[case.data.evenly_drawn]
    count, rows, limit = int(drawn.sum()), len(drawn), case.settings.thresholds.leakage_share
    p = float(special.gammainc(count, expected)) if count else 1.0
    share = max(count - expected, 0) / rows
    highest = min(1.0, float(special.gammaincinv(count + 1, 1 - ALPHA)) / rows)
    return Evidence(p, share, share / limit, highest, highest / limit, detail=CountedRows.of(case, copied))


def _rare_actuals(case: Case) -> Bools:
    """Rows whose actual few others have, and no other row of their cluster: a series may well repeat itself."""
    actual, clusters = case.data.actual, case.data.clusters
    rare = _repeats(actual) <= max(1, COMMON_SHARE * len(actual))
    if clusters is not None:
        rare &= _repeats(np.unique(actual, return_inverse=True)[1] * (clusters.max() + 1.0) + clusters) == 1
    return rare


def _repeats(values: Floats) -> Floats:
    _, inverse, counts = np.unique(values, return_inverse=True, return_counts=True)
    return counts[inverse].astype(np.float64)
