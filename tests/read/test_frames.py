from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from helpers import check, model_of, sales_table, values

import regreport

TABLE = sales_table(60)
OPTIONS = {"features": ["area"], "segments": ["region"], "time": "day"}
FRAMES = {
    "polars": lambda: pl.from_pandas(TABLE).with_columns(
        pl.col("region").cast(pl.Categorical), pl.col("day").str.to_date()
    ),
    "arrow": lambda: pa.Table.from_pandas(TABLE),
    "dict": lambda: TABLE.to_dict("list"),
    "nullable": TABLE.convert_dtypes,
    "arrow-backed": lambda: TABLE.convert_dtypes(dtype_backend="pyarrow"),
    "categorical": lambda: TABLE.astype({"region": pd.CategoricalDtype(["Süd", "unused", "NA", "Nord"])}),
    "decimal": lambda: TABLE.assign(actual=[Decimal(str(value)) for value in TABLE.actual]),
    "objects": lambda: TABLE.astype(object),
    "time zones": lambda: TABLE.assign(day=pd.to_datetime(TABLE.day).dt.tz_localize("Asia/Tokyo")),
    "periods": lambda: TABLE.assign(day=pd.to_datetime(TABLE.day).dt.to_period("D")),
    "a date index": lambda: TABLE.assign(day=pd.to_datetime(TABLE.day)).set_index("day"),
}


@pytest.mark.parametrize("make", FRAMES.values(), ids=FRAMES)
def test_every_kind_of_frame_gives_the_same_model(make):
    assert model_of(make(), **OPTIONS) == model_of(TABLE, **OPTIONS)


@pytest.mark.parametrize(
    "form", [list, tuple, np.array, pd.Series, pd.DataFrame, pl.Series, pa.array, lambda v: np.array(v)[:, None]]
)
def test_every_kind_of_array(form):
    assert values(model_of(actual=form([1.0, 2.0, 6.0]), predicted=form([1, 3, 4])), "mae") == [1]


def test_masked_and_null_values_are_missing():
    actual = np.ma.masked_equal([1, 2, 3, -999, 5], -999)
    rows = regreport.evaluate(actual=actual, predicted=[1, 2, 4, 4, pd.NA]).result.rows
    assert rows.excluded == {"missing actual": 1, "missing prediction": 1}


def test_series_in_another_order_are_refused():
    with pytest.raises(regreport.InputError, match="reindex"):
        regreport.evaluate(actual=TABLE.actual, predicted=TABLE.predicted[::-1])
    with pytest.raises(regreport.InputError, match="reindex"):
        regreport.evaluate(actual=TABLE.actual, predicted=TABLE.predicted.to_numpy(), features=TABLE[["area"]][::-1])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"predicted": np.ones((100, 3))}, "several models.*quantiles"),
        ({"predicted": np.ones(99)}, "100 values.*99"),
        ({"predicted": np.ones(100), "feature": []}, "Did you mean 'features'"),
    ],
)
def test_bad_arrays(options, message):
    with pytest.raises(ValueError, match=message) as caught:
        regreport.evaluate(actual=np.arange(100), **options)
    assert isinstance(caught.value, regreport.InputError)


def test_gappy_features_lose_no_row_and_leave_the_frame_alone():
    table = TABLE.assign(area=TABLE.area.mask(TABLE.index < 20).mask(TABLE.index == 30, np.inf), empty=np.nan)
    before = table.copy(deep=True)
    report = regreport.evaluate(table, features=["area", "empty"])
    assert report.result.rows.used == 60 and report.to_html()
    assert check(report.to_dict()["models"]["predicted"], "slope", "empty")["status"] == "skipped"
    pd.testing.assert_frame_equal(table, before)


def test_a_later_change_to_the_frame_does_not_reach_the_report():
    actual, predicted = TABLE.actual.to_numpy(copy=True), TABLE.predicted.to_numpy(copy=True)
    expected = regreport.evaluate(actual=actual, predicted=predicted).to_html()
    report = regreport.evaluate(actual=actual, predicted=predicted)
    predicted[:] = 0
    assert report.to_html() == expected


def test_all_features_says_what_it_left_out(rng):
    table = sales_table(200)
    table = table.assign(
        residual=(table.actual - table.predicted).round(),
        error_pct=(100 * (table.predicted / table.actual - 1).abs()).round(1),
        log_actual=np.log(table.actual).round(3),
        log_predicted=np.log(table.predicted),
        place=1 / (1 + np.exp(-rng.uniform(5, 20, 200) * (table.actual / table.predicted - 1))),
        row=rng.permutation(200),
        customerId=rng.integers(0, 50, 200),
        note=[f"free text {i}" for i in range(200)],
        order_no=rng.choice(10**6, 200, replace=False),
        country="NZ",
        secret=rng.normal(size=200),
        mirror=table.predicted / 1500,
        zone=rng.choice(["01", "02"], 200),
    )
    result = regreport.evaluate(table, all_features=True, ignore=["secret"]).result
    assert result.provenance.settings.features == ["area", "mirror"]
    assert result.provenance.settings.segments == ["region", "zone"]
    assert set(result.scope.not_examined) == set(table) - {"actual", "predicted", "area", "mirror", "region", "zone"}


def test_the_tables_of_a_report():
    report = regreport.evaluate(TABLE, features=["region"])
    assert report.metrics.set_index("metric").value["mae"] == pytest.approx(
        (TABLE.actual - TABLE.predicted).abs().mean()
    )
    assert ("segment", "region") in zip(report.checks.kind, report.checks.on, strict=True)
