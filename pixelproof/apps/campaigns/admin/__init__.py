"""Importing a module registers its pages."""

from pixelproof.apps.campaigns.admin import campaigns, dashboard, episodes, profiles  # noqa: F401
