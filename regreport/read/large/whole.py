"""The passes in their order, from parts to a sample that carries the answers of the whole."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from regreport.audit.rules import read_rules
from regreport.read import unscored
from regreport.read.large import periods, sampling
from regreport.read.large.answers import Plan, answer_from_all_rows
from regreport.read.large.coding import Coder
from regreport.read.large.copies import refuse_copies
from regreport.read.large.over_time import Recipe
from regreport.read.large.passes import Passes, count_rows
from regreport.read.large.probe import probe
from regreport.read.large.summary import summarise
from regreport.read.large.workers import workers_for
from regreport.read.loaded import Loaded, assemble, check_size, discovered
from regreport.read.parted import part_rows
from regreport.read.source import Source
from regreport.schema.predictions import Whole
from regreport.schema.results import Rows
from regreport.settings.own_metrics import MetricFunction


def load_in_parts(
    source: Source, scheduler: str | None, progress: Callable[[str], None], functions: dict[str, MetricFunction]
) -> Loaded:
    parted, rows = source.parts, part_rows(source.settings)
    assert parted
    with workers_for(scheduler, dask_frame=parted.on_dask) as workers:
        passes = Passes(parted, count_rows(parted, rows, workers, progress), rows, workers, progress)
        return _load(passes, source, functions)


def _load(passes: Passes, source: Source, functions: dict[str, MetricFunction]) -> Loaded:
    probed = probe(passes, source)
    reader, columns, settings = probed.reader, probed.columns, probed.reader.settings
    rules = read_rules(settings, [model.name for model in reader.models])
    summary = summarise(passes, probed, sampling.misses_to_keep(passes.rows, settings))
    refuse_copies(summary.alike, summary.by_actual, probed, recorded=bool(source.recorded))
    coder = Coder.of(reader, summary, dates=bool(columns.time and columns.time.dates))

    sampled = sampling.draw_sample(passes, coder, summary, probed)
    check_size(sampled.data, reader.source, settings)
    columns.warnings += sampled.warnings
    whole = Whole(summary.used, float(sampled.means[None][0]), sampled.even, 1 / sampled.chance, sampled.checksum)
    buckets = None if summary.rows_by_bucket is None else np.flatnonzero(summary.rows_by_bucket).astype(np.int32)
    plan = Plan(coder, sampled.means, buckets, periods.blocks_of(probed.times, sampled.by_period), {})
    data = replace(sampled.data, whole=whole, discovered=discovered(source, settings))
    if settings.time:
        plan = replace(plan, over_time=Recipe.of(data, probed.times, settings))
    data = answer_from_all_rows(passes, plan, data, rules, functions)

    by_level = {name: spellings.by_level() for name, spellings in summary.spellings.items()}
    lacking = unscored.summarise(summary.tally, by_level, settings.thresholds.unpredicted_share)
    rows = Rows(passes.rows, summary.used, summary.excluded)
    return assemble(source, probed.shaped, columns, data, rows, lacking, summary.empty_rows)
