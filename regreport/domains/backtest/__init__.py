"""Forecasts of series from past cutoffs."""
