"""What state types and prediction share: taxon matching and the model file."""
