"""The Report page, and Undo."""
