"""Filters and transforms that prepare a dataset for analysis."""
