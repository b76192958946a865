"""The catalogue's admin pages. Importing a module registers its pages."""

from pixelproof.apps.catalog.admin import campaigns, dashboard, datasets, instances, runs, uploads, worlds  # noqa: F401
