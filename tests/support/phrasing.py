"""What the wording of a finding is given: its context, and the places that it names."""

from dataclasses import replace

from regreport.compute.plan import plan_for
from regreport.schema.checks import Metric, Place, Side
from regreport.settings.declared import Settings
from regreport.wording.context import Context
from regreport.wording.notes import error_scale

PLAN = plan_for(Settings())


NORTH, SOUTH = Side("town", levels=["North"]), Side("town", levels=["South"])


def context(scale="absolute", settings=None, **changes):
    settings = Settings(**settings or {})
    return replace(
        Context("model", settings, 1000, 0, error_scale(scale, None, settings), False, PLAN.criteria.metrics), **changes
    )


def place(mean, *where, reach=1.0, **changes):
    metric = Metric(mean, mean - reach, mean + reach)
    return replace(Place(list(where), 120, metric, "under" if mean > 0 else "over", metric), **changes)
