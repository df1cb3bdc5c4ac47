import inspect
import json
import re
import shutil
from dataclasses import fields

import pytest
from helpers import ROOT, visible_text

import regreport
from regreport.settings.declared import Settings


def test_a_stored_review_of_format_1(cli, sales, tmp_path):
    (tmp_path / "review").mkdir()
    shutil.copy(ROOT / "tests/stored/review-1.toml", tmp_path / "review")
    assert cli("run", "--config", "review/review-1.toml").exit_code == 1
    text = visible_text((tmp_path / "review/report.html").read_text(encoding="utf-8"))
    first_page = text.split("Contents")[0]
    assert "Price model, version 2.10" in first_page and "Margins are quoted in percent." in text
    assert all(
        part in text
        for part in ("Sales of 2024.", "Flats only.", "Modelling team", "Validation team", "drift: Watched monthly.")
    )


def test_options_override_the_file_and_the_library_reads_it_too(cli, sales, tmp_path):
    (tmp_path / "r.toml").write_text(
        '\ufefftitle = "File"\nunit = "kg"\nsegments = "region"\nthresholds.alpha = 0.01\n', encoding="utf-8"
    )
    cli("run", sales, "--config", "r.toml", "--title", "Option", "--threshold", "spread_ratio=2", "-o", "a.json")
    result = json.loads((tmp_path / "a.json").read_bytes())
    settings = result["provenance"]["settings"]
    assert (settings["title"], settings["unit"], settings["segments"]) == ("Option", "kg", ["region"])
    assert (settings["thresholds"]["alpha"], settings["thresholds"]["spread_ratio"]) == (0.01, 2)
    assert (
        regreport.evaluate(sales, config="r.toml", title="Option", thresholds={"spread_ratio": 2}).to_dict() == result
    )


@pytest.mark.parametrize(
    ("content", "hint"),
    [
        ('titel = "x"', "Did you mean 'title'?"),
        ("[thresholds]\nalfa = 0.1", "Did you mean 'alpha'?"),
        ("[thresholds]\nalpha = 5", "between 0 and 1"),
        ('[[responses]]\nkind = "funnel"\ntxt = "x"', "Did you mean 'text'?"),
        ('[quantiles]\n0.9 = "q90"', "in quotes"),
        ('aggregate_only = "maybe"', "aggregate_only"),
        ("model_version = 2.10", "in quotes"),
        ("title = ", "line 1"),
        ("format_version = 2", "Upgrade"),
    ],
)
def test_mistakes_name_the_file(cli, sales, tmp_path, content, hint):
    (tmp_path / "r.toml").write_text(content + "\n")
    result = cli("run", sales, "--config", "r.toml")
    assert result.exit_code == 2 and "r.toml" in result.stderr and hint in result.stderr


def test_evaluate_shows_and_explains_every_setting():
    parameters = inspect.signature(regreport.evaluate).parameters
    explained = re.findall(r"\w+", " ".join(re.findall(r"^ +([\w, ]+): ", regreport.evaluate.__doc__, re.MULTILINE)))
    keywords = {name for name, p in parameters.items() if p.kind == p.KEYWORD_ONLY}
    assert {setting.name for setting in fields(Settings)} <= keywords <= set(explained)
    assert all(parameters[name].default is None for name in keywords)
