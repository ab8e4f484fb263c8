"""What communities look like: diversity, composition and similarity."""
