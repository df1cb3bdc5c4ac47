"""Rows that are no predictions: totals, averages, counts, further headers and notes."""
