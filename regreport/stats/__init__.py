"""The inference that metrics and diagnostics share."""
