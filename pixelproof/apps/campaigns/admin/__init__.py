"""Importing a module registers its pages."""

from pixelproof.apps.campaigns.admin import campaigns, episodes, profiles, road  # noqa: F401
