"""Template tags for the organiser's pages."""
