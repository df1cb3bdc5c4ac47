"""What the actuals look like."""

import numpy as np

from regreport.audit import privacy
from regreport.schema.predictions import Floats, Predictions
from regreport.schema.results import Actuals, SharedValue
from regreport.settings.declared import Settings
from regreport.settings.limits import MIN_GROUP_ROWS

LEVELS = (0.05, 0.25, 0.5, 0.75, 0.95)
LEAST_SHARE_AT_AN_END = 0.01
LEAST_SHARE = 0.05
TIMES_AS_COMMON = 4  # as each of the values next to it; counts and ratings rise and fall more gently
NEIGHBOURS = 3  # on either side
MOST_SHARED = 3


def describe_actuals(data: Predictions, settings: Settings) -> Actuals | None:
    ordered = np.sort(data.actual[data.evenly_drawn])
    quantiles = [float(ordered[int(np.ceil(level * len(ordered))) - 1]) for level in LEVELS]
    mean, shared = float(ordered.mean()), _shared_values(ordered)
    if not settings.aggregate_only:
        return Actuals(mean, quantiles, float(data.actual.min()), float(data.actual.max()), shared)
    if LEVELS[0] * len(ordered) < MIN_GROUP_ROWS:  # the outer quantiles would be those of the extreme rows
        return None
    return Actuals(privacy.rounded(mean), list(map(privacy.rounded, quantiles)), None, None, shared)


def _shared_values(ordered: Floats) -> list[SharedValue]:
    starts = np.flatnonzero(np.diff(ordered, prepend=-np.inf))
    rows, found = np.diff(starts, append=len(ordered)), []
    for at in np.flatnonzero(rows >= max(MIN_GROUP_ROWS, LEAST_SHARE_AT_AN_END * len(ordered))).tolist():
        share, value = float(rows[at] / len(ordered)), float(ordered[starts[at]])
        beside = np.r_[rows[max(0, at - NEIGHBOURS) : at], rows[at + 1 : at + 1 + NEIGHBOURS]]
        if rows[at] < TIMES_AS_COMMON * beside.max(initial=0):
            continue
        # A target of a few values, such as 0 and 1, has no cap.
        if len(rows) > 2 * NEIGHBOURS and at in (0, len(rows) - 1):
            found.append(SharedValue(value, share, "cap" if at else "floor"))
        elif share >= LEAST_SHARE:
            found.append(SharedValue(value, share, "within"))
    return sorted(found, key=lambda item: (item.place != "cap", -item.share))[:MOST_SHARED]
