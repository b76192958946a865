"""The organiser's API for the catalogue. One module for each model, and routes.py for their addresses."""
