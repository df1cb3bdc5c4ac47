"""`ratio_level`, `uniformity` and `regressivity`: does a ratio study's interval lie outside its range?"""

from dataclasses import replace

import numpy as np

from regreport.audit import privacy
from regreport.checks.case import Case
from regreport.checks.evidence import Evidence
from regreport.domains import bands
from regreport.metrics.catalogue import compute
from regreport.metrics.model_rows import Sample, groups_over
from regreport.schema.checks import Metric
from regreport.schema.findings import RatioStudy, Skip, Tilt
from regreport.settings.declared import Settings
from regreport.settings.limits import MIN_LEVEL_ROWS
from regreport.stats.quantiles import median


def measure_level(case: Case, column: None, alpha: float) -> Evidence | Skip:
    study = _study(case, "median_ratio")
    return study if isinstance(study, Skip) else _judge(case, "median_ratio", study)


def measure_uniformity(case: Case, column: None, alpha: float) -> Evidence | Skip:
    study = _study(case, "cod", "ppe10")
    return study if isinstance(study, Skip) else _judge(case, "cod", study)


def measure_regressivity(case: Case, column: None, alpha: float) -> Evidence | Skip:
    """PRB decides, but one wild ratio can widen its interval past any use. So the bands' medians can too.

    By itself PRD is a caution: scatter alone, or a few dear sales, can put it out of its range.
    """
    study = _study(case, "prb", "prd")
    if isinstance(study, Skip):
        return study
    ranges, tilt = case.settings.thresholds.ranges, _tilt(_sample(case), case.settings)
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


def _tilt(sample: Sample, settings: Settings) -> Tilt | None:
    """PRB's slope, through the medians of the outer bands of value. Its interval joins their intervals' far ends."""
    by_value = bands.value_bands(sample, privacy.least_rows(settings), settings.unit)
    if len(by_value) < 2:
        return None
    cheap, dear = by_value[0], by_value[-1]
    middle = median(sample.predicted / sample.actual, sample.groups.weight)
    low, high = (band.actual + band.predicted[sample.forecast.name] / middle for band in (cheap, dear))
    ends = np.array([[band.ratio.value, band.ratio.low, band.ratio.high] for band in (cheap, dear)], dtype=np.float64)
    slopes = (ends[1] - ends[0, [0, 2, 1]]) / middle / np.log2(high / low)
    return Tilt(cheap, dear, Metric(*slopes.tolist())) if np.isfinite(slopes).all() and ends[:, 0].all() else None


def _hidden_by_trimming(case: Case) -> Tilt | None:
    """Extreme ratios gather among the cheapest sales, so trimming can take a real tilt away with them."""
    if (data := case.untrimmed) is None:
        return None
    forecast = data.forecast(case.forecast.name)
    tilt = _tilt(Sample(data.actual, forecast, groups_over(data, [forecast.centre / data.actual])), case.settings)
    if tilt and privacy.may_show_untrimmed(len(data) - len(case.data), case.settings):
        return tilt if _is_outside(tilt.slope, case.settings.thresholds.ranges["prb"]) else None
    return None


def _sample(case: Case) -> Sample:
    """All rows, so that a finding quotes the very figures of the headline."""
    return Sample(case.data.actual, case.forecast, case.everyone)


def _study(case: Case, *names: str) -> RatioStudy | Skip:
    if case.obstacle and case.obstacle.reason == "perfect":
        return case.obstacle
    if len(case.data) < MIN_LEVEL_ROWS:
        return Skip("few rows", MIN_LEVEL_ROWS)
    (metrics,) = compute(_sample(case), names)
    if metrics[names[0]].value is None:
        return Skip("no ratios")
    if metrics[names[0]].low is None:
        return Skip("few units", 2)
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
