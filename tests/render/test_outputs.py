import json
import os
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import jsonschema
import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, figures_of, needs_pango, sales_table, visible_text
from pypdf import PdfReader

import regreport
from regreport.schema import results


def test_the_default_output_is_named_after_the_input(cli, sales):
    result = cli("run", sales)
    assert result.exit_code == 0 and result.stderr == ""
    assert "Wrote sales.html" in result.stdout and sales.with_suffix(".html").exists()


def test_help_is_grouped_and_the_version_is_shown(cli):
    assert re.search(r"Columns:\n +--actual.*Requirements:\n +--require", cli("run", "--help").stdout, re.DOTALL)
    assert cli("--version").stdout == f"regreport {regreport.__version__}\n"


def test_json_follows_the_published_schema(cli, sales, tmp_path):
    schema = json.loads((ROOT / "docs" / "report.schema.json").read_bytes())
    assert schema == results.json_schema()
    cli(
        "run",
        sales,
        "--all-features",
        "--time",
        "day",
        "--metric-set",
        "valuation",
        "--require",
        "mae<1",
        "-o",
        "a.json",
    )
    result = json.loads((tmp_path / "a.json").read_bytes())
    jsonschema.validate(result, schema)
    result["models"]["predicted"]["checks"][0]["status"] = "fine"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(result, schema)


def test_figures_are_written_for_pasting(cli, sales, tmp_path):
    cli("run", sales, "--figures", "new/figures")
    keys = figures_of((tmp_path / "sales.html").read_text(encoding="utf-8"))
    assert {path.name for path in (tmp_path / "new/figures").iterdir()} == {
        f"{k}.{e}" for k in keys for e in ("svg", "png")
    }
    assert (tmp_path / "new/figures/qq.png").read_bytes().startswith(b"\x89PNG")


def test_an_output_never_replaces_an_input(cli, tmp_path):
    data = tmp_path / "a.json"
    sales_table().to_json(data, orient="records")
    before = data.read_bytes()
    (tmp_path / "link.json").symlink_to(data)
    for name in ("a.json", "./link.json"):
        result = cli("run", "a.json", "-o", name)
        assert result.exit_code == 2 and "input" in result.stderr
    with pytest.raises(regreport.InputError, match="input"):
        regreport.evaluate(data).save(data)
    assert data.read_bytes() == before


@pytest.mark.parametrize(
    ("name", "cause"), [("nowhere/a.html", "no folder"), ("a.pptx", ".html"), ("folder.html", "not a file")]
)
def test_a_bad_destination_is_reported_before_the_data_is_read(cli, tmp_path, name, cause):
    (tmp_path / "folder.html").mkdir()
    result = cli("run", "absent.csv", "-o", name)
    assert result.exit_code == 2 and cause in result.stderr


@pytest.mark.parametrize("failure", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_write_leaves_the_earlier_outputs(cli, sales, tmp_path, monkeypatch, failure):
    for name in ("a.json", "a.md"):
        (tmp_path / name).write_text("earlier")
    calls = []

    def fail_on_the_second(descriptor):
        calls.append(descriptor)
        if len(calls) == 2:
            raise failure

    monkeypatch.setattr(os, "fsync", fail_on_the_second)
    assert cli("run", sales, "-o", "a.json", "-o", "a.md").exit_code == 2
    assert {path.name: path.read_text() for path in tmp_path.iterdir() if path != sales} == {
        "a.json": "earlier",
        "a.md": "earlier",
    }


@needs_pango
def test_the_pdf_has_contents_and_page_numbers_and_fetches_nothing(cli, sales, tmp_path):
    requests = []

    class Recorder(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Recorder) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        (tmp_path / "house").mkdir()
        (tmp_path / "house/style.css").write_text(
            f"h1 {{ background: url(http://127.0.0.1:{server.server_port}/a.png) }}"
        )
        for name in ("a.pdf", "b.pdf"):
            assert cli("run", sales, "--templates", "house", "--date", "2025-01-31", "-o", name).exit_code == 0
        server.shutdown()
    pages = [page.extract_text() for page in PdfReader(tmp_path / "a.pdf").pages]
    assert requests == []
    assert all(f"Page {number} of {len(pages)}" in text for number, text in enumerate(pages, 1))
    assert all("predicted · Review of predictions of actual · 2025-01-31" in text for text in pages)
    assert re.search(rf"Provenance[ .]*{len(pages)}", "".join(pages[:2]))
    assert (tmp_path / "a.pdf").read_bytes() == (tmp_path / "b.pdf").read_bytes()


@pytest.mark.parametrize(
    ("content", "cause"), [("{% block %}", "line 1"), ("<p>mine</p>", "extends"), (None, "no folder")]
)
def test_a_broken_house_style_is_explained(cli, sales, tmp_path, content, cause):
    if content:
        (tmp_path / "house").mkdir()
        (tmp_path / "house/report.html").write_text(content)
    result = cli("run", sales, "--templates", "house")
    assert result.exit_code == 2 and cause in result.stderr


def private_table(rng):
    predicted = rng.uniform(100, 200, 900)
    table = pd.DataFrame(
        {"predicted": predicted, "actual": predicted * rng.normal(1, 0.05, 900), "x": rng.normal(size=900)}
    )
    table["rival"] = table.actual + rng.normal(0, 12, 900)
    table["person"], table["town"] = [f"PERSON{i}" for i in range(900)], rng.choice(["north", "south"], 900)
    table["unasked"] = "SECRET"
    table.loc[0, ["actual", "town", "x"]] = [987654.321, "HAMLET", 4444.5]
    return table


def test_aggregate_only_gives_no_row_away(cli, tmp_path, rng):
    table = private_table(rng)
    table.to_csv(tmp_path / "a.csv", index=False)
    models = ["--predicted", "predicted", "--predicted", "rival", "--metric-set", "insurance"]
    columns = ["--id", "person", "--segment", "town", "--feature", "x"]
    result = cli("run", "a.csv", *models, *columns, "--aggregate-only", "-o", "a.html", "-o", "a.json", "-o", "a.md")
    page, stored, markdown = (
        (tmp_path / f"a.{ending}").read_text(encoding="utf-8") for ending in ("html", "json", "md")
    )
    figures = figures_of(page).values()
    everything = (
        result.stdout + visible_text(page) + stored + markdown + "".join(re.findall(r">[^<]+</text>", "".join(figures)))
    )
    assert not re.search(r"PERSON|HAMLET|SECRET|(?<![\d.])(987,?\d\d\d|988,000|4,?444\.5)", everything)
    assert figures and not any("<image" in svg for svg in figures)  # dots are the only images
    numbers = {abs(float(text)) for text in re.findall(r"(?<= )-?\d+\.\d+(?:e-?\d+)?", stored)}
    cells = pd.concat([table.actual, table.predicted, table.x, table.actual - table.predicted]).abs()
    assert not numbers & set(cells)
    assert min(map(int, re.findall(r'rows": ([1-9]\d*)', re.sub(r'"gross_rows": \d+', "", stored)))) >= 10
    assert cli("verify", "a.html", "--data", "a.csv").exit_code == 0


def test_aggregate_only_changes_no_other_metric(rng):
    table = private_table(rng)
    full, private = (
        regreport.evaluate(table, aggregate_only=flag).result.models["predicted"].metrics for flag in (False, True)
    )
    assert {name for name in full if full[name] != private[name]} == {"max_error", "median_ae"}


def test_columns_that_were_not_asked_for_show_no_values(rng):
    assert not re.search("PERSON|HAMLET|SECRET", regreport.evaluate(private_table(rng)).to_html())
    assert "PERSON0" in regreport.evaluate(private_table(rng), id="person").to_html()


def test_dots_keep_the_largest_miss_when_thinned(rng):
    predicted = rng.uniform(0, 10, 5000)
    actual = predicted + rng.uniform(-1, 1, 5000) + 500 * (np.arange(5000) == 3777)
    figure = figures_of(regreport.evaluate(actual=actual, predicted=predicted).to_html())["residuals-predicted"]
    assert "<use" in figure and ">500<" not in figure  # marked at the edge, not stretching the axis
