"""The reactive pieces that several panels use."""
