"""Fields of application. Each adds its own metrics, checks and words through `interface.Domain`."""
