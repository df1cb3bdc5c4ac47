"""The output of forecast hubs, Nixtla, tidymodels and scoringutils, as those tools mean it."""

import ast
import shlex

import numpy as np
import pandas as pd
import pytest
from helpers import loaded
from numpy.testing import assert_allclose, assert_array_equal
from test_layouts import by_name, nixtla, quantile_rows, tidymodels, weekly

from regreport import InputError

WEEKS = pd.date_range("2024-01-06", periods=30, freq="7D")
TRUTH = pd.DataFrame(
    [(place, target, week, size + 10.0 * i + w) for i, place in enumerate(["01", "02"]) for w, week in enumerate(WEEKS)
     for target, size in (("hosp", 500), ("deaths", 20))],
    columns=["location", "target", "date", "observation"],
)  # fmt: skip


def hub(targets=("hosp",), horizons=range(-1, 3)):
    keys = [["01", "02"], targets, WEEKS[10:25:4], horizons, [0.25, 0.5, 0.75]]
    names = ["location", "target", "reference_date", "horizon", "output_type_id"]
    table = pd.MultiIndex.from_product(keys, names=names).to_frame(index=False)
    due = table.reference_date + pd.to_timedelta(7 * table.horizon, "D")
    return table.assign(target_end_date=due, output_type="quantile", value=500 + table.output_type_id)


def oracle():
    values = TRUTH.rename(columns={"date": "target_end_date", "observation": "oracle_value"})
    kinds = [{"output_type": "quantile"}, {"output_type": "mean"}]
    kinds += [{"output_type": "pmf", "output_type_id": label, "oracle_value": 0.0} for label in ("low", "high")]
    return pd.concat([values.assign(**kind) for kind in kinds])


def revised():
    return pd.concat([TRUTH.assign(as_of="2024-09-01"), TRUTH[40:].assign(as_of="2024-08-01", observation=1.0)])


@pytest.mark.parametrize("truth", [TRUTH, oracle(), revised()], ids=["time-series", "oracle-output", "versions"])
@pytest.mark.parametrize("where", [None, "horizon=2"])
def test_a_hubs_tables_of_actuals(truth, where):
    found = loaded(hub(), join=truth, history=truth, where=where)
    rows = hub().iloc[found.data.row_numbers - 1]
    assert set(rows.horizon) == ({2} if where else {0, 1, 2})
    assert_array_equal(found.data.actual, 500 + 10 * (rows.location == "02") + WEEKS.get_indexer(rows.target_end_date))
    # The week of the reference date is not yet known, and the actual rises by 1 a week.
    assert_array_equal(found.data.backtest.horizon, rows.horizon + 1)
    assert_array_equal(found.data.backtest.naive, found.data.actual - rows.horizon - 1)


def test_each_target_gets_its_own_actuals_or_the_run_stops():
    both = hub(["hosp", "deaths"])
    assert (loaded(both, join=oracle(), history=TRUTH).data.actual < 100).mean() == 0.5
    one = TRUTH[TRUTH.target == "hosp"].drop(columns="target")
    older = both.assign(target=both.horizon.astype(str) + " wk ahead " + both.target).query("horizon >= 0")
    for table in (both, older):
        with pytest.raises(InputError, match="same actuals") as caught:
            loaded(table, join=one)
        where = ast.literal_eval(str(caught.value).rpartition("where=")[2][:-1])
        assert loaded(table, join=one, history=one, where=where).rows.used == 24


def test_models_that_cover_different_cases_end_in_a_command_that_works(cli, tmp_path):
    cases, deaths = weekly().assign(target_type="Cases"), weekly().assign(target_type="Deaths")[2:]
    parts = [quantile_rows(pd.concat([cases, deaths])).assign(model=name) for name in ("a", "b")]
    pd.concat([*parts, quantile_rows(deaths).assign(model="deaths only")]).to_csv(tmp_path / "a.csv", index=False)
    command = shlex.split(cli("run", "a.csv", "--where", "location!=US").stderr.rpartition("regreport ")[2])
    assert command[2:] == ["--where", "location!=US", "--where", "model!=deaths only"]
    assert cli(*command, "-o", "a.json").exit_code == 0


def test_a_tuned_workflow_set():
    table = pd.concat([tidymodels().assign(wflow_id="lasso"), tidymodels()[:120].assign(wflow_id="tree")])
    found = loaded(table)
    assert list(by_name(found)) == ["lasso / Model1", "lasso / Model2", "tree / Model1"]
    assert_allclose(by_name(found)["lasso / Model2"].centre - found.data.actual, np.full(120, 2))
    assert len(loaded(table, where="wflow_id=lasso").data.forecasts) == 2


@pytest.mark.parametrize("horizons", [[], [1], [1, 2]])
@pytest.mark.parametrize("folds", [0, 2])
def test_mlforecasts_fitted_values(horizons, folds):
    table = TRUTH.query("target == 'hosp'").drop(columns="target").set_axis(["unique_id", "ds", "y"], axis=1)
    table = table.assign(LGBM=table.y + 0.5)
    for name, values in (("h", horizons), ("fold", range(folds))):
        table = pd.concat([table.assign(**{name: value}) for value in values] or [table])
    found = loaded(table)
    assert (list(by_name(found)), found.rows.used) == (["LGBM"], len(table))
    assert ("fitted values" in " ".join(found.reading)) == bool(horizons or folds)
    steps = table.h if horizons else 1
    assert np.nanmax(np.abs(found.data.actual - steps - found.data.backtest.naive)) == 0


@pytest.mark.parametrize(
    ("columns", "quantiles"),
    [
        (["A", "A-median", "A-lo-80", "A-hi-80"], {"A": [0.1, 0.5, 0.9]}),
        (["A", "A-q-10", "A-q-50", "A-q-90"], {"A": [0.1, 0.5, 0.9]}),
        (["A", "B_ql0.1", "B_ql0.5", "B_ql0.9"], {"A": [], "B": [0.1, 0.5, 0.9]}),
        (["A", "A-loc", "A-scale", "A-df", "A-sample-0", "A-sample-1", "A-tuned"], {"A": [], "A-tuned": []}),
        (["ETS", "Forecast", "ARIMA"], {"ETS": [], "Forecast": [], "ARIMA": []}),
    ],
)
def test_nixtlas_columns(columns, quantiles):
    table = nixtla().iloc[:, :4]
    found = loaded(table.assign(**{name: table.y + i for i, name in enumerate(columns, 1)}))
    assert {name: list(forecast.quantiles) for name, forecast in by_name(found).items()} == quantiles


def test_a_feature_beside_a_forecast_is_no_model():
    table = nixtla().iloc[:, :4].assign(forecast=lambda t: t.y + 1, price=5000.0)
    assert list(by_name(loaded(table))) == ["forecast"]
    with pytest.raises(InputError, match="'forecast' and 'ETS' could all hold predictions"):
        loaded(table.drop(columns="cutoff").drop_duplicates(["unique_id", "ds"]).assign(ETS=lambda t: t.y - 1))


@pytest.mark.parametrize(
    ("columns", "call"),
    [
        (["Qobs", "Qsim", "rain"], "actual='Qobs', predicted='Qsim'"),
        (["mpg", "weight", "prediction_label"], "actual='COL', predicted='prediction_label'"),
        (["measured_a", "measured_b", "pred_error", "n_obs"], "actual='COL', predicted='COL'"),
        (["obs", "member_1", "member_2"], "(data, predicted='COL'"),
    ],
)
def test_a_column_is_suggested_only_by_its_name(rng, columns, call):
    with pytest.raises(InputError) as caught:
        loaded(pd.DataFrame(rng.normal(size=(30, len(columns))), columns=columns))
    assert str(caught.value).endswith(call + ")")
