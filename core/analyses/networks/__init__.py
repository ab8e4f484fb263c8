"""Microbial association networks, and their consensus."""
