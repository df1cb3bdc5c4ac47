"""The levels of confidence that every interval and bound shares."""

ALPHA = 0.05  # intervals are two-sided and upper bounds one-sided, both at 95%
ONE_SIDED_Z = 1.645  # the normal quantile of such a bound
ERRORS_IN_AN_INTERVAL = 2 * 1.96  # standard errors from one end of a 95% interval to the other
LARGEST_LOG = 50.0  # a bound on a log scale stops here, short of overflow
