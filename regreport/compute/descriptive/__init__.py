"""The summaries that tables and figures show. Figures compute nothing, so what is drawn is what was tested."""
