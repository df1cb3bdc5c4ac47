"""Reading an sd, draws and coordinates."""

import numpy as np
import pandas as pd
import pytest

from regreport import InputError
from regreport.audit.provenance import values_sha256
from regreport.read.load import load
from regreport.settings.review import Review

RANDOM = np.random.default_rng(5)
ACTUAL = RANDOM.normal(10, 2, 40).round(1)
DRAWS = RANDOM.normal(ACTUAL[:, None], 1, (40, 6)).round(1)
WIDE = pd.DataFrame(DRAWS).add_prefix("member_").assign(actual=ACTUAL, case=range(40))
LONG = WIDE.melt(["case", "actual"], var_name="member", value_name="predicted")
DAYS = pd.date_range("2024-01-06", periods=40, freq="7D")


def loaded(data=None, **options):
    return load(data, options, Review({}))


def assert_holds(forecast, actual=ACTUAL, draws=DRAWS):
    rows = [row[~np.isnan(row)] for row in draws]
    assert forecast.centre == pytest.approx([row.mean() for row in rows])
    assert forecast.draws.below.tolist() == [(row < y).sum() for row, y in zip(rows, actual, strict=True)]
    assert forecast.draws.tied.tolist() == [(row == y).sum() for row, y in zip(rows, actual, strict=True)]
    assert forecast.draws.distance == pytest.approx([abs(row - y).mean() for row, y in zip(rows, actual, strict=True)])
    pairs = [abs(row[:, None] - row).sum() / (len(row) * (len(row) - 1)) for row in rows]
    assert forecast.draws.dispersion == pytest.approx(pairs)


SHAPES = {
    "array": (None, {"actual": ACTUAL, "draws": DRAWS}),
    "transposed array": (None, {"actual": ACTUAL, "draws": DRAWS.T.copy().T}),
    "frame": (None, {"actual": WIDE.actual, "draws": pd.DataFrame(DRAWS)}),
    "columns": (WIDE, {"draws": "member_*"}),
    "lists": (pd.DataFrame({"actual": ACTUAL, "sample": DRAWS.tolist()}), {"draws": "sample"}),
    "rows": (LONG, {"draw_column": "member", "id": "case"}),
    "rows without an id": (LONG, {"draw_column": "member"}),
    "scoringutils": (LONG.rename(columns={"member": "sample_id", "actual": "observed"}), {}),
    "nixtla": (pd.DataFrame(DRAWS).add_prefix("m-sample-").assign(y=ACTUAL, ds=DAYS, unique_id="a"), {}),
    "hub": (
        pd.DataFrame(
            {"output_type": "sample", "output_type_id": range(240), "value": DRAWS.ravel(), "location": "a"}
        ).assign(target_end_date=DAYS.repeat(6), observation=ACTUAL.repeat(6)),
        {},
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_draws_are_the_same_in_every_shape(shape):
    data, options = SHAPES[shape]
    (forecast,) = loaded(data, **options).data.forecasts
    assert_holds(forecast)


def test_a_file_with_a_decimal_comma_and_a_total(tmp_path):
    total = WIDE.sum().to_frame().T.round(1).assign(case="Total")
    pd.concat([WIDE, total]).to_csv(tmp_path / "p.csv", sep=";", decimal=",", index=False)
    assert_holds(loaded(tmp_path / "p.csv", draws="member_*").data.forecasts[0])


def test_uneven_draws_count_as_they_are_and_a_single_one_is_too_few():
    uneven = DRAWS.copy()
    uneven[::2, 1:4], uneven[0, 1:] = np.nan, np.nan
    long = LONG.assign(predicted=uneven.T.ravel()).dropna()
    lists = pd.DataFrame({"actual": ACTUAL, "draws": [row[~np.isnan(row)] for row in uneven]})
    for found in (
        loaded(actual=ACTUAL, draws=uneven),
        loaded(long, draw_column="member", id="case"),
        loaded(lists, draws="draws"),
    ):
        assert found.rows.excluded == {"fewer than two draws": 1}
        order = np.argsort(found.data.forecasts[0].centre, kind="stable")
        assert found.data.forecasts[0].centre[order] == pytest.approx(np.sort(np.nanmean(uneven[1:], axis=1)))
    assert_holds(loaded(actual=ACTUAL, draws=uneven).data.forecasts[0], ACTUAL[1:], uneven[1:])


def test_each_model_of_a_long_table_keeps_its_own_draws_through_a_filter():
    by_rows = pd.concat([LONG.assign(model="a"), LONG.assign(model="b", predicted=2 * LONG.predicted)[::-1]])
    doubled = WIDE.assign(model="b", **{f"member_{i}": 2 * DRAWS[:, i] for i in range(6)})
    by_columns = pd.concat([WIDE.assign(model="a"), doubled[::-1]])
    for data, options in ((by_rows, {"draw_column": "member"}), (by_columns, {"draws": "member_*"})):
        found = loaded(data, model_column="model", id="case", where="case>=10", **options).data
        assert_holds(found.forecast("a"), ACTUAL[10:], DRAWS[10:])
        assert_holds(found.forecast("b"), ACTUAL[10:], 2 * DRAWS[10:])


def test_draws_and_an_sd_are_converted_with_the_actual():
    exposure, sd = np.linspace(1, 2, 40), np.full(40, 0.1)
    assert_holds(loaded(actual=ACTUAL, draws=DRAWS, log_target="e").data.forecasts[0], np.exp(ACTUAL), np.exp(DRAWS))
    rates = loaded(actual=ACTUAL, draws=DRAWS, exposure=exposure).data.forecasts[0]
    assert_holds(rates, ACTUAL / exposure, DRAWS / exposure[:, None])
    point = {"actual": ACTUAL, "predicted": DRAWS[:, 0], "sd": sd, "exposure": exposure}
    assert loaded(**point).data.forecasts[0].sd == pytest.approx(sd / exposure)
    logs = loaded(**point, log_target="10").data.forecasts[0]
    assert logs.lognormal
    assert logs.sd == pytest.approx(sd * np.log(10))


def test_every_new_column_is_in_the_hash():
    point = {"actual": ACTUAL, "predicted": DRAWS[:, 0]}
    calls = [{}, {"sd": DRAWS[:, 1]}, {"sd": DRAWS[:, 2]}, {"draws": DRAWS}, {"draws": DRAWS + 1}]
    calls += [{"coordinates": DRAWS[:, :2]}, {"coordinates": DRAWS[:, 2:4]}]
    assert len({values_sha256(loaded(**point, **call)) for call in calls}) == len(calls)


def test_a_sample_id_that_names_a_specimen_is_no_draw():
    for seed in range(20):
        random = np.random.default_rng(seed)
        ids = np.repeat(np.arange(60), 3) if seed % 2 else random.integers(0, 8, 180)
        table = pd.DataFrame(
            {"sample_id": ids, "observed": random.poisson(3, 180), "predicted": random.normal(3, 1, 180)}
        )
        assert len(loaded(table).data) == 180


def test_degrees_are_known_by_name_in_either_order():
    table = pd.DataFrame({"actual": ACTUAL, "predicted": DRAWS[:, 0], "Latitude": 50.0, "lon": 100.0, "x": 1e6})
    found = loaded(table, coordinates="Latitude,lon").data.coordinates
    assert (found.degrees, found.east[0], found.north[0]) == (True, 100, 50)
    assert not loaded(table, coordinates=["x", "Latitude"]).data.coordinates.degrees
    with pytest.raises(InputError, match="no latitude"):
        loaded(table.assign(Latitude=95), coordinates=["lon", "Latitude"])


CODED = np.where(np.arange(240).reshape(40, 6) % 50 == 0, -9999, DRAWS)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (WIDE, {"draws": "draw_*"}, "no free column like"),
        (WIDE, {"draws": "member_1"}, "matches only"),
        (WIDE.assign(member_mean=1.0), {"draws": "member_*"}, "also 'member_mean'"),
        (WIDE, {"draws": "member_*", "predicted": "member_0", "sd": "member_1"}, "in one way"),
        (WIDE, {"predicted": ["member_0", "member_1"], "sd": "member_2"}, "say whose"),
        (WIDE.assign(sd=-1), {"predicted": "member_0", "sd": "sd"}, "row 1: -1 cannot be a standard deviation"),
        (None, {"actual": ACTUAL, "draws": DRAWS.T}, "must pair up"),
        (None, {"actual": ACTUAL, "draws": CODED}, "--missing -9999"),
        (pd.concat([LONG, LONG[:1]]), {"draw_column": "member", "id": "case"}, "given twice"),
        (WIDE, {"predicted": "member_0", "coordinates": "case"}, "two columns"),
    ],
)
def test_what_cannot_be_read_is_named(data, options, message):
    with pytest.raises(InputError, match=message):
        loaded(data, **options)
