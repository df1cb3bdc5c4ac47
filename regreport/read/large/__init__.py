"""Data that is too large for memory, read part by part. `in_parts.py` runs four passes over it:

1. `probe.py` picks a few rows, which decide the roles of the columns and how their cells read.
2. `summary.py` counts the rows and their levels, and finds the extreme ones.
3. `sampling.py` draws the weighted sample on which the checks run.
4. `answers.py` adds up, over all rows, what the metrics asked of that sample.

With --split, those are of the held-out rows, and `split.py` runs the last three on the rows of every sample too.
"""
