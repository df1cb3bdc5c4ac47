"""A result cut down to fit in a page. Only very many levels, features, models or rules need it."""

from dataclasses import replace
from itertools import islice

from regreport.domains import pages as domains
from regreport.render.levels import charted_segments, notable_levels, notable_wins, ranked_columns
from regreport.render.outcome import by_urgency
from regreport.schema.results import Model, Requirement, Result
from regreport.wording import words

STEPS = (None, 1000, 300, 100, 30, 10)
LEAST_CHECKS = 3


def abridge(result: Result, most: int | None) -> Result:
    """Keep the most important `most` of each long list. Metrics, statuses and what the next review needs all stay."""
    if most is None:
        return result
    not_examined = dict(islice(result.scope.not_examined.items(), most))
    scope = replace(result.scope, not_examined=not_examined, notes=result.scope.notes[:most])
    ranking, comparisons = result.ranking, result.comparisons
    if ranking:
        wins = notable_wins(ranking.wins, most, ranking.leaders.get(ranking.wins_on))
        leaders = ranking.leaders
        comparisons = sorted(comparisons, key=lambda c: leaders.get(c.metric) not in (c.a, c.b))[: 10 * most]
        ranking = replace(ranking, disagreements=ranking.disagreements[:most], wins=wins)
    detailed = [*result.under_review, result.provenance.settings.baseline][: most // 3]
    for domain in domains.of(result):
        result = domain.abridge(result, detailed)
    models = {
        name: _shortened(model, most) if name in detailed else _bare(model) for name, model in result.models.items()
    }
    changes = result.changes
    if changes:
        changes = replace(changes, metrics=changes.metrics[: 10 * most], findings=changes.findings[: 10 * most])
    return replace(
        result,
        population=dict(islice(result.population.items(), most)),
        changes=changes,
        scope=scope,
        models=models,
        comparisons=comparisons,
        ranking=ranking,
        requirements=_requirements(result.requirements, most),
        abridged_to=most,
    )


def _requirements(requirements: list[Requirement], most: int) -> list[Requirement]:
    """Only the most urgent keep their evidence."""
    kept = set(by_urgency(requirements)[:most])
    return [rule if rule in kept else replace(rule, detail="") for rule in requirements]


def _shortened(model: Model, most: int) -> Model:
    segments = {}
    for name in ranked_columns(model, model.segments)[: max(1, most // 15)]:
        levels = notable_levels(model.segments[name], most)
        segments[name] = [replace(level, label=words.shorten(level.label, 200)) for level in levels]
    charts = {name: model.control_charts[name] for name in charted_segments(model)[: max(1, most // 30)]}
    banded = dict(islice(model.feature_bands.items(), max(1, most // 15)))
    return replace(
        _with_checks(model, most),
        periods=model.periods[-most:],
        segments=segments,
        control_charts=charts,
        feature_bands=banded,
    )


def _bare(model: Model) -> Model:
    """What the first page needs."""
    return Model(
        model.point,
        model.verdict,
        model.metrics,
        _with_checks(model, LEAST_CHECKS).checks,
        model.tally,
        model.findings,
        cautions=model.cautions,
        gross_rows=model.gross_rows,
        outcome=model.outcome,
        scale=model.scale,
    )


def _with_checks(model: Model, most: int) -> Model:
    """The first checks, and those that the first page tells of wherever they rank."""
    later = [check for check in model.checks[most:] if check.is_caution][: max(most // 3, LEAST_CHECKS)]
    return replace(model, checks=model.checks[:most] + later)
