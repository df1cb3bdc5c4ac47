"""Errors that have a place: the check `spatial`, and the map."""
