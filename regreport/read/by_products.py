"""Columns that were computed from the actual, the prediction or the error, told by their values alone.

Errors follow such a column however good the model is, so it is no feature. A feature that the model missed follows the
errors too, but never exactly, however large its effect. Nothing here depends on the order of the rows.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from pandas.util import hash_array

from regreport.read.totals.arithmetic import last_digit
from regreport.schema.predictions import MISSING_LABEL, Bools, Floats, Ints, Labels

OF_THE_ACTUAL, OF_THE_ERROR = "a function of the actual", "a function of the actual and the prediction"
_SAMPLE_ROWS = 5000
_LEAST_ROWS = 10
_FEW_ROWS = 200  # most columns fail on so many already
_COPY_ROUNDING = 0.005  # of its range, by which a rounded copy may differ from the original
_INNER_ROUNDING = 0.05  # and of the range that is left without the ends
_LEAST_ROUNDING, _MOST_ROUNDING = 0.001, 0.25  # of the median error: what rounding the file may have done to an error
_CENTRES = (0, 0.5, 1, 50, 100)  # where an error of 0 puts a residual, a probability and a ratio; also in percent
_MANY_VALUES = 50  # rounded to two digits, a by-product still has so many
_SPARSER = 2  # groups stand apart if values are so many times sparser between them than within them
_LEAST_GROUP = 8  # distinct values from which to judge how sparse they are


@dataclass(frozen=True)
class _Sample:
    values: Floats
    actual: Floats
    predicted: Floats
    rounding: float  # by so much a residual may differ from the one that a by-product was computed from
    ordered: bool  # false for the codes of labels

    def has_many_values(self) -> bool:
        """Whether the column is a measurement, and no set of classes."""
        most = len(np.unique(self.actual - self.predicted))
        return self.ordered and len(np.unique(self.values)) >= min(_MANY_VALUES, max(most / 2, _LEAST_ROWS))

    def with_rounding(self, column: Floats) -> Floats:
        """The least that the column may have been before rounding, the column itself, and the most."""
        return np.array([column - self.rounding, column, column + self.rounding])


def row_hashes(scored: Sequence[Floats]) -> NDArray[np.uint64]:
    """A hash of each row's actual and first prediction."""
    return hash_array(scored[0], categorize=False) ^ (hash_array(scored[1], categorize=False) >> np.uint64(1))


def sample_order(scored: Sequence[Floats]) -> Ints:
    """The rows, shuffled by their own values, so that a sorted table gives the same sample of them."""
    return np.argsort(row_hashes(scored))


def origin_of(column: Floats | Labels, scored: Sequence[Floats], order: Ints) -> str | None:
    """What a column was computed from, if from any of `scored`: the actual and then the forecasts."""
    if isinstance(column, Labels) and spells_actual(column, scored[0]):
        return OF_THE_ACTUAL
    for sample in _samples(column, scored, order):
        if sample.ordered and _copies(sample.values, sample.predicted):
            return "a function of the prediction"
        if sample.ordered and (_restates_actual(sample) or _copies(sample.values, sample.actual)):
            return OF_THE_ACTUAL
        # A model's main feature may order its predictions and, if the model is precise, the actuals too.
        if _is_monotone(sample, sample.with_rounding(sample.predicted)):
            continue
        if _is_function(sample, sample.with_rounding(sample.actual)):
            return OF_THE_ACTUAL
        if _crosses_with_residual(sample) or _is_function_of_an_error(sample):
            return OF_THE_ERROR
    return None


def copies_actual(values: Floats, scored: Sequence[Floats], order: Ints) -> bool:
    """Whether a column is the actual again: as it is, rounded, in another unit or as a logarithm."""
    return any(map(_restates_actual, _samples(values, scored, order)))


def spells_actual(labels: Labels, actual: Floats) -> bool:
    """Whether each row's label is its actual."""
    try:
        numbers = np.array([np.nan if name == MISSING_LABEL else float(name) for name in labels.names])
    except ValueError:
        return False
    values = numbers[labels.codes]
    both = np.isfinite(values) & np.isfinite(actual)
    return bool(both.sum() >= _LEAST_ROWS and np.ptp(values[both]) > 0 and (values == actual)[both].all())


def _samples(column: Floats | Labels, scored: Sequence[Floats], order: Ints) -> Iterator[_Sample]:
    """One for each forecast."""
    values = column.codes.astype(np.float64) if isinstance(column, Labels) else column
    known = np.isfinite(values)
    chosen = order if known.all() else order[known[order]]
    chosen = chosen[:: max(1, len(chosen) // _SAMPLE_ROWS)]
    for forecast in scored[1:]:
        rows = chosen[np.isfinite(scored[0][chosen]) & np.isfinite(forecast[chosen])]
        if len(rows) >= _LEAST_ROWS and np.ptp(values[rows]) > 0:
            actual, predicted = scored[0][rows], forecast[rows]
            usual = float(np.median(np.abs(actual - predicted)))
            digit = last_digit(np.append(actual[:_FEW_ROWS], predicted[:_FEW_ROWS])).min()
            rounding = float(np.clip(digit, _LEAST_ROUNDING * usual, _MOST_ROUNDING * usual))
            yield _Sample(values[rows], actual, predicted, rounding, not isinstance(column, Labels))


def _crosses_with_residual(sample: _Sample) -> bool:
    """Whether the values pass their centre in just the rows where the residual passes 0, and are about as many.

    A standardised residual and a probability integral transform do, though each row has its own spread.
    """
    residual = sample.actual - sample.predicted
    sign = np.sign(residual) * (np.abs(residual) > sample.rounding)
    for centre in _CENTRES:
        agreement = np.sign(sample.values - centre) * sign
        if abs(agreement.sum()) == np.count_nonzero(agreement) >= len(sign) / 2:
            return sample.has_many_values() and bool(_made_by_thresholds((residual > 0).astype(np.float64), residual))
    return False


def _is_function_of_an_error(sample: _Sample) -> bool:
    few = slice(_FEW_ROWS)
    first = _Sample(sample.values[few], sample.actual[few], sample.predicted[few], sample.rounding, sample.ordered)
    for position, error in enumerate(_errors(first)):
        if _is_monotone(first, error) and _is_function(sample, _errors(sample)[position]):
            # Dividing by the prediction can smear two groups of errors until they touch.
            residual = sample.actual - sample.predicted
            return sample.has_many_values() or _made_by_thresholds(sample.values, residual) is not False
    return False


def _errors(sample: _Sample) -> list[Floats]:
    """The usual kinds of error, signed and absolute."""
    actual, predicted = sample.with_rounding(sample.actual), sample.predicted
    residual = actual - predicted
    with np.errstate(all="ignore"):
        errors = [residual, residual / actual, residual / predicted, residual / (abs(actual) + abs(predicted))]
        errors += [np.log(actual / predicted), np.log1p(actual) - np.log1p(predicted)]
    return [*errors, *map(np.abs, errors)]


def _is_function(sample: _Sample, derived: Floats) -> bool:
    """Whether the values follow from the derived quantity: as they are, rounded, or cut into classes."""
    if not _is_monotone(sample, derived):
        return False
    usable = np.isfinite(derived[1])
    return sample.has_many_values() or bool(_made_by_thresholds(sample.values[usable], derived[1, usable]))


def _is_monotone(sample: _Sample, derived: Floats) -> bool:
    """Whether the values only rise, or only fall, as a quantity grows. `with_rounding` gives that quantity."""
    if not _keeps_order(sample.values[:_FEW_ROWS], derived[:, :_FEW_ROWS], ordered=sample.ordered):
        return False
    usable = np.isfinite(derived).all(axis=0)
    if usable.sum() < _LEAST_ROWS or np.ptp(derived[1, usable]) <= np.ptp(derived[:, usable], axis=0).max():
        return False
    return _keeps_order(sample.values, derived, ordered=sample.ordered)


def _keeps_order(values: Floats, derived: Floats, *, ordered: bool) -> bool:
    """If this fails for some rows, it fails for all of them."""
    usable = np.flatnonzero(np.isfinite(derived).all(axis=0))
    if not len(usable):
        return True
    order = usable[np.argsort(values[usable])]
    starts = np.flatnonzero(np.diff(values[order], prepend=-np.inf))
    # What each value's rows are sure to reach, at the top and at the bottom.
    top = np.maximum.reduceat(derived.min(axis=0)[order], starts)
    bottom = np.minimum.reduceat(derived.max(axis=0)[order], starts)
    rising = np.arange(len(starts)) if ordered else np.argsort(bottom)
    return any((np.maximum.accumulate(top[way])[:-1] < bottom[way][1:]).all() for way in (rising, rising[::-1]))


def _made_by_thresholds(groups: Floats, values: Floats) -> bool | None:
    """Whether thresholds made the groups, or None if there are too few values to tell.

    A threshold passes through the midst of the values. A feature with a large effect moves its groups apart.
    """
    distinct, first, rows = np.unique(values, return_index=True, return_counts=True)
    edges = [0, *(np.flatnonzero(groups[first][1:] != groups[first][:-1]) + 1), len(distinct)]
    verdicts = []
    for (start, step), (_, end) in pairwise(pairwise(edges)):
        low, high = (start, step) if step - start <= end - step else (step, end)
        if high - low >= _LEAST_GROUP:
            before, across, after = np.diff(distinct[step + (high - low) // 4 * np.array([-3, -1, 1, 3])])
            verdicts.append(across <= _SPARSER * max(before, after))
        elif rows[low:high].sum() >= _LEAST_ROWS:  # counts, or a value that many share, such as no claim
            gaps = np.diff(distinct[start:end])
            verdicts.append(high - low == 1 or gaps[step - start - 1] <= _SPARSER * np.median(gaps))
    return bool(2 * sum(verdicts) >= len(verdicts)) if verdicts else None


def _restates_actual(sample: _Sample) -> bool:
    """Whether the values are the actual or its logarithm in some unit, and are far nearer to it than the prediction is.

    The one input of a precise model also lies on a line with the actual, but no more closely than the prediction.
    """
    if np.array_equal(sample.values, sample.actual):
        return True
    inner = _inner(sample.actual)
    values, actual, predicted = sample.values[inner], sample.actual[inner], sample.predicted[inner]
    forms = [(actual, predicted)]
    if min(actual.min(), predicted.min()) > 0:
        forms.append((np.log(actual), np.log(predicted)))
    if min(actual.min(), predicted.min()) > -1:
        forms.append((np.log1p(actual), np.log1p(predicted)))
    for original, forecast in forms:
        left = _line_residuals(original, values)
        is_close = np.abs(left).max() < _COPY_ROUNDING * np.ptp(original)
        if is_close and left.std() < 0.1 * _line_residuals(original, forecast).std():
            return not _is_monotone(sample, sample.with_rounding(sample.predicted))
    return False


def _inner(values: Floats) -> Bools:
    """The rows away from both ends. One row that is extreme in two columns would put all the others on a line."""
    low, high = np.quantile(np.unique(values), [0.05, 0.95], method="nearest")
    return np.asarray((low <= values) & (values <= high))


def _line_residuals(y: Floats, x: Floats) -> Floats:
    """The residuals of y from its least-squares line in x."""
    x = x - x.mean()
    size = float((x * x).sum())
    slope = float((x * (y - y.mean())).sum()) / size if size else 0.0
    return np.asarray(y - y.mean() - slope * x)


def _copies(values: Floats, original: Floats) -> bool:
    """Whether the values are the original or its logarithm, allowing for rounding."""
    logs = [np.log(original), np.log10(original), np.log1p(original)] if original.min() > 0 else []
    for copy in (original, *logs):
        off = np.abs(values - copy)
        if off.max() <= _COPY_ROUNDING * np.ptp(copy):
            inner = _inner(copy)
            if off[inner].max() <= _INNER_ROUNDING * np.ptp(copy[inner]):
                return True
    return False
