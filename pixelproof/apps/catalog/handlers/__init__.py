"""The catalogue's jobs. Importing a module registers its handlers."""

from pixelproof.apps.catalog.handlers import transfers, worlds  # noqa: F401
