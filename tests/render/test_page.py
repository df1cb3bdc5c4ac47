import re
import subprocess
import sys
import xml.etree.ElementTree as ET

import numpy as np
import pandas as pd
import pytest
from helpers import AWKWARD_LABELS, embedded, figures_of, sales_table, visible_text
from markdown_it import MarkdownIt

import regreport


def svg_texts(svg):
    return ["".join(node.itertext()) for node in ET.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


def test_the_page_has_its_figures_its_tests_and_the_guide():
    report = regreport.evaluate(sales_table(), features=["area"], segments=["region"], time="day", unit="$")
    page = report.to_html()
    assert embedded(page) == report.to_dict()
    assert set(figures_of(page)) >= {
        "actual-predicted", "calibration", "residuals-predicted", "funnel-predicted", "histogram", "qq",
        "residuals-time1", "residuals-feature2", "segment1",
    }  # fmt: skip
    text = visible_text(page)
    assert all(part in text for part in ("Breusch–Pagan", "RESET", "Choosing a metric", "largest misses", "Sign-off"))
    funnel = next(
        check for check in report.result.models["predicted"].checks if str(check.ref) == "funnel on predicted"
    )
    assert f'alt="Funnel plot against predicted. {funnel.summary[:40]}' in page


def test_excluded_rows_and_percent_signs_are_on_the_first_page():
    page = regreport.evaluate(actual=[-100, 200, None], predicted=[-110, 180, 5]).to_html()
    first_page = visible_text(page).split("Contents")[0]
    assert "1 of 3 excluded (missing actual: 1)" in first_page and "MAPE average miss in % 10.0%" in first_page


def test_small_numbers_and_high_r2_keep_their_digits():
    actual = np.arange(1, 41) / 20
    text = visible_text(regreport.evaluate(actual=actual, predicted=actual + 0.00016 * (-1) ** np.arange(40)).to_html())
    assert "miss 0.000160" in text and "explained 0.999999923" in text


def test_axes_have_no_offsets(rng):
    predicted = 1e9 + rng.uniform(0, 50, 100)
    figures = figures_of(regreport.evaluate(actual=predicted + rng.normal(size=100), predicted=predicted).to_html())
    assert "1,000,000,020" in svg_texts(figures["actual-predicted"])


@pytest.mark.parametrize("label", AWKWARD_LABELS)
def test_users_text_stays_text(cli, tmp_path, label):
    table = sales_table().replace({"Süd": label})
    table[["actual", "predicted", "region"]].to_csv(tmp_path / "a.csv", index=False)
    result = cli("run", "a.csv", "--segment", "region", "--title", label, "-o", "a.html", "-o", "a.md")
    page, markdown = ((tmp_path / name).read_text(encoding="utf-8") for name in ("a.html", "a.md"))
    assert f"“{label}”" in result.stdout and f"“{label}”" in visible_text(page)
    assert page.count("<script") == 1
    assert any(label.startswith(text.rstrip("…")) for text in svg_texts(figures_of(page)["levels1"]) if len(text) > 1)
    rendered = MarkdownIt("commonmark").enable("table").render(markdown)
    assert f"“{label}”" in visible_text(rendered) and visible_text(rendered).startswith(label)


def test_control_characters_reach_no_output(cli, tmp_path):
    sales_table().replace({"Süd": "a\x1b[31m\x07b"}).to_csv(tmp_path / "a.csv", index=False)
    result = cli("run", "a.csv", "--segment", "region", color=True)
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert not re.search("[\x1b\x07]", result.stdout + page)
    assert all(svg_texts(svg) for svg in figures_of(page).values())


def test_a_wide_long_table_gives_a_small_page(rng):
    rows = 150_000
    features = pd.DataFrame(rng.normal(size=(rows, 65))).add_prefix("f")
    predicted = 5 * features.f0.to_numpy()
    actual = predicted + 0.4 * features.f7.to_numpy() + rng.normal(size=rows)
    report = regreport.evaluate(actual=actual, predicted=predicted, features=features)
    page = report.to_html()
    assert len(page.encode()) <= 1_500_000 and len(figures_of(page)) <= 12
    assert report.result.models["predicted"].metrics["mae"].value == pytest.approx(np.abs(actual - predicted).mean())
    assert "f64" in visible_text(page) and "fall behind the actuals as f7 rises" in report.verdict


def test_thousands_of_levels_are_abridged_in_the_page_only(rng, tmp_path):
    level, predicted = np.repeat(np.arange(3000), 25), rng.uniform(0, 30, 75_000)
    table = pd.DataFrame(
        {"actual": predicted + 3 * (level == 1234) + rng.normal(size=75_000), "predicted": predicted, "s": level}
    )
    report = regreport.evaluate(table, segments=["s"])
    report.save(tmp_path / "a.html")
    assert len(report.to_dict()["models"]["predicted"]["segments"]["s"]) == 3000
    assert (tmp_path / "a.html").stat().st_size <= 1_500_000
    assert "30 of 3,000 levels" in visible_text(report.to_html()) and "1234 ✕ stands out" in visible_text(
        report.to_html()
    )
    assert regreport.verify(tmp_path / "a.html", table).ok


def test_fifty_models_with_failing_rules_fit_the_page(rng):
    table = sales_table(120)
    models = {f"challenger_number_{i}": table.predicted * rng.normal(1, 0.05, 120) for i in range(50)}
    rules = [f"rmse <= {limit} for each region" for limit in range(1, 41)]
    report = regreport.evaluate(table.assign(**models), predicted=list(models), segments=["region"], require=rules)
    page = report.to_html()
    assert len(page.encode()) <= 1_500_000 and "2,000 of 2,000 requirements not met" in visible_text(page)
    assert all(rule in visible_text(page) for rule in rules) and len(embedded(page)["requirements"]) == 2000


def test_the_body_tells_of_every_finding_of_a_model_with_intervals():
    table = sales_table(600).assign(low=lambda t: t.predicted * 0.99, high=lambda t: t.predicted * 1.01)
    report = regreport.evaluate(table, intervals={0.9: ["low", "high"]}, segments=["region"])
    page, checks = report.to_html(), report.result.models["predicted"].checks
    found = [check for check in checks if check.is_finding or check.is_caution]
    body = visible_text(page[page.index("</nav>") : page.index('class="appendix"')])
    assert {"coverage", "segment"} <= {check.kind for check in found} and "coverage" in figures_of(page)
    assert all((check.beside_places or check.summary) in body for check in found)


def test_a_house_style_replaces_blocks_and_files(tmp_path):
    (tmp_path / "sections").mkdir()
    (tmp_path / "sections/time.html").write_text("<p>Our own words on {{ settings.time }}</p>")
    blocks = [
        "header",
        "summary",
        "checks",
        "data",
        "responses",
        "signoff",
        "tables",
        "methods",
        "provenance",
        "footer",
    ]
    overrides = [f"{{% block {name} %}}{{{{ super() }}}}<p>after {name}</p>{{% endblock %}}" for name in blocks]
    (tmp_path / "report.html").write_text('{% extends "regreport/report.html" %}' + "".join(overrides))
    text = visible_text(regreport.evaluate(sales_table(), time="day", templates=tmp_path).to_html())
    assert "Our own words on day" in text and all(f"after {name}" in text for name in blocks)


def test_evaluating_draws_nothing_and_help_loads_no_numerics():
    script = """
import sys, regreport.cli
assert "numpy" not in sys.modules
regreport.evaluate(actual=[1, 2, 4], predicted=[1, 2, 3]).to_dict()
assert "matplotlib" not in sys.modules and "jinja2" not in sys.modules
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
