"""Tables that would be pooled unsaid: train rows with test rows, or several models' or quantiles' rows for a case."""

import shlex
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from regreport.errors import InputError
from regreport.limits import MAX_MODELS, MAX_SAMPLES
from regreport.read import discovery, keys, names, roles, samples
from regreport.read.parse import cells, dates, labels, numbers
from regreport.read.reshape.selection import sample_of
from regreport.read.table import Table
from regreport.schema.predictions import Ints
from regreport.schema.settings import Settings
from regreport.wording import words

_SPLIT_NAMES = ("split", "sample", "set", "subset", "dataset", "partition")
_FLAG_NAMES = ("train", "test", "is_train", "is_test", "in_train", "in_test", "holdout", "is_holdout")
_MODEL_NAMES = ("model", "model_id", "model_name", ".model", "wflow_id", ".config", "method", "algorithm", "estimator")
_LEVEL_NAMES = ("quantile", "quantile_level", "output_type_id", "level", "q", "tau", "alpha", "percentile")
_DRAW_NAMES = ("sample_id", "draw", ".draw")
_MOST_SEARCHED = 100  # in a table of more free columns, only those with a usual name are looked at
_MOSTLY_DISTINCT = 0.9  # of the actuals: then hardly a case can come twice
# Two levels hold the same cases if this share of one's rows has its twins in the other, in this many kinds of row.
_TWINNED_SHARE = 0.8
_LEAST_TWINS, _LEAST_TWINS_UNNAMED = 4, 20


def with_split(table: Table, settings: Settings) -> Settings:
    """Use a column that holds both training and held-out rows as --split."""
    if settings.split:
        return settings
    examined = names.conventional([*settings.segments, *settings.features], table.names)
    for name in [*_searched(table, settings, (*_SPLIT_NAMES, *_FLAG_NAMES)), *examined]:
        column = table.column(name)
        if not _names_samples(name, column):
            continue
        found = labels.parse(column).names
        is_flag = sorted(found) in (["0", "1"], ["False", "True"])
        if not is_flag and not (len(found) <= MAX_SAMPLES and samples.holds_train_and_test(found)):
            continue
        if name in examined or (is_flag and not settings.holdout):
            raise InputError(
                f"{table.source}: the column {name!r} tells training rows from held-out ones, which must not be "
                f"pooled. Give it as --split {shlex.quote(name)}, and one of {names.show(found)} as --holdout. "
                "If it means something else, give it as --ignore."
            )
        return replace(settings, split=name)
    return settings


def refuse_repeated_cases(
    table: Table, settings: Settings, passed_over: list[str], parsed: Mapping[str, numbers.Numbers]
) -> None:
    """Stop if each value of some column has its own row for the same cases. `parsed` columns are numbers already."""
    usual = (*_MODEL_NAMES, *_LEVEL_NAMES, *_DRAW_NAMES)
    examined = names.conventional(usual, [*settings.segments, *settings.features])
    # Under another name it could be what --cluster or a back-test already allows for, such as the horizon.
    allows_repeats = settings.cluster or settings.cutoff or settings.horizon
    suspects = {}
    for name in [*_searched(table, settings, usual), *examined]:
        if name in passed_over:
            continue
        if names.conventional(usual, [name]):
            suspects[name] = _LEAST_TWINS
        elif not allows_repeats and _could_name_forecasts(sample_of(table.column(name))):
            suspects[name] = _LEAST_TWINS_UNNAMED
    if not suspects:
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
        if any(_twins(case, actual, level) >= least for case in cases):
            raise _pooling_error(table, name)


def _searched(table: Table, settings: Settings, usual: tuple[str, ...]) -> list[str]:
    """The free columns, those with a usual name first."""
    free = roles.free_columns(table, settings)
    named = names.conventional(usual, free)
    return named if len(free) > _MOST_SEARCHED else list(dict.fromkeys([*named, *free]))


def _names_samples(name: str, column: Any) -> bool:
    if names.conventional(_FLAG_NAMES, [name]):
        return True
    sample = sample_of(column)
    if not cells.is_text(sample):
        return False
    distinct = sample.drop_null().unique()
    return len(distinct) <= MAX_SAMPLES and any(map(samples.is_usual, distinct.to_pylist()))


def _could_name_forecasts(sample: Any) -> bool:
    """A few words, or a few numbers between 0 and 1."""
    distinct = cells.as_text(sample).drop_null().unique()
    if not 2 <= len(distinct) <= MAX_MODELS or dates.looks_like_dates(distinct):
        return False
    return isinstance(numbers.parse(distinct, None), numbers.NotNumbers) or _are_levels(distinct)


def _are_levels(column: Any) -> bool:
    parsed = numbers.parse(column, None)
    return isinstance(parsed, numbers.Numbers) and not ((parsed.values <= 0) | (parsed.values >= 1)).any()


def _twins(case: Ints, actual: Ints, level: Ints) -> int:
    """How many kinds of row the two largest levels have equally often, if that is true of most rows; else 0.

    The commonest actual is left out, since two sets of mostly zeros agree by chance.
    """
    sizes = np.bincount(level)
    if len(sizes) < 2:
        return 0
    telling = actual != np.bincount(actual).argmax()
    smaller, larger = (
        np.bincount(case[telling & (level == i)], minlength=case.max() + 1) for i in sizes.argsort()[-2:]
    )
    twinned = (smaller == larger) & (smaller > 0)
    return int(twinned.sum()) if smaller[twinned].sum() >= _TWINNED_SHARE * smaller.sum() else 0


def _pooling_error(table: Table, name: str) -> InputError:
    found, typed = labels.parse(table.column(name)).names, shlex.quote(name)
    if names.conventional(_DRAW_NAMES, [name]):
        advice = "Reduce the draws to their mean or their quantiles first."
    elif _are_levels(sample_of(table.column(name))):
        advice = f"If these are quantile levels, give --level-column {typed}."
    else:
        advice = f"If these are models, give --model-column {typed}."
    return InputError(
        f"{table.source}: each value of {name!r} ({words.listing(found, 4)}) has its own row for the same actuals, "
        f"and those rows would be pooled. {advice} To review one, give --where {shlex.quote(f'{name}={found[0]}')}. "
        f"If the rows are different cases, give --ignore {typed}."
    )
