"""Which taxa mark an outcome, by machine learning, by network and by test."""
