"""Find a study's design: its subjects, its copies, the columns that move it, and its depth."""
