"""Times are read in their true order and on their own clock, or refused."""

import numpy as np
import pandas as pd
import pytest
from helpers import loaded

import regreport
from regreport.read.parse import digits

DAYS = pd.date_range("2024-01-01", periods=400)
MONTHS = pd.date_range("2019-03-01", periods=60, freq="MS")
HOURS = pd.date_range("2023-03-20", "2023-11-05", freq="h", tz="Europe/London")


def frame(times):
    return pd.DataFrame({"actual": np.arange(len(times)) % 7, "predicted": 3.5, "t": times})


def days(moments):
    return ((moments.tz_localize(None) - pd.Timestamp("1970-01-01")) / pd.Timedelta(days=1)).to_numpy()


def near(moments):
    return pytest.approx(days(moments), rel=0, abs=1e-8, nan_ok=True)


@pytest.fixture
def read(tmp_path):
    def read(times, name="t", separator=",", **options):
        frame(times).rename(columns={"t": name}).to_csv(tmp_path / "a.csv", index=False, sep=separator)
        return loaded(tmp_path / "a.csv", time=name, **options)

    return read


@pytest.mark.parametrize(
    "layout",
    [
        "%d%m%Y",
        "%m%d%Y",
        "%Y%m%d",
        "%d/%m/%y",
        "%m/%d/%y",
        "%d.%m.%y",
        "%d-%b-%y",
        "%d%b%Y",
        "%a, %d %B %Y",
        "%Y年%m月%d日",
    ],
)
def test_spellings_of_days(read, layout):
    assert read(DAYS.strftime(layout)).data.time.values == near(DAYS)


@pytest.mark.parametrize("layout", ["%m.%Y", "%m%Y", "%Y.%m", "%Y%m", "%b-%y", "%b %Y", "%YM%m", "%m/%Y"])
def test_spellings_of_months(read, layout):
    assert read(MONTHS.strftime(layout)).data.time.values == near(MONTHS)


def test_months_that_a_program_took_for_numbers(read):
    assert loaded(frame(MONTHS.strftime("%m.%Y").astype(float)), time="t").data.time.values == near(MONTHS)
    assert read([f"{month.year}.{month.month}" for month in MONTHS]).data.time.values == near(MONTHS)


@pytest.mark.parametrize(
    ("texts", "complaint"),
    [
        (DAYS[60:120].strftime("%b %d"), "no year"),
        (DAYS[:366].strftime("%b %d"), "no year"),
        (MONTHS[:12].strftime("%b %d"), "no year"),
        (DAYS[:60].strftime("%d-%b"), "no year"),
        (DAYS[:60].strftime("%d/%m"), "no year"),
        (DAYS.strftime("%y/%m/%d"), "--date-order ymd"),
        (DAYS.strftime("%y%m%d"), "--date-order ymd"),
        (MONTHS.strftime("%y/%m/%d"), "--date-order ymd"),
        (MONTHS.strftime("%d%m%Y"), "--date-order mdy"),
        ([f"{week}.2019" for week in range(1, 50)], "not a date"),
        (["2024-02-30", "2024-03-01"], "not a date"),
        (["2024-02-03 25:00"], "time of day"),
        (["2024-02-03", "today"], "not a date"),
        (["2024-01-03", "2024-02-03", "2024-04-03", "13/03/2024"], "swapped"),
    ],
)
def test_times_that_read_two_ways_or_none(read, texts, complaint):
    with pytest.raises(regreport.InputError, match=complaint):
        read(texts)


@pytest.mark.parametrize("seed", range(40))
def test_short_dates_are_read_right_or_refused(read, seed):
    rng = np.random.default_rng(seed)
    start = pd.Timestamp("2005-01-01") + pd.Timedelta(days=rng.integers(7000))
    dates = pd.date_range(start, periods=rng.choice([5, 24, 100]), freq=rng.choice(["D", "W", "MS", "ME"]))
    dates = dates[rng.permutation(len(dates))] if seed % 2 else dates
    order, layout = [("dmy", "%d/%m/%y"), ("mdy", "%m/%d/%y"), ("ymd", "%y/%m/%d")][seed % 3]
    try:
        found = read(dates.strftime(layout))
    except regreport.InputError as error:
        assert f"--date-order {order}" in str(error)
        found = read(dates.strftime(layout), date_order=order)
    assert found.data.time.values == near(dates)


def test_a_spreadsheets_day_numbers(read):
    serials = (DAYS - pd.Timestamp("1899-12-30")).days
    assert read(serials, "Sale date").data.time.values == near(DAYS)
    assert read([*DAYS[:200].strftime("%d/%m/%Y"), *serials[200:]]).data.time.values == near(DAYS)
    steps = read(serials, "step").data.time
    assert not steps.dates and steps.values.tolist() == serials.tolist()


def test_plain_numbers_stay_numbers(read):
    for numbers in (np.arange(1, 500), np.arange(1990, 2024), np.arange(1990, 2000, 0.25), np.arange(202401, 202453)):
        time = read(numbers).data.time
        assert not time.dates and time.values.tolist() == numbers.tolist()
    with pytest.raises(regreport.InputError, match="--decimal"):
        read(["999", "1.000", "1.001"], separator=";")


def test_one_zone_is_read_on_its_own_clock(read):
    assert loaded(frame(HOURS), time="t").data.time.values == near(HOURS)
    assert read(HOURS).data.time.values == near(HOURS)
    assert read(HOURS.strftime("%d %b %Y, %I:%M %p %z")).data.time.values == near(HOURS)


def test_mixed_zones_keep_their_true_order(read):
    zones = ["Europe/London", "Europe/Paris"]
    found = read([hour.tz_convert(zones[i % 2]).isoformat() for i, hour in enumerate(HOURS[:500])])
    assert found.data.time.values == near(HOURS[:500].tz_convert("UTC"))
    assert "several time zones" in found.reading[-1]


def test_a_join_across_zones_pairs_the_same_moments():
    truth = pd.DataFrame({"t": HOURS[:300].tz_convert("Asia/Tokyo"), "actual": np.arange(300.0)})
    forecasts = pd.DataFrame({"t": HOURS[:100], "predicted": 1.5})
    assert loaded(forecasts, join=truth, on=["t"]).data.actual.tolist() == list(range(100))


@pytest.mark.parametrize("step", ["h", "D"])
def test_horizons_count_true_steps_as_the_clock_changes(step):
    start = {"h": "2023-10-28 20:00", "D": "2023-10-20"}[step]
    times = pd.date_range(start, periods=25, freq=step, tz="Europe/London")
    found = loaded(frame(times[1:]).assign(made=times[0]), time="t", cutoff="made")
    assert found.data.backtest.horizon.tolist() == list(range(1, 25))


def test_labels_follow_the_local_clock():
    midnights = pd.date_range("2024-03-30", periods=3, tz="Europe/Paris")
    assert loaded(frame(midnights), segments=["t"]).data.segments["t"].names == list(midnights.strftime("%Y-%m-%d"))
    assert len(loaded(frame(HOURS), id="t").data.ids.names) == len(HOURS)  # 01:00 comes twice in October


@pytest.mark.parametrize("length", ["D", "W", "M", "Q-MAR", "Y", "h"])
def test_periods_are_placed_at_their_start(tmp_path, length):
    periods = pd.period_range("2020-01-01", periods=20, freq=length)
    frame(periods).to_parquet(tmp_path / "a.parquet")
    for data in (frame(periods), tmp_path / "a.parquet"):
        found = loaded(data, time="t", segments=["t"]).data
        assert found.time.values == near(periods.start_time)
        assert found.segments["t"].names == list(map(str, periods))


def test_weeks_as_pandas_writes_them(read):
    weeks = pd.period_range("2020-01-01", periods=20, freq="W")
    assert read(weeks).data.time.values == near(weeks.start_time)


class TestDurations:
    STAYS = pd.Series(pd.to_timedelta([36, 12, 72], "h"))
    TABLE = pd.DataFrame({"actual": STAYS.dt.as_unit("s"), "predicted": (STAYS / 2).dt.as_unit("ns")})

    @pytest.mark.parametrize("ending", [None, "csv", "parquet"])
    def test_they_share_a_unit(self, tmp_path, ending):
        data = self.TABLE
        if ending:
            data = tmp_path / f"a.{ending}"
            getattr(self.TABLE, f"to_{ending}")(data)
        found = loaded(data)
        assert found.settings.unit == "seconds" and found.data.actual.tolist() == [129_600, 43_200, 259_200]
        assert loaded(data, unit="days").data.forecasts[0].centre.tolist() == [0.75, 0.25, 1.5]

    def test_a_plain_number_or_an_unknown_unit_is_refused(self):
        with pytest.raises(regreport.InputError, match="'actual' holds durations, but 'predicted'"):
            loaded(self.TABLE.assign(predicted=1.5))
        with pytest.raises(regreport.InputError, match="--unit 'kg'"):
            loaded(self.TABLE, unit="kg")

    def test_as_labels(self):
        names = loaded(self.TABLE.assign(lead=self.STAYS), segments=["lead"]).data.segments["lead"].names
        assert names == ["0 days 12:00:00", "1 days 12:00:00", "3 days 00:00:00"]


def test_digits_of_six_and_of_eight_places_are_not_dates_of_six():
    assert digits.spelled_out(np.array([120324.0, 12032024.0])) is None
    assert digits.spelled_out(np.array([20240312.0, 1e8])) is None
    assert digits.spelled_out(np.array([10124.0, 311224.0])) is not None
