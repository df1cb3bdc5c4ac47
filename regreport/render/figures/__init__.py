"""The figures. This is the only user of matplotlib, and nothing here estimates anything."""
