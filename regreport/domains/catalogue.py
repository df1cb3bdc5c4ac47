"""Every domain. A later one amends what an earlier one leaves."""

from regreport.domains.backtest.domain import BacktestDomain
from regreport.domains.distributions.domain import Distributions
from regreport.domains.insurance.domain import Insurance
from regreport.domains.interface import Domain
from regreport.domains.log_target import LogTarget
from regreport.domains.places.domain import Places
from regreport.domains.valuation.domain import Valuation

DOMAINS: tuple[type[Domain], ...] = (Distributions, BacktestDomain, Valuation, Insurance, LogTarget, Places)
