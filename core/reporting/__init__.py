"""What every report is made of: the bundle, the theme, network drawing and the recipe."""
