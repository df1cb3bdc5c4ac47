"""What reading gives: the rows to score, and an account of the rest."""

from dataclasses import dataclass, field
from pathlib import Path

from regreport.errors import InputError
from regreport.read.formats.files import STANDARD_INPUT
from regreport.read.parse import labels
from regreport.read.parsed import Columns
from regreport.read.reshape.shape import Shaped
from regreport.read.source import Source
from regreport.read.unscored import Unscored
from regreport.schema.predictions import HORIZON, Predictions, Split
from regreport.schema.results import Rows
from regreport.settings.declared import Settings
from regreport.settings.limits import MAX_LEVELS, MIN_GROUP_ROWS
from regreport.settings.own_metrics import MetricFunction
from regreport.wording import words


@dataclass(frozen=True)
class Loaded:
    data: Predictions
    split: Split | None
    settings: Settings
    rows: Rows
    unscored: Unscored
    reading: list[str]
    warnings: list[str]
    not_examined: dict[str, str]
    single_precision: list[str]
    inferred: list[str]  # the columns that have a role which the user did not give them
    file: str | None  # its name
    file_sha256: str | None
    companions: list[tuple[str, str]]  # the name and the hash of each joined table, then of the history
    paths: list[Path]  # of all the files that were read, which no output may replace
    untrimmed: Predictions | None = None  # under --trim, the rows with the extreme ratios still among them
    functions: dict[str, MetricFunction] = field(default_factory=dict)  # the metrics that the caller gave as such


def discovered(source: Source, settings: Settings) -> frozenset[str]:
    """The features and segments that --all-features added."""
    examined = {*settings.features, *settings.segments} - {HORIZON}
    return frozenset(examined.intersection(source.inferred_columns(settings)))


def assemble(
    source: Source,
    shaped: Shaped,
    columns: Columns,
    data: Predictions,
    rows: Rows,
    unscored: Unscored,
    empty_rows: int,
    split: Split | None = None,
    untrimmed: Predictions | None = None,
) -> Loaded:
    settings = columns.settings
    is_file = source.path is not None and str(source.path) != STANDARD_INPUT
    empty = [f"Empty rows skipped: {empty_rows:,}."] if empty_rows else []
    paths = [source.path if is_file else None, *(companion.path for companion in source.companions)]
    return Loaded(
        data,
        split,
        settings,
        rows,
        unscored,
        reading=[*shaped.table.reading, *empty, *columns.reading],
        warnings=[*shaped.warnings, *columns.warnings, *_lookalikes(data, split, settings)],
        not_examined=columns.not_examined,
        single_precision=[name for name in columns.single_precision if name in columns.numbers],
        inferred=source.inferred_columns(settings),
        file=None if source.path is None else source.path.absolute().name if is_file else "standard input",
        file_sha256=source.sha256,
        companions=[(companion.table.source, companion.sha256) for companion in source.companions],
        paths=[path for path in paths if path],
        untrimmed=untrimmed,
    )


def check_size(data: Predictions, source: str, settings: Settings) -> None:
    if settings.aggregate_only and len(data) < MIN_GROUP_ROWS:
        raise InputError(f"{source}: --aggregate-only needs at least {MIN_GROUP_ROWS} usable rows, not {len(data)}.")
    for name, segment in data.segments.items():
        if len(segment.names) > MAX_LEVELS:
            raise InputError(
                f"{source}, column {name!r}: {len(segment.names):,} levels; the limit for a segment is "
                f"{MAX_LEVELS:,}. If it names customers or the like, give it as --cluster."
            )


def _lookalikes(data: Predictions, split: Split | None, settings: Settings) -> list[str]:
    alike = {name: labels.lookalikes(segment) for name, segment in data.segments.items()}
    if split:
        alike[str(settings.split)] = labels.lookalikes(split.samples)
    return [
        f"In {name}, {words.listing([words.quoted(label) for label in found], 3)} count as different levels."
        for name, found in alike.items()
        if found
    ][:3]
