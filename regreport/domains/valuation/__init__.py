"""Property valuation, judged by a ratio study."""
