"""Predict an outcome, and say honestly how well."""
