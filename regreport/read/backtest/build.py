"""What the statistics need of a back-test, from its columns and its history."""

from dataclasses import replace

import numpy as np
import pandas as pd

from regreport.errors import AmbiguousInputError, InputError
from regreport.read import keys, names, roles
from regreport.read.backtest.history import NO_HISTORY, History, of_filtered_rows, read_history
from regreport.read.backtest.steps import Steps, count_steps
from regreport.read.parsed import Columns
from regreport.read.reshape.layouts import REFERENCE_DATE
from regreport.read.source import describe_digest
from regreport.read.table import Table
from regreport.schema.predictions import MISSING_LABEL, Backtest, Bools, Floats, Ints, Labels, Time
from regreport.settings.declared import Settings
from regreport.settings.limits import MAX_LEVELS
from regreport.wording import words


def is_backtest(settings: Settings) -> bool:
    return bool(settings.series or settings.cutoff or settings.horizon or settings.history or settings.season)


def build(table: Table, columns: Columns, in_scope: Bools, past: Table | None, others: Table | None) -> Backtest:
    """A back-test over all rows, with the horizon 0 where it cannot be told. Sentences go to `columns.reading`.

    `in_scope` marks the forecasts under review. The other rows, such as training rows, only give their actuals
    to the naive forecast, as do the history in `past`, and the `others`, which a filter left out.
    """
    settings = columns.settings
    _check_columns(table, columns, in_scope)
    series = columns.series or Labels(np.zeros(table.rows, dtype=np.int32), ["all"])
    history = filtered = NO_HISTORY
    if past and columns.time:
        history = read_history(past, table, series.codes, columns.time, settings)
    if others and columns.time:
        filtered = of_filtered_rows(others, table, series.codes, columns.time, settings)
    known = history + filtered
    steps, from_cutoff, past_steps = _steps_of(series.codes, columns, known)
    horizon = _horizon(table, columns, from_cutoff, in_scope)
    ahead = np.ones(table.rows) if horizon is None else horizon
    if columns.time is None:
        steps = steps + ahead
    season, placed = settings.season or 1, np.isfinite(steps)
    naive = np.full(table.rows, np.nan)
    if placed.any():
        actual = columns.numbers[str(settings.actual)][placed]
        naive[placed] = naive_forecasts(
            np.concatenate([series.codes[placed], known.series]),
            np.concatenate([steps[placed], past_steps]),
            np.concatenate([np.where(np.isfinite(actual), actual, np.nan), known.actual]),
            np.concatenate([ahead[placed], np.full(len(past_steps), np.nan)]),
            season,
        )[: placed.sum()]
    backtest = Backtest(
        series,
        None if horizon is None else np.nan_to_num(horizon).astype(np.int32),
        columns.cutoff.values if columns.cutoff else None,
        steps,
        naive,
    )
    if past:
        origins = pd.Series(steps - ahead).where(in_scope).groupby(series.codes).min().to_numpy()
        past_steps = past_steps[: len(history.times)]
        early = past_steps <= origins[history.series]
        mae, mse = naive_errors(history.series[early], past_steps[early], history.actual[early], season, len(origins))
        backtest = replace(backtest, naive_mae=mae, naive_mse=mse)
        columns.reading.append(
            f"The history ({describe_digest(str(settings.history))}) has {words.count(len(early), 'actual')} "
            f"of these series, {early.sum():,} of them from before their first forecast."
        )
    return backtest


def take(backtest: Backtest, rows: Bools | slice) -> Backtest:
    """The chosen rows, without the series that they lack."""
    present = np.bincount(backtest.series.codes[rows], minlength=len(backtest.series.names)) > 0
    return Backtest(
        backtest.series.take(rows),
        None if backtest.horizon is None else backtest.horizon[rows],
        None if backtest.cutoff is None else backtest.cutoff[rows],
        backtest.step[rows],
        backtest.naive[rows],
        None if backtest.naive_mae is None else backtest.naive_mae[present],
        None if backtest.naive_mse is None else backtest.naive_mse[present],
    )


def horizon_labels(horizon: Ints) -> Labels:
    codes, distinct = pd.factorize(horizon, sort=True)
    return Labels(codes.astype(np.int32), [str(steps) if steps else MISSING_LABEL for steps in distinct])


def _check_columns(table: Table, columns: Columns, in_scope: Bools) -> None:
    settings, time, cutoff = columns.settings, columns.time, columns.cutoff
    if not time and (settings.history or (settings.season and not cutoff) or (cutoff and not settings.horizon)):
        raise InputError("--cutoff, --history and --season need to know when each forecast is for. Give --time too.")
    if time and cutoff and time.dates != cutoff.dates:
        raise InputError(f"{table.source}: {time.name!r} and {cutoff.name!r} must both hold dates, or both numbers.")
    if (by := roles.forecast_key(settings)) and (when := time or cutoff):
        forecasts = table.take(np.flatnonzero(in_scope & np.isfinite(when.values)))
        by += [settings.fold] if settings.fold else []
        advice = "Name what tells forecasts apart with --series, --cutoff or --model-column, or choose with --where."
        keys.refuse_twice(forecasts, by, keys.of_columns(forecasts, by), advice)


def _steps_of(series: Ints, columns: Columns, history: History) -> tuple[Floats, Floats, Floats]:
    """The step of each row's time (or, with no time, its cutoff), its steps since the cutoff, and the history's."""
    steps, since = np.full(len(series), np.nan), np.full(len(series), np.nan)
    when = columns.time or columns.cutoff
    if when is None or not (timed := np.isfinite(when.values)).any():
        return steps, since, np.zeros(len(history.times))
    times, cutoffs, past_times = _on_one_clock(when, columns.cutoff, history)
    rows = int(timed.sum())

    def count(more_series: Ints, more_times: Floats) -> Steps:
        owners = np.concatenate([series[timed], history.series, more_series])
        its_cutoffs = np.append(cutoffs[timed], np.full(len(owners) - rows, np.nan))
        its_times = np.concatenate([times[timed], past_times, more_times])
        return count_steps(owners, its_times, its_cutoffs, dates=when.dates)

    counted = count(series[:0], times[:0])
    if columns.settings.horizon and columns.time and columns.cutoff:
        # The rows may skip steps, as one horizon of every fourth week does. Their cutoffs then show the true step.
        given, dated = columns.numbers[columns.settings.horizon][timed], timed & np.isfinite(cutoffs)
        finer = count(series[dated], cutoffs[dated])
        if np.array_equal((finer.times - finer.cutoffs)[:rows], given, equal_nan=True):
            counted = finer
    steps[timed], past_steps = counted.times[:rows], counted.times[rows : rows + len(past_times)]
    since[timed] = steps[timed] - counted.cutoffs[:rows]
    columns.reading.append(f"A step of {when.name} is {counted.step}.")
    return steps, since, past_steps


def _on_one_clock(when: Time, cutoff: Time | None, history: History) -> tuple[Floats, Floats, Floats]:
    """Times, cutoffs and past times. Days are counted on the local clock, but hours in UTC, which skips none."""
    no_cutoffs = np.full(len(when.values), np.nan)
    cutoffs_in_utc = cutoff.utc if cutoff else no_cutoffs
    past_in_utc = history.utc if len(history.times) else history.times
    if when.utc is not None and cutoffs_in_utc is not None and past_in_utc is not None:
        times_of_day = np.unique((when.values[np.isfinite(when.values)] % 1).round(6))
        if len(times_of_day) > 1:
            return when.utc, cutoffs_in_utc, past_in_utc
    return when.values, cutoff.values if cutoff else no_cutoffs, history.times


def _horizon(table: Table, columns: Columns, since: Floats, in_scope: Bools) -> Floats | None:
    """Steps ahead from 1, and NaN outside the scope. No row's horizon depends on which other rows there are."""
    settings = columns.settings
    first = settings.first_horizon
    if first is None:
        first = 0 if names.matches(REFERENCE_DATE, [settings.cutoff or ""]) else 1
    if settings.horizon:
        horizon = np.where(in_scope, columns.numbers[settings.horizon], np.nan)
        if (invalid := (np.abs(horizon) > MAX_LEVELS) | (horizon > np.floor(horizon))).any():
            complaint = f"is no horizon, which is a whole number of steps up to {MAX_LEVELS:,}."
            raise table.error(settings.horizon, int(invalid.argmax()), complaint)
    elif settings.cutoff:
        horizon = np.where(in_scope, since, np.nan)
        if (early := horizon < min(first, 0)).any():
            complaint = f"comes before its {settings.cutoff}, so this row is no forecast. Check --time and --cutoff."
            raise table.error(str(settings.time), int(early.argmax()), complaint)
    else:
        return None
    if (early := horizon < first).any():
        row, least = int(early.argmax()), int(np.nanmin(horizon))
        those = f"--where '{settings.horizon}>={first}'" if settings.horizon else "--where"
        raise AmbiguousInputError(
            f"{table.source}, {table.locate(row)}: this forecast is {horizon[row]:g} steps ahead, so its actual would "
            f"have been known. If the data counts the first unknown step as {least}, give --first-horizon {least}. "
            f"If such rows are no forecasts, leave them out with {those}."
        )
    if first != 1:
        columns.reading.append(f"The data counts one step ahead as {first}; the report calls that horizon 1.")
    return np.asarray(horizon + 1 - first)


def naive_forecasts(series: Ints, steps: Floats, actual: Floats, horizon: Floats, season: int) -> Floats:
    """For each row, its series' latest actual at the same point of the season, at least `horizon` steps earlier."""
    earlier = steps - season * np.ceil(horizon / season)
    first = steps.min()
    span = int(steps.max() - first) + 1
    base = series.astype(np.int64) * span
    # Every cutoff repeats an actual. The largest, not the first, so that the order of the rows cannot matter.
    known = pd.Series(actual).groupby(base + (steps - first).astype(np.int64), sort=False).max()
    is_inside = earlier >= first
    wanted = np.where(is_inside, base + np.where(is_inside, earlier - first, 0).astype(np.int64), -1)
    return np.array(known.reindex(wanted))


def naive_errors(series: Ints, steps: Floats, actual: Floats, season: int, count: int) -> tuple[Floats, Floats]:
    """For each of `count` series, the mean absolute and squared error of its one-step naive forecasts.

    They scale MASE and RMSSE (Hyndman and Koehler, 2006).
    NaN where there is no such forecast, or where it is never wrong and so nothing can be divided by its error.
    """
    if not len(series):
        return np.full(count, np.nan), np.full(count, np.nan)
    errors = pd.Series(actual - naive_forecasts(series, steps, actual, np.ones(len(steps)), season))
    mae, mse = (loss.groupby(series).mean().reindex(range(count)) for loss in (errors.abs(), errors**2))
    return np.where(mae > 0, mae, np.nan), np.where(mae > 0, mse, np.nan)
