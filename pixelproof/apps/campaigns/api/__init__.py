"""The organiser's API for campaigns, episodes and profiles."""
