"""The browser: one Shiny module for each panel."""
