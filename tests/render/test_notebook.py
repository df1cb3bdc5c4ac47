"""A report in a notebook, its figures as matplotlib objects, and the terminal's advice."""

import html
import pickle

import matplotlib.style
import pandas as pd
import pytest
from helpers import ROOT
from matplotlib.figure import Figure

import regreport
from regreport.render.terminal import summary

SALES = pd.read_csv(ROOT / "examples/ames.csv")


def review(**options):
    return regreport.evaluate(SALES, actual="price", **{"predicted": "linear", "segments": "neighborhood"} | options)


def test_a_report_shows_its_first_page_and_the_way_to_the_whole():
    report = review(title="<b>Sales</b>")
    frame = report._repr_html_()
    page = html.unescape(frame)
    assert frame.startswith("<iframe sandbox ") and "<b>Sales" not in page
    assert report.findings.title[0] in page and "report.whole()" in page
    assert page.count("<img") == 1 and len(frame) < 100_000
    assert 'id="provenance"' not in page and 'id="provenance"' in html.unescape(report.whole()._repr_html_())


def test_the_figures_have_the_names_of_their_files(tmp_path):
    report = review()
    report.save(figures=tmp_path)
    assert set(report.figures) == {path.stem for path in tmp_path.iterdir()}
    assert len(report.figures) == len(list(tmp_path.glob("*.svg")))
    assert "qq: Q–Q plot" in repr(report.figures).splitlines()
    with pytest.raises(KeyError, match="actual-predicted"):
        report.figures["absent"]


def test_a_figure_holds_the_rows_and_keeps_changes():
    report = review()
    figure = report.figures["actual-predicted"]
    assert isinstance(figure, Figure) and figure.get_label() == "Actual against predicted"
    dots = {tuple(dot) for shapes in figure.axes[0].collections for dot in shapes.get_offsets()}
    inside = SALES[SALES.price < figure.axes[0].get_ylim()[1]]
    assert len(inside) > 870 and dots >= set(zip(inside.linear, inside.price, strict=True))
    figure.suptitle("Mine")
    assert pickle.loads(pickle.dumps(report)).figures["actual-predicted"].get_suptitle() == "Mine"


def test_figures_keep_their_colours_under_the_users_style():
    for figure in review(predicted="boosted", time="sold").figures.values():
        plain = figure._repr_png_()
        with matplotlib.style.context({"axes.prop_cycle": matplotlib.cycler(color=["lime", "magenta"])}):
            assert figure._repr_png_() == plain, figure.get_label()


def test_figures_show_no_rows_under_aggregate_only():
    axes = review(aggregate_only=True).figures["residuals-predicted"].axes[0]
    assert max(len(shapes.get_offsets()) for shapes in axes.collections) < 30


def test_the_terminal_gives_the_advice_of_every_problem_once():
    report = review(predicted=["linear", "boosted"])
    further = summary(report.result).partition("What else to try")[2]
    first, *others = report.result.register
    assert others and first.id not in further
    for entry in others:
        (line,) = [line for line in further.splitlines() if f"{entry.model}: {entry.recommendation}" in line]
        assert entry.id in line
