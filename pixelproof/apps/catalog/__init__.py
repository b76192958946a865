"""Campaigns, worlds, datasets, instances and their images."""
