"""The rows with the largest errors."""

import numpy as np

from regreport.checks.case import Case
from regreport.schema.predictions import Predictions
from regreport.schema.results import Miss
from regreport.wording import words

MOST_MISSES = 10
LONGEST_ID = 80


def largest_misses(case: Case) -> list[Miss]:
    """Under --exposure they are totals, as given: the largest rates would only be those of the shortest exposures."""
    data = case.data
    exposure = data.given_weight if case.settings.exposure and data.given_weight is not None else np.ones(len(data))
    size = np.abs(case.residual) * exposure
    least = np.partition(size, -MOST_MISSES)[-MOST_MISSES] if len(size) > MOST_MISSES else 0
    candidates = np.flatnonzero((size >= least) & ~case.exact)
    series, misses = case.design.series, []
    labels = data.ids or (series if series and len(series.names) > 1 else None)
    for row in candidates[np.lexsort((case.keys[candidates], -size[candidates]))[:MOST_MISSES]]:
        actual, predicted, residual = (
            v[row] * exposure[row] for v in (data.actual, case.forecast.centre, case.residual)
        )
        number, gross = data.row_numbers[row], bool(case.gross[row])
        name = words.shorten(labels.names[labels.codes[row]], LONGEST_ID) if labels else None
        horizon = None if case.design.horizon is None else int(case.design.horizon[row])
        misses.append(Miss(number, name, actual, predicted, residual, gross, _time(data, row), horizon))
    return misses


def _time(data: Predictions, row: int) -> str | None:
    if data.time is None or np.isnan(value := data.time.values[row]):
        return None
    return words.moment(value) if data.time.dates else words.exact(value)
