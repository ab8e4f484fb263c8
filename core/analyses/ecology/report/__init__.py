"""The reports of the ecological analyses, a file for each."""
