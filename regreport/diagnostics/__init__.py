"""Checks of the residuals. `suite.diagnose` is the list of them."""
