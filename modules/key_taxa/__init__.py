"""The Key taxa page."""
