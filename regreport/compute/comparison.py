"""The comparison of several models, as the result has it."""

from regreport.audit import privacy
from regreport.checks.definition import Checks
from regreport.compute.choice import choose, find_flips, find_leaders
from regreport.metrics.comparison import ComparedRows, compare
from regreport.metrics.wins import find_wins
from regreport.schema.results import Comparison, Model, Ranking
from regreport.wording import comparison as wording
from regreport.wording.context import sentences


def rank(compared: ComparedRows, models: dict[str, Model], checks: Checks) -> tuple[list[Comparison], Ranking, str]:
    """The paired differences, what they add up to, and a sentence on that for the verdict."""
    settings, metrics, comparisons = compared.settings, compared.criteria.metrics, compare(compared)
    leaders, choice = find_leaders(comparisons, models, compared), choose(comparisons, models, compared, checks)
    flips = [privacy.redact_flip(flip, settings) for flip in find_flips(comparisons, models, compared)]
    conclusion = wording.conclusion(metrics, choice, comparisons, leaders)
    reasons = wording.reasons(metrics, choice, comparisons, leaders, models)
    ranking = Ranking(
        wording.summary(metrics, comparisons, leaders, settings.unit),
        [wording.disagreement(flip, len(models), choice.barred) for flip in flips],
        find_wins(compared, privacy.least_rows(settings)),
        [],
        leaders,
        choice.model,
        sentences(conclusion, reasons),
        reasons,
        compared.point_loss.name,
    )
    private = [name for name, metric in metrics.items() if metric.privacy != "shown" and settings.aggregate_only]
    return privacy.redact_comparisons(comparisons, models.values(), private), ranking, conclusion
