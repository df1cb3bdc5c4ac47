"""Results that are written out, not computed, for tests of what the pages and figures make of them."""

from dataclasses import replace
from functools import cache

import regreport
from regreport.schema.checks import Metric
from regreport.schema.results import Caution, Model

BLANK = Model("mean", "", {"mae": Metric(1)}, [], {}, 0)
MOSTLY_ZERO = [Caution("mae", "Most actuals are 0.")]


@cache
def computed(**options):
    return regreport.evaluate(actual=[10, 20, 30], predicted=[12, 20, 33], **options).result


def result_of(models, base=None, settings=None, **changes):
    """`models` gives each one's fields, and `settings` those that differ."""
    base = base or computed()
    provenance = replace(base.provenance, settings=replace(base.provenance.settings, **settings or {}))
    models = {name: replace(BLANK, **fields) for name, fields in models.items()}
    return replace(base, models=models, provenance=provenance, **changes)


def with_metrics(*names, **fields):
    """The fields of a model in which these metrics are defined."""
    return {"metrics": dict.fromkeys(names, Metric(1)), **fields}
