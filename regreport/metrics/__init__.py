"""Metrics with intervals, and the comparison of models."""
