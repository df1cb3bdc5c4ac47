"""The pipeline from loaded data to a Result, and what assembles each part of it."""
