"""Which columns can be examined as features. Nothing here depends on the order of the rows."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
from pandas.util import hash_array

from regreport.limits import MAX_LEVELS
from regreport.schema.predictions import MISSING_LABEL, Floats, Ints, Labels

_ID_WORDS = {"id", "uuid", "guid", "pid", "pin", "key", "rownames", "rowid", "index", "idx", "unnamed"}
_SERIAL = re.compile(r"(?i:(^|[^a-z])(no|nr|num|number|key|ref|code))$|[a-z](No|Nr|Num|Number|Key|Ref|Code)$")
_PROBE_ROWS = 5000
_LEAST_PROBE_ROWS = 10
_ROUNDING = 0.005  # of its range, by which a rounded copy may differ from the original
_MOST_TRAVEL = 1.05  # a monotone function travels its range once; rounding adds a little, and noise a great deal
_FEW_ROWS = 200
_SPARSEST_ROW_NUMBERS = 10  # a tenth of a table, held out, keeps one row number in ten
_TELLING_TIES = 10  # where chance would give this many ties and there is none, the numbers were dealt out


def named_like_identifier(name: str) -> bool:
    """
    >>> [named_like_identifier(name) for name in ("customerId", "Unnamed: 0", "humid", "price_index")]
    [True, True, False, False]
    """
    parts = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    return bool(parts) and (parts[-1] in {"id", "uuid", "guid"} or (len(parts) == 1 and parts[0] in _ID_WORDS))


def unfit_labels(labels: Labels) -> str | None:
    """Why a text column is no segment, if it is not."""
    levels, rows = len(labels.names), len(labels.codes)
    if levels == 1:
        return "has one value only"
    if levels > MAX_LEVELS or levels > rows / 2:
        return "an identifier or free text: most values are different"
    return None


def probe_order(scored: Sequence[Floats]) -> Ints:
    """The rows, shuffled by their own values, so that a sorted table gives the same sample of them."""
    return np.argsort(hash_array(scored[0], categorize=False) ^ (hash_array(scored[1], categorize=False) >> 1))


def unfit_numbers(name: str, values: Floats, scored: Sequence[Floats], order: Ints) -> str | None:
    """Why a numeric column is no feature, if it is not. `scored` holds the actual and then the forecasts."""
    known = np.flatnonzero(np.isfinite(values))
    if not len(known) or (len(known) == len(values) and values.min() == values.max()):
        return "has one value only" if len(known) else "is empty"
    if len(values) >= 10 and _numbers_the_rows(values):
        return "an identifier: it numbers the rows"
    if _SERIAL.search(name) and len(np.unique(values[known])) == len(known) and not (values[known] % 1).any():
        return "an identifier: a different whole number in every row"
    if name.lower() == "pit" and 0 <= values[known].min() <= values[known].max() <= 1:
        return "the actual's place in the forecast distribution"  # which only the name tells from a missed feature
    for x, y, p in _probes(values, scored, order):
        # A model's main feature may order its predictions and, if the model is precise, the actuals too.
        if _copies(x, p):
            return "a function of the prediction"
        if _restates(x, y, p) or _copies(x, y) or (_follows(x, y) and not _follows(x, p)):
            return "a function of the actual"
        if any(_follows(x, error) for error in _errors(y, p)) and not _follows(x, p):
            return "a function of the actual and the prediction"
    return None


def copies_actual(values: Floats, scored: Sequence[Floats], order: Ints) -> bool:
    """Whether a column is the actual again: as it is, rounded, in another unit or as a logarithm."""
    return any(_restates(x, y, p) for x, y, p in _probes(values, scored, order))


def spells_actual(labels: Labels, actual: Floats) -> bool:
    """Whether each row's label is its actual."""
    try:
        numbers = np.array([np.nan if name == MISSING_LABEL else float(name) for name in labels.names])
    except ValueError:
        return False
    values = numbers[labels.codes]
    both = np.isfinite(values) & np.isfinite(actual)
    return bool(both.sum() >= _LEAST_PROBE_ROWS and np.ptp(values[both]) > 0 and (values == actual)[both].all())


def _probes(values: Floats, scored: Sequence[Floats], order: Ints) -> Iterator[tuple[Floats, Floats, Floats]]:
    """A sample of the column, the actual and a forecast, for each forecast."""
    known = np.isfinite(values)
    probe = order if known.all() else order[known[order]]
    probe = probe[:: max(1, len(probe) // _PROBE_ROWS)]
    probe = probe[np.argsort(hash_array(values[probe], categorize=False))]  # ties in the actual keep no row order
    actual, *forecasts = scored
    for forecast in forecasts:
        rows = probe[np.isfinite(actual[probe]) & np.isfinite(forecast[probe])]
        if len(rows) >= _LEAST_PROBE_ROWS and np.ptp(values[rows]) > 0:
            yield values[rows], actual[rows], forecast[rows]


def _numbers_the_rows(values: Floats) -> bool:
    """Different whole numbers that are consecutive, or too close together to differ by chance; years are neither."""
    if not np.isfinite(values).all() or 1800 <= values.min() <= values.max() <= 2200:
        return False
    rows, span = len(values), np.ptp(values) + 1
    is_crowded = rows <= span <= _SPARSEST_ROW_NUMBERS * rows and rows**2 / (2 * span) >= _TELLING_TIES
    if span != rows and not is_crowded:
        return False
    return bool(not (values % 1).any() and np.diff(np.sort(values)).min() == 1)


def _restates(values: Floats, actual: Floats, predicted: Floats) -> bool:
    """Whether the values are the actual or its logarithm in some unit, and hold what the prediction misses of it.

    The second part spares the one input of a precise instrument, which follows the actual as the prediction does.
    """
    if np.array_equal(values, actual):
        return True
    # One row that is extreme in both columns would put all the others on a line.
    low, high = np.quantile(np.unique(actual), [0.05, 0.95], method="nearest")
    values, actual, predicted = (column[(low <= actual) & (actual <= high)] for column in (values, actual, predicted))
    forms = [(actual, predicted)]
    if min(actual.min(), predicted.min()) > 0:
        forms.append((np.log(actual), np.log(predicted)))
    if min(actual.min(), predicted.min()) > -1:
        forms.append((np.log1p(actual), np.log1p(predicted)))
    for original, forecast in forms:
        left = _off_the_line(original, values)
        is_close = np.abs(left).max() < _ROUNDING * np.ptp(original)
        if is_close and left.std() < 0.1 * _off_the_line(original, forecast).std() and not _follows(values, predicted):
            return True
    return False


def _off_the_line(y: Floats, x: Floats) -> Floats:
    """What a straight line in x leaves of y."""
    x = x - x.mean()
    size = float((x * x).sum())
    slope = float((x * (y - y.mean())).sum()) / size if size else 0.0
    return np.asarray(y - y.mean() - slope * x)


def _errors(actual: Floats, predicted: Floats) -> list[Floats]:
    residual = actual - predicted
    with np.errstate(all="ignore"):
        errors = [residual, residual / actual, residual / predicted, residual / (abs(actual) + abs(predicted))]
        errors += [np.log(actual / predicted), np.log1p(actual) - np.log1p(predicted)]
    return [*errors, *map(np.abs, errors)]


def _copies(values: Floats, original: Floats) -> bool:
    """Whether the values are the original or its logarithm, allowing for rounding."""
    logs = [np.log(original), np.log10(original), np.log1p(original)] if original.min() > 0 else []
    return any(np.abs(values - copy).max() <= _ROUNDING * np.ptp(copy) for copy in (original, *logs))


def _follows(values: Floats, derived: Floats) -> bool:
    """Whether the values only rise, or only fall, as the derived quantity grows."""
    usable = np.isfinite(derived)
    if usable.sum() < 10 or np.ptp(derived[usable]) == 0:
        return False
    values, derived = values[usable], derived[usable]
    # Some of the rows travel no further than all of them, and most columns fail on a few.
    few = values[:_FEW_ROWS][np.argsort(derived[:_FEW_ROWS], kind="stable")]
    if np.abs(np.diff(few)).sum() > _MOST_TRAVEL * np.ptp(values):
        return False
    ordered = values[np.argsort(derived, kind="stable")]
    return bool(0 < np.abs(np.diff(ordered)).sum() <= _MOST_TRAVEL * abs(ordered[-1] - ordered[0]))
