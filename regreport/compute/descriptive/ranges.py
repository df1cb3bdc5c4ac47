"""Ranges for a point model: split conformal prediction on the error scale (Papadopoulos, Gammerman and Vovk, 2008)."""

import numpy as np

from regreport.audit import privacy
from regreport.checks.case import Case
from regreport.schema.results import Range
from regreport.stats import hashing, variance
from regreport.stats.quantiles import Sorted
from regreport.wording.conditions import values_of

TAIL = 0.05
MOST_BANDS = 5
BAND_ROWS = 100
LEAST_IN_HALF = 25  # rows of a band; and effective rows of the half that sets the range


def error_ranges(case: Case) -> list[Range]:
    """Half of the rows set one range on the error scale, and the other half show what it holds in each band."""
    bins, everyone, least = case.prediction.bins, case.everyone, privacy.least_rows(case.settings)
    if case.flat or case.forecast.states_its_spread or len(case.data) < max(BAND_ROWS, 2 * least / TAIL):
        return []
    if np.ptp(case.growth) or case.scale.kind == "series":  # no one range fits every horizon, or every series
        return []
    groupings = everyone.dependence.groupings
    keys = hashing.unit_keys(groupings[0], case.keys) if groupings else case.keys
    fitting = hashing.half(keys)
    fitted = everyone.weighted(fitting)
    spans = bins.bands(min(MOST_BANDS, len(case.data) // BAND_ROWS), least=3 * LEAST_IN_HALF)
    if not (spans := privacy.publishable(spans, bins, everyone, least)):
        return []
    bands = everyone.by(bins.band_of_bin(spans)[bins.codes], len(spans))
    checked, effective = bands.weighted(~fitting), float(variance.effective_rows(fitted.weights)[0])
    if min(effective, checked.rows.min()) < LEAST_IN_HALF:
        return []
    # A little wider than the sample's own quantiles, which would cover too few new rows.
    tail = (np.floor(TAIL * (effective + 1)) - 0.5) / effective
    low, high = Sorted(case.scaled[fitting], everyone.weight[fitting]).at([tail, 1 - tail])
    coverage = checked.proportion((low <= case.scaled) & (case.scaled <= high)).metrics()
    near, sizes = bands.mean(bins.value_at(bins.positions())), bands.mean(case.scale.divisor)
    lows = low * sizes
    if case.data.actual.min() >= 0:  # then no range reaches below an actual of 0
        lows = np.maximum(lows, -near)
    labels = [values_of(bins.side(span), case.settings.unit) for span in spans]
    return [
        Range(label, near[i], lows[i], max(high * sizes[i], lows[i]), fitted.rows[0], checked.rows[i], coverage[i])
        for i, label in enumerate(labels)
    ]
