"""Tables in which several models, quantiles or draws each have their own row for a case, though no option says so."""

import shlex
from collections.abc import Mapping
from typing import Any

import numpy as np

from regreport.errors import AmbiguousInputError
from regreport.read import discovery, keys, names, roles
from regreport.read.parse import cells, dates, labels, numbers
from regreport.read.repeats import is_resampling
from regreport.read.reshape.selection import sample_of
from regreport.read.table import Table
from regreport.schema.predictions import Ints
from regreport.settings.declared import Settings
from regreport.settings.limits import MAX_MODELS
from regreport.wording import words

_MODEL_NAMES = ("model", "model_id", "model_name", ".model", "wflow_id", ".config", "method", "algorithm", "estimator")
_LEVEL_NAMES = ("quantile", "quantile_level", "output_type_id", "level", "q", "tau", "alpha", "percentile")
_DRAW_NAMES = ("sample_id", "draw", ".draw")
_MOST_SEARCHED = 100  # in a table of more free columns, only those with a usual name are looked at
_MOSTLY_DISTINCT = 0.9  # of the actuals: then hardly a case can come twice
# A case is a twin if two levels have it equally often. The levels hold the same cases if twins make up this share of
# the smaller one, and there are at least so many: more, if the column has none of the usual names.
_TWINNED_SHARE = 0.8
_LEAST_TWINS, _LEAST_TWINS_UNNAMED = 4, 20


def suspects_of(table: Table, settings: Settings, passed_over: list[str]) -> dict[str, int]:
    """The columns that could name models, levels or draws, each with the number of twins that would prove it."""
    usual, free = (*_MODEL_NAMES, *_LEVEL_NAMES, *_DRAW_NAMES), roles.free_columns(table, settings)
    named = names.conventional(usual, [*free, *settings.segments, *settings.features])
    suspects = dict.fromkeys(named, _LEAST_TWINS)
    # Under another name it could be what --cluster or a back-test already allows for, such as the horizon.
    if not (settings.cluster or settings.cutoff or settings.horizon or len(free) > _MOST_SEARCHED):
        for name in free:
            is_other = name not in (*named, *passed_over) and not is_resampling(name)
            if is_other and _could_name_forecasts(sample_of(table.column(name))):
                suspects[name] = _LEAST_TWINS_UNNAMED
    return {name: least for name, least in suspects.items() if name not in passed_over}


def refuse_stacked(
    table: Table, settings: Settings, passed_over: list[str], parsed: Mapping[str, numbers.Numbers]
) -> None:
    """Stop if each value of some column has its own row for the same cases. `parsed` columns are numbers already."""
    if not (suspects := suspects_of(table, settings, passed_over)):
        return
    known = parsed.get(str(settings.actual))
    if known:  # sorting numbers is far quicker than comparing text
        actual: Ints = np.unique(known.values, return_inverse=True)[1]
    else:
        actual = keys.codes_of(table.column(str(settings.actual)))
    if actual.max() + 1 > _MOSTLY_DISTINCT * table.rows:
        return
    identifiers = [name for name in table.names if name == settings.id or discovery.named_like_identifier(name)]
    for name, least in suspects.items():
        level = keys.codes_of(table.column(name))
        by = [other for other in (*identifiers, *settings.series, settings.time) if other and other != name]
        cases = [actual, keys.combined([actual, keys.of_columns(table, by)], table.rows)] if by else [actual]
        if any(_twins_of(case, actual, level) >= least for case in cases):
            raise stacking_error(table, name)


def _could_name_forecasts(sample: Any) -> bool:
    """A few words, or a few numbers between 0 and 1."""
    distinct = cells.as_text(sample).drop_null().unique()
    if not 2 <= len(distinct) <= MAX_MODELS or dates.looks_like_dates(distinct):
        return False
    return isinstance(numbers.parse(distinct, None), numbers.NotNumbers) or _are_levels(distinct)


def _are_levels(column: Any) -> bool:
    parsed = numbers.parse(column, None)
    return isinstance(parsed, numbers.Numbers) and not ((parsed.values <= 0) | (parsed.values >= 1)).any()


def _twins_of(case: Ints, actual: Ints, level: Ints) -> int:
    """The twins of the two largest levels, less the commonest actual: two sets of mostly zeros agree by chance."""
    sizes = np.bincount(level)
    if len(sizes) < 2:
        return 0
    telling = actual != np.bincount(actual).argmax()
    return twins(*(np.bincount(case[telling & (level == i)], minlength=case.max() + 1) for i in sizes.argsort()[-2:]))


def twins(smaller: Ints, larger: Ints) -> int:
    """How many cases two levels have equally often, from their counts; 0 unless those are most rows of the smaller."""
    twinned = (smaller == larger) & (smaller > 0)
    return int(twinned.sum()) if smaller[twinned].sum() >= _TWINNED_SHARE * smaller.sum() else 0


def stacking_error(table: Table, name: str) -> AmbiguousInputError:
    found, typed = labels.parse(table.column(name)).names, shlex.quote(name)
    if names.conventional(_DRAW_NAMES, [name]):
        advice = f"If these are draws, give --draw-column {typed}."
    elif _are_levels(sample_of(table.column(name))):
        advice = f"If these are quantile levels, give --level-column {typed}."
    else:
        advice = f"If these are models, give --model-column {typed}."
    return AmbiguousInputError(
        f"{table.source}: each value of {name!r} ({words.listing(found, 4)}) has its own row for the same actuals, "
        f"and those rows would be pooled. {advice} To review one, give --where {shlex.quote(f'{name}={found[0]}')}. "
        f"If the rows are different cases, give --ignore {typed}."
    )
