"""The organiser's API for the catalogue. urls.py routes each module's views."""
