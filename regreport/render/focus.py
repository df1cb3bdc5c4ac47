"""The metrics that a field's pages put first."""

from dataclasses import dataclass

from regreport.schema.results import Result


@dataclass(frozen=True)
class Focus:
    ratio: str  # it is 1 for a right model
    headline: tuple[str, ...]
    by_level: tuple[str, ...]
    misleading: tuple[str, ...] = ()  # they name no winner
    ranks_by: str | None = None


FIELDS = {
    "valuation": Focus("median_ratio", ("median_ratio", "cod", "prd", "prb"), ("median_ratio", "cod", "prd", "prb")),
    "insurance": Focus(
        "actual_to_expected",
        ("actual_to_expected", "gini", "gini_normalised"),
        ("actual_to_expected",),
        ("mae", "scaled_mae"),
        "gini",
    ),
}


def leading(result: Result) -> Focus | None:
    return next((FIELDS[name] for name in result.provenance.settings.metric_sets), None)


def misleading(result: Result) -> set[str]:
    return {metric for name in result.provenance.settings.metric_sets for metric in FIELDS[name].misleading}


def own_checks(result: Result) -> list[str]:
    return [method.kind for method in result.methods if method.section == "field"]
