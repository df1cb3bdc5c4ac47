"""The examples run, and the manual covers the product."""

import re
import runpy
import shlex
import shutil

import pytest
from helpers import ROOT

from regreport.compute.plan import known_kinds, plan_for
from regreport.settings.declared import Settings

MANUALS = [ROOT / "README.md", ROOT / "examples/README.md", *sorted((ROOT / "docs").glob("*.md"))]


def commands(manual):
    text = manual.read_text(encoding="utf-8").replace("\\\n", " ")
    return re.findall(r"(?:^|/)regreport ((?:run|verify|overview) .*examples/.*)$", text, re.MULTILINE)


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("manual", list(filter(commands, MANUALS)), ids=lambda path: str(path.relative_to(ROOT)))
def test_the_manuals_commands_run(cli, checkout, manual):
    for command in commands(manual):
        result = cli(*shlex.split(command))
        assert result.exit_code == 0, result.output


def test_the_library_example_runs(checkout, tmp_path, capsys):
    runpy.run_path("examples/library.py")
    assert "found" in capsys.readouterr().out and (tmp_path / "ames-library.html").exists()


def test_every_metric_and_check_is_in_the_manual():
    for page, names in (("metrics.md", plan_for(Settings()).criteria.metrics), ("checks.md", known_kinds())):
        manual = (ROOT / "docs" / page).read_text(encoding="utf-8")
        assert [name for name in names if f"`{name}`" not in manual] == []


def test_links_in_the_manual_lead_somewhere():
    for manual in MANUALS:
        for target in re.findall(r"\]\(([^)#:]+)[^)]*\)", manual.read_text(encoding="utf-8")):
            assert (manual.parent / target).exists(), (manual.name, target)
