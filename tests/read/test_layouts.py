"""Known layouts, long tables, filters and joins."""

import json
import shlex

import numpy as np
import pandas as pd
import polars as pl
import pytest
from helpers import loaded, sales_table
from numpy.testing import assert_allclose, assert_array_equal

import regreport
from regreport import InputError

SALES = sales_table(120)
LONG = pd.concat([SALES.assign(model="b"), SALES.assign(model="a", predicted=SALES.predicted + 9)], ignore_index=True)


def by_name(found):
    return {forecast.name: forecast for forecast in found.data.forecasts}


def weekly(places=("01", "02", "US")):
    """A row for each place, forecast date and horizon."""
    keys = pd.MultiIndex.from_product([places, pd.date_range("2024-01-01", periods=4, freq="7D"), [1, 2]])
    table = keys.to_frame(index=False, name=["location", "forecast_date", "h"])
    table["target_end_date"] = table.forecast_date + pd.to_timedelta(7 * table.h - 2, "D")
    table["observed"] = table.target_end_date.dt.day_of_year + 100.0 * pd.factorize(table.location)[0]
    return table.drop(columns="h")


def quantile_rows(table, level="quantile_level", value="predicted"):
    return pd.concat([table.assign(**{level: q, value: table.observed + 20 * q}) for q in (0.9, 0.5, 0.1)])


def nixtla():
    table = weekly().set_axis(["unique_id", "cutoff", "ds", "y"], axis=1)
    shifts = {"ETS": 1, "ETS-lo-80": -3, "ETS-hi-80": 4, "Net-median": 2, "Net-lo-97.5": -8, "Net-hi-97.5": 9}
    return table.assign(**{name: table.y + shift for name, shift in shifts.items()})


def tidymodels(repeats=1):
    rows = pd.DataFrame({".row": range(1, 121), "price": SALES.actual, "id": np.tile(["Fold1", "Fold2"], 60)})
    if repeats > 1:
        rows = pd.concat([rows.assign(id2=rows.id, id=f"Repeat{i}") for i in range(repeats)])
    tuned = [{".pred": rows.price + i, "penalty": i / 10, ".config": f"Model{i}"} for i in (1, 2)]
    return pd.concat([rows.assign(**columns) for columns in tuned], ignore_index=True)


def test_nixtla():
    table = nixtla()
    found = loaded(table.set_index("unique_id"), all_features=True)
    ets, net = found.data.forecasts
    assert [(f.name, f.point, list(f.intervals)) for f in (ets, net)] == [
        ("ETS", "mean", [0.8]),
        ("Net-median", "median", []),
    ]
    assert list(net.quantiles) == [0.0125, 0.5, 0.9875]
    assert_array_equal(list(net.quantiles.values()), [table.y - 8, table.y + 2, table.y + 9])
    assert found.data.backtest.horizon.tolist() == [1, 2] * 12 and "Nixtla's" in " ".join(found.reading)
    chosen = loaded(table, predicted="Net-median", baseline="ETS", segments="unique_id")
    assert list(by_name(chosen)) == ["Net-median", "ETS"] and by_name(chosen)["ETS"].intervals


def test_a_table_that_is_fully_described_is_read_as_described():
    found = loaded(nixtla(), actual="y", predicted="ETS")
    assert found.data.backtest is None and "--layout nixtla" in found.warnings[0]
    assert loaded(nixtla(), actual="y", predicted="ETS", layout="nixtla").data.backtest


def test_prophet():
    table = weekly(["a"]).drop(columns="location").set_axis(["cutoff", "ds", "y"], axis=1)
    table = table.assign(yhat=table.y + 1, yhat_lower=table.y - 2, yhat_upper=table.y + 3)
    found = loaded(table)
    assert_array_equal(found.data.forecasts[0].intervals[0.8], [table.y - 2, table.y + 3])
    assert found.data.clusters is None and found.data.backtest.horizon.tolist() == [1, 2] * 4
    assert found.data.forecasts[0].assumed_level and "taken to be 80%" in " ".join(found.reading)
    (confirmed,) = loaded(table, intervals={0.95: ["yhat_lower", "yhat_upper"]}).data.forecasts
    assert list(confirmed.intervals) == [0.95] and not confirmed.assumed_level


@pytest.mark.parametrize("repeats", [1, 3])
def test_tidymodels(repeats):
    found = loaded(tidymodels(repeats))
    assert_allclose(by_name(found)["Model2"].centre - found.data.actual, np.full(120 * repeats, 2))
    assert len(found.data.folds.names) == max(2, repeats)
    assert found.data.clusters is None if repeats == 1 else found.data.clusters.max() == 119


def test_scoringutils_finds_the_whole_unit_of_a_forecast():
    table = pd.concat([weekly().assign(target_type="Cases"), weekly().assign(target_type="Deaths", observed=3.0)])
    found = loaded(pd.concat([quantile_rows(table).assign(model=name) for name in "ab"]))
    assert (found.rows.used, found.settings.series) == (48, ["location", "target_type"])
    assert_allclose(by_name(found)["b"].quantiles[0.1] - found.data.actual, 2)
    assert by_name(found)["a"].point == "median" and found.data.backtest.series.names[0] == "01 / Cases"


def test_actuals_that_nobody_forecast_are_counted():
    unforecast = weekly()[:5].assign(model="NA", forecast_date=pd.NaT)
    found = loaded(pd.concat([unforecast, *(quantile_rows(weekly()).assign(model=name) for name in "ab")]))
    assert list(by_name(found)) == ["a", "b"] and found.rows.excluded == {"no model and no prediction": 5}


def test_a_hub_and_its_truth_need_only_the_join(cli, tmp_path):
    rows = quantile_rows(weekly(), "output_type_id", "value").assign(output_type="quantile")
    other = weekly().assign(output_type="pmf", output_type_id="large", value=0.3)
    pd.concat([rows, other]).drop(columns="observed").assign(target="flu").to_csv(tmp_path / "f.csv", index=False)
    truth = weekly()[["location", "target_end_date", "observed"]].drop_duplicates()
    truth.set_axis(["location", "date", "value"], axis=1).to_parquet(tmp_path / "t.parquet")
    assert cli("run", "f.csv").stderr.endswith("regreport run f.csv --join TRUTH.csv\n")
    found = loaded(tmp_path / "f.csv", join=tmp_path / "t.parquet")
    assert_array_equal(found.data.actual, weekly().observed)
    assert_allclose(found.data.forecasts[0].quantiles[0.9], weekly().observed + 18)
    assert found.rows.excluded == {"left out by a filter": 24}


@pytest.mark.parametrize("options", [{"id": "ref"}, {}, {"all_features": True}])
def test_a_long_table_in_any_order(options):
    table = LONG.assign(residual=LONG.actual - LONG.predicted, library=LONG.model + "lib")
    found = loaded(table.sample(frac=1, random_state=0), model_column="model", **options)
    order = np.argsort(found.data.actual)
    assert list(by_name(found)) == ["a", "b"] and not {"residual", "library"} & set(found.data.features)
    assert_array_equal(by_name(found)["b"].centre[order], SALES.sort_values("actual").predicted)


def test_a_case_that_one_model_lacks_is_counted_against_it():
    found = loaded(pl.from_pandas(LONG[:-12]), model_column="model", id="ref", segments="region")
    assert (found.rows.excluded, found.unscored.share) == ({"missing prediction": 12}, 0.1)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (pd.concat([LONG, LONG[:1].assign(area=1)]), r"ref = '000' is given twice \(row 1 and row 241.*'area'"),
        (LONG.assign(actual=LONG.actual.mask(LONG.index == 125, 5)), "'actual', row 126: 5.0 differs from row 6"),
        (LONG.assign(predicted=LONG.predicted.astype(str).mask(LONG.index == 130, "x")), "row 131: 'x' is not a"),
        (LONG[:130], "only 10 of 120 cases.*--where"),
        (LONG.assign(model=LONG.model.mask(LONG.index == 3)), "row 4: the model is missing"),
    ],
)
def test_a_faulty_long_table(table, message):
    with pytest.raises(InputError, match=message):
        loaded(table, model_column="model", id="ref")


def counts(rng, rows):
    return pd.DataFrame({"actual": rng.poisson(1, rows), "predicted": rng.uniform(size=rows)})


def test_models_and_quantiles_are_never_pooled(rng):
    claims = counts(rng, 300).assign(policy_id=range(300))
    for table, option in [
        (LONG, "--model-column model"),
        (LONG.rename(columns={"model": "Verfahren"})[:-30], "--model-column Verfahren"),
        (pd.concat([claims.assign(model="a"), claims[20:].assign(model="b")]), "--model-column model"),
        (pd.concat([SALES.assign(p=0.1), SALES.assign(p=0.9)]), "--level-column p"),
    ]:
        with pytest.raises(InputError, match=option):
            loaded(table)
    with pytest.raises(InputError, match="--level-column q"):
        loaded(pd.concat([LONG.assign(q=0.1), LONG.assign(q=0.9)]), model_column="model")
    assert loaded(LONG, ignore="model").rows.used == 240


@pytest.mark.parametrize("rows", [20, 200, 5000])
def test_a_column_that_is_only_called_model_changes_nothing(rng, rows):
    for _ in range(20):
        cars = counts(rng, rows).assign(model=np.tile(["Golf", "Polo"], rows // 2))
        assert loaded(cars, segments="model").rows.used == rows
    assert loaded(SALES.assign(model=np.tile(["Golf", "Polo"], 60))).rows.used == 120


def test_train_and_test_are_never_pooled():
    table = SALES.assign(stage=["train", "train", "Test"] * 40)
    assert_array_equal(loaded(table).data.actual, SALES.actual[2::3])
    assert loaded(table, where="stage=train").rows.used == 80
    assert loaded(SALES.assign(mode=["train", "bus"] * 60)).rows.used == 120
    for data, options in [(table, {"segments": "stage"}), (SALES.assign(is_train=[True, False] * 60), {})]:
        with pytest.raises(InputError, match="--split"):
            loaded(data, **options)


def test_filters():
    table = SALES.assign(year=np.repeat([2018.0, 2019, 2020, np.nan], 30), note=["x"] * 119 + [None])
    table["predicted"] = table.predicted.astype(str).mask(table.year == 2020, "no number")
    found = loaded(table, where=["year=2018", "Year=2019", "region!=NA", "region!=Ost"])
    expected = table[table.year.isin([2018, 2019]) & (table.region != "NA")]
    assert_array_equal(found.data.row_numbers, expected.index + 1)
    assert found.rows.excluded == {"left out by a filter": 120 - len(expected)} and "“Ost”" in found.warnings[0]
    assert loaded(table, where="note=").rows.used == 1
    for where, message in [("region=Nort", "Did you mean 'Nord'"), ("year", "COL=VALUE")]:
        with pytest.raises(InputError, match=message):
            loaded(table, where=where)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (["01", "02", "10"], [1, 2, 10]),
        (["7", "07", "007"], ["7", "07", "007"]),
        ([123456789012345.0, 2.0, 3.0], ["123456789012345", "2", "3"]),
        (["31/01/2024", "01/02/2024", "02/02/2024"], pd.date_range("2024-01-31", periods=3)),
        (pd.Categorical(["a ", "b", "é"]), ["a", "b", "e\u0301"]),
    ],
)
def test_keys_match_across_formats(ours, theirs):
    truth = pd.DataFrame({"its_key": theirs, "actual": [10, 20, 30]})[::-1]
    found = loaded({"key": ours, "predicted": [1, 2, 4]}, join=truth, on="key=its_key")
    assert found.data.actual.tolist() == [10, 20, 30]


def test_a_join_invents_and_loses_nothing():
    predictions, truth = SALES[["ref", "predicted"]], SALES[["ref", "actual"]][10:].sample(frac=1, random_state=0)
    found = loaded(predictions, join=[truth, SALES[["ref", "area"]][:100].set_index("ref")], on="ref", features="area")
    assert found.rows.excluded == {"no match in the joined table": 10}
    assert_array_equal(found.data.features["area"], [*SALES.area[10:100], *[np.nan] * 20])
    vintages = pd.concat([truth.assign(release="first", actual=0), truth.assign(release="final")])
    with pytest.raises(InputError, match=f"ref = '{truth.ref.iloc[0]}' is not unique"):
        loaded(predictions, join=vintages, on="ref")
    assert_array_equal(
        loaded(predictions, join=vintages, on="ref", where="release=final").data.actual, SALES.actual[10:]
    )
    with pytest.raises(InputError, match="Both tables have 'ref'"):
        loaded(predictions, join=truth)


def test_other_tables_are_recorded_by_hash_protected_and_verified(cli, tmp_path):
    nixtla().drop(columns="y").to_csv(tmp_path / "f.csv", index=False)
    nixtla()[["unique_id", "ds", "y"]].drop_duplicates().to_json(
        tmp_path / "truth.json", orient="records", date_format="iso"
    )
    (tmp_path / "past.csv").write_text("unique_id,ds,y\n01,2023-12-23,4\n01,2023-12-30,6\n")
    (tmp_path / "r.toml").write_text('data = "f.csv"\njoin = "truth.json"\nhistory = "past.csv"\n')
    assert "replace or alter the input" in cli("run", "--config", "r.toml", "-o", "truth.json").stderr
    assert cli("run", "--config", "r.toml", "-o", "r.html", "-o", "r.json").exit_code == 0
    recorded = (tmp_path / "r.json").read_text(encoding="utf-8")
    assert "truth.json" not in recorded and len(json.loads(recorded)["provenance"]["settings"]["join"][0]) == 64
    command = ["verify", "r.html", "--data", "f.csv", "--join", "truth.json"]
    assert cli(*command, "--history", "past.csv").exit_code == 0
    assert "--history" in cli(*command).output
    (tmp_path / "past.csv").write_text("unique_id,ds,y\n01,2023-12-23,5\n01,2023-12-30,6\n")
    assert cli(*command, "--history", "past.csv").exit_code == 1


@pytest.mark.parametrize("table", [tidymodels(2), SALES.assign(part=["train", "test"] * 60)])
def test_what_was_inferred_verifies(tmp_path, table):
    regreport.evaluate(table, all_features=True).save(tmp_path / "r.html")
    assert regreport.verify(tmp_path / "r.html", table).ok


def test_missing_roles_end_with_a_command_that_runs(cli, tmp_path):
    SALES.rename(columns={"actual": "sale price", "predicted": "estimate"}).to_csv(tmp_path / "my sales.csv")
    command = shlex.split(cli("run", "my sales.csv", "--segment", "region").stderr.partition("run: regreport ")[2])
    assert command[2:] == ["--segment", "region", "--actual", "COL", "--predicted", "estimate"]
    done = cli(*[word.replace("COL", "sale price") for word in command], "-o", "a.json")
    assert done.exit_code == 0 and "--all-features" in done.output


def test_further_names_yield_to_the_usual_ones():
    assert loaded({"y": [1, 2], "fcst": [2, 4]}).settings.actual == "y"
    assert loaded({"y": [1, 2], "obs": [3, 4], "fcst": [2, 4], "pred": [1, 5]}).data.actual.tolist() == [3, 4]


def test_intervals_from_options_pairs_and_matrices(cli, tmp_path):
    table = SALES.assign(lo=SALES.predicted - 1, hi=np.inf)
    for ends in (["lo", "hi"], (table.lo, table.hi), table[["lo", "hi"]].to_numpy()):
        (forecast,) = loaded(table, intervals={0.9: ends}).data.forecasts
        assert_array_equal(forecast.intervals[0.9], [table.lo, table.hi])
    table.assign(hi=table.lo + 2).to_csv(tmp_path / "a.csv")
    assert cli("run", "a.csv", "--interval", "predicted:0.9=lo,hi", "-o", "a.json").exit_code == 0
    assert "two columns" in cli("run", "a.csv", "--interval", "0.9=lo").stderr
