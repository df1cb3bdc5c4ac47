"""A ratio study decides the verdict."""

import numpy as np
import pytest
from domain_tables import STUDY, roll
from helpers import check, figures_of, findings, model_of, problems, values, visible_text
from pytest import approx

import regreport


@pytest.mark.parametrize(("sales", "rolls"), [(40, 25), (400, 10)])
def test_a_fair_roll_is_quiet(rng, sales, rolls):
    found = [problems(model_of(roll(rng, sales), segments="area", **STUDY)) for _ in range(rolls)]
    assert sum(map(bool, found)) <= 1


def test_a_large_fair_roll_is_clear_though_its_mean_errors_are_not_zero(rng):
    table = roll(rng, 10_000, level=0.93, spread=0.3)
    assert ("bias", None) in problems(model_of(table))
    model = model_of(table, **STUDY)
    assert model["outcome"] == "clear" and check(model, "bias")["status"] == "minor"
    assert not regreport.evaluate(table, fail_on="bias", **STUDY).passed


@pytest.mark.parametrize(("tilt", "who"), [(-0.15, "cheap"), (0.15, "dear")])
def test_a_tilt_leads_and_says_who_is_over_assessed(rng, tilt, who):
    report = regreport.evaluate(roll(rng, tilt=tilt, noise=0.06), **STUDY)
    model = report.to_dict()["models"]["predicted"]
    assert findings(model) == [("regressivity", None)]
    assert f"{who} properties are over-assessed" in report.verdict
    assert f"valued at {model['value_bands'][0]['ratio']['value']:.2f} times" in check(model, "regressivity")["summary"]


def test_a_wild_ratio_does_not_hide_regressivity(rng):
    table = roll(rng, tilt=-0.2)
    table.loc[0, ["actual", "predicted"]] = 5000, 3e6
    model = model_of(table, **STUDY)
    assert model["metrics"]["prb"]["high"] > -0.05 and check(model, "regressivity")["status"] == "problem"


def test_prd_raised_by_scatter_alone_is_a_caution(rng):
    table = roll(rng, 5000, noise=0.25, spread=1)
    assert check(model_of(table, **STUDY), "regressivity")["status"] == "caution"


@pytest.mark.parametrize(
    ("made", "kind", "title", "thresholds"),
    [
        ({"level": 0.8}, "ratio_level", "under-assessed", {"median_ratio_low": 0.75}),
        ({"level": 1.2}, "ratio_level", "over-assessed", {"median_ratio_high": 1.25}),
        ({"noise": 0.15}, "uniformity", "not uniform", {"cod_high": 20}),
        ({"noise": 0.02}, "uniformity", "closer to the prices", {"cod_low": 0}),
    ],
)
def test_the_ranges_are_thresholds(rng, made, kind, title, thresholds):
    table = roll(rng, **made)
    model = model_of(table, **STUDY)
    assert findings(model) == [(kind, None)] and title in check(model, kind)["title"]
    assert check(model_of(table, thresholds=thresholds, **STUDY), kind)["status"] == "pass"


def test_an_interval_across_an_end_proves_nothing(rng):
    table = roll(rng, 300)
    table["predicted"] *= 0.9 / (table.predicted / table.actual).median()
    model = model_of(table, **STUDY)
    assert (check(model, "ratio_level")["status"], model["outcome"]) == ("inconclusive", "unproven")


def test_a_level_stands_out_by_its_median_ratio(rng):
    table = roll(rng, 4000)
    table.loc[table.area == "b", "predicted"] *= 1.08
    table.loc[table.index[table.area == "d"][:100], "actual"] *= 1.6  # moves the mean, and hardly the median
    model = model_of(table, segments="area", **STUDY)
    assert [level["label"] for level in model["segments"]["area"] if level["flagged"]] == ["b"]
    ratio = (table.predicted / table.actual)[table.area == "b"].median()
    assert f"the median ratio is {ratio:.2f}" in check(model, "segment", "area")["summary"]


def test_leakage_is_called_sales_chasing(rng):
    table = roll(rng)
    table.loc[:300, "predicted"] = table.actual
    assert "sales chasing" in check(model_of(table, **STUDY), "leakage")["title"]


def test_models_are_compared_on_their_ratios_and_not_on_the_dearest_homes(rng):
    table = roll(rng, spread=1.2, noise=0.03)
    dear = table.actual > table.actual.quantile(0.8)
    off = rng.lognormal(0, 0.15, len(table))
    table = table.assign(most=table.predicted * np.where(dear, off, 1), few=table.predicted * np.where(dear, 1, off))
    result = regreport.evaluate(table, predicted=["most", "few"], **STUDY).result
    assert (result.ranking.leaders["mae"], result.ranking.choice, result.loss) == ("few", "most", "log_ratio_error")


def with_junk(rng):
    table = roll(rng, 600)
    table.loc[:19, "actual"] /= 10
    table.loc[20, "actual"] = 0
    return table


def test_trimming_is_counted_and_shown_beside_the_untrimmed_figures(rng, tmp_path):
    table = with_junk(rng)
    ratios = (table.predicted / table.actual)[table.actual > 0]
    low, high = np.quantile(ratios, [0.25, 0.75])
    kept = ratios[ratios.between(low - 1.5 * (high - low), high + 1.5 * (high - low))]
    report = regreport.evaluate(table, trim=1.5, segments="area", **STUDY)
    result = report.to_dict()
    model, trimmed = result["models"]["predicted"], len(ratios) - len(kept)
    assert result["rows"]["excluded"] == {"actual not above 0": 1, "extreme ratio, trimmed": trimmed}
    cods = [100 * (r - r.median()).abs().mean() / r.median() for r in (kept, ratios)]
    assert [*values(model, "cod"), model["untrimmed"]["cod"]["value"]] == approx(cods)
    first_page, _, body = visible_text(report.to_html()).partition("Contents")
    assert f"leave out {trimmed} extreme ratios" in first_page and f"COD {cods[1]:.1f}%" in body
    assert {"value-bands", "ratios", "level-ratios1"} <= figures_of(report.to_html()).keys()
    report.save(tmp_path / "r.html")
    assert regreport.verify(tmp_path / "r.html", data=table).ok


def test_a_tilt_that_trimming_removes_is_a_caution(rng):
    table = roll(rng, 4000)
    cheapest = table.actual.nsmallest(400).index
    table.loc[cheapest.difference(cheapest[::4]), "actual"] /= 2
    found = check(model_of(table, trim=1.5, **STUDY), "regressivity")
    assert found["status"] == "caution" and found["title"].startswith("Trimming hides")


def test_aggregate_only_gives_no_sale_away(rng):
    table = roll(rng, 301, level=0.8)
    table.loc[0, "actual"] /= 10
    report = regreport.evaluate(table, trim=6, aggregate_only=True, **STUDY)
    model = report.to_dict()["models"]["predicted"]
    assert report.result.rows.used == 300 and model["untrimmed"] == {}
    assert check(model, "ratio_level")["effect"] == round((table.predicted / table.actual)[1:].median(), 3)


def test_without_ratios_a_model_is_not_clear(rng):
    table = roll(rng)
    table.loc[0, "actual"] = 0
    model = model_of(table, segments="area", **STUDY)
    assert check(model, "uniformity")["status"] == "skipped" and model["outcome"] != "clear"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"trim": 1.5}, "needs --metric-set valuation"),
        ({"trim": 0, **STUDY}, "above 0"),
        ({"thresholds": {"cod_low": 20}}, "must be a range"),
    ],
)
def test_bad_options_are_refused(rng, options, message):
    with pytest.raises(regreport.InputError, match=message):
        regreport.evaluate(roll(rng, 30), **options)


def test_a_tilt_is_not_said_to_explain_an_overall_shortfall(rng):
    model = model_of(roll(rng, level=0.93, tilt=-0.15), **STUDY)
    assert findings(model) == [("regressivity", None)]
    assert (check(model, "bias")["status"], check(model, "bias")["echo_of"]) == ("minor", None)
