"""Projects: a visitor's files, settings and results, kept outside any connection."""
