"""Parquet files, and folders of them as Spark writes."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.dataset as ds

from regreport.errors import InputError
from regreport.read.formats.headers import with_unnamed
from regreport.read.names import tidy
from regreport.read.parted import Batch, Parted, part_rows, refuse_what_needs_memory
from regreport.read.table import Table, check_shape
from regreport.settings.declared import Settings
from regreport.wording import words

# Such a table keeps replaced and deleted rows in its folder, and only its log says which files count.
_LOGS = {"Delta": "_delta_log", "Iceberg": "metadata/*.metadata.json*", "Hudi": ".hoodie"}
_CELLS_IN_A_READ = 1_000_000


@dataclass(frozen=True)
class _Stored:
    table: Table
    dataset: Any
    keys: dict[str, str]  # each column's name in the files
    clashes: dict[str, str]  # the types, in words, of each column that the files store differently
    index: str | None  # the name of an index that is stored as a range


def read_parquet(path: Path, settings: Settings) -> tuple[Table, str]:
    """The table, whose columns are read on demand, and the hash of the file or of the folder's listing."""
    stored = _open_stored(path, settings)
    check_shape(stored.table.source, [], stored.table.rows)
    return stored.table, digest_of(path)


def open_row_groups(path: Path, settings: Settings) -> Parted | None:
    """The row groups, gathered into parts; None if the rows fit in memory."""
    stored = _open_stored(path, settings)
    if stored.table.rows <= settings.memory_rows:
        return None
    source, schema = stored.table.source, stored.dataset.schema
    refuse_what_needs_memory(settings, source)
    gathered: list[list[Any]] = []
    sizes: list[int] = []
    with _as_input_errors(source):
        for file in stored.dataset.get_fragments():
            numbers = _index_range(file)[1] if stored.index else range(0)
            for group in file.row_groups:
                if not sizes or sizes[-1] >= part_rows(settings):
                    gathered.append([])
                    sizes.append(0)
                gathered[-1].append((file.subset(row_group_ids=[group.id]), numbers[: group.num_rows]))
                numbers = numbers[group.num_rows :]
                sizes[-1] += group.num_rows
    unreadable = [name for name, key in stored.keys.items() if key in stored.clashes]
    parts = [partial(_read_groups, source, groups, schema, stored.keys) for groups in gathered]
    return Parted(stored.table, parts, sizes, digest_of(path), unreadable)


def _read_groups(
    source: str, groups: list[Any], schema: Any, keys: dict[str, str], names: list[str], rows: int
) -> Iterator[Batch]:
    """A row group may be of any size, so it is streamed. Small ones are put together."""
    _register_pandas_types()
    streamed = ds.ParquetFragmentScanOptions(use_buffered_stream=True, buffer_size=1 << 20, pre_buffer=False)
    options = {"batch_readahead": 0, "use_threads": False, "fragment_scan_options": streamed}
    columns = {name: ds.field(keys[name]) for name in names if keys[name] in schema.names}
    waiting: list[Any] = []
    with _as_input_errors(source):
        for group, numbers in groups:
            for batch in group.to_batches(schema=schema, columns=columns, batch_size=rows, **options):
                own, numbers = numbers[: len(batch)], numbers[len(batch) :]
                cells = [batch.column(name) if name in columns else _as_array(own) for name in names]
                waiting.append(pa.record_batch(cells, names))
                if sum(map(len, waiting)) >= rows:
                    yield Batch(pa.Table.from_batches(waiting))
                    waiting = []
    if waiting:
        yield Batch(pa.Table.from_batches(waiting))


def _register_pandas_types() -> None:
    """pandas registers its types with Arrow on first use. Until then, Arrow reads periods as counts."""
    pa.array(pd.PeriodIndex([], freq="D").array)


def _open_stored(path: Path, settings: Settings) -> _Stored:
    source = path.absolute().name
    files = _data_files(path) if path.is_dir() else [path]
    if not files:
        raise InputError(f"{source} is a folder with no Parquet files in it. Name a file.")
    if path.is_dir():
        _refuse_versioned(path, files)
    _register_pandas_types()
    with _as_input_errors(source):
        dataset, stored, clashes = _open(path, files)
        rows = dataset.count_rows()
        ranges = [_index_range(file) for file in dataset.get_fragments()]
    index = ranges[0][0] if len({name for name, _ in ranges}) == 1 and ranges[0][0] not in stored else None
    stored = [*stored, index] if index else stored
    keys = sorted(stored, key=lambda key: not (_is_index(key) or key == index))  # the index first, as in a CSV file
    names = with_unnamed(["" if _is_index(key) else tidy(key) for key in keys], settings)
    check_shape(source, names)

    # Each read goes through the whole schema, which in a wide table takes longer than a short column does.
    width = max(1, _CELLS_IN_A_READ // max(rows, 1))

    @lru_cache(maxsize=1)
    def neighbours(start: int) -> Any:
        readable = [key for key in keys[start : start + width] if key not in clashes and key != index]
        with _as_input_errors(source):
            return dataset.to_table(columns={key: ds.field(key) for key in readable})

    def column(name: str) -> Any:
        key = keys[names.index(name)]
        if key == index:
            return pa.chunked_array([_as_array(numbers) for _, numbers in ranges])
        if key in clashes:
            raise InputError(
                f"{source}, column {name!r}: the parts store it in different types, {clashes[key]}. "
                "Write them alike, or leave the column out."
            )
        return neighbours(names.index(name) // width * width).column(key)

    reading = f"A folder of {words.count(len(files), 'Parquet file')}." if path.is_dir() else "Parquet."
    table = Table(source, names, rows, column, reading=[reading])
    return _Stored(table, dataset, dict(zip(names, keys, strict=True)), clashes, index)


def _index_range(file: Any) -> tuple[str | None, range]:
    """pandas stores an index of evenly spaced numbers only as a note. It counts if it is named, and fits the rows."""
    try:
        (index,) = file.physical_schema.pandas_metadata["index_columns"]
        name, numbers = index["name"], range(index["start"], index["stop"], index["step"])
    except (TypeError, ValueError, KeyError):
        return None, range(0)
    return (name, numbers) if isinstance(name, str) and len(numbers) == file.metadata.num_rows else (None, range(0))


def _as_array(numbers: range) -> Any:
    return pa.array(np.arange(numbers.start, numbers.stop, numbers.step))


def _data_files(folder: Path) -> list[Path]:
    """The data files, without markers such as _SUCCESS and .crc files."""
    files = (file for file in folder.rglob("*") if file.is_file())
    visible = (file for file in files if not any(map(_is_marker, file.relative_to(folder).parts)))
    return sorted(visible, key=Path.as_posix)


def _is_marker(name: str) -> bool:
    return name.startswith((".", "_")) and "=" not in name


def _is_index(key: str) -> bool:
    return key.startswith("__index_level_")


def _refuse_versioned(path: Path, files: list[Path]) -> None:
    """Refuse a folder that is, holds or lies within a table with a log."""
    root = path.resolve()
    within = {root / parent for file in files for parent in file.relative_to(path).parents}
    # Above the folder lie its partitions, such as year=2024, and Iceberg's "data".
    while "=" in root.name or root.name == "data":
        root = root.parent
        within.add(root)
    for folder in sorted(within):
        for kind, log in _LOGS.items():
            if any(folder.glob(log)):
                raise InputError(
                    f"{folder.name} is a table in the {kind} format, whose files include replaced and deleted rows. "
                    f"Read it with a {kind} library, and give regreport the data frame or a Parquet export."
                )


def _open(path: Path, files: list[Path]) -> tuple[Any, list[str], dict[str, str]]:
    """The data, the names of all columns, and the types of those that clash between the parts, in words."""
    paths = [file.absolute().as_posix() for file in files]
    parts = ds.dataset(paths, format="parquet")
    if not path.is_dir():
        return parts, parts.schema.names, {}
    types: dict[str, dict[Any, str]] = {}  # by column, then by type: the first part that has it
    for file, part in zip(files, parts.get_fragments(), strict=True):
        for field in part.physical_schema:
            types.setdefault(field.name, {}).setdefault(field.type, file.relative_to(path).as_posix())
    fields, clashes = [], {}
    for key, stored in types.items():
        try:
            fields.append(_common_field(key, list(stored)))
        except (pa.ArrowTypeError, pa.ArrowInvalid):
            clashes[key] = words.listing([f"{kind} in {file}" for kind, file in stored.items()], 3)
    # Partition values stay text, so that a folder named code=007 keeps its zeros.
    keys = dict.fromkeys(part.split("=")[0] for part in files[0].relative_to(path).parent.parts if "=" in part)
    partitions = pa.schema([(key, pa.string()) for key in keys if key not in types])
    hive, base = ds.partitioning(partitions, flavor="hive"), path.absolute().as_posix()
    dataset = ds.dataset(
        paths, pa.schema([*fields, *partitions]), "parquet", partitioning=hive, partition_base_dir=base
    )
    return dataset, [*types, *partitions.names], clashes


def _common_field(key: str, kinds: list[Any]) -> Any:
    if not all(map(pa.types.is_dictionary, kinds)):  # categories in one part, and plain text in another
        kinds = [kind.value_type if pa.types.is_dictionary(kind) else kind for kind in kinds]
    return pa.unify_schemas([pa.schema([(key, kind)]) for kind in kinds], promote_options="permissive").field(0)


@contextmanager
def _as_input_errors(source: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{source} cannot be read as Parquet; it may be damaged or cut short. {error}") from error


def digest_of(path: Path) -> str:
    """The SHA-256 of a file or, for a folder, of its files' hashes as sha256sum lists them."""
    if not path.is_dir():
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    listing = "".join(f"{digest_of(file)}  {file.relative_to(path).as_posix()}\n" for file in _data_files(path))
    return hashlib.sha256(listing.encode(errors="surrogateescape")).hexdigest()
