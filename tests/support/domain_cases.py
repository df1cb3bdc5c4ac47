"""What the domains are given, for tests that call their functions directly."""

from helpers import loaded

from regreport.audit import privacy
from regreport.checks.examined import Examined
from regreport.checks.prepare import prepare
from regreport.compute.plan import plan_for
from regreport.metrics.comparison import ComparedRows


def compared_of(data=None, **options):
    given = loaded(data, **options)
    return ComparedRows(given.data, None, plan_for(given.settings, given.data, given.functions).criteria, 1.0)


def rows_of(data=None, **options):
    """Of the first model."""
    compared = compared_of(data, **options)
    return compared.rows(compared.data.forecasts[0])


def case_of(data=None, **options):
    """Of the first model."""
    compared = compared_of(data, **options)
    examined = Examined.of(compared.data, privacy.least_rows(compared.settings))
    return prepare(compared.data, None, examined, compared.data.forecasts[0], compared.criteria)


def ends(metric):
    return metric.value, metric.low, metric.high
