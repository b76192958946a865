"""The catalogue's jobs. Importing a module registers its handlers."""

from pixelproof.apps.catalog.handlers import uploads, worlds  # noqa: F401
