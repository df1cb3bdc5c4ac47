"""Sums, bins, variances and tests. They know weights, clusters and time, and no metric and no check."""
