"""Steps and horizons on short calendars that are nearly regular, counted by eye."""

import numpy as np
import pandas as pd
import pytest
from helpers import loaded
from numpy.testing import assert_array_equal

from regreport import InputError

NO_CALENDAR = "the next time that a series has"


def in_2024(*stamps):
    return [pd.Timestamp(f"2024-{stamp}") for stamp in stamps]


def forecasts(due, origin, **options):
    table = pd.DataFrame({"due": due, "origin": origin, "actual": np.sqrt(range(len(due))), "predicted": 0.5})
    return loaded(table, time="due", cutoff="origin", **options)


@pytest.mark.parametrize(
    ("times", "step", "horizons"),
    [
        ([2.25, 2.5, 2.75, 3, 3.5], "0.25", [1, 2, 3, 5]),
        ([9.5, 10, 11, 13], "1", [1, 2, 4]),
        ([0, 1, 4, 8], "1", [1, 4, 8]),  # the shortest gap may be three steps
        ([0, 1, 5, 10], NO_CALENDAR, [1, 2, 3]),
        ([0, 1, 2, 32, 62], "1", [1, 2, 32, 62]),  # and the usual one thirty
        ([0, 1, 2, 33, 64], NO_CALENDAR, [1, 2, 3, 4]),
        (in_2024("01-04", "01-05", "01-08", "01-09"), "1 business day", [1, 2, 3]),
        (in_2024("01-04", "01-05", "01-06", "01-09"), "1 day", [1, 2, 5]),
        (in_2024("01-01 12:00", "01-02", "01-03", "01-04 12:00"), "12 hours", [1, 3, 6]),
        (in_2024("01-01", "01-02", "01-03", "01-05"), "1 business day", [1, 2, 4]),  # one in five is no holiday
        (in_2024("01-15", "02-15", "04-15"), "2 months", [1, 2]),
        (in_2024("06-15", "07-15", "08-15"), "1 month", [1, 2]),
        (in_2024("01-31", "02-29", "03-31"), "1 month", [1, 2]),
        (in_2024("01-01", "01-31", "03-01", "03-31"), "30 days", [1, 2, 3]),
        (in_2024("02-28", "03-31", "04-30", "05-31"), "1 month", [2, 3, 4]),  # February's value is not yet out
        (in_2024("01-29", "02-29", "03-29", "04-30"), "1 month", [1, 2, 3]),  # January's may have been
        (in_2024("01-20", "02-29", "03-29", "04-30"), "1 month", [2, 3, 4]),
        (in_2024("02-28", "02-29", "03-29", "04-30"), "1 month", [1, 2, 3]),
    ],
)
def test_a_step_comes_from_the_gaps_and_a_horizon_from_the_cutoff(times, step, horizons):
    origin, *due = times
    found = forecasts(due, origin)
    assert f"A step of due is {step}." in found.reading
    assert found.data.backtest.horizon.tolist() == horizons


def test_rows_without_a_time_or_a_cutoff_move_no_other_horizon():
    found = forecasts([11, 12, np.nan, 13, 14], [10, 10, 10, np.nan, 10])
    assert found.data.backtest.horizon.tolist() == [1, 2, 4] and found.rows.excluded == {"unknown horizon": 2}


def test_without_a_time_a_forecast_is_for_its_cutoff_and_horizon():
    origin, ahead = np.repeat([1, 2, 3], 2), np.tile([1, 2], 3)
    table = {"origin": origin, "h": ahead, "actual": 10.0 * (origin + ahead), "predicted": [1.5] * 6}
    naive = loaded(table, cutoff="origin", horizon="h").data.backtest.naive
    assert_array_equal(naive, [np.nan, np.nan, 20, 20, 30, 30])


@pytest.mark.parametrize("horizon", [1.5, 100_001, -100_001])
def test_a_horizon_is_a_whole_number_within_the_limit(horizon):
    with pytest.raises(InputError, match=r"row 2: .* is no horizon"):
        loaded({"h": [1, horizon], "actual": [1, 2], "predicted": [2, 4]}, horizon="h")


def test_a_time_and_its_cutoff_are_of_one_kind():
    with pytest.raises(InputError, match="both hold dates, or both numbers"):
        forecasts(in_2024("01-02", "01-03"), 1)


@pytest.mark.parametrize(
    ("due", "actual", "mae", "mse"),
    [([1, 2, 3], [5, 8, 7], 2, 5), ([1, 2, 2, 3], [5, 8, 8, 7], 2, 5), ([0, 1, 2, 3, None], [None, 5, 8, 7, 90], 2, 5),
     ([0, 2, 3, 4], [90, 8, 5, 90], 3, 9), ([4, 5], [5, 8], np.nan, np.nan)],
)  # fmt: skip
def test_a_scale_takes_each_known_step_up_to_the_cutoff_once(due, actual, mae, mse):
    found = forecasts([4, 5], 3, history={"due": due, "actual": actual}).data.backtest
    assert_array_equal([found.naive_mae, found.naive_mse], [[mae], [mse]])


@pytest.mark.parametrize(("absent", "last_horizon"), [([5, 9], 18), ([5, 9, 13], 20)])
def test_a_tenth_of_the_weekdays_may_be_holidays(absent, last_horizon):
    origin, *due = pd.bdate_range("2024-01-01", periods=21).delete(absent)
    assert forecasts(due, origin).data.backtest.horizon[-1] == last_horizon


def test_a_series_stamped_on_the_30th_is_known_on_the_last_of_february():
    assert forecasts(in_2024("03-30", "04-30", "05-30"), in_2024("02-29")[0]).data.backtest.horizon.tolist() == [
        1,
        2,
        3,
    ]


def test_the_report_counts_the_history_and_says_how_horizons_are_numbered():
    history = {"due": [1, 2, 3, 4], "actual": [5, None, 7, 6]}
    reading = " ".join(forecasts([4, 5], 4, history=history, first_horizon=0).reading)
    assert "has 3 actuals of these series, 2 of them from before" in reading and "one step ahead as 0" in reading
    assert "one step ahead" not in " ".join(forecasts([4, 5], 3).reading)


def test_the_history_is_read_as_the_forecasts_are_and_under_the_filters_on_series():
    table = {"unit": ["kg"] * 2, "due": [4, 5], "origin": [3, 3], "actual": [1, 2], "predicted": [2, 2]}
    history = {"unit": ["kg"] * 4 + ["t"], "due": [0, 1, 2, 3, 3], "actual": [-9, 0, 1, 2, 7]}
    options = {"where": ["unit=kg", "due>3"], "missing": -9, "log_target": "10"}
    found = loaded(table, time="due", cutoff="origin", history=history, **options).data.backtest
    assert [*found.naive, *found.naive_mae] == pytest.approx([100, 100, (9 + 90) / 2])


def test_the_cells_of_a_row_that_is_filtered_out_are_not_checked():
    table = {"due": [1, 2, 3], "actual": ["to come", "2", "4"], "predicted": [1, 1, 3]}
    assert_array_equal(loaded(table, time="due", season=1, where="due>1").data.backtest.naive, [np.nan, 2])


@pytest.mark.parametrize("options", [{"season": 2}, {"history": {"actual": [1]}, "horizon": "h"}])
def test_a_season_and_a_history_need_a_time(options):
    with pytest.raises(InputError, match="Give --time"):
        loaded({"h": [1, 2], "actual": [1, 2], "predicted": [2, 4]}, **options)


def test_the_step_comes_from_the_gaps_within_every_series():
    table = {"shop": list("aabb"), "due": [10, 14, 15, 17], "origin": [6, 6, 13, 13], "actual": [1, 2, 4, 9]}
    found = loaded(table | {"predicted": [3] * 4}, series="shop", time="due", cutoff="origin")
    assert "A step of due is 2." in found.reading and found.data.backtest.horizon.tolist() == [2, 4, 1, 2]
