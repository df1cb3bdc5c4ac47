import numpy as np
import pandas as pd
import pytest
from helpers import check, model_of, values, visible_text
from intervals import false_winners
from pytest import approx
from scipy import stats

import regreport


def test_differences_are_paired_t_tests_with_one_correction(rng):
    actual = rng.normal(0, 5, 300)
    a, b = actual + rng.normal(0, 1, 300), actual + rng.normal(0, 1.2, 300)
    mae, rmse = regreport.evaluate(actual=actual, predicted={"a": a, "b": b}).to_dict()["comparisons"]
    paired = stats.ttest_rel(abs(actual - a), abs(actual - b))
    assert (mae["low"], mae["high"]) == approx(tuple(paired.confidence_interval(0.975)))
    assert (mae["p_unadjusted"], mae["p_value"]) == approx((paired.pvalue, 2 * paired.pvalue))
    assert rmse["difference"] == approx(np.mean((actual - a) ** 2) ** 0.5 - np.mean((actual - b) ** 2) ** 0.5)
    assert rmse["p_unadjusted"] == approx(stats.ttest_rel((actual - a) ** 2, (actual - b) ** 2).pvalue)


def test_the_rank_flip_is_explained(rng):
    actual = rng.normal(size=100)
    exact = actual + 10 * (np.arange(100) == 41)
    report = regreport.evaluate(actual=actual, predicted={"A": actual + rng.normal(0, 0.5, 100), "B": exact})
    mae, rmse, *_ = report.to_dict()["comparisons"]
    assert mae["better"] == "B" and rmse["difference"] < 0
    text = visible_text(report.to_html())
    assert "MAE prefers B and RMSE prefers A" in text
    assert "1 row where B misses by more" in text and "row 42" in text
    assert "trust RMSE and prefer A" in text


@pytest.mark.parametrize("rho", [0, 0.7])
def test_equal_models_rarely_get_a_winner(rho):
    assert false_winners(2, 150, 100, rho) <= 0.06


def test_identical_models_tie(rng):
    actual, predicted = rng.normal(size=(2, 50))
    result = regreport.evaluate(actual=actual, predicted={"a": predicted, "b": predicted * 0.1 / 0.1}).to_dict()
    assert [(c["better"], c["p_value"]) for c in result["comparisons"]] == [(None, 1), (None, 1)]


def test_clusters_take_a_false_win_away(rng):
    cluster, actual = np.repeat(np.arange(12), 100), rng.normal(0, 9, 1200)
    predicted = {name: actual + rng.normal(size=12)[cluster] for name in "ab"}
    naive, clustered = (
        regreport.evaluate(actual=actual, predicted=predicted, cluster=c).result.comparisons[0] for c in (None, cluster)
    )
    assert naive.better and not clustered.better


def test_models_share_their_rows_and_keep_their_own_feature_counts():
    table = pd.DataFrame({"actual": [1, 2, 3, 4, 6, 9], "a": [1, 2, 3, 4, 5, None], "b": [1, 2, 3, 4, 4, 4]})
    result = regreport.evaluate(table, predicted=["a", "b"], n_features={"a": 1, "b": 2}).to_dict()
    assert result["rows"] == {"read": 6, "used": 5, "excluded": {"missing prediction": 1}}
    assert [values(result["models"][name], "adjusted_r2")[0] for name in "ab"] == approx(
        [1 - 4 / 3 / 14.8, 1 - 8 / 14.8]
    )


def test_each_model_wins_its_own_segment(rng):
    segment, actual = rng.choice(["x", "y"], 1000), rng.normal(0, 9, 1000)
    predicted = {
        name: actual + rng.normal(0, np.where(segment == good, 1, 2)) for name, good in (("a", "x"), ("b", "y"))
    }
    wins = regreport.evaluate(actual=actual, predicted=predicted, segments=segment).result.ranking.wins
    assert {win.label: win.better for win in wins if win.on} == {"x": "a", "y": "b"}


def test_among_zeros_the_lower_prediction_wins_no_place(rng):
    right = rng.uniform(0.05, 0.3, 20_000)
    ranking = regreport.evaluate(actual=rng.poisson(right), predicted={"right": right, "low": right / 2}).result.ranking
    assert ranking.wins_on == "rmse" and {win.better for win in ranking.wins} - {None} == {"right"}
    assert ranking.disagreements[0].endswith("so trust RMSE.")


def test_a_grossly_biased_model_is_not_recommended(rng):
    mean = rng.uniform(500, 3000, 4000)
    predicted = {"mean": mean, "median": mean * np.exp(-0.6)}
    ranking = regreport.evaluate(actual=mean * rng.lognormal(-0.6, 1.2**0.5, 4000), predicted=predicted).result.ranking
    assert (ranking.leaders["mae"], ranking.choice) == ("median", "mean")
    assert "median is not recommended" in ranking.advice


def split_table(rng, labels=("train", "test"), noise=(0.3, 1)):
    predicted = rng.uniform(0, 20, 600)
    actual = predicted + rng.normal(0, np.repeat(noise, [400, 200]))
    return pd.DataFrame({"actual": actual, "predicted": predicted, "part": np.repeat(labels, [400, 200])})


def test_only_held_out_rows_make_the_headline(rng):
    table = split_table(rng, ("Train", "TEST"))
    report = regreport.evaluate(table, split="part")
    model = report.to_dict()["models"]["predicted"]
    assert model["metrics"] == model_of(table[400:])["metrics"]
    errors = (table.actual - table.predicted).abs()
    assert check(model, "overfit")["status"] == "caution"
    assert check(model, "overfit")["effect"] == approx(errors[400:].mean() / errors[:400].mean())
    assert {sample["label"]: sample["rows"] for sample in model["samples"]} == {"Train": 400, "TEST": 200}
    assert min(miss["row"] for miss in model["largest_misses"]) > 400
    assert "200 rows of the held-out sample “TEST”" in visible_text(report.to_html())


def test_no_gap_is_no_overfit(rng):
    assert check(model_of(split_table(rng, noise=(1, 0.9)), split="part"), "overfit")["status"] == "pass"


@pytest.mark.parametrize("labels", [(0, 1), ("calibration", "development"), ("2023", "2024")])
def test_other_labels_need_holdout(rng, labels):
    table = split_table(rng, labels)
    with pytest.raises(regreport.InputError, match="--holdout"):
        regreport.evaluate(table, split="part")
    assert regreport.evaluate(table, split="part", holdout=labels[1]).result.rows.used == 200
