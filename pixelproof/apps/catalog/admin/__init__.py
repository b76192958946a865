"""The catalogue's admin pages. Importing a module registers its pages."""

from pixelproof.apps.catalog.admin import (  # noqa: F401
    campaigns,
    datasets,
    instances,
    road,
    runs,
    transfers,
    worlds,
)
