"""Insurance pricing, judged by deviance and by actual to expected."""
