"""What a reader of the finished documents must be able to tell."""

import io
import re

import docx
import numpy as np
import pandas as pd
import pypdf
import pytest
from helpers import ROOT, check, model_of, needs_pango, visible_text

import regreport

AMES = ROOT / "examples" / "ames.csv"


@pytest.fixture(scope="module")
def comparison():
    return regreport.evaluate(AMES, actual="price", predicted=["linear", "boosted"], segments="neighborhood", unit="$")


def test_among_several_models_each_figure_names_its_own(comparison):
    captions = re.findall(
        r'data-figure="model(\d)-.*?<figcaption><b>Figure \d+.</b> <b>(.*?)</b>', comparison.to_html(), re.DOTALL
    )
    assert {(number, title.rpartition(" ")[2]) for number, title in captions} == {
        ("1", "(linear)."),
        ("2", "(boosted)."),
    }


def test_each_word_page_names_the_models(comparison, tmp_path):
    comparison.save(tmp_path / "r.docx")
    assert docx.Document(tmp_path / "r.docx").sections[0].footer.paragraphs[0].text.startswith("linear and boosted · ")


@needs_pango
@pytest.mark.parametrize("sign", ["$", "₽", "R$"])
def test_no_line_of_a_pdf_ends_between_a_minus_and_its_amount(tmp_path, sign):
    amounts = " ".join(f"-{sign}{number}" for number in range(1, 400))
    regreport.evaluate(actual=[1, 2], predicted=[2, 1], data_description=amounts).save(tmp_path / "r.pdf")
    pages = pypdf.PdfReader(io.BytesIO((tmp_path / "r.pdf").read_bytes())).pages
    lines = [line.strip() for page in pages for line in page.extract_text().splitlines() if sign in line]
    assert len(lines) > 10 and not any(line.startswith(sign) for line in lines)


@pytest.mark.parametrize(("lowest", "highest", "form"), [(1900, 2020, r"\d{4}"), (400, 3600, r"\d,\d{3}")])
def test_only_a_column_of_years_is_written_without_commas(rng, lowest, highest, form):
    x = rng.integers(lowest, highest, 2000)
    actual = 10 + 3 * (x - x.mean()) / x.std() + rng.normal(size=2000)
    summary = check(model_of(actual=actual, predicted=np.full(2000, 10.0), features={"x": x}), "slope", "x")["summary"]
    assert re.search(rf"it is {form} or more", summary)


def test_a_pocket_behind_a_larger_finding_promises_only_what_that_leaves(rng):
    table = pd.DataFrame(rng.normal(size=(3000, 4)), columns=["a", "b", "c", "predicted"])
    table["actual"] = table.predicted + 2 * table.c + np.sign(table.a * table.b) + rng.normal(size=3000)
    assert "more, once the findings" in check(model_of(table, all_features=True), "pocket")["summary"]


def test_a_model_that_loses_to_a_constant_is_not_the_one_to_choose(rng):
    actual, first, second = rng.normal(size=(3, 1000))
    report = regreport.evaluate(actual=actual, predicted={"poor": first, "worse": 2 * second})
    assert report.result.ranking.leaders["rmse"] == "poor" and report.result.ranking.choice is None
    assert report.verdict.startswith("No model can be recommended")


def test_a_baseline_that_nothing_was_set_against_says_so(rng):
    table = pd.DataFrame({"unique_id": np.repeat(range(12), 4), "ds": np.tile(range(1, 5), 12), "cutoff": 0})
    table["y"], table["model"] = rng.normal(10, 1, (2, 48))
    assert "No model could be set against it." in visible_text(regreport.evaluate(table).to_html())


def test_the_advice_names_the_model_that_still_has_a_problem(comparison):
    assert "below that of linear. But boosted still has 1 problem" in comparison.result.ranking.reasons


def test_a_miss_in_a_back_test_has_its_time_and_its_steps_ahead(rng):
    table = pd.DataFrame(
        [
            (cutoff, cutoff + pd.Timedelta(days=ahead))
            for cutoff in pd.date_range("2024-01-01", periods=30, freq="3D")
            for ahead in (1, 2, 3)
        ],
        columns=["made", "day"],
    ).assign(actual=rng.normal(100, 1, 90), predicted=100.0)
    table.loc[4, "actual"] = 150
    report = regreport.evaluate(table, time="day", cutoff="made")
    miss = report.result.models["predicted"].largest_misses[0]
    assert (miss.row, miss.time, miss.horizon) == (5, "2024-01-06", 2)
    assert "2024-01-06 2 150" in " ".join(visible_text(report.to_html()).split())


def test_among_several_models_each_long_table_names_its_own(comparison):
    captions = re.findall(
        r"<caption><b>Table \d+.</b>\s*Model (\w+)\. (The largest misses|By neighborhood)", comparison.to_html()
    )
    assert len(set(captions)) == len(captions) == 4


@pytest.mark.parametrize("steps", [1, 4])
def test_a_funnel_says_if_growth_with_the_horizon_was_taken_out(rng, steps):
    row = np.arange(4000)
    table = pd.DataFrame({"day": row + 1, "made": row // steps * steps, "predicted": rng.uniform(10, 100, 4000)})
    table["actual"] = table.predicted * (1 + 0.03 * (table.day - table.made) * rng.normal(size=4000))
    summary = check(model_of(table, time="day", cutoff="made"), "funnel", "predicted")["summary"]
    assert "typically scatter" in summary and ("over the horizon taken out" in summary) == (steps > 1)


@needs_pango
def test_a_full_first_page_is_one_sheet_of_at_most_300_words(tmp_path):
    options = {"actual": "price", "predicted": ["linear", "boosted", "q50"], "segments": "neighborhood", "unit": "$"}
    regreport.evaluate(
        AMES,
        previous=regreport.evaluate(AMES, **options),
        require=["mae <= 1", "r2 >= 0.99", "wape <= 50"],
        opinion={"decision": "Approved with conditions", "conditions": ["Refit by June."]},
        limitations=["Not valid for flats."],
        **options,
    ).save(tmp_path / "r.pdf")
    first, second = (page.extract_text() for page in pypdf.PdfReader(tmp_path / "r.pdf").pages[:2])
    assert len(re.findall(r"[A-Za-z]{2,}", first)) <= 300 and "Not valid for flats" in first and "Contents" in second


def test_sections_figures_and_tables_are_numbered_in_order(comparison):
    page = comparison.to_html()
    for numbers, total in (
        (re.findall(r"<figcaption><b>Figure (\d+)\.", page), page.count("<figure>")),
        (re.findall(r"<caption><b>Table (\d+)\.", page), page.count("<caption>")),
        (re.findall(r'<h2 id="[^"]+">(\d+)\. ', page), page.count("<h2 id=") - page.count('">Appendix') // 2),
    ):
        assert numbers == [str(number) for number in range(1, total + 1)] and total > 3
    assert re.search(r">(\d+)\. Model boosted</h2>.*?<h3>\1\.1 ", page, re.DOTALL)


@pytest.mark.parametrize("models", [["ets"], ["ets", "average"]])
def test_only_rivals_win_series_and_pay_for_being_compared(models):
    options = {"actual": "nights", "series": "region", "time": "quarter", "cutoff": "cutoff"}
    text = visible_text(regreport.evaluate(ROOT / "examples" / "visitors.csv", predicted=models, **options).to_html())
    text = " ".join(text.split())
    assert ("which are won" in text) == ("In skill and the check against the baseline" in text) == (len(models) > 1)
