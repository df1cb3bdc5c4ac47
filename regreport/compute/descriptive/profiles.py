"""The residuals along one numeric column: band means, a curve and a fan of quantiles."""

from dataclasses import replace

import numpy as np
from scipy import special

from regreport.audit import privacy
from regreport.checks.case import Case, unusable
from regreport.checks.examined import Numeric
from regreport.checks.mean.curves import spline_for
from regreport.compute import scoring
from regreport.schema.checks import SAMPLED, Check, Metric
from regreport.schema.metrics import BEST_SHIFT
from regreport.schema.results import Band, Curve, Fan, Profile
from regreport.settings.limits import MIN_CHECK_ROWS, MIN_GROUP_ROWS
from regreport.stats import parallel, variance
from regreport.stats.confidence import ALPHA
from regreport.stats.groups import Groups
from regreport.stats.rounding import round_between, significant
from regreport.stats.splines import solver
from regreport.wording.conditions import values_of

MOST_FEATURES, LEAST_FEATURES = 6, 4  # that are drawn, of more than six
LEAST_BANDS, MOST_BANDS = 3, 10
BAND_ROWS, FAN_ROWS = 25, 60
CURVE_POINTS = 30
UNITS_PER_TERM = 5  # a curve through fewer clusters or blocks absorbs their noise
FAN_TAILS = (0.05, 0.1, 0.2)  # the first that leaves enough rows beyond it is drawn
MIDDLE = (0.4, 0.6)  # where no mean may be shown, a band's centre is a round number between these quantiles
DIGITS = 5
MOST_SEARCHED_ROWS = 100_000


def make_profiles(case: Case, checks: list[Check]) -> list[Profile]:
    """The prediction, the time, every feature with a finding, and a few more in order of importance."""
    features = {column.name: column for column in case.features if not unusable(case, column)}
    ranked = list(dict.fromkeys(check.on for check in checks if check.on in features))
    findings = [check for check in checks if check.is_finding or check.is_caution]
    if len(ranked) > MOST_FEATURES:
        notable = len({check.on for check in findings} & features.keys())
        ranked = ranked[: min(MOST_FEATURES, max(notable, LEAST_FEATURES))]
    columns = [case.prediction, *filter(None, [case.time]), *(features[name] for name in ranked)]
    funnels = {case.prediction.name, *(check.on for check in findings if check.kind == "funnel")}
    usable = [column for column in columns if not unusable(case, column)]
    return parallel.each(lambda column: _profile(case, column, column.name in funnels), usable, len(case.data))


def _profile(case: Case, column: Numeric, with_fan: bool) -> Profile:
    assert column.role in ("prediction", "feature", "time")
    bands, fan = _bands(case, column), _fan(case, column) if with_fan else None
    scaled = case.scale.kind != "absolute" and not case.slopes
    return Profile(column.name, column.role, column.bins.dates, bands, _curve(case, column, bands), fan, scaled)


def _bands(case: Case, column: Numeric) -> list[Band]:
    """The mean residual in up to ten ranges of the column, without the gross errors."""
    bins, least = column.bins, privacy.least_rows(case.settings)
    spans = bins.bands(int(np.clip(bins.known // BAND_ROWS, LEAST_BANDS, MOST_BANDS)))
    spans = privacy.publishable(spans, bins, column.groups, least)
    groups = column.groups.by(bins.band_of_bin(spans)[bins.codes], len(spans) + 1)
    means = groups.average(case.residual, skewed=True).interval().metrics()
    absent = [None] * len(means)
    scaled = absent if case.scale.kind == "absolute" else groups.average(case.scaled, skewed=True).interval().metrics()
    shifts = _shifts(case, groups) if case.slopes else absent
    unit = case.settings.unit if column.role == "prediction" else None
    labels = [values_of(bins.side(span), unit) for span in spans]
    found = map(Band, labels, _centres(case, column, groups), groups.rows.tolist(), means, scaled, shifts)
    return [band for band in found if band.rows >= least]


def _shifts(case: Case, bands: Groups) -> list[Metric]:
    """Each band's best shift under the loss. Where that takes a search among very many rows, a sample serves."""
    metric, rows = replace(case.criteria.metrics[BEST_SHIFT], only_if=None), replace(case.rows(), groups=bands)
    if case.loss.shape.linear or len(case.data) <= MOST_SEARCHED_ROWS:
        return [own[BEST_SHIFT] for own in scoring.score(rows, [metric])]
    assert bands.codes is not None
    drawn = case.sample(MOST_SEARCHED_ROWS)
    fewer = Groups.of(bands.weight[drawn], bands.dependence.take(drawn), bands.codes[drawn], bands.count)
    found = scoring.score(replace(case.loss.take(drawn).rows, groups=fewer), [metric])
    return [replace(own[BEST_SHIFT], note=own[BEST_SHIFT].note or SAMPLED) for own in found]


def _centres(case: Case, column: Numeric, groups: Groups) -> list[float]:
    values = np.nan_to_num(column.bins.values) if column.bins.missing else column.bins.values
    if privacy.least_rows(case.settings) == 1:
        return list(groups.mean(values)[:-1])
    # Without weights, since a heavy row would be both quantiles.
    rows = Groups.of((groups.weight > 0).astype(np.float64), codes=groups.codes, count=groups.count)
    return [round_between(*band.at(MIDDLE)) for band in rows.sorted(values)[:-1]]


def _curve(case: Case, column: Numeric, bands: list[Band]) -> Curve | None:
    """The spline of the curvature check, with a pointwise 95% band."""
    bins, sums, spline = column.bins, case.signal.sums[column], spline_for(column)
    rows, terms, least = bins.known, len(spline.knots) + 1, privacy.least_rows(case.settings)
    if rows < 2 * MIN_CHECK_ROWS or bins.count <= 2 or len(bands) < 2 or case.slopes:
        return None
    # With too few effective rows for each of its terms, it would pass through the heavy ones.
    total, squares = (each[:-1].sum(keepdims=True) for each in (sums.weights.total, sums.weights.squares))
    if not sums.weights.plain and privacy.dominated(total, terms * squares, least).any():
        return None
    basis = spline.basis()
    solve = solver(basis, sums.weights.total)
    coefficients = solve @ sums.total
    at = np.union1d(spline.knots, bins.centres[:: 1 + bins.count // CURVE_POINTS])
    if least > 1:  # the mean of an end bin could give an extreme value away
        ends = (np.array([bands[0].centre, bands[-1].centre]) - bins.fence[0]) / np.ptp(bins.fence)
        at = np.linspace(ends[0], ends[1], CURVE_POINTS).clip(0, 1)
    design, units = np.pad(spline.at(at), ((0, 0), (0, 1))), variance.overall_units(sums.weights)
    few_units = sums.by_unit and units < UNITS_PER_TERM * terms
    covariance = variance.of_scores(sums if few_units else sums.minus(basis @ coefficients), solve.T)
    errors = np.sqrt(np.maximum(((design @ covariance) * design).sum(axis=1), 0) * rows / (rows - terms))
    margin = special.stdtrit(max(units - 1, 1), 1 - ALPHA / 2) * errors
    heights = design @ coefficients + case.signal.mean
    lines = heights, heights - margin, heights + margin
    return Curve(bins.value_at(at).tolist(), *(significant(line, DIGITS) for line in lines))


def _fan(case: Case, column: Numeric) -> Fan | None:
    """Quantiles of the residual in each band of the column, for the funnel plot."""
    bins, least = column.bins, privacy.least_rows(case.settings)
    wanted = bins.known // max(FAN_ROWS, int(least / FAN_TAILS[0]))
    spans = bins.bands(
        int(np.clip(wanted, LEAST_BANDS, MOST_BANDS)), least=max(MIN_GROUP_ROWS, int(least / FAN_TAILS[-1]))
    )
    spans = privacy.publishable(spans, bins, case.everyone, least)
    if len(spans) < 2:
        return None
    groups = Groups.of(case.data.weight, codes=bins.band_of_bin(spans)[bins.codes], count=len(spans) + 1)
    tail = next(tail for tail in FAN_TAILS if least == 1 or tail * groups.rows[:-1].min() >= least)
    table = np.array([band.at([tail, 0.25, 0.5, 0.75, 1 - tail]) for band in groups.sorted(case.residual)[:-1]])
    return Fan(tail, _centres(case, column, groups), [significant(values, DIGITS) for values in table.T])
