"""Rows brought together by key and into time order, and large input split into parts."""
