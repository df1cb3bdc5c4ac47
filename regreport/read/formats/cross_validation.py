"""Out-of-fold predictions, from clones of the caller's estimators."""

import sys
import time
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
import pyarrow as pa

from regreport.errors import InputError
from regreport.read import keys, names, roles
from regreport.read.command import Command
from regreport.read.essentials import with_essentials
from regreport.read.formats import frames, models
from regreport.read.parsed import required_numbers
from regreport.read.reshape.selection import cells_at
from regreport.read.table import Table, row_position
from regreport.schema.predictions import Floats, Ints
from regreport.settings.declared import Settings
from regreport.settings.review import Review, make_settings
from regreport.wording import words

Fold = tuple[Ints, Ints]  # the rows to fit to, and those to predict
_QUIET_SECONDS = 1.0  # before progress is shown


def cross_validate(inputs: Any, options: dict[str, Any], cv: Any, review: Review) -> tuple[Table, Settings]:
    """A row for each row of each fold's held-out part."""
    estimators = _estimators(inputs, options.get("predicted"))
    unscored = models.unscored_spread(estimators, review.options | options)
    placeholder = np.zeros(inputs.shape[0] if hasattr(inputs, "shape") else len(inputs))
    frame, options = models.beside_inputs(inputs, options | {"predicted": dict.fromkeys(estimators, placeholder)})
    table, named = frames.read_frame(frame, options)
    settings = with_essentials(table, make_settings(named, review), Command(options))
    settings, table = roles.resolve(table, settings)
    if settings.fold or settings.split:
        raise InputError("cv makes its own folds. Leave out fold and split.")
    inputs, withheld = _without_roles(inputs, settings)
    actual = required_numbers(table, str(settings.actual), settings).values
    splitter, folds = _folds(cv, inputs, actual, table, settings)
    predictions = _out_of_fold(estimators, inputs, actual, folds)

    rows = np.concatenate([held_out for _, held_out in folds])
    fold = np.repeat(np.arange(1, len(folds) + 1), [len(held_out) for _, held_out in folds])
    order = np.argsort(rows, kind="stable")
    added: dict[str, Floats | Ints] = dict(zip(settings.predicted, predictions, strict=True))
    settings = replace(settings, fold=_new_name("fold", table), layout="none")
    added[str(settings.fold)] = fold
    times = np.bincount(rows, minlength=table.rows)
    if (times != 1).any():  # a row's position in the new table no longer says which it is
        added[row := _new_name("row", table)] = rows + 1
        settings = replace(settings, id=settings.id or row)
        settings = replace(settings, cluster=settings.cluster or (row if times.max() > 1 else None))
        if row not in (settings.id, settings.cluster):
            del added[row]

    def column(name: str) -> Any:
        return pa.array(added[name][order]) if name in added else cells_at(table.column(name), rows[order])

    return replace(
        table,
        names=list(dict.fromkeys([*table.names, *added])),
        rows=len(rows),
        column=column,
        locate=lambda index: row_position(int(rows[order[index]])),
        reading=[*table.reading, _describe_folds(splitter, len(folds), times, withheld), *unscored],
    ), settings


def _estimators(inputs: Any, given: Any) -> dict[str, Any]:
    estimators = dict(given) if isinstance(given, dict) else {"predicted": given}
    is_table = isinstance(inputs, list) or (hasattr(inputs, "shape") and not frames.is_dask_frame(inputs))
    if not is_table or not all(hasattr(each, "get_params") for each in estimators.values()):
        raise InputError(
            "cv needs the inputs as a frame or an array, and estimators that scikit-learn can clone: "
            "evaluate(X, actual=y, predicted=estimator, cv=5)."
        )
    return estimators


def _without_roles(inputs: Any, settings: Settings) -> tuple[Any, list[str]]:
    """The inputs less the columns that would flatter a model, such as the actual or the id; and those columns."""
    from sklearn.utils import _safe_indexing

    columns = [name for name, _ in frames.columns_of(inputs) or []]
    no_inputs = [settings.actual, settings.id, settings.cluster, settings.weight, *settings.ignore]
    withheld = names.conventional([name for name in no_inputs if name], columns)
    kept = [position for position, name in enumerate(columns) if name not in withheld]
    return _safe_indexing(inputs, kept, axis=1) if withheld else inputs, withheld


def _folds(cv: Any, inputs: Any, actual: Floats, table: Table, settings: Settings) -> tuple[str, list[Fold]]:
    """The splitter's name, and its folds."""
    from sklearn.model_selection import GroupKFold, check_cv

    groups = keys.codes_of(table.column(settings.cluster)) if settings.cluster else None
    try:
        # For a number, scikit-learn would choose a splitter that ignores the groups.
        splitter = GroupKFold(int(cv)) if groups is not None and isinstance(cv, Integral) else check_cv(cv)
        positions = np.arange(table.rows)
        folds = [(positions[fit], positions[held_out]) for fit, held_out in splitter.split(inputs, actual, groups)]
    except (TypeError, ValueError, IndexError) as error:
        raise InputError(f"cv cannot split these rows: {error}") from error
    if not folds:
        raise InputError("cv gives no folds. A generator of them can be used only once.")
    if any(np.isin(held_out, fit).any() for fit, held_out in folds):
        raise InputError("A fold of cv predicts rows that it is fitted to, so its errors would be too small.")
    name = type(splitter).__name__
    return "the given folds" if name.startswith("_") else name, folds


def _out_of_fold(estimators: dict[str, Any], inputs: Any, actual: Floats, folds: list[Fold]) -> list[Floats]:
    from sklearn.base import clone
    from sklearn.utils import _safe_indexing

    started, predictions = time.monotonic(), []
    for name, estimator in estimators.items():
        parts = []
        for number, (fit, held_out) in enumerate(folds, 1):
            rows = fit[np.isfinite(actual[fit])]
            try:
                fitted = clone(estimator).fit(_safe_indexing(inputs, rows), actual[rows])
                predicted = np.asarray(fitted.predict(_safe_indexing(inputs, held_out)), dtype=np.float64)
                parts.append(predicted.reshape(len(held_out)))
            except Exception as error:  # each library has errors of its own
                raise InputError(f"The model {name!r} fails in fold {number}: {error}") from error
            models.refuse_classifier(fitted, repr(name))
            if time.monotonic() - started > _QUIET_SECONDS:
                print(f"Cross-validating {name!r}: fold {number} of {len(folds)} is done", file=sys.stderr)
        predictions.append(np.concatenate(parts))
    return predictions


def _new_name(name: str, table: Table) -> str:
    while names.matches(name, table.names):
        name = f"cv {name}"
    return name


def _describe_folds(splitter: str, folds: int, times: Ints, withheld: list[str]) -> str:
    """`times` says how often each row was held out."""
    sentences = [f"The predictions are out of fold, from {words.count(folds, 'fit')} by {splitter}."]
    if withheld:
        sentences.append(f"The models were not given {words.listing(withheld)}.")
    if never := int((times == 0).sum()):
        sentences.append(f"Rows that no fold holds out, and that are not scored: {never:,}.")
    if times.max() > 1:
        sentences.append(f"A row is held out up to {times.max()} times, and its repeats count as one unit.")
    return " ".join(sentences)
