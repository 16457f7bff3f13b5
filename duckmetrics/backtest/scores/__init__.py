"""Metrics bound to columns, and scored unit by unit or pooled."""
