"""`unexamined`: would a column that nobody named change the verdict?

It looks at what the findings in the mean leave of the errors, and gives out the names of columns and nothing of their
values.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from regreport.checks.case import Case
from regreport.checks.evidence import Evidence, matters
from regreport.checks.examined import Column, Grouped, Numeric
from regreport.checks.mean import headroom
from regreport.checks.mean.pocket import searchable
from regreport.checks.spread.uneven_levels import MOST_SAMPLES, Grouping, uneven_levels
from regreport.schema.findings import Detail, Skip
from regreport.schema.predictions import Bools, Floats, Ints, Unnamed
from regreport.stats import hashing
from regreport.stats.bins import bin_column
from regreport.stats.groups import Groups

LOOKS = 2  # at the mean and at the spread, which share alpha

_NOTHING_TO_SCREEN = "The columns that nobody named do not vary, or too few errors do."


@dataclass(frozen=True)
class Unexamined(Detail):
    """So many unnamed columns were `screened`, on `rows` rows, and `columns` foretell the errors, most first.

    `uneven` has the columns that may mark the training rows, each with the ratio of its levels' spreads.
    """

    screened: int = 0
    rows: int = 0
    columns: list[str] = field(default_factory=list)
    uneven: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Screened:
    """`gain` is the fall in the loss that so many unnamed columns add to those examined; `columns` add the most."""

    count: int
    rows: int
    p: float
    gain: float
    columns: list[str]


def columns(case: Case) -> list[None]:
    applies = case.data.unnamed or _groupings(case) or "unexamined" in case.settings.fail_on
    return [None] if applies and case.forecast.point != "none" else []


def measure(case: Case, column: None, alpha: float) -> Evidence | Skip:
    unnamed, groupings = case.data.unnamed, _groupings(case)
    if not unnamed and not groupings:
        return Evidence(None, 0.0, 0.0, bound=0.0, detail=Unexamined())
    if skip := headroom.obstacle(case):
        return skip
    screened = _screen(case, unnamed, alpha / LOOKS) if unnamed else None
    if screened is None and not groupings:
        return Skip(_NOTHING_TO_SCREEN)
    # Trees that find nothing prove nothing.
    evidence = Evidence(None, 0.0, 0.0, bound=np.inf if unnamed else 0.0, harmless=True)
    detail = Unexamined()
    if screened:
        size = screened.gain / case.settings.thresholds.headroom_gain
        evidence = replace(
            evidence, p=min(1.0, LOOKS * screened.p), effect=screened.gain, size=size, gain=screened.gain
        )
        named = screened.columns if matters(evidence, alpha) else []
        detail = Unexamined(screened.count, screened.rows, named)
    if uneven := uneven_levels(case, groupings, alpha / LOOKS):
        p = LOOKS * min(screened.p if screened else 1.0, *(found.p for found in uneven))
        evidence = replace(evidence, p=p, size=max(evidence.size, 1.0), gain=evidence.gain if detail.columns else None)
        detail = replace(detail, uneven={found.name: found.ratio for found in uneven})
    return replace(evidence, detail=detail)


def _groupings(case: Case) -> list[Grouping]:
    """The columns with as few levels as there may be samples, of those that are unnamed or were only discovered."""
    found = []
    for table in filter(None, [_discovered(case), case.data.unnamed]):
        codes = {name: labels.codes for name, labels in table.segments.items() if len(labels.names) <= MOST_SAMPLES}
        for name, values in table.features.items():  # a missing value is a level
            if len(distinct := np.unique(values)) <= MOST_SAMPLES:
                codes[name] = np.searchsorted(distinct, values)
        found += [Grouping(name, own, table.rows) for name, own in codes.items() if 0 < own.max() < MOST_SAMPLES]
    return found


def _discovered(case: Case) -> Unnamed | None:
    """The columns that --all-features added, in a sample like that of the unnamed ones."""
    data = case.data
    if not data.discovered:
        return None
    rows = np.flatnonzero(hashing.uniform(case.keys) < headroom.MOST_ROWS / len(data))
    features = {name: values[rows] for name, values in data.features.items() if name in data.discovered}
    segments = {name: labels for name, labels in data.segments.items() if name in data.discovered}
    return Unnamed(rows, features, {name: replace(own, codes=own.codes[rows]) for name, own in segments.items()})


def _screen(case: Case, unnamed: Unnamed, alpha: float) -> Screened | None:
    """The trees of `headroom`, given the unnamed columns as well as those examined."""
    kept = case.kept.weight[unnamed.rows] > 0
    rows, own, examined = unnamed.rows[kept], _columns(case, unnamed, kept), searchable(case)
    if not own or len(rows) < headroom.MIN_ROWS or not np.ptp(case.signal.values[rows]):
        return None
    codes = [column.codes[rows] for column in examined] + [column.codes for column in own]
    keys = hashing.row_keys([case.forecast.centre[rows], case.data.actual[rows], case.data.weight[rows], *codes])
    order = np.argsort(keys)
    rows, keys = rows[order], keys[order]
    known, added = [headroom.design(c, rows) for c in examined], [headroom.design(c, order) for c in own]
    found = headroom.foretell(case, rows, keys, known + added)
    gain = _gain(case, rows, found.fitted)
    if found.p < alpha and gain and known:
        gain = max(0.0, gain - _gain(case, rows, headroom.foretell(case, rows, keys, known).fitted))
    leading = headroom.leading(own, found.importance[len(known) :])
    return Screened(len(own), len(rows), found.p if gain else 1.0, gain, leading)


def _columns(case: Case, unnamed: Unnamed, kept: Bools) -> list[Column]:
    """Those that vary, over the kept rows of the sample."""
    groups = Groups.of(case.data.weight[unnamed.rows][kept])
    found: list[Column] = []
    for name, values in unnamed.features.items():
        bins = bin_column(name, values[kept], groups.weight)
        if bins.count + bool(bins.missing) > 1:
            found.append(Numeric(name, "feature", groups, bins))
    for name, given in unnamed.segments.items():
        labels = given.take(kept)
        if len(labels.names) > 1:
            found.append(Grouped(name, "segment", groups.by(labels.codes, len(labels.names)), labels))
    return found


def _gain(case: Case, rows: Ints, fitted: Floats) -> float:
    """The fall in the loss that the other findings leave, gross errors included."""
    left = case.signal.values * case.scale.divisor
    gross = (case.data.weight - case.kept.weight) @ case.residual**2
    kept = case.kept.weight @ left**2
    return headroom.gain(case, rows, fitted, case.signal.values, float(kept / (kept + gross)))
