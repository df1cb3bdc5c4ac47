"""What a report was made from. Nothing here names a path, a user or a host."""

import hashlib
import json
import sys
from collections.abc import Iterator
from functools import cache
from importlib.metadata import version

import numpy as np
from PIL import features

from regreport import __version__
from regreport.read.loaded import Loaded
from regreport.render.resources import PACKAGE, TEMPLATES
from regreport.schema.predictions import Floats, Ints, Labels, Predictions
from regreport.schema.results import Provenance
from regreport.stats import parallel

# Every library that shapes a result or its page.
LIBRARIES = (
    "numpy", "scipy", "pandas", "pyarrow", "statsmodels", "scikit-learn", "python-calamine",
    "charset-normalizer", "matplotlib", "pillow", "kiwisolver", "jinja2", "markupsafe", "markdown-it-py", "msgspec",
)  # fmt: skip


@cache
def _installed() -> dict[str, str]:
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    return {"python": python, **{name: version(name) for name in LIBRARIES}, "zlib": str(features.version("zlib"))}


def current_versions() -> dict[str, str]:
    return {"regreport": __version__, **_installed()}


@cache
def code_sha256() -> str:
    """The same for a wheel and for a checkout of its revision, whatever the line endings."""
    digest = hashlib.sha256()
    for folder, endings in ((PACKAGE, {".py"}), (TEMPLATES, {".html", ".css", ".md"})):
        files = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.suffix in endings}
        for name in sorted(files):
            digest.update(name.encode() + files[name].read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()


def record(loaded: Loaded) -> Provenance:
    values = values_sha256(loaded)
    return Provenance(
        loaded.file_sha256 or values,
        values,
        loaded.file,
        loaded.reading,
        loaded.single_precision,
        str(loaded.settings.date),
        loaded.settings,
        current_versions(),
        code_sha256(),
        loaded.inferred,
    )


def values_sha256(loaded: Loaded) -> str:
    """A hash of the values used, in row order, whatever file or frame they came in."""
    columns = list(_columns(loaded.data))
    if loaded.split:
        columns += [*_columns(loaded.split.data), loaded.split.samples]
    if loaded.untrimmed:
        columns += _columns(loaded.untrimmed)
    digests = parallel.each(_digest, columns, len(loaded.data))
    full_data_sets = [loaded.data.full_data, loaded.split.data.full_data if loaded.split else None]
    digests += [full_data.checksum.to_bytes(8) for full_data in full_data_sets if full_data]
    return hashlib.sha256(b"".join(digests)).hexdigest()


def _columns(data: Predictions) -> Iterator[Floats | Ints | Labels]:
    yield from (data.row_numbers, data.actual, data.given_weight if data.given_weight is not None else np.empty(0))
    for forecast in data.forecasts:
        yield from forecast.columns()
    yield from data.features.values()
    yield from data.formula_columns.values()
    yield from data.segments.values()
    optional = [data.time.values if data.time else None, data.clusters, data.ids, data.folds]
    if data.coordinates:
        optional += [data.coordinates.east, data.coordinates.north]
    if data.backtest:
        optional += vars(data.backtest).values()
    yield from (column for column in optional if column is not None)


def _digest(column: Floats | Ints | Labels) -> bytes:
    if isinstance(column, Labels):
        return hashlib.sha256(json.dumps(column.names).encode() + _digest(column.codes)).digest()
    # One spelling each for zero and NaN, and one byte order.
    values = (column + 0.0).astype("<f8", copy=False)
    values[np.isnan(values)] = np.nan
    return hashlib.sha256(values.data).digest()
