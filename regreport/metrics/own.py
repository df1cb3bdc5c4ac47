"""The user's own metrics: a formula, a function of each row, or a function of all the rows."""

import inspect
import threading
import warnings
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from regreport.errors import InputError
from regreport.metrics.definition import MetricDefinition
from regreport.metrics.formula import evaluate
from regreport.metrics.model_rows import ModelRows
from regreport.metrics.questions import At, Average, Largest, Mean, Proportion, Tally, Term
from regreport.schema.checks import WITHHELD
from regreport.schema.metrics import OWN
from regreport.schema.predictions import Bools, Floats, Ints, Predictions
from regreport.settings import own_metrics
from regreport.settings.declared import Settings
from regreport.settings.formula import Formula
from regreport.settings.own_metrics import MetricFunction
from regreport.stats import hashing
from regreport.stats.estimates import Estimate, Scores
from regreport.stats.resampling import bootstrap_error

RESAMPLES, RESAMPLES_IN_A_LEVEL = 200, 50
MOST_RESAMPLED_LEVELS = 100  # the largest; the others get no interval
ONE_ROWS_SHARE = 0.95  # of the variance of a metric's values; from here on, its interval gives that row away

_CHUNK = 1 << 14  # rows whose intermediate values stay in the processor's cache
# Warning filters belong to the whole process, so threads that overlapped would restore the wrong ones.
_ONE_AT_A_TIME = threading.Lock()
_UNDEFINED = "Undefined: it has no finite value in some rows."


@dataclass(frozen=True)
class Function:
    """The caller's function of (actual, predicted). It is given copies, which it may change."""

    name: str
    function: MetricFunction = field(compare=False)

    def __call__(self, actual: Floats, predicted: Floats, **weights: Floats) -> Any:
        try:
            with np.errstate(all="ignore"):
                found = np.asarray(self.function(np.array(actual), np.array(predicted), **weights))
            values = found if found.dtype == bool else found.astype(np.float64)
        except Exception as error:  # the caller's code may raise anything
            raise InputError(
                f"The function of the metric {self.name!r} failed on {len(actual):,} rows: {error}"
            ) from error
        if values.shape not in ((), actual.shape):
            raise InputError(
                f"The function of the metric {self.name!r} must return one number, or one for each row. Given "
                f"{len(actual):,} rows, it returned the shape {values.shape}."
            )
        return values

    @property
    def takes_weights(self) -> bool:
        try:
            return "sample_weight" in inspect.signature(self.function).parameters
        except ValueError:  # some compiled functions have no signature
            return False


def definitions(
    settings: Settings, data: Predictions | None, functions: dict[str, MetricFunction]
) -> list[MetricDefinition]:
    """Without the data, a function is taken to be one of each row."""
    found = []
    for name, text in settings.metrics.items():
        if text == own_metrics.BUILT_IN:
            continue
        if not own_metrics.is_function(text):
            formula = Formula(text)
            found.append(_mean_of(name, text, At(_of_the_formula, formula), settings, counts=formula.is_a_condition))
        elif data is None:
            found.append(_mean_of(name, text, _as_undefined, settings, counts=False))
        elif name in functions:
            found.append(_from_a_function(Function(name, functions[name]), text, settings, data))
        else:
            raise InputError(
                f"The metric {name!r} is a Python function, which no file can hold. Give it to evaluate(), or write "
                "it as a formula."
            )
    return found


def _definition(name: str, formula: str, **more: Any) -> MetricDefinition:
    return MetricDefinition(name, "number", formula, OWN, name=name, proper_name=True, privacy="rounded", **more)


def _mean_of(name: str, text: str, term: Term, settings: Settings, *, counts: bool) -> MetricDefinition:
    """`counts` says that each row's value is 0 or 1."""
    is_the_loss = name == settings.loss
    return _definition(
        name,
        f"mean of {text}",
        row_value=term,
        formula_of=At(_share if counts else _positive_mean if is_the_loss else _mean, term),
        better="lower" if is_the_loss else None,
        nonnegative=is_the_loss,
        rests_on=At(_is_nonzero, term),
    )


def _from_a_function(function: Function, text: str, settings: Settings, data: Predictions) -> MetricDefinition:
    """A function whose value in one row depends on the others is one of all the rows."""
    actual, predicted = data.actual, data.forecasts[0].centre
    values, half = function(actual, predicted), slice((len(actual) + 1) // 2)
    if values.shape and np.allclose(values[half], function(actual[half], predicted[half]), atol=0, equal_nan=True):
        return _mean_of(function.name, text, At(_of_the_function, function), settings, counts=values.dtype == bool)
    obstacles = {
        "it cannot be the loss": function.name == settings.loss,
        "it cannot be added up part by part (raise --memory-rows)": data.full_data,
        "under --aggregate-only it could give one row's value away": settings.aggregate_only,
        "with weights it must take a sample_weight": settings.weighted_by
        and not (values.shape or function.takes_weights),
    }
    if obstacle := next((reason for reason, applies in obstacles.items() if applies), None):
        raise InputError(
            f"The metric {function.name!r} is a function of all the rows together, so {obstacle}. A formula, or a "
            "function that gives each row a value of its own, has no such limit."
        )
    formula = f"{text} of all the rows; its interval is by resampling"
    return _definition(function.name, formula, formula_of=At(_of_the_whole, function), needs_all_rows=True)


def _of_the_formula(rows: ModelRows, formula: Formula) -> Floats:
    columns = rows.data.formula_columns | {"actual": rows.actual, "predicted": rows.predicted}
    values = np.empty(len(rows.actual))
    for start in range(0, len(values), _CHUNK):
        chunk = {word: column[start : start + _CHUNK] for word, column in columns.items()}
        values[start : start + _CHUNK] = evaluate(formula, chunk | {"residual": chunk["actual"] - chunk["predicted"]})
    return values


def _of_the_function(rows: ModelRows, function: Function) -> Floats:
    """A naive forecast may be unknown in some rows, which the function is spared."""
    known = np.isfinite(rows.predicted)
    return np.where(known, function(rows.actual, np.where(known, rows.predicted, rows.actual)), np.nan)


def _as_undefined(rows: ModelRows) -> Floats:
    return np.full(len(rows.actual), np.nan)


def _mean(rows: ModelRows, term: Term) -> Scores:
    scores = rows.ask(Average(term, skewed=True)).interval()
    never_negative = rows.ask(Tally(At(_is_negative, term))) == 0
    return _guarded(rows, term, replace(scores, low=np.where(never_negative, scores.low.clip(0), scores.low)))


def _positive_mean(rows: ModelRows, term: Term) -> Scores:
    return _guarded(rows, term, rows.ask(Average(term)).log_interval())


def _share(rows: ModelRows, term: Term) -> Scores:
    """Unlike a mean's, this interval does not shrink to nothing where no row counts."""
    return rows.ask(Proportion(At(_is_nonzero, term))).undefined(~np.isfinite(rows.ask(Mean(term))), _UNDEFINED)


def _guarded(rows: ModelRows, term: Term, scores: Scores) -> Scores:
    """Under --aggregate-only, withheld if one row stands out. A formula like 1 + actual * (id == 7) picks one."""
    mean = scores.value
    scores = scores.undefined(~np.isfinite(mean), _UNDEFINED)
    if not rows.settings.aggregate_only:
        return scores
    farthest = np.maximum(rows.ask(Largest(term)) - mean, mean + rows.ask(Largest(At(_negated, term))))
    squares = (rows.ask(Mean(At(_squared, term))) - mean**2) * (rows.ask(Tally()) - 1)
    return scores.undefined((farthest > 1e-12 * np.abs(mean)) & (farthest**2 >= ONE_ROWS_SHARE * squares), WITHHELD)


def _is_nonzero(rows: ModelRows, term: Term) -> Bools:
    return np.asarray(term(rows) != 0)


def _is_negative(rows: ModelRows, term: Term) -> Bools:
    return np.asarray(term(rows) < 0)


def _negated(rows: ModelRows, term: Term) -> Floats:
    return np.asarray(-term(rows))


def _squared(rows: ModelRows, term: Term) -> Floats:
    return np.asarray(term(rows) ** 2)


def _of_the_whole(rows: ModelRows, function: Function) -> Scores:
    groups, weighted = rows.groups, bool(rows.settings.weighted_by)
    by_keyword = weighted and function.takes_weights

    def statistic(chosen: Ints) -> float:
        weight = groups.weight[chosen]
        with suppress(InputError):  # it has run on all rows, and need not on every few of them
            values = function(
                rows.actual[chosen], rows.predicted[chosen], **{"sample_weight": weight} if by_keyword else {}
            )
            return float(np.average(values, weights=weight) if values.shape else values)
        return np.nan

    keys, everyone = hashing.row_keys([rows.predicted, rows.actual, groups.weight]), np.arange(len(rows.actual))
    resampled = np.argsort(-groups.rows, kind="stable")[: MOST_RESAMPLED_LEVELS if rows.forecast.name else 0]
    resamples = RESAMPLES if groups.codes is None else RESAMPLES_IN_A_LEVEL
    value, error = np.full((2, groups.count), np.nan)
    with _ONE_AT_A_TIME, warnings.catch_warnings(action="ignore"):
        for group, members in enumerate(groups.members()):
            value[group] = statistic(everyone[members])
            if group in resampled and np.isfinite(value[group]):
                error[group] = bootstrap_error(statistic, everyone[members], keys, groups.dependence, resamples)
    scores = Estimate(value, error, groups.df).interval()
    return scores.undefined(~np.isfinite(value), "Undefined: the function gives no finite number for these rows.")
