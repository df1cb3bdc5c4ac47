"""Data larger than memory: passes over its parts give sums of all rows, and a sample for the checks."""
