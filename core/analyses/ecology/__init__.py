"""What shapes a community: the analyses of the Ecology page."""
