"""The comparison of several models, as the result has it."""

from regreport.audit import privacy
from regreport.compute import choice as standing
from regreport.compute import scoring
from regreport.domains import bands
from regreport.domains import metric_set as fields
from regreport.metrics.comparison import ComparedRows, compare
from regreport.metrics.model_rows import groups_over
from regreport.metrics.wins import find_wins
from regreport.schema.results import Comparison, Model, Ranking
from regreport.wording import comparison as wording


def rank(field: ComparedRows, models: dict[str, Model]) -> tuple[list[Comparison], Ranking, str]:
    """The paired differences, what they add up to, and a sentence on that for the verdict."""
    data, settings, least = field.data, field.settings, privacy.least_rows(field.settings)
    comparisons = compare(field)
    leaders, choice = standing.leaders(comparisons, models, field), standing.choose(comparisons, models, field)
    # Where a field's own loss decides, nobody need choose between MAE and RMSE.
    flips = [] if field.loss else standing.flips(data, comparisons, models)
    everyone = groups_over(data, (abs(data.actual - forecast.centre) for forecast in data.forecasts), field.periods)
    points = [forecast for forecast in data.forecasts if forecast.point != "none"]
    double_lift = []
    if fields.has_bands(settings, "lift") and len(points) > 1:
        double_lift = bands.double_lift(scoring.sample_of(data, points[0], everyone, settings), points[1], least)
    ranking = Ranking(
        wording.summary(comparisons, leaders, settings.unit),
        [wording.disagreement(privacy.redact_flip(flip, settings), len(models), choice.barred) for flip in flips],
        find_wins(field, scoring.sample_of(data, data.forecasts[0], everyone, settings), least),
        double_lift,
        leaders,
        choice.model,
        wording.advice(choice, comparisons, leaders, models),
        wording.reasons(choice, comparisons, leaders, models),
        field.point_loss,
    )
    verdict = wording.standing(choice, comparisons, leaders)
    return privacy.redact_comparisons(comparisons, models.values()), privacy.redact_ranking(ranking, settings), verdict
