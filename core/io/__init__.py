"""Read the files that biologists have, and write the ones that they need."""
