"""Runs the passes over large data. It returns a sample of the rows, which carries the sums of all rows."""

from collections.abc import Callable
from dataclasses import replace

from regreport.audit.rules import read_rules
from regreport.compute.plan import plan_for
from regreport.read import unnamed, unscored
from regreport.read.large import copies, sampling
from regreport.read.large.answers import Summing, answer_for_the_review
from regreport.read.large.coding import Coder
from regreport.read.large.over_time import Recipe
from regreport.read.large.passes import Passes, count_rows
from regreport.read.large.probe import probe
from regreport.read.large.split import EverySample
from regreport.read.large.summary import summarise
from regreport.read.large.workers import workers_for
from regreport.read.loaded import Loaded, assemble, check_size, discovered
from regreport.read.parted import part_rows
from regreport.read.source import Source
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
    every_sample = EverySample.count(passes, probed) if settings.split else None
    if every_sample:
        reader = replace(reader, held_out=every_sample.held_out_cells)
        columns.warnings += every_sample.samples.warnings
    summary = summarise(passes, probed, reader, sampling.misses_to_keep(passes.rows, settings))
    of_every_row = every_sample.summary.suspects if every_sample else summary.suspects
    if not source.recorded:
        copies.refuse_stacked(of_every_row, probed)
    copies.refuse_duplicates(of_every_row, probed)
    if not source.recorded:
        copies.refuse_repeated_cases(summary.suspects, probed)

    coder = Coder.of(reader, summary)
    others = [name for name in unnamed.unnamed_columns(columns.not_examined) if name in reader.stored_as]
    sampled = sampling.draw_sample(passes, coder, summary, probed.shaped.table, others)
    check_size(sampled.data, reader.source, settings)
    columns.warnings += sampled.warnings
    data, summing = replace(sampled.data, discovered=discovered(source, settings)), Summing.of(coder, summary, sampled)
    if settings.time:
        summing = replace(summing, over_time=Recipe.of(data, summary.times, settings))
    plan = plan_for(settings, data, functions)
    data = answer_for_the_review(passes, summing, data, plan, rules)
    split = every_sample.add_up(passes, probed, plan.criteria) if every_sample else None

    by_level = {name: spellings.by_level() for name, spellings in summary.spellings.items()}
    lacking = unscored.summarise(summary.tally, by_level, settings.thresholds.unpredicted_share)
    rows = Rows(passes.rows, summary.used, summary.excluded)
    return assemble(source, probed.shaped, columns, data, rows, lacking, summary.empty_rows, split)
