"""Notes on how dependence and gaps were handled, and on where a search was capped."""

from regreport.checks.case import Case
from regreport.checks.examined import Examined
from regreport.checks.mean import pocket
from regreport.metrics.design import Design
from regreport.schema.checks import Check
from regreport.schema.predictions import Predictions
from regreport.settings.declared import Settings
from regreport.stats.persistence import MIN_BLOCKS
from regreport.wording import notes

MOST_GAP_NOTES = 10


def row_noun(data: Predictions) -> str:
    """The noun for counting these rows, so that a count in a sample is not taken for a count of all rows."""
    return "sampled row" if data.full_data else "row"


def shared_notes(design: Design, examined: Examined, settings: Settings) -> list[str]:
    data = design.data
    found = notes.on_parts(len(data), data.full_data.rows, settings) if data.full_data else []
    if settings.weight:
        found.append(notes.on_weights(settings))
    if settings.exposure:
        found.append(notes.on_exposure(settings.exposure))
    if settings.log_target:
        found.append(notes.on_log_target(settings.log_target))
    periods, clusters = design.units(examined.periods)
    if data.clusters is not None and data.full_data:
        found.append(notes.on_uncounted_clusters(settings.cluster_name))
    elif data.clusters is not None and clusters is None:
        found.append(notes.on_few_series(int(data.clusters.max()) + 1, settings.cluster_name))
    elif data.clusters is not None:
        found.append(notes.on_clusters(int(data.clusters.max()) + 1, settings.cluster_name))
    if on_periods := design.note_on_periods(examined.periods):
        found.append(on_periods)
    elif examined.time and periods:
        found.append(notes.on_time(examined.time.name, periods.count, allowed_for=periods.count >= MIN_BLOCKS))
    gappy = [bins for bins in (*examined.features, *filter(None, [examined.time])) if bins.missing]
    return found + [notes.on_gaps(bins.name, bins.missing, row_noun(data)) for bins in gappy[:MOST_GAP_NOTES]]


def notes_on(case: Case, checks: list[Check]) -> list[str]:
    if not any(check.kind == "pocket" and check.status != "skipped" for check in checks):
        return []
    searched, total = [column.name for column in pocket.searched(case)], len(pocket.searchable(case))
    if len(searched) == total:
        return []
    model = case.forecast.name if len(case.data.forecasts) > 1 else None
    return [notes.on_pockets(searched, total, model)]
