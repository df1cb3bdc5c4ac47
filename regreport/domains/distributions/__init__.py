"""Predictions that are distributions: a normal one from a standard deviation, or draws."""
