"""The list of the domains' figures. It is apart from that of their pages, which need no matplotlib."""

from regreport.domains.backtest import figures as backtest
from regreport.domains.distributions import figures as distributions
from regreport.domains.insurance import figures as insurance
from regreport.domains.places import figures as places
from regreport.domains.valuation import figures as valuation

OF_THE_REPORT = [insurance.plan_double_lift, backtest.plan, insurance.plan_one_ways]
OF_EACH_MODEL = [valuation.plan, insurance.plan, backtest.plan_skill, distributions.plan, places.plan]
