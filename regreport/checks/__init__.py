"""The checks. `catalogue` lists them, `diagnose` runs a list on one model, and `describe` words the findings."""
