"""The State types page."""
