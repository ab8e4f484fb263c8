"""Directed networks from time series."""
