"""Notes on how dependence and gaps were handled, and on where a search was capped."""

from regreport.checks.case import Case
from regreport.checks.examined import Examined
from regreport.checks.mean import pocket
from regreport.domains.backtest import wording as backtest
from regreport.domains.backtest.design import units_of_scores
from regreport.domains.valuation import wording as field
from regreport.schema.predictions import Predictions
from regreport.settings.declared import Settings
from regreport.stats.persistence import MIN_BLOCKS
from regreport.wording import notes as exhibits

MOST_GAP_NOTES = 10


def cluster_name(settings: Settings) -> str:
    return settings.cluster or " and ".join(settings.series)


def row_noun(data: Predictions) -> str:
    """For a count of these rows, so that a sample's is never taken for the whole's."""
    return "sampled row" if data.whole else "row"


def shared_notes(data: Predictions, examined: Examined, settings: Settings) -> list[str]:
    notes = exhibits.on_parts(len(data), data.whole.rows, settings) if data.whole else []
    if settings.weight:
        notes.append(exhibits.on_weights(settings))
    if settings.exposure:
        notes.append(field.on_exposure(settings.exposure))
    if settings.log_target:
        notes.append(field.on_log_target(settings.log_target))
    periods, clusters = units_of_scores(data, examined.periods)
    if data.clusters is not None and data.whole:
        notes.append(exhibits.on_uncounted_clusters(cluster_name(settings)))
    elif data.clusters is not None and clusters is None:
        notes.append(backtest.on_few_series(int(data.clusters.max()) + 1, cluster_name(settings)))
    elif data.clusters is not None:
        notes.append(exhibits.on_clusters(int(data.clusters.max()) + 1, cluster_name(settings)))
    if periods and periods is not examined.periods:
        notes.append(backtest.on_cutoffs(periods.count, allowed_for=periods.count >= MIN_BLOCKS))
    elif examined.time and periods:
        notes.append(exhibits.on_time(examined.time.name, periods.count, allowed_for=periods.count >= MIN_BLOCKS))
    gappy = [bins for bins in (*examined.features, *filter(None, [examined.time])) if bins.missing]
    return notes + [exhibits.on_gaps(bins.name, bins.missing, row_noun(data)) for bins in gappy[:MOST_GAP_NOTES]]


def notes_on(case: Case) -> list[str]:
    if case.forecast.point != "mean":
        return []
    searched, total = [column.name for column in pocket.searched(case)], len(pocket.searchable(case))
    if len(searched) == total:
        return []
    model = case.forecast.name if len(case.data.forecasts) > 1 else None
    return [exhibits.on_pockets(searched, total, model)]
