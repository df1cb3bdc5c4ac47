"""From a result to files: the page's size, its templates, where it may be written, and the standard streams."""

import io
import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jinja2
import pytest
from helpers import embedded
from markupsafe import Markup
from written_results import computed, result_of

from regreport import InputError
from regreport.render import outputs, page, streams
from regreport.render.figure_plan import plan_figures
from regreport.render.markdown import escape_markdown
from regreport.render.templating import Templates
from regreport.settings.reviewer import Chapter

BUILT_IN = Templates(None)


class TestSize:
    @pytest.mark.parametrize("room", [0, 1])
    def test_figures_are_added_by_priority_while_they_fit(self, monkeypatch, room):
        bare = len(page.render_page(computed(), {}, BUILT_IN).encode())
        monkeypatch.setattr(page, "MOST_BYTES", bare + 2 * (4000 + 2500) - 1 + room)  # in base 64, with their markup
        built = page.build_page(computed(), lambda figure: b"x" * 3000, BUILT_IN)
        assert list(built.figures) == [figure.key for figure in plan_figures(computed())][: 1 + room]

    @pytest.mark.parametrize(("room", "abridged"), [(0, False), (-1, True)])
    def test_a_page_is_abridged_only_if_it_is_too_large_without_its_chapters(self, monkeypatch, room, abridged):
        bare = len(page.render_page(result_of({"a": {}}), {}, BUILT_IN).encode())
        monkeypatch.setattr(page, "MOST_BYTES_WITHOUT_FIGURES", bare + room)
        result = result_of({"a": {}}, settings={"sections": [Chapter("Ours", "Our own words.")]})
        built = page.build_page(result, lambda figure: b"", BUILT_IN)
        assert bool(built.result.abridged_to) == abridged and "<p>Our own words." in built.html

    def test_the_embedded_result_cannot_close_its_element(self):
        html = page.render_page(result_of({"a": {}}, settings={"title": "</script>&"}), {}, BUILT_IN)
        assert embedded(html)["provenance"]["settings"]["title"] == "</script>&"


class TestTemplates:
    @pytest.fixture
    def house(self, tmp_path):
        (tmp_path / "style.css").write_bytes(b"a\nb")
        return tmp_path

    def filled(self, house, text, name="ours.html", **context):
        (house / name).write_text(text)
        return Templates(house).fill(name, context)

    @pytest.mark.parametrize(
        ("name", "value", "written"),
        [
            ("a.html", "<b>\x07", "&lt;b&gt;\ufffd"),
            ("a.html", Markup("<b>\n"), "<b>\n"),
            ("a.html", 3, "3"),
            ("a.md", "<b>", "\\<b\\>"),
        ],
    )
    def test_values_are_escaped_for_the_format(self, house, name, value, written):
        assert self.filled(house, "{{ value }}", name, value=value) == written

    def test_a_missing_key_is_blank(self, house):
        assert self.filled(house, "({{ table.missing }})", table={}) == "()"

    @pytest.mark.parametrize("text", ["{{ misspelt }}", "{% if misspelt %}{% endif %}", "{{ words.misspelt }}"])
    def test_a_misspelt_name_is_the_users_error_only_in_a_house_style(self, house, text):
        with pytest.raises(InputError, match="misspelt"):
            self.filled(house, text)
        with pytest.raises(jinja2.TemplateError):
            BUILT_IN.fill("report.html", {})

    def test_the_hash_covers_the_templates_alone_whatever_their_line_ends(self, house):
        before = Templates(house).sha256()
        (house / "style.css").write_bytes(b"a\r\nb")
        (house / "saved.html").write_text("A report")
        assert Templates(house).sha256() == before != BUILT_IN.sha256() == ""
        (house / "style.css").write_bytes(b"a\nc")
        assert Templates(house).sha256() != before

    def test_a_folder_without_any_known_template_is_refused(self, tmp_path):
        (tmp_path / "styles.css").write_text("")
        with pytest.raises(InputError, match="no folder with"):
            Templates(tmp_path)

    @pytest.mark.parametrize(
        ("text", "escaped"),
        [
            ("1. first", "1\\. first"),
            ("- a - b", "\\- a - b"),
            ("-1.5 to 2. Or: no", "-1.5 to 2. Or: no"),
            ("_a_b_", "\\_a_b\\_"),
            ("www.a.org :tada:", "www\\.a.org \\:tada:"),
        ],
    )
    def test_markdown_is_escaped_only_where_it_would_be_read_as_markup(self, text, escaped):
        assert escape_markdown(text) == escaped


class TestDestinations:
    def test_the_format_is_the_ending_in_any_case(self):
        assert [outputs.format_of(Path(name)) for name in ("a.HTM", "a.b.Json")] == [".html", ".json"]
        assert outputs.default_output(Path("a/sales.v2.CSV")) == Path("sales.v2.html")

    def test_a_file_that_can_be_replaced_and_a_folder_that_can_be_made_are_accepted(self, tmp_path):
        (tmp_path / "a.json").write_text("")
        outputs.check_destinations(
            [tmp_path / "a.json", tmp_path / "b.md"], tmp_path / "new/figures", [tmp_path / "b.md"]
        )
        outputs.check_overview_destinations([tmp_path / "a.HTM"], [])
        assert [path.name for path in tmp_path.iterdir()] == ["a.json"]

    @pytest.mark.parametrize(
        ("name", "figures", "cause"),
        [
            ("data/a.json", None, "input data"),
            ("hard link.json", None, "input a.csv"),
            ("b.json", "data/figures", "input data"),
            ("b.json", "a.csv/figures", "input a.csv"),
            ("b.json", "other.txt/figures", "Cannot write"),
        ],
    )
    def test_nothing_is_written_over_or_into_an_input(self, tmp_path, name, figures, cause):
        (tmp_path / "data").mkdir()
        for file in ("a.csv", "other.txt"):
            (tmp_path / file).write_text("")
        (tmp_path / "hard link.json").hardlink_to(tmp_path / "a.csv")
        with pytest.raises(InputError, match=cause):
            outputs.check_destinations(
                [tmp_path / name], figures and tmp_path / figures, [tmp_path / "data", tmp_path / "a.csv"]
            )

    def test_a_read_only_file_a_missing_library_and_an_overviews_format_are_named(self, tmp_path, monkeypatch):
        (tmp_path / "a.md").write_text("")
        monkeypatch.setattr(os, "access", lambda *_: False)
        monkeypatch.setitem(sys.modules, "docx", None)
        for name, cause in (("a.md", "read-only"), ("a.docx", "office extra")):
            with pytest.raises(InputError, match=cause):
                outputs.check_destinations([tmp_path / name], None, [])
        with pytest.raises(InputError, match="an overview"):
            outputs.check_overview_destinations([tmp_path / "b.md"], [])

    def test_a_file_is_written_through_its_link_and_keeps_its_mode(self, tmp_path):
        target, link = tmp_path / "a", tmp_path / "link"
        target.touch(0o600)
        link.symlink_to(target)
        outputs.write_all({link: b"new"}, [])
        assert (link.is_symlink(), target.read_bytes(), target.stat().st_mode & 0o777) == (True, b"new", 0o600)

    def test_writing_works_in_a_thread_and_leaves_a_callers_signal_handler(self, tmp_path):
        with ThreadPoolExecutor(1) as pool:
            pool.submit(outputs.write_all, {tmp_path / "a": b"1"}, []).result()
        before = signal.signal(signal.SIGTERM, signal.SIG_IGN)
        try:
            outputs.write_all({tmp_path / "b": b"2"}, [])
        finally:
            after = signal.signal(signal.SIGTERM, before)
        assert after == signal.SIG_IGN and (tmp_path / "a").read_bytes() == b"1"


class TestStreams:
    @pytest.mark.parametrize(("encoding", "written"), [("ascii", "é−".encode()), ("latin-1", b"\xe9\\u2212")])
    def test_any_letter_can_be_printed(self, tmp_path, monkeypatch, encoding, written):
        with (tmp_path / "out").open("w", encoding=encoding) as file:
            for name, stream in (("stdout", file), ("__stdout__", file), ("stderr", None)):
                monkeypatch.setattr(sys, name, stream)
            streams.guard()
            with sys.stdout, sys.stderr:
                sys.stdout.write("é−")
                sys.stderr.write("to nowhere")
                assert streams.lost_output() is None
        assert (tmp_path / "out").read_bytes() == written

    def test_a_callers_own_streams_stay(self, monkeypatch):
        own = io.TextIOWrapper(io.BytesIO(), "ascii"), io.StringIO()
        monkeypatch.setattr(sys, "stdout", own[0])
        monkeypatch.setattr(sys, "stderr", own[1])
        streams.guard()
        assert (sys.stdout, sys.stderr, sys.stdout.encoding, streams.lost_output()) == (*own, "ascii", None)
