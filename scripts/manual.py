"""The manual's pages, and a way to run the examples in them.

A fenced block is one of these:
- `python`, which shares its variables with the page's earlier blocks;
- `sh`, with regreport commands. One that should not exit 0 ends in a comment such as `# exits 1`;
- `toml`, a file whose first line is a comment with its name;
- `output`, whose lines the block before it prints;
- `text`, which is not run.
"""

import contextlib
import io
import re
import shlex
from pathlib import Path

from click.testing import CliRunner
from markdown_it import MarkdownIt

from regreport.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "examples/README.md", *sorted((ROOT / "docs").glob("*.md"))]
INSTALLS = "python3 -m venv"  # .ci/run runs the blocks that start so, as they stand


def blocks(page):
    """The language and the text of each."""
    tokens = MarkdownIt().parse(page.read_text(encoding="utf-8"))
    return [(token.info, token.content) for token in tokens if token.type == "fence"]


def run_examples(page):
    """In the current folder, which needs a copy of examples/. Raises AssertionError where the page is wrong."""
    variables, printed = {"__name__": "__main__"}, ""
    for language, text in blocks(page):
        if language == "python":
            with contextlib.redirect_stdout(io.StringIO()) as output:
                exec(compile(text, page.name, "exec"), variables)
            printed = output.getvalue()
        elif language == "sh" and not text.startswith(INSTALLS):
            printed = "".join(map(_run_command, text.replace("\\\n", " ").splitlines()))
        elif language == "toml":
            Path(text.split()[1]).write_text(text, encoding="utf-8")
        elif language == "output":
            for line in text.splitlines():
                assert " ".join(line.split()) in " ".join(printed.split()), f"{line!r} is not in:\n{printed}"
        else:
            assert language in ("sh", "text"), f"A block of {language!r} cannot be run."


def _run_command(line):
    program, *arguments = shlex.split(line, comments=True)
    assert program == "regreport", line
    expected = re.search(r"# exits (\d)$", line)
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == (int(expected[1]) if expected else 0), result.output
    return result.output
