"""The parts of a ratio study, one at a time: its intervals, its rules, its words and its figures."""

from dataclasses import replace

import numpy as np
import pytest
from domain_cases import case_of, ends, rows_of
from domain_tables import STUDY, roll
from drawing import drawn, points, subject
from phrasing import context
from pytest import approx
from scipy import stats
from statsmodels.api import WLS, add_constant
from written_results import computed, result_of

from regreport.domains.valuation import checks, figures, metrics, wording
from regreport.domains.valuation.checks import RatioStudy, Tilt
from regreport.domains.valuation.pages import ValuationPages
from regreport.schema.checks import Metric
from regreport.schema.findings import Finding, Skip
from regreport.schema.results import TRIMMED, RatioBand


def scored(name, data=None, **options):
    return metrics.BY_NAME[name].score(rows_of(data, **options, **STUDY)).metrics()[0]


def error_of_the_log(metric):
    return np.log(metric.high / metric.low) / 2 / 1.96


def test_the_interval_of_cod_allows_for_the_medians_own_error(rng):
    law, price = stats.lognorm(0.7, scale=0.5), rng.uniform(100, 900, 2000)
    ratios = law.ppf((np.arange(2000) + 0.5) / 2000)
    cod, gaps = np.abs(ratios - 0.5).mean() / 0.5, ratios - 0.5
    influence = (np.abs(gaps) - cod * np.sign(gaps) / (2 * law.pdf(0.5))) / 0.5
    found = scored("cod", actual=price, predicted=price * ratios)
    assert error_of_the_log(found) == approx(stats.sem(influence) / cod, rel=0.005)


def test_the_interval_of_prd_is_the_jackknifes(rng):
    table = roll(rng, 400, level=0.5, tilt=-0.3)
    sums = table[["actual", "predicted"]].assign(ratio=table.predicted / table.actual)
    without = (sums.sum() - sums) / 399
    error = np.log(without.ratio * without.actual / without.predicted).std(ddof=0) * 399**0.5
    assert error_of_the_log(scored("prd", table)) == approx(error, rel=0.03)


def test_prb_is_a_weighted_slope_with_a_robust_interval(rng):
    table = roll(rng, 2001, level=0.5, tilt=-0.2).assign(w=rng.integers(1, 4, 2001))
    ratios = table.predicted / table.actual
    middle = np.median(ratios.repeat(table.w))
    value = np.log2((table.actual + table.predicted / middle) / 2).to_numpy()
    fit = WLS((ratios / middle - 1).to_numpy(), add_constant(value), table.w).fit(cov_type="HC1")
    found = scored("prb", table, weight="w")
    assert found.value == approx(fit.params[1]) and found.high - found.low == approx(3.92 * fit.bse[1], rel=0.005)


@pytest.mark.parametrize(
    ("actual", "predicted", "undefined"),
    [
        ([1, 2, 3], [0, 0, 3], {"cod", "prb"}),
        ([1, 2, 3], [0, 0, 0], {"cod", "prb", "prd"}),
        ([2, 2, 2], [1, 1, 1], {"prb"}),
        ([1, 2, 3], [0, 2, 3], set()),
        ([1, 2, 3], [-1, 2, 3], {"cod", "prb", "prd", "ppe10"}),
    ],
)
def test_a_ratio_that_cannot_be_computed_is_undefined(actual, predicted, undefined):
    given = {"actual": actual, "predicted": predicted}
    assert {name for name in ("cod", "prb", "prd", "ppe10") if scored(name, **given).value is None} == undefined
    rows = rows_of(**given)
    assert (metrics.choose_loss(rows.data, [rows.forecast], rows.settings) is None) == (min(predicted) <= 0)


def test_the_tilt_is_the_slope_between_the_outer_bands_for_each_doubling_of_value(rng):
    price, noise = np.repeat([100.0, 400], 40), np.tile(np.linspace(0.95, 1.05, 40), 2)
    ratios = np.repeat([0.6, 0.4], 40) * noise
    tilt, middle = checks._tilt(rows_of(actual=price, predicted=price * ratios, **STUDY)), np.median(ratios)
    cheap, dear = tilt.cheapest.ratio, tilt.dearest.ratio
    doublings = np.log2((400 + 160 / middle) / (100 + 60 / middle))
    gaps = np.array([-0.2, dear.low - cheap.high, dear.high - cheap.low])
    assert ends(tilt.slope) == approx(gaps / middle / doublings)
    assert checks._tilt(rows_of(actual=price[25:], predicted=(price * ratios)[25:], **STUDY)) is None


def around(value, reach=0.01):
    return Metric(value, value - reach, value + reach)


def tilt_of(cheap, dear):
    bands = [RatioBand(label, 30, 1, {}, Metric(ratio)) for label, ratio in (("little", cheap), ("much", dear))]
    return Tilt(*bands, around(dear - cheap))


@pytest.mark.parametrize(
    ("prb", "prd", "tilt", "expected"),
    [
        (around(0), 1, tilt_of(1, 1), "pass"),
        (around(0.045), 1, None, "open"),
        (around(-0.055), 1, tilt_of(1, 1), "open"),
        (around(0.07), 1, None, "problem"),
        (around(-0.07), 1.2, tilt_of(1.2, 1), "problem"),
        (around(0, 0.1), 1, tilt_of(1.2, 1), "by bands"),
        (around(0), 1.2, tilt_of(1.2, 1), "by bands"),
        (around(0), 1, tilt_of(1.2, 1), "pass"),
        (around(0), 0.9, tilt_of(1, 1), "caution"),
    ],
)
def test_prb_decides_and_the_bands_do_where_it_is_in_doubt(rng, monkeypatch, prb, prd, tilt, expected):
    monkeypatch.setattr(checks, "_study", lambda *_: RatioStudy({"prb": prb, "prd": around(prd)}))
    monkeypatch.setattr(checks, "_tilt", lambda _: tilt)
    found = checks.measure_regressivity(case_of(roll(rng, 30), **STUDY), None, 0.05)
    real = "caution" if found.harmless else "by bands" if found.detail.by_bands else "problem"
    assert (real if found.real else "pass" if found.bound < 1 else "open") == expected


@pytest.mark.parametrize(("sales", "exact", "skipped"), [(19, False, True), (20, False, False), (40, True, True)])
def test_a_study_needs_twenty_sales_and_some_error(rng, sales, exact, skipped):
    table = roll(rng, sales)
    case = case_of(table.assign(predicted=table.actual) if exact else table, **STUDY)
    assert isinstance(checks.measure_range(("median_ratio",), case, None, 0.05), Skip) == skipped


@pytest.mark.parametrize(
    ("prb", "tilt", "by_bands", "says"),
    [
        (-0.1, tilt_of(1.2, 0.8), False, ["(regressivity)", "cheapest are assessed 50% higher", "fall by 10%"]),
        (0.1, tilt_of(0.8, 1), False, ["(progressivity)", "dearest are assessed 25% higher", "rise by 10%"]),
        (-0.01, tilt_of(0.8, 1), True, ["(progressivity)", "80% of their price, and the dearest at 100%", "alone"]),
        (0.06, tilt_of(1, 0.8), True, ["(regressivity)", "worth little) are typically valued at 1.00 times"]),
    ],
)
def test_a_tilt_says_who_is_assessed_higher_and_by_how_much(prb, tilt, by_bands, says):
    study = RatioStudy({"prb": around(prb), "prd": around(1)}, tilt, by_bands)
    message = wording.regressivity(Finding("regressivity", None, None, "problem"), study, context())
    assert [part for part in says if part not in f"{message.title} {message.text} {message.brief}"] == []
    caution = wording.regressivity(Finding("regressivity", None, None, "caution"), study, context())
    assert "(PRD) hints" in caution.title


@pytest.mark.parametrize("trim", [None, 3])
def test_scatter_is_told_as_a_share_of_close_valuations_and_trimming_is_advised_once(trim):
    study, finding = RatioStudy({"cod": around(20), "ppe10": Metric(35)}), Finding("uniformity", None, None, "pass")
    given = context(settings={"trim": trim, **STUDY})
    message = wording.uniformity(finding, study, given)
    assert "35% are within 10%" in message.text and "a range of 5% to 15%" in message.text
    assert ("--trim" in message.advice) == (trim is None)
    passed, open_ = (
        wording.nothing_found("cod", replace(finding, status=s), study, given) for s in ("pass", "inconclusive")
    )
    assert "PPE10" not in passed and "cannot tell" not in passed and "cannot tell" in open_


@pytest.mark.parametrize(
    ("names", "trimmed", "ending"),
    [
        ("a", 1, "1 ratio (25%), over 3 interquartile ranges beyond a quartile. Untrimmed: COD 30.0%."),
        ("ab", 1, "Untrimmed, a has COD 30.0%. Untrimmed, b has COD 30.0%."),
        ("a", 0, "beyond a quartile."),
    ],
)
def test_trimming_is_told_as_a_share_of_all_sales(names, trimmed, ending):
    base = computed(metric_sets="valuation", trim=3)
    models = {name: {"untrimmed": {"cod": Metric(30)}} for name in names}
    result = result_of(models, base, rows=replace(base.rows, used=3, excluded={TRIMMED: trimmed}))
    assert wording.on_trimming(result).endswith(ending) and len(ValuationPages(result).caveats()) == trimmed
    assert wording.on_trimming(computed(metric_sets="valuation")) == "No ratios were trimmed."


def test_the_page_lists_the_values_outside_their_ranges_on_either_side():
    own = {"median_ratio": Metric(0.9), "cod": Metric(4), "prd": Metric(1.1), "prb": Metric(None)}
    result = result_of({"a": {"metrics": own}, "b": {}}, computed(metric_sets="valuation"))
    pages = ValuationPages(result)
    assert [pages.outside_ranges(model) for model in result.models.values()] == [
        "By value alone, outside the range: COD and PRD.",
        "",
    ]
    assert (pages.range_of("prd"), pages.range_of("ppe10")) == ("0.98 to 1.03", "–")


@pytest.mark.parametrize("private", [False, True])
def test_the_figures_show_the_range_and_a_ratio_of_one_wherever_the_ratios_lie(private):
    bands = [RatioBand("", 9, price, {}, around(ratio)) for price, ratio in ((100, 0.6), (300, 0.5))]
    base = computed(metric_sets="valuation")
    settings = replace(base.provenance.settings, aggregate_only=private)
    base = replace(base, provenance=replace(base.provenance, settings=settings))
    found = list(figures.plan(subject(base, value_bands=bands, metrics={"median_ratio": Metric(0.5)})))
    axes = drawn(found, "value-bands")
    (shading,), (bottom, top), (left, right) = axes.patches, axes.get_ylim(), axes.get_xlim()
    assert (shading.get_y(), shading.get_height()) == approx((0.9, 0.2)) and bottom < 0.49 and top > 1.1
    assert left < 100 and right > 300 and axes.get_xscale() == "log" and (round(left, 6), 1) in points(axes)
    assert "0.600 in the lowest" in found[0].finding and len(found) == 2 - private
    if not private:
        axes = drawn(found, "ratios")
        assert axes.get_yscale() == "log" and axes.get_ylim()[0] < 0.5 and axes.get_ylim()[1] > 200 / 180
    assert not list(figures.plan(subject(base, value_bands=bands[:1])))


def test_sales_are_banded_by_the_mean_of_price_and_valuation_at_the_median_ratio():
    price, valuation = np.repeat([[100.0, 300, 500], [400, 150, 100]], 30, axis=1)  # the values are 450, 300 and 350
    bands = checks.value_bands(rows_of(actual=price, predicted=valuation, **STUDY))
    assert [band.actual for band in bands] == approx([300, 500, 100])
    assert checks.value_bands(rows_of(actual=price, predicted=valuation * (price > 400), **STUDY)) == []


def test_a_shared_report_rounds_the_medians_of_a_study_and_no_other_figure():
    study = RatioStudy({"median_ratio": Metric(0.98765), "cod": Metric(12.3456)}, tilt_of(1.23456, 0.98765))
    shared = study.redact(Finding("ratio_level", None, None, "problem", effect=0.98765)).detail
    assert [metric.value for metric in shared.metrics.values()] == [0.988, 12.3456]
    assert [shared.tilt.cheapest.ratio.value, shared.tilt.dearest.ratio.value, shared.tilt.slope.value] == [
        1.23,
        0.988,
        -0.247,
    ]
