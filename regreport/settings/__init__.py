"""Options and review.toml. Each setting is declared once, in `declared`."""
