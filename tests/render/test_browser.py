"""The page in real Chromium."""

import os
import shutil

import numpy as np
import pytest
from helpers import AWKWARD_LABELS, sales_table
from playwright.sync_api import sync_playwright

import regreport

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="no Chromium on PATH or in the CHROMIUM variable")

CLIPPED = """() => [...document.querySelectorAll("main *")].filter(node => {
    const box = node.getBoundingClientRect();
    const spills = node.clientWidth > 0 && node.scrollWidth > node.clientWidth + 1;
    return box.width > 0 && (box.left < 0 || box.right > document.documentElement.clientWidth + 0.5 || spills);
}).map(node => node.outerHTML.slice(0, 90))"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-background-networking"])


@pytest.fixture(scope="module", params=["one model", "six models"])
def address(request, tmp_path_factory):
    rng = np.random.default_rng(1)
    long = "a_very_long_name_that_has_no_place_to_break_" * 2
    table = sales_table(600).rename(columns={"area": long}).replace({"Süd": long.upper()})
    table[["actual", "predicted"]] *= 100
    table = table.assign(odd=rng.choice(AWKWARD_LABELS, 600), low=table.predicted * 0.9, high=table.predicted * 1.1)
    rivals = {f"challenger_number_{i}": table.predicted * rng.normal(1, 0.02 * i, 600) for i in range(1, 6)}
    path = tmp_path_factory.mktemp("page") / "report.html"
    regreport.evaluate(
        table.assign(**rivals),
        predicted=["predicted", *(rivals if request.param == "six models" else [])],
        quantiles={"predicted": {0.1: "low", 0.9: "high"}},
        features=[long],
        segments=["region", "odd"],
        time="day",
        id="ref",
        unit="$",
        metric_sets=["valuation", "insurance"],
        require=["rmse.high <= 25000 for each region"],
    ).save(path)
    assert path.stat().st_size <= 1_500_000
    return path.as_uri()


def test_no_request_no_error_and_every_figure_loads(browser, address):
    page, requests, messages = browser.new_page(), [], []
    page.on("request", lambda request: requests.append(request.url))
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda message: messages.append(message))
    page.goto(address)
    assert [url for url in requests if not url.startswith("data:")] == [address]
    assert messages == []
    assert page.evaluate("document.images.length > 8 && [...document.images].every(image => image.naturalWidth > 0)")
    assert page.evaluate("[...document.links].every(link => document.getElementById(link.hash.slice(1)))")


@pytest.mark.parametrize(("media", "width"), [("screen", 340), ("screen", 700), ("screen", 1280), ("print", 672)])
def test_nothing_is_clipped(browser, address, media, width):
    # 672 pixels is the text width of A4, which is narrower than Letter.
    page = browser.new_page(viewport={"width": width, "height": 900})
    page.emulate_media(media=media)
    page.goto(address)
    assert page.evaluate(CLIPPED) == []


def test_links_in_the_notebook_view_stay_in_the_report(browser, tmp_path):
    notebook = tmp_path / "notebook.html"
    notebook.write_text(f"<p>Host</p>{regreport.evaluate(sales_table(60)).whole()._repr_html_()}", encoding="utf-8")
    page = browser.new_page()
    page.goto(notebook.as_uri())
    frame = page.frames[1]
    frame.click("nav a[href$='#provenance']")
    frame.wait_for_selector("#provenance:target", timeout=10_000)
    assert frame.url == "about:srcdoc#provenance" and page.url == notebook.as_uri()
