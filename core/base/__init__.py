"""The types that every analysis shares."""
