"""The list of the domains' pages."""

from regreport.domains.backtest.pages import BacktestPages
from regreport.domains.distributions.pages import DistributionPages
from regreport.domains.insurance.pages import InsurancePages
from regreport.domains.valuation.pages import ValuationPages
from regreport.render.domain import DomainPages
from regreport.schema.results import Result

PAGES: list[type[DomainPages]] = [ValuationPages, InsurancePages, BacktestPages, DistributionPages]


def of(result: Result) -> list[DomainPages]:
    """Those that apply: the metric sets in the user's order, and then the others."""
    order = [*result.provenance.settings.metric_sets, *(kind.name for kind in PAGES)]
    every = (kind(result) for kind in sorted(PAGES, key=lambda kind: order.index(kind.name)))
    return [pages for pages in every if pages.applies]


def leading(result: Result) -> DomainPages | None:
    return next((pages for pages in of(result) if pages.can_lead), None)
