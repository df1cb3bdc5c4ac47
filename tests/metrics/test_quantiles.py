import numpy as np
import pytest
from helpers import check, findings, model_of, problems, values, visible_text
from pytest import approx
from scipy import stats
from sklearn.metrics import mean_pinball_loss

import regreport


def normal_quantiles(centre, spread, levels=(0.05, 0.5, 0.95)):
    return {level: centre + spread * stats.norm.ppf(level) for level in levels}


def test_scores_agree_with_scikit_learn_and_the_interval_score(rng):
    centre, weight = rng.uniform(1, 9, (2, 300))
    actual = centre + rng.normal(size=300)
    quantiles = normal_quantiles(centre, 1, (0.1, 0.5, 0.9))
    model = model_of(name="q0.5", actual=actual, quantiles=quantiles, weight=weight)
    for score in model["quantiles"]:
        quantile = quantiles[score["level"]]
        assert score["pinball"] == approx(
            mean_pinball_loss(actual, quantile, alpha=score["level"], sample_weight=weight)
        )
        assert score["coverage"] == approx(np.average(actual <= quantile, weights=weight))
    low, high = quantiles[0.1], quantiles[0.9]
    interval_score = high - low + 10 * (np.maximum(low - actual, 0) + np.maximum(actual - high, 0))
    assert values(model, "wis") == approx(
        [np.average(abs(actual - centre) / 2 + 0.1 * interval_score, weights=weight) / 1.5]
    )
    (interval,) = model["intervals"]
    assert (interval["level"], interval["width"]) == approx((0.8, 2 * stats.norm.ppf(0.9)))


def test_crossing_is_reported_and_never_sorted():
    model = model_of(name="quantiles", actual=[4, 2], quantiles={0.1: [5, 1], 0.9: [4, 3]})
    assert check(model, "crossing")["status"] == "problem" and "1 of 2 rows" in check(model, "crossing")["summary"]
    assert model["quantiles"][0]["pinball"] == approx((0.9 + 0.1) / 2)
    assert list(model["metrics"]) == ["wis", "coverage_80", "width_80", "interval_score_80"]


def test_a_right_median_of_skewed_noise_raises_no_alarm(rng):
    centre = rng.uniform(10, 50, 3000)
    quantiles = {level: centre * stats.lognorm.ppf(level, 0.8) for level in (0.1, 0.5, 0.9)}
    actual = centre * rng.lognormal(0, 0.8, 3000)
    assert ("bias", None) in problems(model_of(actual=actual, predicted=centre))
    assert set(problems(model_of(name="q0.5", actual=actual, quantiles=quantiles))) <= {("outliers", None)}
    assert check(model_of(name="q0.5", actual=actual * 1.3, quantiles=quantiles), "bias")["status"] == "problem"


def test_right_quantiles_of_counts_raise_no_alarm(rng):
    rate = rng.uniform(0.5, 4, 3000)
    quantiles = {level: stats.poisson.ppf(level, rate) for level in (0.1, 0.5, 0.9)}
    assert problems(model_of(name="q0.5", actual=rng.poisson(rate), quantiles=quantiles)) == []


def test_intervals_too_narrow_everywhere_are_one_finding(rng):
    centre = rng.uniform(0, 20, 2000)
    model = model_of(
        actual=centre + rng.normal(size=2000),
        predicted=centre,
        quantiles=normal_quantiles(centre, 0.6),
        segments=rng.choice(list("abc"), 2000),
    )
    assert findings(model) == [("coverage", None)]
    assert model["checks"][0]["title"] == "The 90% interval holds too few actuals"


@pytest.mark.parametrize("on", ["predicted", "segment"])
def test_coverage_that_is_right_overall_can_fail_locally(rng, on):
    centre, segment = rng.uniform(0, 20, 3000), rng.choice(["calm", "wild"], 3000)
    noise = rng.normal(0, np.where(centre > 10 if on == "predicted" else segment == "wild", 2, 0.5))
    quantiles = {level: centre + np.quantile(noise, level) for level in (0.05, 0.95)}
    model = model_of(actual=centre + noise, predicted=centre, quantiles=quantiles, segments=segment)
    assert findings(model) == [("coverage", on)] and check(model, "coverage")["status"] == "pass"


def test_models_with_the_same_levels_are_compared_on_wis(rng):
    centre = rng.uniform(0, 20, 500)
    quantiles = {name: normal_quantiles(centre, spread, (0.1, 0.9)) for name, spread in (("sharp", 1), ("vague", 3))}
    quantiles["other"] = normal_quantiles(centre, 1, (0.2, 0.8))
    report = regreport.evaluate(actual=centre + rng.normal(size=500), quantiles=quantiles)
    assert [(c.metric, c.a, c.b, c.better) for c in report.result.comparisons] == [("wis", "sharp", "vague", "sharp")]
    assert "On WIS, sharp is better than vague" in visible_text(report.to_html())


def test_ranges_follow_the_spread_and_are_checked_on_other_rows(rng):
    predicted = rng.uniform(10, 100, 20_000)
    ranges = model_of(actual=predicted * (1 + rng.normal(0, 0.1, 20_000)), predicted=predicted)["ranges"]
    (fitted,) = {band["fitted_rows"] for band in ranges}  # one half sets the range of every band
    assert fitted + sum(band["checked_rows"] for band in ranges) == 20_000
    for band in ranges:
        assert (-band["low"], band["high"]) == approx([0.1645 * band["near"]] * 2, rel=0.12)
        assert band["coverage"]["value"] == approx(0.9, abs=0.03)


def test_right_quantiles_in_few_clusters_raise_no_alarm(rng):
    cluster, centre = np.repeat(np.arange(15), 60), rng.uniform(0, 20, 900)
    quantiles = normal_quantiles(centre, 2**0.5, (0.1, 0.9))
    actuals = [centre + rng.normal(size=15)[cluster] + rng.normal(size=900) for _ in range(60)]
    models = [model_of(name="quantiles", actual=actual, quantiles=quantiles, cluster=cluster) for actual in actuals]
    assert sum(bool(problems(model)) for model in models) <= 2


def test_rules_can_name_the_metrics_of_any_interval(rng):
    centre, group = rng.uniform(0, 20, 2000), rng.choice(["calm", "wild"], 2000)
    actual = centre + rng.normal(0, np.where(group == "wild", 2, 0.5))
    rules = ["coverage_97.5 >= 80%", "coverage_97.5.low >= 80 for each segment", "width_97.5 <= 5", "width_50 <= 5"]
    report = regreport.evaluate(
        actual=actual, predicted=centre, intervals={0.975: [centre - 2, centre + 2]}, segments=group, require=rules
    )
    assert [rule.status for rule in report.result.requirements] == ["met", "failed", "met", "not assessable"]
    outside = np.maximum(abs(actual - centre) - 2, 0)
    found = values(report.to_dict()["models"]["predicted"], "coverage_97.5", "width_97.5", "interval_score_97.5")
    assert found == approx([100 * np.mean(outside == 0), 4, np.mean(4 + 80 * outside)])


def test_a_coverage_rule_written_as_a_share_is_refused():
    with pytest.raises(regreport.InputError, match="write 88%"):
        regreport.evaluate(actual=[1, 2], predicted=[1, 3], require=["coverage_90 >= 0.88"])


def test_models_can_be_set_against_each_other_on_an_interval_score(rng):
    centre = rng.uniform(0, 20, 500)
    quantiles = {name: normal_quantiles(centre, spread) for name, spread in (("sharp", 1), ("vague", 3))}
    rules = ["sharp: interval_score_90 better than vague", "vague: interval_score_90 better than sharp"]
    report = regreport.evaluate(actual=centre + rng.normal(size=500), quantiles=quantiles, require=rules)
    assert [rule.status for rule in report.result.requirements] == ["met", "failed"]
