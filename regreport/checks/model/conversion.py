"""`units`: are the predictions in another unit than the actuals, or on another scale?"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from regreport.checks.case import Case
from regreport.checks.evidence import Evidence
from regreport.schema.findings import Detail, Skip
from regreport.schema.predictions import Floats

How = Literal["factor", "exp", "power of ten", "log", "log10", "to fahrenheit", "to celsius"]

LEAST_FACTOR = 5.0  # a model can be off by less than this by itself
KNOWN_FACTORS = (1.609344, 2.204623, 2.54, 3.28084)  # km a mile, pounds a kg, cm an inch, feet a metre
FACTOR_MATCH = 0.03  # how near to one of those the factor must be
PRECISE = 0.2  # a known conversion must leave at most this share of the mean absolute error
SURE = 1e-4  # the level of the interval that must lie beyond the least factor
LOG_MATCH = 0.25  # converted logs must leave at most this share of the distance between the two, in logs
FAR_OFF = 0.25  # nothing is tried unless the mean prediction misses the mean actual by this share of it
CURVES: dict[How, Callable[[Floats], Floats]] = {"exp": np.exp, "power of ten": lambda logs: 10.0**logs}
INVERSES: dict[How, Callable[[Floats], Floats]] = {"log": np.log, "log10": np.log10}
TEMPERATURES: dict[How, Callable[[Floats], Floats]] = {
    "to fahrenheit": lambda celsius: 1.8 * celsius + 32,
    "to celsius": lambda fahrenheit: (fahrenheit - 32) / 1.8,
}

_NOT_FOUND = Evidence(None, 0.0, 0.0, bound=0.0)


@dataclass(frozen=True)
class Conversion(Detail):
    """What would turn the predictions into the actual's unit, and the loss before and after."""

    how: How
    factor: float
    loss: tuple[float, float]
    without_gross: bool = False  # the loss falls only once the gross errors are left out, as they are here


def measure(case: Case, column: None, alpha: float) -> Evidence | Skip:
    if case.obstacle:
        return case.obstacle
    actual, predicted, groups = case.data.actual, case.forecast.centre, case.kept
    # For a right model this ratio is 1, whatever the signs and however weak the model.
    ratio = groups.ratio(actual * np.sign(predicted), np.abs(predicted))
    factor = float(ratio.value[0])
    if abs(factor - 1) < FAR_OFF or not np.ptp(predicted):
        return _NOT_FOUND
    ends, score = ratio.interval(SURE), case.loss.score
    beyond = factor > 0 and bool(ends.low[0] >= LEAST_FACTOR or ends.high[0] <= 1 / LEAST_FACTOR)
    with np.errstate(all="ignore"):  # a wrong guess may overflow, and is then no candidate
        before = score(predicted, case.kept)
        candidates = _candidates(case, factor, beyond)
        found = [(how, values) for how, values in candidates if score(values, case.kept) < before]
        if not found:
            return _NOT_FOUND
        how, converted = min(found, key=lambda candidate: _distance(case, candidate[1]))
        of_all = score(predicted, case.everyone), score(converted, case.everyone)
    if of_all[1] < of_all[0]:
        gain = 1 - of_all[1] / of_all[0]
        return Evidence(None, gain, 1.0, real=True, detail=Conversion(how, factor, of_all), gain=gain)
    after = score(converted, case.kept)
    detail = Conversion(how, factor, (before, after), without_gross=True)
    return Evidence(None, 1 - after / before, 1.0, real=True, detail=detail)


def _candidates(case: Case, factor: float, beyond: bool) -> Iterator[tuple[How, Floats]]:
    """Each conversion that would bring the predictions to the actuals, and the converted predictions."""
    actual, predicted, groups = case.data.actual, case.forecast.centre, case.kept

    def leaves(converted: Floats) -> float:
        """The share of the mean absolute error that is left."""
        return float(np.divide(_distance(case, converted), _distance(case, predicted)))

    known = any(
        abs(ratio / exact - 1) <= FACTOR_MATCH for exact in KNOWN_FACTORS for ratio in (factor, 1 / (factor or 1))
    )
    if (beyond and _follows(case)) or (known and leaves(factor * predicted) <= PRECISE):
        yield "factor", factor * predicted
    for how, convert in (TEMPERATURES | INVERSES).items():
        converted, most = convert(predicted), PRECISE / 2 if how in TEMPERATURES else PRECISE
        if leaves(converted) <= most and _is_near(case, converted):
            yield how, converted
    if actual.min() >= 0 and predicted.mean() > 0:
        # Short of the least factor, a plain bias could be the cause, so a curve must do better than its correction.
        most = 1.0 if factor >= LEAST_FACTOR else min(1.0, leaves(predicted + groups.mean(case.residual)))
        for how, convert in CURVES.items():
            converted = convert(predicted)
            if _log_gap(case, converted) <= LOG_MATCH * _log_gap(case, predicted) and leaves(converted) < most:
                yield how, converted


def _is_near(case: Case, converted: Floats) -> bool:
    """Whether the converted predictions beat the mean of the actuals."""
    actual, groups = case.data.actual, case.kept
    return bool(groups.mean((actual - converted) ** 2) < groups.mean((actual - groups.mean(actual)) ** 2))


def _follows(case: Case) -> bool:
    actual, predicted = (values - case.kept.mean(values) for values in (case.data.actual, case.forecast.centre))
    return bool(case.kept.mean(actual * predicted)[0] > 0)


def _log_gap(case: Case, predicted: Floats) -> float:
    """How far the typical prediction is from the typical actual, in logs."""
    return float(abs(case.kept.mean(np.log1p(case.data.actual) - np.log1p(np.maximum(predicted, 0)))[0]))


def _distance(case: Case, converted: Floats) -> float:
    return float(case.kept.mean(np.abs(case.data.actual - converted))[0])
