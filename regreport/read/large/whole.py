"""The passes in their order, from parts to a sample that carries the answers of the whole."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from regreport.audit.rules import read_rules
from regreport.read.in_memory import Loaded, check_size, lookalike_warnings
from regreport.read.large import periods, sampling
from regreport.read.large.census import refuse_copies, take_census
from regreport.read.large.coding import Coder
from regreport.read.large.passes import Passes
from regreport.read.large.probe import probe
from regreport.read.large.sums import Plan, answer_from_all_rows
from regreport.read.source import Source
from regreport.schema.predictions import Whole
from regreport.schema.results import Rows


def load_in_parts(passes: Passes, source: Source, single_precision: list[str]) -> Loaded:
    """`source` has the header for its table."""
    probed = probe(passes, source, single_precision)
    reader, columns, table = probed.reader, probed.columns, probed.shaped.table
    settings = reader.settings
    rules = read_rules(settings, [model.name for model in reader.models])
    census = take_census(passes, probed, sampling.misses_to_keep(passes.rows, settings))
    refuse_copies(census, probed, recorded=source.recorded)
    coder = Coder.of(reader, census, dates=bool(columns.time and columns.time.dates))

    sampled = sampling.draw_sample(passes, coder, census, probed.times)
    check_size(sampled.data, table.source, settings)
    whole = Whole(census.used, float(sampled.means[None][0]), sampled.even, sampled.checksum)
    lots = None if census.rows_by_lot is None else np.flatnonzero(census.rows_by_lot).astype(np.int32)
    plan = Plan(coder, sampled.means, lots, periods.blocks_of(probed.times, sampled.by_period), {})
    data = answer_from_all_rows(passes, plan, replace(sampled.data, whole=whole), rules)
    pa.default_memory_pool().release_unused()

    empty = [f"Empty rows skipped: {census.empty_rows:,}."] if census.empty_rows else []
    lost = {name: coder.levels[name].lost for name in settings.segments}
    return Loaded(
        data,
        None,
        settings,
        Rows(passes.rows, census.used, census.excluded),
        [*table.reading, *empty, *columns.reading],
        [*probed.shaped.warnings, *columns.warnings, *sampled.warnings, *lookalike_warnings(data, None, settings)],
        columns.not_examined,
        [name for name in columns.single_precision if name in columns.numbers],
        path=source.path,
        file=source.path.absolute().name if source.path else None,
        file_sha256=source.sha256,
        unpredicted={name: rows / census.due for name, rows in census.unpredicted.items()},
        lost_levels={name: levels for name, levels in lost.items() if levels},
        other_paths=[],
    )
