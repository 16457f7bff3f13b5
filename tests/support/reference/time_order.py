"""Metrics of a series in time order."""

REFERENCE = {}
