"""A field's ratio in bands: of value, of the prediction, or of a feature."""

from dataclasses import replace

import numpy as np

from regreport.audit import privacy
from regreport.domains.metric_set import METRIC_SETS, MetricSet
from regreport.domains.valuation import metrics as valuation
from regreport.metrics.catalogue import METRICS
from regreport.metrics.model_rows import Sample
from regreport.schema.predictions import MISSING_LABEL, Forecast
from regreport.schema.results import RatioBand, Totals
from regreport.settings.limits import MIN_LEVEL_ROWS
from regreport.stats.bins import Bins, Span, bin_column
from regreport.stats.groups import Groups
from regreport.stats.quantiles import median
from regreport.wording.conditions import values_of

MOST_BANDS = 10
VALUE_BAND_ROWS = 30
_SMALLEST_PREDICTION = 1e-100  # that can be divided by


def publishable(bands: list[Span], bins: Bins, rows: Groups, least: int) -> list[Span]:
    """These bands, merged where privacy needs it."""
    if least == 1 or rows.weights.plain:
        return bands
    return privacy.merge_dominated(bands, Groups.of(rows.weight, codes=bins.codes, count=bins.count + 1).weights, least)


def totals(s: Sample, metric_set: MetricSet | None) -> list[Totals | None]:
    """For each group, if the field's tables have them."""
    if metric_set is None or not metric_set.with_totals:
        return [None] * s.groups.count
    exposure = s.groups.total * s.exposure
    sums = exposure, exposure * s.groups.mean(s.actual), exposure * s.groups.mean(s.predicted)
    return list(map(Totals, *(column.tolist() for column in sums)))


def value_bands(s: Sample, least: int, unit: str | None) -> list[RatioBand]:
    """By the same blend of actual and prediction as PRB uses."""
    if s.actual.min() <= 0 or s.predicted.min() < 0 or not (middle := median(s.predicted / s.actual, s.groups.weight)):
        return []
    bins = bin_column("", valuation.worth(s, middle), s.groups.weight, least=least)
    return along(s, bins, METRIC_SETS["valuation"], least, band_rows=VALUE_BAND_ROWS, unit=unit)


def lift(s: Sample, least: int, unit: str | None) -> list[RatioBand]:
    bins = bin_column("", s.predicted, s.groups.weight, least=least)
    return along(s, bins, METRIC_SETS["insurance"], least, unit=unit)


def double_lift(s: Sample, rival: Forecast, least: int) -> list[RatioBand]:
    """Bands of the first model's prediction over the rival's: who is right where they disagree?"""
    if min(s.predicted.min(), rival.centre.min()) < _SMALLEST_PREDICTION:
        return []
    bins = bin_column("", s.predicted / rival.centre, s.groups.weight, least=least)
    return along(s, bins, METRIC_SETS["insurance"], least, rival=rival)


def along(
    s: Sample,
    bins: Bins,
    metric_set: MetricSet,
    least: int,
    *,
    band_rows: int = MIN_LEVEL_ROWS,
    unit: str | None = None,
    rival: Forecast | None = None,
) -> list[RatioBand]:
    """Bands of equal weight, and then one for any rows without a value."""
    spans = publishable(bins.bands(min(MOST_BANDS, bins.known // band_rows), by_weight=True), bins, s.groups, least)
    if not spans:
        return []
    sides = [bins.side(span) for span in spans]
    labels = [values_of(side, unit) for side in sides]
    starts = [next((end for end in (side.only, side.low) if isinstance(end, float)), None) for side in sides]
    if bins.missing:
        labels, starts = [*labels, MISSING_LABEL], [*starts, None]
    banded = replace(s, groups=s.groups.by(bins.band_of_bin(spans)[bins.codes], len(labels)))
    groups, sums = banded.groups, totals(banded, metric_set)
    actual, ratios = groups.mean(s.actual), METRICS[metric_set.ratio].compute(banded).metrics()
    means = {forecast.name: groups.mean(forecast.centre) for forecast in filter(None, [s.forecast, rival])}
    found = []
    for i in np.flatnonzero(~privacy.dominated(groups.total, groups.weights.squares, least)).tolist():
        predicted = {name: mean[i] for name, mean in means.items()}
        found.append(RatioBand(labels[i], groups.rows[i], actual[i], predicted, ratios[i], sums[i], starts[i]))
    return found
