"""The catalogue's jobs. Importing a module registers its handlers."""

from pixelproof.apps.catalog.handlers import worlds  # noqa: F401
