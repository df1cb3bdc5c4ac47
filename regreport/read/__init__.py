"""File or frame -> table -> checked Predictions, with every excluded row counted."""
