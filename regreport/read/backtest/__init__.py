"""Forecasts of series: their horizons, and the naive forecast that they must beat."""
