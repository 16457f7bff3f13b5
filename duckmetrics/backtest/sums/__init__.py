"""Summing before scoring, over series and over time."""
