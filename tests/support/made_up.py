"""Results that are written down and not computed, for tests of what is done with a result."""

from regreport.compute.plan import plan_for
from regreport.schema.checks import Check, CheckRef, Metric
from regreport.schema.results import SCHEMA_VERSION, Model, Provenance, Result, Rows, Scope
from regreport.settings.declared import Settings

METRICS = plan_for(Settings()).criteria.metrics
BIAS = CheckRef("bias", None)


def a_check(kind, status="problem", on=None, **fields):
    return Check(kind, on, status, **{"summary": "", "title": f"{kind} {status}", **fields})


def a_model(*checks, point="mean", tally=None, metrics=None, **fields):
    """A metric may be a bare number."""
    metrics = {name: m if isinstance(m, Metric) else Metric(m) for name, m in (metrics or {}).items()}
    return Model(point, "", metrics, list(checks), tally or {}, 0, **fields)


def a_result(models, settings=None, date="2025-01-31", **fields):
    """`models` is one model, which is named "m", or several by name."""
    provenance = Provenance("", "", None, [], [], date, Settings(actual="y", **settings or {}), {"regreport": "1"})
    blank = {"mean_baseline": {}, "comparisons": [], "ranking": None, "requirements": [], "verdict": ""}
    blank |= {"rows": Rows(100, 100, {}), "scope": Scope(None, {}, [], [])}
    models = models if isinstance(models, dict) else {"m": models}
    return Result(SCHEMA_VERSION, models=models, provenance=provenance, **blank | fields)
