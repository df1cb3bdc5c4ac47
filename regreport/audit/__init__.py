"""Provenance and requirements."""
