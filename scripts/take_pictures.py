"""Take the pictures of the README and the tutorial from the reports that they describe. Needs Chromium.

python scripts/take_pictures.py
"""

import contextlib
import shutil
import tempfile
from pathlib import Path

from manual import ROOT, run_examples
from playwright.sync_api import sync_playwright

import regreport

# The report, and the part of it to show.
PICTURES = {
    "ames": ("ames.html", ".first-page"),
    "tutorial-problems": ("line.html", ".first-page"),
    "tutorial-zones": ("line.html", "figure:has([data-figure=levels1])"),
    "tutorial-clear": ("curved.html", ".first-page"),
}

with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder), sync_playwright() as playwright:
    shutil.copytree(ROOT / "examples", "examples")
    run_examples(ROOT / "docs/tutorial.md")
    columns = {"features": ["living_area", "quality"], "segments": "neighborhood"}
    regreport.evaluate("examples/ames.csv", actual="price", predicted="linear", unit="$", **columns).save("ames.html")
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 860, "height": 1200})
    for name, (report, part) in PICTURES.items():
        page.goto(Path(report).resolve().as_uri())
        page.add_style_tag(content=".first-page { margin: -1rem; padding: 1rem; }")
        page.locator(part).screenshot(path=ROOT / f"docs/pictures/{name}.png")
