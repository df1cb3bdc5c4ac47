"""From one model's predictions to its Case. Nothing here looks at another model."""

from dataclasses import replace

import numpy as np

from regreport.audit import privacy
from regreport.checks.case import Case, Signal
from regreport.checks.examined import Examined, Grouped, Numeric
from regreport.checks.skips import FEW_ROWS, SAME_ERROR
from regreport.checks.spread.gross import find_gross, informative_rows
from regreport.checks.time.drift import without_drift
from regreport.metrics.criteria import Criteria
from regreport.metrics.design import FEW_SERIES, Design
from regreport.metrics.loss import Loss
from regreport.schema.findings import Role, Skip
from regreport.schema.predictions import Bools, Floats, Forecast, Ints, Labels, Predictions, Split
from regreport.settings.declared import Settings
from regreport.settings.limits import MIN_CHECK_ROWS, MIN_LEVEL_ROWS
from regreport.stats import hashing, parallel, persistence
from regreport.stats.arrays import sum_by
from regreport.stats.bins import Bins, bin_column
from regreport.stats.contrasts import LEAST_UNITS_IN_A_LEVEL
from regreport.stats.groups import Groups
from regreport.stats.scale import Scale, power_scale, series_scale
from regreport.stats.spatial_blocks import allow_for_space
from regreport.stats.units import Dependence, Units

DOUBLE_PRECISION = 1e-14  # a few dozen units in the last place
SINGLE_PRECISION = 2.4e-7  # two such units
MOST_NEGATIVE = 0.01  # of the actuals, in a target whose mean a bias can be a share of
MOST_ROUND_OFF = 1e-5  # of the predictions' range; whole numbers look like single precision, and are exact
FEWEST_AREAS = 30  # blocks of space for the checks; with fewer, one broad pattern would hide every other fault
BANDS = 10

_PERFECT = "A perfect fit leaves no errors to examine. Make sure that the actual did not leak into the model."


def prepare(data: Predictions, split: Split | None, examined: Examined, forecast: Forecast, criteria: Criteria) -> Case:
    settings, design = criteria.settings, criteria.design(data)
    residual = data.actual - forecast.centre
    bins = bin_column(forecast.name, forecast.centre, data.weight, least=examined.least, cut_on=data.evenly_drawn)
    round_off, exact = _round_off(bins, residual)
    scale = _scale(data, bins, residual, settings)
    scaled = residual if scale.kind == "absolute" else residual / scale.divisor
    growth = design.growth(scaled)
    numeric = [*examined.features, *filter(None, [examined.time])]
    labelled = [*data.segments.values(), *examined.gaps.values()]
    codes = [column.codes for column in numeric] + [labels.codes for labels in labelled]
    keys = hashing.row_keys([forecast.centre, data.actual, data.weight, *codes])

    misses = _misses(scaled / growth if design.overlaps else scaled, data, criteria)
    obstacle = _obstacle(exact)
    gross = np.zeros(len(data), dtype=bool)
    if not obstacle and forecast.point != "none":
        gross = find_gross(misses, informative_rows(data.actual, exact), [bins, *numeric], labelled)
    aside = privacy.with_cover(gross, data.segments.values(), keys, settings)
    flat = obstacle
    if not flat and (np.ptp(residual[~aside]) <= 2 * round_off or not np.ptp(scaled[~aside])):
        flat = Skip(SAME_ERROR)

    everyone = design.groups(_lasting(scaled), examined.periods)
    kept = _for_patterns(design, examined, scaled, everyone, aside)
    prediction = _numeric(bins, "prediction", kept)
    features = parallel.each(lambda feature: _numeric(feature, "feature", kept), examined.features, len(data))
    time = _numeric(examined.time, "time", kept) if examined.time else None
    segments = [_grouped(name, "segment", labels, kept, design) for name, labels in data.segments.items()]
    gaps = [_grouped(name, "gaps", labels, kept, design) for name, labels in examined.gaps.items()]
    series = _series(design, settings, kept)
    checked_loss = criteria.checked_loss_for(forecast)
    assert checked_loss.metric
    case = Case(
        data=data,
        split=split,
        criteria=criteria,
        design=design,
        forecast=forecast,
        residual=residual,
        round_off=round_off,
        exact=exact,
        scale=scale,
        scaled=scaled,
        growth=growth,
        misses=misses,
        mean_actual=_mean_actual(data.actual, scale, kept),
        gross=gross,
        everyone=everyone,
        kept=kept,
        keys=keys,
        prediction=prediction,
        features=features,
        time=time,
        periods=examined.periods,
        segments=segments,
        gaps=gaps,
        series=series,
        clusters=_clusters(design, settings, kept),
        loss=Loss(checked_loss.metric, criteria.rows(data, forecast, kept), checked_loss.shape),
        slopes=None,
        signal=Signal(scaled, 0.0, 0.0, {}),
        obstacle=obstacle,
        flat=flat,
    )
    if checked_loss.by_slope:
        return case.by_slopes_at(forecast.centre)
    return replace(case, signal=Signal.of(scaled, kept, case.summed))


def _round_off(prediction: Bins, residual: Floats) -> tuple[float, Bools]:
    """The round-off of a usual prediction, which no wild value widens, and the rows whose error is only their own."""
    values, size = prediction.values, float(np.abs(prediction.fence).max())
    precision = DOUBLE_PRECISION
    with np.errstate(over="ignore"):
        if size and (values.astype(np.float32) == values).all():
            precision = max(precision, min(SINGLE_PRECISION, MOST_ROUND_OFF * np.ptp(prediction.fence) / size))
    tolerance = np.maximum(precision * np.abs(values), DOUBLE_PRECISION * size)
    return precision * size, np.abs(residual) <= tolerance


def _scale(data: Predictions, prediction: Bins, residual: Floats, settings: Settings) -> Scale:
    scale = power_scale(prediction, data.actual, data.weight, settings.scale)
    if settings.scale != "auto" or data.clusters is None or data.time is None:
        return scale
    # In a series that is mostly zeros, the few other rows would set their own scale.
    if not informative_rows(data.actual).all():
        return scale
    return series_scale(data.clusters, residual, data.weight, scale)


def _misses(scaled: Floats, data: Predictions, criteria: Criteria) -> Floats:
    """One ordinary event in a short exposure is a huge rate, and no gross error.

    So a row with less than the mean exposure counts by its total, and one with more by its Pearson residual.
    """
    if not criteria.settings.exposure and not criteria.with_totals:
        return scaled
    exposure = data.own_weight
    return scaled * np.minimum(exposure, np.sqrt(exposure))


def _obstacle(exact: Bools) -> Skip | None:
    if exact.all():
        return Skip(_PERFECT)
    if len(exact) < MIN_CHECK_ROWS:
        return Skip(FEW_ROWS, MIN_CHECK_ROWS)
    return None


def _lasting(errors: Floats) -> tuple[Floats, Floats]:
    """The errors and their sizes, either of which may persist."""
    return errors, np.abs(errors)


def _for_patterns(design: Design, examined: Examined, scaled: Floats, everyone: Groups, aside: Bools) -> Groups:
    """Blocks of time are sized on what a drift leaves, or a drift would lengthen them until it hid every fault."""
    data = design.data
    weight = data.weight * ~aside if aside.any() else data.weight
    periods, clusters = examined.periods, data.clusters
    if periods is None or periods.count < persistence.MIN_BLOCKS:
        if not data.coordinates:
            return Groups.of(weight, everyone.dependence) if aside.any() else everyone
        in_time = Dependence.of(clusters)
    else:
        if clusters is not None and clusters.max() + 1 < FEW_SERIES:
            clusters = None
        windows = design.windows()
        steady = [without_drift(values, periods, weight, windows) for values in _lasting(scaled)]
        in_time = persistence.allow_for_time(periods, clusters, weight, steady)
    if not data.coordinates:
        return Groups.of(weight, in_time)
    left = _lasting(_beyond_columns(scaled, weight, examined, data))
    return Groups.of(weight, allow_for_space(in_time, data.coordinates, weight, left, FEWEST_AREAS))


def _beyond_columns(errors: Floats, weight: Floats, examined: Examined, data: Predictions) -> Floats:
    """The errors less their means along each column. Blocks of space sized on raw errors would hide such patterns."""
    bands = (bins.band_of_bin(bins.bands(BANDS))[bins.codes] for bins in examined.features)
    for codes in (*bands, *(labels.codes for labels in data.segments.values())):
        errors = errors - (sum_by(codes, weight * errors) / (sum_by(codes, weight) + MIN_LEVEL_ROWS))[codes]
    return errors


def _numeric(bins: Bins, role: Role, kept: Groups) -> Numeric:
    return Numeric(bins.name, role, kept.by(bins.codes, bins.count + 1), bins)


def _grouped(name: str, role: Role, labels: Labels, kept: Groups, design: Design) -> Grouped:
    dependence = kept.dependence
    if _are_the_same(labels.codes, dependence.clusters):  # they cannot also be the units that they are compared on
        dependence = dependence.without_clusters()
    if design.series and _are_the_same(labels.codes, Units.of(design.series.codes)):
        dependence = design.within_series() or dependence
    return Grouped(name, role, Groups.of(kept.weight, dependence, labels.codes, len(labels.names)), labels)


def _series(design: Design, settings: Settings, kept: Groups) -> list[Grouped]:
    data, labels = design.data, design.series
    if labels is None or len(labels.names) < 2:
        return []
    units = Units.of(labels.codes)
    is_a_segment = any(_are_the_same(segment.codes, units) for segment in data.segments.values())
    if is_a_segment or np.bincount(labels.codes).max() < MIN_LEVEL_ROWS:
        return []
    column = _grouped(settings.series_name, "segment", labels, kept, design)
    return [column] if column.groups.units.max() >= LEAST_UNITS_IN_A_LEVEL else []


def _clusters(design: Design, settings: Settings, kept: Groups) -> Grouped | None:
    """The clusters as levels to check. None where overlapping forecasts make a series' errors alike by design."""
    data = design.data
    if data.clusters is None or design.overlaps:
        return None
    units = Units.of(data.clusters)
    if not 1 < units.count < len(data):
        return None
    groups = Groups.of(kept.weight, kept.dependence.without_clusters(), units.codes, units.count)
    return Grouped(settings.cluster_name, "cluster", groups, Labels(units.codes, []))


def _are_the_same(codes: Ints, clusters: Units | None) -> bool:
    if clusters is None or clusters.count != codes.max() + 1:
        return False
    level_of_cluster = np.zeros(clusters.count, dtype=codes.dtype)
    level_of_cluster[clusters.codes] = codes
    return bool((level_of_cluster[clusters.codes] == codes).all())


def _mean_actual(actual: Floats, scale: Scale, kept: Groups) -> float:
    mean = float(kept.mean(actual / scale.divisor)[0])
    if mean <= 0 or np.mean(actual < 0) > MOST_NEGATIVE:
        return np.inf
    return mean
