"""--split, --exposure, --log-target and the insurance metrics give in parts what they give in memory."""

import numpy as np
import pandas as pd
import pytest
from helpers import check, loaded, problems, visible_text
from pytest import approx

import regreport
from regreport import InputError
from regreport.audit.verify.differences import in_results
from regreport.compute.plan import plan_for
from regreport.read.large import sampling
from regreport.schema.checks import SAMPLED
from regreport.stats.groups import Groups

ROWS = 40_000
SMALL = {"memory_rows": 10_000}
USUAL = {"actual": "actual", "predicted": ["new", "old"], "segments": "area", "scale": "counts", "date": "2026-01-01"}
CLAIMS = {"exposure": "years", "metric_sets": "insurance"}
EVERYTHING = USUAL | CLAIMS | {"split": "part", "features": "power", "id": "policy"}
# These rank the rows, but for the scaled MAE, whose scale is fitted to the sample.
OF_THE_SAMPLE = {"median_ae", "gini", "gini_normalised", "scaled_mae", "best_shift"}


@pytest.fixture(scope="module")
def book():
    """Claims that `new` foretells. The test rows come last, and a tiny third sample lies among the training rows."""
    rng = np.random.default_rng(7)
    years, power = rng.uniform(0.01, 1.3, ROWS).clip(max=1).round(3), rng.normal(size=ROWS).round(3)
    area = rng.choice(list("abcd"), ROWS)
    expected = (years * 0.4 * np.exp(0.6 * power + 0.4 * (area == "a"))).round(6)
    table = pd.DataFrame({"policy": [f"p{i}" for i in range(ROWS)], "area": area, "power": power, "years": years})
    table["actual"], table["new"] = rng.poisson(expected).astype(float), expected
    table["old"] = (expected * rng.lognormal(0, 0.4, ROWS)).round(6)
    table["part"] = np.where(table.index < 25_000, "train", "test")
    table.loc[9000:9011, "part"] = "validation"
    table.loc[[30_000, 30_001, 39_999], "area"] = "isle"
    table.loc[[5, 31_000, 31_001], ["years", "actual"]] = [[0, 0], [0, 0], [0, 2]]
    table.loc[[6, 32_000], "years"] = np.nan
    table.loc[[7, 33_000], "new"] = np.nan
    table.loc[34_000, "part"] = None
    table.loc[35_000, "part"] = "Test"
    return table


@pytest.fixture(scope="module")
def logs(book):
    """Amounts far from 1, so that careless sums of their logarithms would cancel."""
    noise = np.random.default_rng(8).normal(0, 0.3, ROWS)
    new, old = (np.log10(book[name]) + 9 for name in ("new", "old"))
    return book.assign(actual=(new + noise).fillna(9).round(5), new=new.round(5), old=old.round(5))


def write(folder, table, ending="parquet"):
    path = folder / f"data.{ending}"
    table.to_parquet(path, row_group_size=7000) if ending == "parquet" else table.to_csv(path, index=False)
    return path


@pytest.fixture(scope="module")
def path(book, tmp_path_factory):
    return write(tmp_path_factory.mktemp("book"), book)


@pytest.fixture(scope="module")
def in_parts(path):
    return regreport.evaluate(path, **EVERYTHING | SMALL)


@pytest.fixture(scope="module")
def in_memory(path):
    return regreport.evaluate(path, **EVERYTHING)


def of_all_rows(report):
    """The parts of a result that no sample has a say in."""

    def sums(metrics):
        return {name: metric for name, metric in metrics.items() if name not in OF_THE_SAMPLE}

    def table(levels):
        return [[level["label"], level["rows"], level["totals"], sums(level["metrics"])] for level in levels]

    result = report.to_dict()
    kept = {key: result[key] for key in ("rows", "loss")} | {
        key: result["scope"][key] for key in ("sample", "warnings")
    }
    kept["comparisons"] = [found for found in result["comparisons"] if found["metric"] not in OF_THE_SAMPLE]
    kept["mean_baseline"] = sums(result["mean_baseline"])
    for name, model in result["models"].items():
        kept[name] = {key: model[key] for key in ("totals", "on_logs", "quantiles", "intervals")} | {
            "metrics": sums(model["metrics"]),
            "samples": table(model["samples"]),
            "segments": {column: table(levels) for column, levels in model["segments"].items()},
            "misses": [miss | {"gross": None} for miss in model["largest_misses"]],
            "overfit": [found["effect"] for found in model["checks"] if found["kind"] == "overfit"],
        }
    return kept


def assert_alike(path, **options):
    whole, parts = (regreport.evaluate(path, **options | size) for size in ({}, SMALL))
    assert whole.result.scope.sampled_rows is None and parts.result.scope.sampled_rows
    assert in_results(of_all_rows(whole), of_all_rows(parts)) == []
    return whole, parts


def test_a_split_an_exposure_and_insurance_together(in_memory, in_parts):
    assert in_results(of_all_rows(in_memory), of_all_rows(in_parts)) == []
    assert in_parts.result.loss == "poisson_deviance" and len(in_parts.result.rows.excluded) == 6
    assert [level.label for level in in_parts.result.models["new"].samples] == ["test", "train", "validation"]


@pytest.mark.parametrize(
    ("data", "ending", "options"),
    [
        ("book", "csv", {"split": "part", "holdout": "train", "weight": "years"}),
        ("book", "csv", {"exposure": "years", "ignore": "part", "where": "area!=b"}),
        ("book", "parquet", {"metric_sets": "insurance", "ignore": "part", "tweedie_power": 1.2}),
        ("book", "parquet", CLAIMS | {"holdout": "validation", "aggregate_only": True}),
        ("book", "parquet", {"exposure": "years", "metrics": {"short": "max(residual, 0) * years"}, "loss": "short"}),
        ("logs", "csv", {"log_target": "10", "ignore": "part"}),
        ("logs", "parquet", CLAIMS | {"log_target": "e", "baseline": "old"}),
        ("logs", "parquet", {"log_target": "10", "predicted": "new", "sd": "years"}),
        ("logs", "parquet", {"log_target": "10", "predicted": [], "quantiles": {0.2: "old", 0.8: "new"}}),
    ],
)
def test_sums_are_those_in_memory(request, tmp_path, data, ending, options):
    assert_alike(write(tmp_path, request.getfixturevalue(data), ending), **USUAL | options)


def test_the_format_and_the_parts_change_nothing(book, in_parts, tmp_path):
    other = regreport.evaluate(write(tmp_path, book, "csv"), **EVERYTHING | SMALL).to_dict()
    assert other["provenance"]["values_sha256"] == in_parts.result.provenance.values_sha256
    assert in_results(in_parts.to_dict() | {"provenance": None}, other | {"provenance": None}) == []


def test_negative_amounts_leave_a_ratio_and_no_gini(book, tmp_path):
    table = book.assign(new=book.new - 0.1, actual=book.actual * 100)
    table.loc[table.index[table.area == "c"][:15], "actual"] = -1000
    table.loc[table.index[table.area == "b"][0], "actual"] = -1  # not among the lowest, which a sample holds
    _, parts = assert_alike(write(tmp_path, table), **USUAL | CLAIMS | {"ignore": "part", "predicted": "new"})
    undefined = [
        level.label for level in parts.result.models["new"].segments["area"] if level.metrics["gini"].value is None
    ]
    assert parts.result.loss == "rmse" and {"b", "c"} <= set(undefined) and "a" not in undefined


def test_clusters_are_summed_in_every_sample(book, tmp_path):
    path = write(tmp_path, book.assign(owner=book.index % 300))
    assert_alike(path, **USUAL | CLAIMS | {"predicted": "new", "cluster": "owner"})


def test_blocks_of_time_are_those_of_the_held_out_rows(tmp_path, rng):
    day = np.arange(ROWS) // 20
    table = pd.DataFrame({"predicted": rng.uniform(50, 150, ROWS), "t": day + 0.5})
    table["actual"] = table.predicted + rng.normal(size=2000)[day] + rng.normal(size=ROWS)
    path = write(tmp_path, table.assign(part=np.where(day < 1900, "train", "test")))
    bias = regreport.evaluate(path, time="t", **SMALL).result.models["predicted"].metrics["bias"]
    assert bias.high - bias.low == approx(2 * 1.96 * np.sqrt(1 / 100 + 1 / 2000), rel=0.3)


def test_what_ranks_the_rows_is_near_and_has_the_interval_of_its_sample(in_memory, in_parts):
    whole, parts = (report.result.models["new"] for report in (in_memory, in_parts))
    pairs = [(whole.metrics, parts.metrics), (whole.samples[1].metrics, parts.samples[1].metrics)]
    for (exact, sampled), name in zip(pairs, ("gini_normalised", "gini"), strict=True):
        assert sampled[name].note == SAMPLED and sampled[name].low < exact[name].value < sampled[name].high
        assert sampled[name].high - sampled[name].low > 2 * (exact[name].high - exact[name].low)


def test_gini_and_the_totals_of_bands_are_unbiased_though_the_sample_favours_extremes(book, tmp_path, monkeypatch):
    def estimates(seed, **size):
        monkeypatch.setattr(sampling, "_EVEN_DRAW", seed)
        found = loaded(path, actual="actual", predicted="new", segments="area", **CLAIMS | size)
        criteria = plan_for(found.settings, found.data).criteria
        rows = criteria.rows(found.data, found.data.forecasts[0], Groups.of(found.data.weight))
        (totals,) = rows.totals()
        return [criteria.metrics["gini"].score(rows).value[0], totals.exposure, totals.actual]

    table = book[:12_000].drop(columns=["part", "policy", "power", "old"])
    path = write(tmp_path, table.assign(area=np.where(table.new > 2, "risky", "usual")))
    drawn = np.array([estimates(seed, **SMALL) for seed in range(8)])
    errors = drawn.std(axis=0, ddof=1) / np.sqrt(len(drawn))
    assert (abs(drawn.mean(axis=0) - estimates(0)) < 3 * errors).all() and (errors < 0.03 * drawn[0]).all()


def test_a_rule_on_gini_is_not_decided_by_the_draw(path, in_parts):
    gini = in_parts.result.models["new"].metrics["gini"]
    limits = gini.low - 0.01, gini.value - 0.01, gini.value + 0.01, gini.high + 0.01
    rules = [*(f"new: gini >= {limit:.4f}" for limit in limits), "new: gini not worse than previous by 1%"]
    result = regreport.evaluate(
        path, require=rules, previous=in_parts, **EVERYTHING | SMALL | {"date": "2026-02-01"}
    ).result
    assert [rule.status for rule in result.requirements] == [
        "met", "not assessable", "not assessable", "failed", "not assessable"
    ]  # fmt: skip


def test_the_page_says_what_is_sampled_and_its_totals_are_of_all_rows(book, in_parts):
    text, sampled = visible_text(in_parts.to_html()), in_parts.result.scope.sampled_rows
    held_out = book[(book.part.str.lower() == "test") & (book.years > 0) & book.new.notna()]
    assert f"The actuals total {held_out.actual.sum():,.0f} " in text
    assert f"the median, Gini and normalised Gini use {sampled:,} sampled rows" in text.split("Contents")[0]
    assert "only. From sampled rows: Gini and normalised Gini." in text
    assert "equal exposure. The totals are estimates for all rows, from the sampled rows. Band Sampled rows" in text
    assert "the prediction with it. From the sampled rows." in text
    lift = in_parts.result.models["new"].lift
    assert sum(band.rows for band in lift) == sampled and {band.ratio.note for band in lift} == {SAMPLED}
    assert sum(band.totals.exposure for band in lift) == approx(held_out.years.sum(), rel=0.06)


def test_findings_say_which_of_their_figures_are_sampled(book, tmp_path):
    table = book.copy()
    table.loc[(table.part == "train") & (table.actual > 0), "new"] *= 3
    table.loc[table.area == "c", "new"] /= 2
    model = regreport.evaluate(write(tmp_path, table), **EVERYTHING | SMALL | {"predicted": "new"}).to_dict()["models"][
        "new"
    ]
    held_out, trained = (level["metrics"]["gini"]["value"] for level in model["samples"][:2])
    overfit = check(model, "overfit")["summary"]
    assert f"Gini goes from {trained:.3f} to {held_out:.3f}." in overfit and "Gini from the sampled rows" in overfit
    assert " sampled rows), the ratio of actual to expected is" in check(model, "segment", "area")["summary"]


def test_verify_recomputes_and_sees_a_change_in_a_training_row(book, path, in_parts, tmp_path):
    in_parts.save(tmp_path / "report.html")
    assert regreport.verify(tmp_path / "report.html", path).exit_code == 0
    sampled = loaded(path, **EVERYTHING | SMALL).split.data.row_numbers - 1
    changed = book.copy()
    changed.loc[np.setdiff1d(np.arange(200, 300), sampled)[0], "old"] += 1e-9
    assert any("values used" in text for text in regreport.verify(tmp_path / "report.html", changed).differs)


def test_a_few_held_out_rows_at_the_end_are_found_unasked_and_all_kept(book, tmp_path):
    table = book.drop(columns="part").assign(stage=np.where(book.index < ROWS - 25, "train", "test"))
    whole, parts = assert_alike(write(tmp_path, table), **USUAL | CLAIMS | {"predicted": "new"})
    assert (parts.result.rows.used, parts.result.scope.sample) == (25, "test")
    exact, own = (report.result.models["new"].metrics["gini"] for report in (whole, parts))
    assert (own.value, own.note) == (approx(exact.value), None)


def test_two_held_out_rows_are_not_pooled_with_the_training_rows(book, tmp_path):
    table = book[["actual", "new"]].assign(stage=np.where(book.index < ROWS - 2, "train", "test"))
    found = loaded(write(tmp_path, table), predicted="new", **SMALL)
    assert (found.settings.split, found.data.row_numbers.tolist()) == ("stage", [ROWS - 1, ROWS])
    found = loaded(write(tmp_path, table), predicted="new", holdout="train", aggregate_only=True, **SMALL)
    assert found.split.samples.names == ["test", "train"]


def test_the_sample_holds_the_largest_totals_and_the_largest_rates(tmp_path, rng):
    table = pd.DataFrame({"years": rng.uniform(0.5, 1, 12_000), "predicted": rng.uniform(1, 2, 12_000)})
    table["actual"] = table.predicted + rng.uniform(-0.5, 0.5, 12_000)
    table.loc[6000:6004] = [[0.001, 1 + i / 9, 1 + i / 9] for i in range(5)]
    table.loc[7000:7004] = [[2, 4 + i / 9, 4 + i / 9] for i in range(5)]
    table.loc[8000:8029, "years"] = np.linspace(3, 4, 30)  # so that those are not the longest exposures
    sampled = loaded(write(tmp_path, table), exposure="years", **SMALL).data.row_numbers - 1
    assert {*range(6000, 6005), *range(7000, 7005)} <= set(sampled)


def test_a_flag_names_the_samples_past_a_repeated_header(book, tmp_path):
    table = book[:12_000][["actual", "new"]].assign(is_test=lambda t: t.index % 7 == 0)
    (tmp_path / "a.csv").write_text(table[:9000].to_csv(index=False) + table[9000:].to_csv(index=False))
    whole, parts = (loaded(tmp_path / "a.csv", predicted="new", split="is_test", **size) for size in ({}, SMALL))
    assert (parts.rows, parts.split.samples.names) == (whole.rows, ["False", "True"]) and parts.split.training == 0


def test_one_fraction_among_the_claims_makes_them_amounts(book, tmp_path):
    table = book.assign(actual=book.actual.where(book.index != 26_000, 0.5))
    options = USUAL | CLAIMS | SMALL | {"predicted": "new"}
    assert regreport.evaluate(write(tmp_path, table), **options).result.loss == "tweedie_deviance"


def test_a_gross_error_counts_by_its_own_exposure(book, tmp_path):
    table = book.drop(columns="part")
    table.loc[26_000, ["actual", "years"]] = 60, 1
    reports = assert_alike(write(tmp_path, table), **USUAL | CLAIMS | {"predicted": "new"})
    whole, parts = (report.to_dict()["models"]["new"] for report in reports)
    assert whole["gross_rows"] == parts["gross_rows"] == 1 and problems(parts) == problems(whole)


def test_a_code_that_many_rows_share_is_no_case_though_most_actuals_are_0(book, tmp_path):
    table = book.assign(agent_id=book.index % 50)
    assert loaded(write(tmp_path, table), actual="actual", predicted="new", **CLAIMS | SMALL).rows.read == ROWS


def with_cells(table, rows, **values):
    table = table.copy()
    table.loc[rows, list(values)] = list(values.values())
    return table


@pytest.mark.parametrize(
    ("spoil", "options", "message"),
    [
        (lambda t: with_cells(t, ROWS - 1, part="oot"), {}, "which of .*'oot'.* is held out"),
        (lambda t: with_cells(t, ROWS - 1, part="spare"), {"split": None}, "seems to tell training rows"),
        (lambda t: t, {"holdout": "tset"}, "no single sample is 'tset'"),
        (lambda t: t.assign(part=t.index // 1000), {}, "40 samples; the limit is 20"),
        (lambda t: with_cells(t, t.index >= 25_000, new=np.nan), {}, "'test' has no usable rows"),
        (lambda t: with_cells(t, 20, years=-1), {}, "row 21.* cannot be an exposure"),
        (lambda t: with_cells(t, 20_001, years=-1), {}, "row 20,002.* cannot be an exposure"),
        (lambda t: with_cells(t, 20, new=500), {"log_target": "e"}, "row 21.* too far from 0 to be a logarithm"),
        (lambda t: with_cells(t, 20_001, new=500), {"log_target": "e"}, "row 20,002.* too far from 0"),
        (lambda t: with_cells(t, [20_001, 20_002], actual=-9999), {}, "like a code for a missing value"),
        (lambda t: pd.concat([t, t]), {"id": "policy"}, "repeats an earlier row and its id"),
    ],
)
def test_what_is_in_doubt_stops_the_run(book, tmp_path, spoil, options, message):
    options = {"actual": "actual", "predicted": "new", "split": "part"} | CLAIMS | SMALL | options
    with pytest.raises(InputError, match=message):
        loaded(write(tmp_path, spoil(book)), **options)
