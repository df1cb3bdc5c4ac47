"""A metric set's ratio in bands: of value, of the prediction, or of a feature."""

import numpy as np

from regreport.audit import privacy
from regreport.compute.scoring import as_sampled
from regreport.metrics.definition import MetricDefinition
from regreport.metrics.model_rows import ModelRows
from regreport.schema.predictions import MISSING_LABEL, Forecast
from regreport.schema.results import RatioBand
from regreport.settings.limits import MIN_LEVEL_ROWS
from regreport.stats.bins import Bins
from regreport.wording.conditions import values_of

MOST_BANDS = 10


def along(
    rows: ModelRows,
    bins: Bins,
    ratio: MetricDefinition,
    *,
    with_totals: bool = False,
    band_rows: int = MIN_LEVEL_ROWS,
    unit: str | None = None,
    rival: Forecast | None = None,
) -> list[RatioBand]:
    """Bands of equal weight, and then one for any rows without a value. Of a sample, they count the sampled rows."""
    least = privacy.least_rows(rows.settings)
    spans = privacy.publishable(
        bins.bands(min(MOST_BANDS, bins.known // band_rows), by_weight=True), bins, rows.groups, least
    )
    if not spans:
        return []
    sides = [bins.side(span) for span in spans]
    labels = [values_of(side, unit) for side in sides]
    starts = [next((end for end in (side.only, side.low) if isinstance(end, float)), None) for side in sides]
    if bins.missing:
        labels, starts = [*labels, MISSING_LABEL], [*starts, None]
    banded = rows.by(bins.band_of_bin(spans)[bins.codes], len(labels))
    groups, sums = banded.groups, banded.totals() if with_totals else None
    actual, ratios = groups.mean(rows.actual), ratio.score(banded).metrics()
    if rows.data.is_sampled:
        ratios = list(map(as_sampled, ratios))
    means = {forecast.name: groups.mean(forecast.centre) for forecast in filter(None, [rows.forecast, rival])}
    found = []
    for i in np.flatnonzero(~privacy.dominated(groups.total, groups.weights.squares, least)).tolist():
        predicted = {name: mean[i] for name, mean in means.items()}
        found.append(
            RatioBand(labels[i], groups.rows[i], actual[i], predicted, ratios[i], sums[i] if sums else None, starts[i])
        )
    return found
