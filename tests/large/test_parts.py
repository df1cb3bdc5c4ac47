"""Data that is read part by part gives what it gives in memory, however it was cut."""

import msgspec
import numpy as np
import pandas as pd
import pytest
from helpers import check, model_of, problems, visible_text
from scipy.signal import lfilter

import regreport
from regreport import InputError
from regreport.audit.verify.differences import in_results
from regreport.read.large import over_time
from regreport.read.large.passes import add
from regreport.read.load import load
from regreport.settings.review import Review

ROWS = 12_000
SMALL = {"memory_rows": 10_000, "date": "2026-01-01"}
OPTIONS = {
    "actual": "y",
    "predicted": ["a", "b"],
    "weight": "w",
    "id": "key",
    "segments": "region",
    "features": "x",
    "intervals": {"a": {0.9: ["lo", "hi"]}},
    "scale": "absolute",
    "baseline": "b",
    "require": ["max_error <= 50 for each region", "a: rmse not worse than b by 5%", "median_ae <= 100"],
    "date": "2026-01-01",
}


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(5)
    x, shop = rng.normal(size=ROWS).round(4), rng.integers(0, 600, ROWS)
    truth = 1e6 + 10 * x  # far from 0, so that careless sums would cancel
    frame = pd.DataFrame(
        {
            "key": [f"k{i}" for i in range(ROWS)],
            "x": x,
            "shop": shop,
            "region": np.sort(rng.choice(["east", "north", "south"], ROWS)),
            "w": rng.uniform(0.5, 2, ROWS).round(2),
            "y": (truth + rng.normal(size=600)[shop] + rng.gamma(2, size=ROWS) - 2).round(3),
            "a": truth.round(3),
            "b": (truth + rng.normal(size=ROWS)).round(3),
        }
    )
    frame["lo"], frame["hi"] = frame.a - 3, frame.a + 3
    frame.loc[[4000, 4001, 11_500], "region"] = "isle"
    frame.loc[7777, "y"] += 500
    frame.loc[100:149, "y"] = np.nan
    frame.loc[9000, ["region", "a"]] = "lost", np.nan
    frame.loc[9001:9010, "w"] = 0
    return frame


@pytest.fixture(scope="module")
def parquet(table, tmp_path_factory):
    path = tmp_path_factory.mktemp("parts") / "data.parquet"
    table.to_parquet(path, row_group_size=2500)
    return path


@pytest.fixture(scope="module")
def in_parts(parquet):
    return regreport.evaluate(parquet, **OPTIONS | SMALL)


def of_all_rows(report):
    """The parts of a result that no sample has a say in."""
    result = report.to_dict()
    kept = {key: result[key] for key in ("rows", "comparisons", "mean_baseline")}
    kept["requirements"] = result["requirements"][:-2]
    for name, model in result["models"].items():
        levels = {
            segment: [(level["label"], level["rows"], level["metrics"]) for level in table]
            for segment, table in model["segments"].items()
        }
        kept[name] = {key: model[key] for key in ("metrics", "quantiles", "intervals", "largest_misses")} | levels
        del model["metrics"]["median_ae"]
        for metrics in (
            model["metrics"],
            *(level["metrics"] for table in model["segments"].values() for level in table),
        ):
            metrics.pop("best_shift", None)
    del kept["mean_baseline"]["median_ae"]
    return msgspec.json.decode(msgspec.json.encode(kept))


def differences(first, second):
    """Apart from how the data was stored."""
    first, second = first.to_dict(), second.to_dict()
    assert first["provenance"]["values_sha256"] == second["provenance"]["values_sha256"]
    return in_results(first | {"provenance": None}, second | {"provenance": None})


def loaded_in_parts(path, **options):
    return load(path, SMALL | options, Review({}), lambda step: None)


def write(tmp_path, frame, **options):
    frame.to_csv(tmp_path / "data.csv", index=False, **options)
    return tmp_path / "data.csv"


def simple(rows=ROWS):
    rng = np.random.default_rng(2)
    predicted = rng.uniform(50, 150, rows).round(2)
    return pd.DataFrame({"actual": (predicted + rng.normal(size=rows)).round(2), "predicted": predicted})


def test_sums_and_their_intervals_are_those_in_memory(parquet, in_parts):
    assert in_results(of_all_rows(regreport.evaluate(parquet, **OPTIONS)), of_all_rows(in_parts)) == []
    assert in_parts.result.models["a"].largest_misses[0].id == "k7777"
    assert any(check.kind == "outliers" and check.status == "problem" for check in in_parts.result.models["a"].checks)


def test_clusters_and_quantiles_are_summed_as_in_memory(parquet):
    options = {"actual": "y", "quantiles": {0.05: "lo", 0.5: "a", 0.95: "hi"}, "cluster": "shop", "segments": "region"}
    whole, parts = (regreport.evaluate(parquet, scale="absolute", **options | size) for size in ({}, SMALL))
    assert in_results(of_all_rows(whole), of_all_rows(parts)) == []


def test_nothing_depends_on_the_parts_or_the_format(table, in_parts, tmp_path):
    assert differences(in_parts, regreport.evaluate(write(tmp_path, table), **OPTIONS | SMALL)) == []


def test_the_report_says_what_is_sampled(in_parts):
    result, text = in_parts.result, visible_text(in_parts.to_html())
    sampled = result.scope.sampled_rows
    assert 1800 < sampled < 2500 and f"use {sampled:,} sampled rows" in text.split("Contents")[0]
    assert f"{sampled:,} rows" not in text and "the lines come from all rows" not in text
    assert result.models["a"].metrics["median_ae"].note == "From the sampled rows."
    assert result.requirements[-1].detail.endswith("From the sampled rows.")


def test_verify_recomputes_and_sees_a_change_outside_the_sample(table, parquet, in_parts, tmp_path):
    in_parts.save(tmp_path / "report.html")
    assert regreport.verify(tmp_path / "report.html", parquet).exit_code == 0
    sampled = loaded_in_parts(parquet, **OPTIONS).data.row_numbers - 1
    changed = table.copy()
    changed.loc[np.setdiff1d(np.arange(200, 300), sampled)[0], "x"] += 1  # a feature, which no sum has
    assert any("values used" in text for text in regreport.verify(tmp_path / "report.html", changed).differs)


def test_the_sample_keeps_clusters_whole_and_small_levels_in_full(table, tmp_path):
    table = table.assign(shop=np.arange(ROWS) % 6000).dropna()  # even two in one lot are few enough to keep whole
    data = loaded_in_parts(write(tmp_path, table), actual="y", predicted="a", cluster="shop", segments="region").data
    drawn = table.iloc[data.row_numbers - 1]
    even = drawn[data.full_data.evenly_drawn]
    assert len(even) == table.shop.isin(even.shop).sum() and (drawn.region == "isle").sum() == 3
    assert np.average(drawn.region == "isle", weights=data.weight) == pytest.approx(3 / len(table), rel=0.2)


def test_errors_that_persist_in_time_widen_the_interval(tmp_path):
    frame, day = simple(), np.arange(ROWS) // 60
    frame["actual"] += lfilter([0.5], [1, -0.7], np.random.default_rng(4).normal(size=200))[day]
    frame["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(day, "D")
    path = write(tmp_path, frame, date_format="%d/%m/%Y")  # many a part has no day beyond the 12th
    whole, parts = (regreport.evaluate(path, time="day", **size).result.models["predicted"] for size in ({}, SMALL))
    width = [model.metrics["bias"].high - model.metrics["bias"].low for model in (whole, parts)]
    assert width[1] == pytest.approx(width[0], rel=0.25) and width[1] > 3 * 4 * 1.23 / ROWS**0.5


def test_merged_clusters_give_about_the_same_interval(parquet, monkeypatch):
    monkeypatch.setattr("regreport.read.large.answers._MOST_CELLS", 150)
    options = {"actual": "y", "predicted": "a", "cluster": "shop"}
    whole, parts = (regreport.evaluate(parquet, **options | size).result.models["a"] for size in ({}, SMALL))
    width = [model.metrics["bias"].high - model.metrics["bias"].low for model in (whole, parts)]
    assert width[1] != width[0] and width[1] == pytest.approx(width[0], rel=0.2)


def test_text_is_read_alike_in_every_part(tmp_path):
    frame = simple().assign(place="Zurich", note="one\nand; two")
    frame.loc[:9000, ["actual", "predicted"]] = 1234.0, 1235.0  # 1.234 alone could be either
    frame.loc[11_900:, "place"] = "Zürich"
    for name in ("actual", "predicted"):
        frame[name] = [f"{v:_.2f}".removesuffix(".00").replace(".", ",").replace("_", ".") for v in frame[name]]
    text = frame[:6000].to_csv(index=False, sep=";") + "\n;;;\n" + frame[6000:].to_csv(index=False, sep=";")
    (tmp_path / "data.csv").write_bytes(f"Export\n{text}\n(12000 rows affected)\n".encode("cp1252"))
    whole, parts = (
        loaded_in_parts(tmp_path / "data.csv", segments="place", memory_rows=rows) for rows in (20_000_000, 10_000)
    )
    assert (parts.rows, parts.reading, parts.warnings) == (whole.rows, whole.reading, whole.warnings)
    assert parts.file_sha256 == whole.file_sha256 and parts.data.segments["place"].names == ["Zurich", "Zürich"]
    assert parts.data.full_data.mean_actual == pytest.approx(whole.data.actual.mean(), rel=1e-12)


def test_a_rare_filter_and_pooled_levels(tmp_path):
    frame = simple().assign(kind="usual", shop="large")
    frame.loc[5000:5039, "kind"] = "rare"
    frame.loc[5000:5011, "shop"] = list("abcdefghijkl")
    loaded = loaded_in_parts(
        write(tmp_path, frame), where=["kind=rare", "kind=none"], segments="shop", aggregate_only=True
    )
    assert (loaded.rows.used, loaded.rows.excluded) == (40, {"left out by a filter": ROWS - 40})
    assert loaded.warnings == ["No row has “none” in kind, which --where names."]
    assert loaded.data.segments["shop"].names == ["large", "(small levels, pooled)"]


def with_totals(frame, run):
    runs = [frame[start : start + run] for start in range(0, len(frame), run)]
    return pd.concat([piece for rows in runs for piece in (rows, rows.sum().round(2).to_frame().T)])


def with_cell(frame, rows, value):
    frame = frame.astype(object)
    frame.loc[rows, "actual"] = value
    return frame


@pytest.mark.parametrize(
    ("spoil", "options", "message"),
    [
        (lambda f: with_totals(f, ROWS), {}, "row 12,001 of the data sums up"),
        (lambda f: with_totals(f, ROWS)[::-1], {}, "row 1 of the data sums up"),
        (lambda f: with_totals(f, 3000), {}, "row 3,001 of the data sums up"),
        (lambda f: with_totals(f, 20), {}, "row 21 of the data sums up"),
        (lambda f: with_cell(f, 11_001, "12x"), {}, "line 11003: '12x' is not a number"),
        (lambda f: with_cell(f, [7001, 11_001], -9999), {}, "like a code for a missing value"),
        (lambda f: with_cell(f, f.index > 5000, None), {}, "most rows are unusable, 6,999 of 12,000"),
        (lambda f: pd.concat([f.assign(model="p"), f.assign(model="q")]), {}, "--model-column"),
        (lambda f: pd.concat([f, f]).reset_index(), {"id": "index"}, "repeats an earlier row and its id"),
        (lambda f: f, {"metric_sets": ["insurance", "valuation"]}, "and --metric-set valuation cannot run"),
        (lambda f: f, {"metric_sets": "valuation", "trim": 3}, "--metric-set valuation and --trim cannot run"),
        (lambda f: f, {"history": "past.csv"}, "--history cannot run"),
        (lambda f: pd.concat([f.round().assign(model=name) for name in "pq"]), {}, "--model-column"),
        (lambda f: pd.concat([f, f.assign(predicted=f.predicted + 1)]).reset_index(), {}, "'index' as --cluster"),
        (lambda f: f, {"memory_rows": 5}, "--memory-rows must be"),
    ],
)
def test_what_cannot_be_scored_in_parts_is_refused(tmp_path, spoil, options, message):
    with pytest.raises(InputError, match=message):
        loaded_in_parts(write(tmp_path, spoil(simple())), **options)


def test_progress_counts_rows(parquet):
    steps = []
    load(parquet, {"actual": "y", "predicted": "a"} | SMALL, Review({}), steps.append)
    assert "Reading: 2,500 of 12,000 rows" in steps and steps[-1] == "Adding up: 12,000 of 12,000 rows"


def test_results_add_up_item_by_item():
    assert add(({"a": 1}, [1], None), ({"a": 2, "b": 5}, [2], 3)) == ({"a": 3, "b": 5}, [1, 2], 3)


def both_ways(tmp_path, frame, **options):
    frame.to_parquet(tmp_path / "a.parquet", row_group_size=7000)
    return [model_of(tmp_path / "a.parquet", **options, **size) for size in ({}, {"memory_rows": 20_000})]


@pytest.mark.parametrize(("rows_a_period", "most_periods"), [(1, 2**18), (1, 9000), (40, 2**18)])
def test_errors_over_time_come_from_all_rows(tmp_path, monkeypatch, rng, rows_a_period, most_periods):
    monkeypatch.setattr(over_time, "_MOST_PERIODS", most_periods)
    monkeypatch.setattr(over_time, "_STRETCHES", 100)
    step = np.arange(48_000) // rows_a_period
    shared = lfilter([1], [1, -0.6], rng.normal(size=step.max() + 1))[step]
    frame = pd.DataFrame({"predicted": rng.uniform(50, 150, 48_000), "t": step + 0.5})
    frame["actual"] = frame.predicted + shared + (rows_a_period > 1) * 2 * rng.normal(size=48_000)
    whole, in_parts = both_ways(tmp_path, frame.sample(frac=1, random_state=0), time="t")
    first, second = (check(model, "autocorrelation", "t") for model in (whole, in_parts))
    assert first["status"] == second["status"] == "problem"
    assert second["effect"] == pytest.approx(first["effect"], abs=0.04)
    if most_periods > 48_000:
        assert in_parts["tests"]["durbin_watson"] == pytest.approx(whole["tests"]["durbin_watson"])


def test_a_few_long_series_keep_their_own_autocorrelation(tmp_path, rng):
    errors = lfilter([1], [1, -0.6], rng.normal(size=(12, 4000))).ravel()
    frame = pd.DataFrame({"predicted": rng.uniform(50, 150, 48_000), "t": np.tile(np.arange(4000.0), 12)})
    frame = frame.assign(actual=frame.predicted + errors, site=np.arange(48_000) // 4000)
    found = check(both_ways(tmp_path, frame, time="t", cluster="site")[1], "autocorrelation", "t")
    assert (found["status"], found["effect"]) == ("problem", pytest.approx(0.6, abs=0.06))


def test_the_extreme_rows_of_a_sample_count_for_no_more_than_they_are(tmp_path, rng):
    predicted = rng.normal(100, 20, 60_000)
    actual = np.abs(predicted + rng.normal(0, 5, 60_000))
    predicted[:15] = -1 - rng.random(15)
    whole, in_parts = both_ways(tmp_path, pd.DataFrame({"actual": actual, "predicted": predicted}))
    assert problems(in_parts) == problems(whole) == []
    assert "about 15 of 60,000 rows" in check(in_parts, "range")["summary"]


def test_unnamed_columns_are_screened_in_parts_too(tmp_path, rng):
    frame = pd.DataFrame({"predicted": rng.uniform(50, 150, 30_000), "x": rng.normal(size=30_000)})
    frame["actual"] = frame.predicted + frame.x + rng.normal(size=30_000)
    assert [check(model, "unexamined")["to_examine"] for model in both_ways(tmp_path, frame)] == [["x"], ["x"]]
