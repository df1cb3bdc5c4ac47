"""The manual's examples run and print what it shows, and its reference covers the product."""

import re
import runpy
import shutil

import manual
import pytest
import write_reference

from regreport.compute.plan import known_kinds, plan_for
from regreport.settings.declared import Settings
from regreport.settings.thresholds import Thresholds

DOCS = manual.ROOT / "docs"


def name_of(page):
    return str(page.relative_to(manual.ROOT))


def text_of(page):
    return page.read_text(encoding="utf-8")


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    shutil.copytree(manual.ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{tmp_path / 'mlflow.db'}")


@pytest.mark.filterwarnings("ignore:::mlflow")
@pytest.mark.parametrize("page", list(filter(manual.blocks, manual.PAGES)), ids=name_of)
def test_the_examples_run_and_print_what_the_page_shows(checkout, page):
    manual.run_examples(page)


@pytest.mark.parametrize(
    "text",
    ["```python\nprint(1)\n```\n```output\n2\n```", "```sh\nregreport run absent.csv\n```", "```yaml\na: 1\n```"],
)
def test_a_wrong_example_is_noticed(tmp_path, text):
    (tmp_path / "page.md").write_text(text)
    with pytest.raises(AssertionError):
        manual.run_examples(tmp_path / "page.md")


def test_the_library_example_runs(checkout, tmp_path, capsys):
    runpy.run_path("examples/library.py")
    assert "found" in capsys.readouterr().out and (tmp_path / "ames-library.html").exists()


def test_the_reference_is_what_the_definitions_give():
    stale = [path.name for path, content in write_reference.reference().items() if text_of(path) != content]
    assert not stale, "Run: python scripts/write_reference.py"


def test_every_metric_and_check_is_in_the_manual():
    for page, names in (("metrics.md", plan_for(Settings()).criteria.metrics), ("checks.md", known_kinds())):
        assert [name for name in names if f"`{name}`" not in text_of(DOCS / page)] == []


def test_the_manual_gives_each_thresholds_default():
    shown = re.findall(r"^\| `(\w+)` \| ([\d.]+) \|", text_of(DOCS / "checks.md"), re.MULTILINE)
    defaults = {name: value for name, value in vars(Thresholds()).items() if not name.endswith(("_low", "_high"))}
    assert {name: float(value) for name, value in shown} == defaults


@pytest.mark.parametrize("page", [*manual.PAGES, manual.ROOT / "CHANGELOG.md"], ids=name_of)
def test_links_lead_to_a_file_and_a_heading(page):
    for target, anchor in re.findall(r'(?:\]\(|src=")([^)#:"]*)(?:#([^)]+))?[)"]', text_of(page)):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(path), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings], target
