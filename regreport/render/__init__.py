"""Results and figures -> documents. The only user of Jinja."""
