"""Back-tests, valuation and insurance, each with its own metrics, checks, words and figures."""
