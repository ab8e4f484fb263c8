"""Community state types: train a classifier, explain it, and apply it to other studies."""
