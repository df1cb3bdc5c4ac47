"""`ratio_level`, `uniformity` and `regressivity`: does a ratio study's interval lie outside its range?"""

from dataclasses import dataclass, replace

import numpy as np

from regreport.audit import privacy
from regreport.checks.case import Case
from regreport.checks.evidence import Evidence
from regreport.checks.skips import FEW_ROWS, FEW_UNITS
from regreport.domains import bands
from regreport.domains.valuation.metrics import BY_NAME, proxy_value
from regreport.metrics.model_rows import ModelRows
from regreport.schema.checks import Metric
from regreport.schema.findings import Detail, Finding, Skip
from regreport.schema.predictions import Floats
from regreport.schema.results import RatioBand
from regreport.settings.limits import MIN_LEVEL_ROWS
from regreport.stats.bins import bin_column
from regreport.stats.groups import Groups
from regreport.stats.quantiles import median

VALUE_BAND_ROWS = 30

_NO_RATIOS = "Needs every actual above 0, no negative prediction, and values that vary."


@dataclass(frozen=True)
class Tilt:
    """The outer bands of value, and the change in their median ratios for each doubling of value."""

    cheapest: RatioBand
    dearest: RatioBand
    slope: Metric


@dataclass(frozen=True)
class RatioStudy(Detail):
    """The metric that is judged, and those that help to read it."""

    metrics: dict[str, Metric]
    tilt: Tilt | None = None
    by_bands: bool = False  # the tilt is outside the range, and PRB is not shown to be
    untrimmed: bool = False  # the tilt is that of all the sales, and only they show it

    def redact(self, finding: Finding) -> Finding:
        metrics = {
            name: privacy.rounded_metric(metric) if BY_NAME[name].privacy == "rounded" else metric
            for name, metric in self.metrics.items()
        }
        tilt = self.tilt
        if tilt:
            cheapest, dearest = map(privacy.rounded_band, (tilt.cheapest, tilt.dearest))
            tilt = Tilt(cheapest, dearest, privacy.rounded_metric(tilt.slope))
        return privacy.with_rounded_effect(replace(finding, detail=replace(self, metrics=metrics, tilt=tilt)))


def measure_range(names: tuple[str, ...], case: Case, column: None, alpha: float) -> Evidence | Skip:
    """The first metric is judged, and the others only quoted."""
    study = _study(case, *names)
    return study if isinstance(study, Skip) else _judge(case, names[0], study)


def measure_regressivity(case: Case, column: None, alpha: float) -> Evidence | Skip:
    """PRB decides, but one wild ratio can widen its interval past any use. So the bands' medians can also decide.

    By itself PRD is a caution: scatter alone, or a few dear sales, can put it out of its range.
    """
    study = _study(case, "prb", "prd")
    if isinstance(study, Skip):
        return study
    ranges, tilt = case.settings.thresholds.ranges, _tilt(case.rows())
    study = replace(study, tilt=tilt)
    evidence = _judge(case, "prb", study)
    if evidence.real:
        return evidence
    prd_is_outside, prb_is_inside = _is_outside(study.metrics["prd"], ranges["prd"]), evidence.bound < 1
    if tilt and _is_outside(tilt.slope, ranges["prb"]) and (prd_is_outside or not prb_is_inside):
        return replace(evidence, real=True, detail=replace(study, by_bands=True))
    if prd_is_outside:
        return replace(evidence, real=True, harmless=True)
    if hidden := _hidden_by_trimming(case):
        return replace(evidence, real=True, harmless=True, detail=replace(study, tilt=hidden, untrimmed=True))
    return evidence


def value_bands(rows: ModelRows) -> list[RatioBand]:
    """By the same blend of actual and prediction as PRB uses."""
    if rows.actual.min() <= 0 or rows.predicted.min() < 0:
        return []
    if not (middle := median(rows.predicted / rows.actual, rows.groups.weight)):
        return []
    bins = bin_column("", proxy_value(rows, middle), rows.groups.weight, least=privacy.least_rows(rows.settings))
    return bands.along(rows, bins, BY_NAME["median_ratio"], band_rows=VALUE_BAND_ROWS, unit=rows.settings.unit)


def _tilt(rows: ModelRows) -> Tilt | None:
    """PRB's slope, through the medians of the outer bands of value. Its interval joins their intervals' far ends."""
    by_value = value_bands(rows)
    if len(by_value) < 2:
        return None
    cheap, dear = by_value[0], by_value[-1]
    middle = median(rows.predicted / rows.actual, rows.groups.weight)
    low, high = (band.actual + band.predicted[rows.forecast.name] / middle for band in (cheap, dear))
    ends = np.array([[band.ratio.value, band.ratio.low, band.ratio.high] for band in (cheap, dear)], dtype=np.float64)
    slopes = (ends[1] - ends[0, [0, 2, 1]]) / middle / np.log2(high / low)
    return Tilt(cheap, dear, Metric(*slopes.tolist())) if np.isfinite(slopes).all() and ends[:, 0].all() else None


def _hidden_by_trimming(case: Case) -> Tilt | None:
    """Extreme ratios gather among the cheapest sales, so trimming can take a real tilt away with them."""
    if (data := case.untrimmed) is None:
        return None
    forecast = data.forecast(case.forecast.name)
    groups = case.criteria.design(data).groups([forecast.centre / data.actual])
    tilt = _tilt(case.criteria.rows(data, forecast, groups))
    if tilt and privacy.may_show_untrimmed(len(data) - len(case.data), case.settings):
        return tilt if _is_outside(tilt.slope, case.settings.thresholds.ranges["prb"]) else None
    return None


def _study(case: Case, *names: str) -> RatioStudy | Skip:
    if case.obstacle and case.exact.all():
        return case.obstacle
    if len(case.data) < MIN_LEVEL_ROWS:
        return Skip(FEW_ROWS, MIN_LEVEL_ROWS)
    metrics = {name: BY_NAME[name].score(case.rows()).metrics()[0] for name in names}
    if metrics[names[0]].value is None:
        return Skip(_NO_RATIOS)
    if metrics[names[0]].low is None:
        return Skip(FEW_UNITS, 2)
    return RatioStudy(metrics)


def _judge(case: Case, name: str, study: RatioStudy) -> Evidence:
    """A problem if the whole interval is outside the range, and a pass if it is all inside."""
    metric, (low, high) = study.metrics[name], case.settings.thresholds.ranges[name]
    assert metric.value is not None and metric.low is not None and metric.high is not None
    bound = 0.0 if low <= metric.low and metric.high <= high else np.inf
    return Evidence(None, metric.value, 1.0, bound=bound, real=_is_outside(metric, (low, high)), detail=study)


def _is_outside(metric: Metric, limits: tuple[float, float]) -> bool:
    if metric.low is None or metric.high is None:
        return False
    return metric.high < limits[0] or metric.low > limits[1]


def side_of_the_typical(case: Case, groups: Groups, typical: float) -> Floats:
    """Which side of the typical ratio each row is on: Mood's (1950) test of medians, which no wild sale can sway."""
    return np.asarray(np.sign(case.forecast.centre / case.data.actual - typical))
