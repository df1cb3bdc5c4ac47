"""The command: arguments, the summary on the terminal, exit codes."""

import gc
import os
import shutil
import sys
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import regreport
from regreport import __version__
from regreport.errors import InputError
from regreport.render import outputs, streams
from regreport.settings.declared import OPTIONS
from regreport.settings.options import as_options
from regreport.settings.review import Review, read_review
from regreport.settings.values import as_list
from regreport.wording import words

if TYPE_CHECKING:
    from regreport.report import Report

NOT_MET, ERROR = 1, 2
_PATH = click.Path(path_type=Path, readable=False)


class Program(click.Group):
    """The command as a process, whose standard output may be closed or full."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        streams.guard()
        try:
            return super().__call__(*args, **kwargs)
        finally:
            gc.freeze()  # the process is about to end, and need not search all its objects for cycles first
            if reason := streams.lost_output():
                click.echo(f"Error: Cannot write to standard output: {reason}.", err=True)
                sys.exit(ERROR)


class GroupedCommand(click.Command):
    """Lists its options under the headings that the settings give them."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        groups: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                option = OPTIONS.get(str(parameter.name))
                groups.setdefault(option.group if option else "Files", []).append(record)
        for heading, records in groups.items():
            with formatter.section(heading):
                formatter.write_dl(records)


def _with_settings(command: Callable[..., None]) -> Callable[..., None]:
    for name, option in reversed(OPTIONS.items()):
        form: dict[str, Any] = (
            {"metavar": option.placeholder, "multiple": True} if option.placeholder else {"is_flag": True}
        )
        text = option.help + " Repeatable." * option.repeated
        command = click.option(option.flag, name, help=text, **form)(command)
    return command


@click.group(cls=Program, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="regreport", message="%(prog)s %(version)s")
def main() -> None:
    """Turn a regression model's predictions into a report that says what is wrong, where and by how much."""
    gc.set_threshold(1_000_000)  # a run makes many long-lived objects, and collecting them early frees nothing
    if not os.environ.get("SOURCE_DATE_EPOCH"):  # CI leaves it empty, on which an import within NumPy fails
        os.environ.pop("SOURCE_DATE_EPOCH", None)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # it is held to one anyway, and others would spin as it loads


@main.command(cls=GroupedCommand, epilog="Exit 0: done. Exit 1: a requirement is not met. Exit 2: an error.")
@click.argument("file", type=_PATH, required=False)
@click.option(
    "-o",
    "--output",
    type=_PATH,
    metavar="OUT",
    multiple=True,
    help="A .html, .json, .pdf, .md, .docx or .xlsx file. Repeatable. Default: FILE's name with .html, here.",
)
@click.option("--config", type=_PATH, metavar="TOML", help="A review.toml. Options override it.")
@click.option("--figures", type=_PATH, metavar="DIR", help="Also write each figure here, as SVG and PNG.")
@click.option("--templates", type=_PATH, metavar="DIR", help="A house style.")
@click.option("--previous", type=_PATH, metavar="REPORT", help="An earlier report, to set this one against.")
@click.option("--scheduler", metavar="ADDRESS", help="A Dask scheduler, whose workers read a large FILE.")
@_with_settings
def run(
    file: Path | None,
    output: tuple[Path, ...],
    config: Path | None,
    figures: Path | None,
    templates: Path | None,
    previous: Path | None,
    scheduler: str | None,
    **given: Any,
) -> None:
    """Evaluate predictions and write a report.

    FILE is delimited text, a workbook, Parquet or JSON; - reads standard input.
    """
    with _errors_as_messages(), _progress() as progress:
        if len(set(given["actual"])) > 1:
            raise InputError(
                "A report is about one target. Run once for each --actual, with its own --predicted and -o, and then "
                "put the reports on one page: regreport overview a.html b.html -o all.html"
            )
        options, review = as_options(given), read_review(config)
        review = replace(
            review,
            data=file or review.data,
            templates=templates or review.templates,
            previous=previous or review.previous,
            scheduler=scheduler,
        )
        if review.data is None:
            raise InputError("Name the FILE of predictions, or set data in the --config file.")
        targets, figures = output or review.output or (outputs.default_output(review.data),), figures or review.figures
        others = (*options.get("join", review.join), options.get("history", review.history), review.previous)
        outputs.check_destinations(targets, figures, [Path(path) for path in (review.data, config, *others) if path])
        progress("Reading")
        finished = _evaluate(options, review, progress)
        progress("Writing")
        finished.save(*targets, figures=figures)
        progress("")
        for warning in finished.result.scope.warnings:
            click.echo(f"Warning: {words.printable(warning)}", err=True)
        from regreport.render.terminal import summary

        width = min(shutil.get_terminal_size().columns, 110) if sys.stdout.isatty() else None
        written = words.listing([str(path) for path in (*targets, figures) if path], 20)
        colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
        click.echo(f"{summary(finished.result, width, colour=colour)}\n\nWrote {words.printable(written)}")
        if command := _command_to_examine(finished, options, review):
            click.echo(f"To examine the columns that foretell the errors, run: {words.printable(command)}")
    sys.exit(0 if finished.passed else NOT_MET)


@main.command()
@click.argument("report", type=_PATH)
@click.option("--data", type=_PATH, metavar="FILE", help="Also recompute the report from this data.")
@click.option("--templates", type=_PATH, metavar="DIR", help="The house style that the report was made with.")
@click.option("--join", type=_PATH, metavar="FILE", multiple=True, help="Each table that was joined, in order.")
@click.option("--history", type=_PATH, metavar="FILE", help="The history of a back-test.")
@click.option("--previous", type=_PATH, metavar="REPORT", help="The earlier report that it was set against.")
def verify(
    report: Path,
    data: Path | None,
    templates: Path | None,
    join: tuple[Path, ...],
    history: Path | None,
    previous: Path | None,
) -> None:
    """Check an HTML or PDF report against itself and its data.

    Exit 0: all agrees. Exit 1: something differs. Exit 2: an error. Exit 3: nothing differs, but not all could be
    checked. This is no signature: whoever can edit the data can make a new report that verifies.
    """
    with _errors_as_messages():
        found = regreport.verify(report, data, templates=templates, join=join, history=history, previous=previous)
        click.echo(str(found))
    sys.exit(found.exit_code)


@main.command()
@click.argument("reports", type=_PATH, nargs=-1, required=True, metavar="REPORT...")
@click.option(
    "-o", "--output", type=_PATH, metavar="OUT", multiple=True, help="A .html or .xlsx file. Default: overview.html."
)
@click.option("--date", metavar="YYYY-MM-DD", help="Findings are overdue by this date. Default: today in UTC.")
def overview(reports: tuple[Path, ...], output: tuple[Path, ...], date: str | None) -> None:
    """Put many reports on one page, the worst first.

    Each REPORT is HTML, PDF or JSON, from any release. Exit 0: done. Exit 2: an error.
    """
    with _errors_as_messages():
        targets = output or (Path("overview.html"),)
        outputs.check_overview_destinations(targets, reports)
        regreport.overview(reports, date=date).save(*targets)
        click.echo(f"Wrote {words.printable(words.listing([str(path) for path in targets], 20))}")


def _evaluate(options: dict[str, Any], review: Review, progress: Callable[[str], None]) -> "Report":
    """Imports wait until here, to keep --help quick. The slowest load on another core while the file is read."""
    from regreport.read.load import load

    modules = ["regreport.api", "regreport.render.documents"]
    if {*options, *review.options} & {"features", "segments", "all_features"}:
        modules.append("sklearn.tree")
    with _quick_turns(), ThreadPoolExecutor(1) as pool:
        for module in modules:
            pool.submit(import_module, module)
        loaded = load(review.data, options, review, progress)
    from regreport.api import make_report

    return make_report(loaded, review, progress)


def _command_to_examine(report: "Report", options: dict[str, Any], review: Review) -> str | None:
    from regreport.read.command import Command

    checks = (check for model in report.result.models.values() for check in model.checks)
    if not (columns := list(dict.fromkeys(name for check in checks for name in check.to_examine))):
        return None
    named = options.get("features") or as_list(review.options.get("features", []))
    return Command(options, review.data, review.path).with_options(features=[*named, *columns])


@contextmanager
def _quick_turns() -> Iterator[None]:
    """Reading gives up the interpreter in each of many short calls, and an import would keep it for milliseconds."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(0.0001)
    try:
        yield
    finally:
        sys.setswitchinterval(usual)


@contextmanager
def _progress() -> Iterator[Callable[[str], None]]:
    """One line that rewrites itself on a terminal, and nothing in a pipe."""

    def show(step: str) -> None:
        if sys.stderr.isatty():
            text = f"{words.shorten(words.printable(step), 70)}…" if step else ""
            click.echo(f"\r\x1b[K{text}", nl=False, err=True)

    try:
        yield show
    finally:
        show("")


@contextmanager
def _errors_as_messages() -> Iterator[None]:
    """Every failure exits 2, because Python's own 1 would read as a requirement that was not met."""
    try:
        yield
    except InputError as error:
        click.echo(f"Error: {words.printable(str(error))}", err=True)
    except MemoryError:
        click.echo("Error: out of memory. Examine fewer columns, or use a larger machine.", err=True)
    except KeyboardInterrupt:
        click.echo("Interrupted.", err=True)
    except Exception:  # noqa: BLE001
        click.echo(f"{traceback.format_exc()}Error: this is a fault in regreport. Please report it.", err=True)
    else:
        return
    sys.exit(ERROR)
