"""The organiser's pages for campaigns."""
