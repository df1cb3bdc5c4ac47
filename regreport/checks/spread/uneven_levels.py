"""Columns that may part training rows from held-out ones: the errors are several times larger in one level."""

from dataclasses import dataclass

import numpy as np

from regreport.checks.case import Case
from regreport.checks.spread.funnel import CAPPED_SHARE, NO_SPREAD, ratio_of
from regreport.schema.predictions import Floats, Ints
from regreport.stats.arrays import divide
from regreport.stats.contrasts import contrast_levels
from regreport.stats.groups import Groups
from regreport.stats.quantiles import median

MOST_SAMPLES = 3  # training, validation and test
MOST_BANDS, BAND_ROWS = 40, 40  # of the prediction, within which the levels are compared


@dataclass(frozen=True)
class Grouping:
    """A column's codes in some of the rows."""

    name: str
    codes: Ints
    rows: Ints


@dataclass(frozen=True)
class Uneven:
    name: str
    ratio: float
    p: float  # corrected for the number of columns


def uneven_levels(case: Case, groupings: list[Grouping], alpha: float) -> list[Uneven]:
    """The most uneven first."""
    found = []
    for grouping in groupings:
        ratio, p = _compare(case, grouping.codes, grouping.rows)
        if ratio >= case.settings.thresholds.split_ratio and p * len(groupings) < alpha:
            found.append(Uneven(grouping.name, ratio, p * len(groupings)))
    return sorted(found, key=lambda uneven: -round(uneven.ratio, 9))


def _compare(case: Case, codes: Ints, rows: Ints) -> tuple[float, float]:
    """The widest level's mean distance over the narrowest's, at like predictions, and the p-value of their gap.

    Gross errors count, though capped: beside training rows that are fitted exactly, every held-out error is one.
    """
    levels = Groups.of(case.data.weight[rows], case.kept.dependence.take(rows), codes, int(codes.max()) + 1)
    distances = _distances(case, levels, rows)
    if distances is None:
        return 1.0, 1.0
    softened = distances / (distances + 1)  # bounded, so that no few rows decide the test
    found = contrast_levels(levels.sums(softened - np.average(softened, weights=levels.weight)))
    judged = np.flatnonzero(found.judged)
    if len(judged) < 2:
        return 1.0, 1.0
    widths = levels.mean(distances)
    narrow, *_, wide = judged[np.argsort(widths[judged])]
    if found.mean[wide] <= found.mean[narrow]:  # wider only by its tail
        return 1.0, 1.0
    return float(ratio_of(widths[wide], widths[narrow])), float(found.p_values()[[wide, narrow]].min() * found.tests)


def _distances(case: Case, levels: Groups, rows: Ints) -> Floats | None:
    """Each error's distance from its level's median, over the mean distance at such a prediction and horizon."""
    errors = case.scaled[rows] / case.growth[rows]
    centres = np.array([median(errors[own], levels.weight[own]) if len(errors[own]) else 0 for own in levels.members()])
    distances = np.abs(errors - levels.per_row(centres))
    distances = np.minimum(distances, np.quantile(distances, 1 - CAPPED_SHARE, method="higher"))
    if distances.max() <= NO_SPREAD * np.abs(errors).mean():
        return None
    bins = case.prediction.bins
    spans = bins.bands(int(np.clip(len(rows) // BAND_ROWS, 1, MOST_BANDS)))
    bands = Groups.of(levels.weight, codes=bins.band_of_bin(spans)[bins.codes[rows]], count=len(spans) + 1)
    return divide(distances, bands.per_row(bands.mean(distances)), 1.0)
