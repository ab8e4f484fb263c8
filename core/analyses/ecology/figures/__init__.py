"""Figures of the ecological analyses, a file for each."""
