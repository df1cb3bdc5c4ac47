"""One weighted Bonferroni correction over all of a model's checks."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal

# Each budget that is used gets an equal part of alpha, which its checks share. So the few checks of the model as a
# whole keep their power among 200 features, as does the one search over all columns together.
Budget = Literal["model", "columns", "search"]


def penalties(budgets: Iterable[Budget]) -> dict[Budget, int]:
    """Given each check's budget, what a p-value in that budget is multiplied by.

    >>> penalties(["model", "model", "columns"])
    {'model': 4, 'columns': 2}
    """
    counts = Counter(budgets)
    return {budget: count * len(counts) for budget, count in counts.items()}
