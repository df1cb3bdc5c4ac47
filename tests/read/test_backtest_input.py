"""Horizons, naive forecasts and scales, against positions in a calendar that pandas made."""

import numpy as np
import pandas as pd
import pytest
from helpers import loaded
from numpy.testing import assert_allclose, assert_array_equal

from regreport import InputError
from regreport.audit.provenance import values_sha256

ROLES = {"series": "store", "time": "due", "cutoff": "origin"}
FREQUENCIES = ["D", "B", "W", "4W", "30D", "MS", "ME", "BME", "QS", "QE", "YS", "h", "15min", "SMS"]
CALENDARS = {name: pd.date_range("2023-01-03", periods=60, freq=name) for name in FREQUENCIES} | {
    "hours in spring": pd.date_range("2024-03-29 15:00", periods=60, freq="h", tz="Europe/Berlin"),
    "hours in autumn": pd.date_range("2024-10-25 15:00", periods=60, freq="h", tz="Europe/Berlin"),
    "days in spring": pd.date_range("2024-02-25", periods=60, tz="Europe/Berlin"),
    "holidays": pd.bdate_range("2023-01-03", periods=62).delete([33, 42]),
    "quarters as text": pd.period_range("2010Q1", periods=60, freq="Q").astype(str),
    "numbers": np.arange(60),
    "tens": 3 + 10 * np.arange(60),
    "decimal years": (2010 + np.arange(60) / 12).round(4),
}
Y = np.random.default_rng(0).normal(size=(3, 60)).cumsum(axis=1)


def backtest(times=CALENDARS["numbers"], origins=(30, 33, 40), horizons=range(1, 8)):
    """The forecasts in no order, and a history that runs past their cutoffs."""
    table = pd.MultiIndex.from_product([range(3), origins, horizons], names=["store", "at", "h"]).to_frame(index=False)
    due = table["at"] + table.h
    table = table.assign(origin=times[table["at"]], due=times[due], actual=Y[table.store, due], predicted=0.0)
    history = pd.concat(pd.DataFrame({"store": str(store), "due": times, "actual": Y[store]}) for store in range(3))
    return table.sample(frac=1, random_state=0), history.sample(frac=1, random_state=0)


@pytest.mark.parametrize("calendar", CALENDARS)
@pytest.mark.parametrize("season", [1, 4])
def test_every_calendar(calendar, season):
    table, history = backtest(CALENDARS[calendar])
    found = loaded(table, history=history, season=season, **ROLES).data.backtest
    assert_array_equal(found.horizon, table.h)
    assert_array_equal(found.naive, Y[table.store, table["at"] - season + (table.h - 1) % season + 1])
    errors = Y[:, season:31] - Y[:, : 31 - season]
    assert_allclose([found.naive_mae, found.naive_mse], [np.abs(errors).mean(axis=1), (errors**2).mean(axis=1)])


@pytest.mark.parametrize("calendar", CALENDARS)
def test_without_a_history_only_the_tables_earlier_actuals_are_known(calendar):
    table, _ = backtest(CALENDARS[calendar])
    data = loaded(table, **ROLES).data
    assert_array_equal(data.backtest.horizon, table.h)
    assert_array_equal(data.backtest.naive, np.where(table["at"] > 30, Y[table.store, table["at"]], np.nan))
    assert data.backtest.naive_mae is None and data.segments["horizon"].names == list("1234567")
    assert_array_equal(data.clusters, table.store)


def test_horizons_with_gaps_and_weeks_that_end_on_different_days():
    table, _ = backtest(CALENDARS["MS"], horizons=[1, 3, 12])
    assert_array_equal(loaded(table, **ROLES).data.backtest.horizon, table.h)
    table, _ = backtest(CALENDARS["W"])
    shift = pd.to_timedelta(table.store, "D")
    table = table.assign(due=table.due + shift, origin=table.origin + shift + pd.Timedelta(days=2))
    assert_array_equal(loaded(table, **ROLES).data.backtest.horizon, table.h)


def test_a_horizon_column_and_a_cutoff_that_is_the_first_forecast_say_the_same():
    table, history = backtest()
    for data, roles in [
        (table, {"horizon": "h"}),
        (table.assign(h=table.h - 1), {"horizon": "h", "first_horizon": 0}),
        (table.assign(origin=table.origin + 1), {"cutoff": "origin", "first_horizon": 0}),
        (table.assign(reference_date=table.origin + 1), {"cutoff": "reference_date"}),
    ]:
        found = loaded(data, series="store", time="due", history=history, **roles).data.backtest
        assert_array_equal(found.horizon, table.h)
        assert_array_equal(found.naive, Y[table.store, table["at"]])


def test_a_horizon_of_0_is_asked_about():
    table, _ = backtest()
    table = table.assign(h=table.h - 1)
    with pytest.raises(InputError, match=r"--first-horizon 0.*--where 'h>=1'"):
        loaded(table, series="store", time="due", horizon="h")
    assert set(loaded(table, series="store", time="due", horizon="h", where="h>=1").data.backtest.horizon) == set(
        range(1, 7)
    )


@pytest.mark.parametrize("where", ["h=2", "h!=1", "due>33", "origin=33", "store=1"])
@pytest.mark.parametrize("with_history", [True, False])
def test_a_filter_changes_no_horizon_and_no_naive_forecast(where, with_history):
    table, history = backtest()
    options = {**ROLES, "horizon": "h", "history": history if with_history else None}
    whole, chosen = loaded(table, **options).data, loaded(table, where=where, **options).data
    rows = chosen.row_numbers - 1
    assert 0 < len(rows) < len(table)
    assert_array_equal(chosen.backtest.horizon, whole.backtest.horizon[rows])
    assert_array_equal(chosen.backtest.naive, whole.backtest.naive[rows])


def test_rows_that_skip_steps_take_no_older_actual_for_the_last():
    origins = np.arange(0, 40, 4)
    table = pd.DataFrame({"origin": origins, "h": 1, "due": origins + 1, "actual": origins + 1.0, "predicted": 5.0})
    assert np.isnan(loaded(table, time="due", cutoff="origin", horizon="h").data.backtest.naive).all()


@pytest.mark.parametrize("stamps", ["ME", "MS", "BME", "QE"])
def test_a_cutoff_may_fall_anywhere_between_two_months(stamps):
    past = pd.DataFrame({"due": pd.date_range("2015", periods=60, freq=stamps), "actual": np.arange(60.0)})
    cutoffs = pd.date_range(past.due[30], periods=100)
    table = pd.concat([past[past.due > c][:3].assign(origin=c, h=[1, 2, 3], predicted=0.0) for c in cutoffs])
    found = loaded(table, time="due", cutoff="origin", history=past).data
    assert_array_equal(found.backtest.horizon, table.h)
    assert_array_equal(found.backtest.naive, table.actual - table.h)


def test_without_a_cutoff_the_naive_forecast_is_a_season_back():
    table, history = backtest(origins=[30])
    found = loaded(table, series="store", time="due", history=history, season=2).data.backtest
    assert found.horizon is None
    assert_array_equal(found.naive, Y[table.store, table.due - 2])
    assert_allclose(found.naive_mae, np.abs(Y[:, 2:31] - Y[:, :29]).mean(axis=1))


def test_a_flat_short_or_absent_history_gives_no_scale():
    table, _ = backtest()
    history = pd.DataFrame({"store": [0, 0, 0, 1, 9], "due": [28, 29, 30, 30, 30], "actual": [5, 5, 5, 1, 2]})
    assert np.isnan(loaded(table, history=history, **ROLES).data.backtest.naive_mae).all()


def test_scales_follow_their_series_when_one_is_lost():
    table, history = backtest()
    table = table.assign(predicted=table.predicted.mask(table.store == 0), origin=table.origin.mask(table.index == 50))
    found = loaded(table, history=history, **ROLES)
    assert found.rows.excluded == {"missing prediction": 21, "unknown horizon": 1}
    assert_allclose(found.data.backtest.naive_mae, np.abs(np.diff(Y[1:, :31])).mean(axis=1))


def test_the_hash_of_the_values_covers_the_history_the_folds_and_the_intervals():
    table, history = backtest()
    table = table.assign(lo=-1, hi=1, other=2, part=table.store)
    variants = [{}, {"history": history}, {"history": history.assign(actual=2 * history.actual)}, {"fold": "part"}]
    variants += [{"intervals": {0.9: ["lo", end]}} for end in ("hi", "other")]
    assert len({values_sha256(loaded(table, **ROLES, **options)) for options in variants}) == len(variants)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"time": "due", "cutoff": "origin"}, "given twice.*'store'.*--series"),
        ({"series": "store", "time": "due"}, "given twice.*'origin'.*--cutoff"),
        ({"series": "store", "time": "origin", "cutoff": "due"}, "comes before its due"),
        ({"series": "store", "cutoff": "origin"}, "Give --time"),
        ({**ROLES, "history": {"store": [7], "due": [1], "actual": [1]}}, "no row for any series"),
        ({**ROLES, "history": {"store": [0, 0], "due": [1, 1], "actual": [1, 2]}}, "given twice"),
        ({**ROLES, "history": {"store": [0], "due": ["2024-01-01"], "actual": [1]}}, "must hold numbers"),
        ({**ROLES, "history": {"store": [0], "actual": [1]}}, "no column 'due'"),
        ({**ROLES, "baseline": "predictd"}, "Did you mean 'predicted'"),
        ({"horizon": pd.to_timedelta(range(63), "h")}, "counts steps"),
        ({**ROLES, "season": 0}, "1 or more"),
    ],
)
def test_mistakes(options, message):
    with pytest.raises(InputError, match=message):
        loaded(backtest()[0], **options)
