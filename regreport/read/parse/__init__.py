"""Cells into numbers, times and labels."""
