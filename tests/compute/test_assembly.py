"""How a result is put together: which metrics go where, and the notes beside them."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

import regreport
from regreport.compute.plan import private_metrics
from regreport.schema.checks import ROUNDED, SAMPLED, WITHHELD
from regreport.settings.declared import Settings

PREDICTED = np.arange(100.0, 160)
NOISE = np.tile([1.0, -1, -2, 2], 15)


def result_with(errors=NOISE, predicted=PREDICTED, **options):
    return regreport.evaluate(actual=predicted + errors, predicted=predicted, scale="absolute", **options).result


def model_with(*given, **options):
    return result_with(*given, **options).models["predicted"]


@pytest.mark.parametrize(
    ("errors", "note"),
    [
        (NOISE + 3, "The model under-predicts on average."),
        (NOISE - 3, "The model over-predicts on average."),
        (NOISE - 0.1, "The model over-predicts on average, though within noise."),
        (NOISE, None),
        (NOISE - 1e-13, None),
    ],
)
def test_a_bias_beyond_round_off_has_its_direction_in_words(errors, note):
    assert model_with(errors).metrics["bias"].note == note


def test_gross_errors_are_counted_and_the_metrics_are_given_without_them_too():
    model = model_with(np.append(NOISE[:-1] + 3, 900))
    assert model.gross_rows == 1 and [miss.gross for miss in model.largest_misses[:2]] == [True, False]
    assert model.without_gross["bias"].value == approx(NOISE[:-1].mean() + 3)
    assert "leave out 1 gross error." in next(check.summary for check in model.checks if check.kind == "bias")
    assert model_with().without_gross == {}


def test_aggregate_only_sets_other_rows_aside_with_a_gross_error_and_says_how_many():
    model = model_with(np.append(NOISE[:-1] + 3, 900), aggregate_only=True)
    assert "1 gross error, and 10 other rows" in next(check.summary for check in model.checks if check.kind == "bias")


@pytest.mark.parametrize("lowest", [100, -30])
def test_a_log_target_is_suspected_only_if_every_actual_is_positive(lowest):
    checks = model_with(NOISE + 9, PREDICTED - 100 + lowest).checks
    assert ("log target" in next(check.advice for check in checks if check.kind == "bias")) == (lowest > 0)


def test_where_noise_dwarfs_the_mean_a_pattern_is_ruled_out_as_a_share_of_that_mean(rng):
    predicted = rng.uniform(1, 1.1, 2000)
    errors = predicted * rng.exponential(size=2000) - predicted
    slope = next(check for check in model_with(errors, predicted).checks if check.kind == "slope")
    share = errors.std() * slope.effect_high**0.5 / (predicted + errors).mean()
    assert f"exceeds {share:.1%} of the mean actual" in slope.summary


def test_levels_are_judged_from_twenty_rows_and_flagged_if_their_check_finds_them_off():
    town, fold = np.repeat(list("abc"), [19, 20, 21]), np.arange(60) // 2 % 2
    model = model_with(NOISE + 9 * (town == "c"), np.tile([100.0, 101, 102], 20), segments={"town": town}, fold=fold)
    assert [(level.rows, level.judged, level.flagged) for level in model.segments["town"]] == [
        (19, False, False), (20, True, False), (21, True, True),
    ]  # fmt: skip
    assert model.level_counts == {"town": 3, "fold": 2} and list(model.control_charts) == ["town"]
    assert [level.rows for level in model.segments["fold"]] == [30, 30]


def test_a_level_has_the_usual_metrics_and_those_that_a_rule_needs():
    options = {"segments": {"town": np.arange(60) // 30}}
    options["intervals"] = {level / 10: [PREDICTED - level, PREDICTED + level] for level in range(1, 10)}
    usual, asked = (
        model_with(require=rules, **options).segments["town"][0].metrics.keys()
        for rules in ([], ["coverage_30 >= 5 for each town"])
    )
    assert asked - usual == {"coverage_30"} and {"mae", "coverage_90"} <= usual


@pytest.mark.parametrize("private", [True, False])
def test_aggregate_only_withholds_a_level_that_one_row_dominates_and_so_every_levels_totals(private):
    options = {
        "weight": np.append(np.ones(59), 30),
        "segments": {"town": np.arange(60) // 40},
        "metric_sets": "insurance",
    }
    light, heavy = model_with(aggregate_only=private, **options).segments["town"]
    assert light.metrics["mae"].value == approx(1.5)
    assert (heavy.metrics["mae"].note == WITHHELD, light.totals is None) == (private, private)


def test_the_mean_as_a_model_has_no_bias_and_explains_nothing(rng):
    weight, actual = rng.lognormal(size=60), PREDICTED + NOISE
    scores, mean = result_with(weight=weight).mean_baseline, np.average(actual, weights=weight)
    assert scores["mae"].value == approx(np.average(np.abs(actual - mean), weights=weight))
    assert (scores["bias"].value, scores["r2"].value, scores["mae"].low) == (0, 0, None)
    assert regreport.evaluate(actual=[2, 2], predicted=[1, 4]).result.mean_baseline["r2"].value is None


def test_each_sample_has_its_own_metrics_and_the_held_out_one_the_headlines():
    part = np.repeat(["train", "test"], [40, 20])
    result = result_with(NOISE * np.where(part == "test", 3, 1), split=part)
    model = result.models["predicted"]
    assert {sample.label: sample.metrics["mae"].value for sample in model.samples} == approx(
        {"train": 1.5, "test": 4.5}
    )
    assert result.scope.sample == "test" and model.metrics["mae"].high == approx(
        4.5 * np.exp(stats.t.isf(0.025, 19) * stats.sem(np.abs(3 * NOISE[:20])) / 4.5)
    )


@pytest.mark.parametrize(
    ("options", "note"),
    [
        ({}, None),
        ({"weight": np.arange(1, 61)}, "Rows are weighted by weight"),
        ({"exposure": np.arange(1, 61)}, "are divided by exposure"),
        ({"log_target": "e", "predicted": PREDICTED / 100, "errors": NOISE / 100}, "given as natural logarithms"),
        ({"cluster": np.arange(60) // 5}, "allow for 12 clusters of cluster."),
        ({"time": np.arange(60) % 7}, "With only 7 distinct values of time"),
        ({"time": np.arange(60) % 8}, "shared by a period of time"),
        ({"features": {"x": np.append(np.arange(57), [np.nan] * 3)}}, "x is missing in 3 rows,"),
    ],
)
def test_each_way_of_treating_the_rows_has_one_note(options, note):
    assert [note in text for text in result_with(**options).scope.notes] == ([True] if note else [])


def test_a_few_series_are_said_to_be_taken_as_given():
    table = pd.DataFrame(
        {"actual": PREDICTED + NOISE, "predicted": PREDICTED, "shop": np.arange(60) % 3, "t": np.arange(60) // 3}
    )
    notes = regreport.evaluate(
        table.assign(cutoff=table.t - 1), series="shop", time="t", cutoff="cutoff"
    ).result.scope.notes
    assert any(text.startswith("The 3 levels of shop are taken as given") for text in notes)


def test_a_result_describes_the_metrics_and_the_methods_that_it_holds_and_no_others():
    result = result_with()
    model = result.models["predicted"]
    assert result.metrics.keys() == model.metrics.keys() and (result.loss, model.aim, model.totals) == (
        None,
        None,
        None,
    )
    assert {method.kind for method in result.methods} == {check.kind for check in model.checks}
    assert sum(model.tally.values()) == len(model.checks)


@pytest.mark.parametrize("private", [True, False])
def test_aggregate_only_rounds_a_median_and_no_difference_of_means(rng, private):
    predicted = {name: PREDICTED + rng.normal(size=60) for name in "ab"}
    result = regreport.evaluate(actual=PREDICTED, predicted=predicted, aggregate_only=private).result
    a, b = (model.metrics for model in result.models.values())
    assert result.comparisons[0].difference == approx(a["mae"].value - b["mae"].value, rel=1e-9)
    assert (a["median_ae"].note == ROUNDED) == private


def test_a_metric_is_private_if_it_may_be_one_rows_value_or_rest_on_a_few():
    private = private_metrics(Settings())
    assert {"median_ae", "max_error", "mape_nonzero"} <= set(private) and not {"mae", "rmse"} & set(private)


def test_what_comes_from_a_sample_of_large_data_says_so(rng, tmp_path):
    table = pd.DataFrame({"predicted": rng.uniform(50, 60, 12_000), "day": np.arange(12_000) % 12})
    table = table.assign(actual=table.predicted + rng.normal(size=12_000), shop=np.arange(12_000) // 100)
    table.to_parquet(tmp_path / "a.parquet")
    result = regreport.evaluate(tmp_path / "a.parquet", time="day", cluster="shop", memory_rows=10_000).result
    model, means = result.models["predicted"], (table.actual - table.predicted).groupby(table.day).mean()
    assert [metrics["mae"].note for metrics in (model.metrics, model.periods[0].metrics)] == [None, SAMPLED]
    assert model.metrics["median_ae"].note == SAMPLED and "allow for the clusters of shop." in " ".join(
        result.scope.notes
    )
    assert model.tests["durbin_watson"].statistic == approx((means.diff() ** 2).sum() / (means**2).sum())
    assert result.scope.sampled_rows < 12_000 and model.rows_to_settle is None


@pytest.mark.parametrize(("bias", "unpredicted", "told"), [(0, 0, True), (3, 0, False), (0, 20, False)])
def test_a_model_is_told_how_many_rows_would_settle_it_only_if_more_rows_could(bias, unpredicted, told):
    predicted = np.where(np.arange(60) < unpredicted, np.nan, PREDICTED)
    model = regreport.evaluate(actual=PREDICTED + NOISE + bias, predicted=predicted).result.models["predicted"]
    assert (model.outcome, bool(model.rows_to_settle)) == ("problems" if bias else "unproven", told)


@pytest.mark.parametrize(("models", "whose"), [("a", [""]), ("ab", [" of a", " of b"])])
def test_a_search_for_pockets_among_only_some_of_the_columns_is_noted(rng, models, whose):
    options = {"predicted": dict.fromkeys(models, np.arange(120)), "features": rng.normal(size=(120, 24))}
    notes = regreport.evaluate(actual=np.arange(120) + rng.normal(size=120), **options).result.scope.notes
    assert [text.partition(" were")[0] for text in notes] == [f"Pockets in the errors{name}" for name in whose]
