"""Imports a benchmark: all of it or none of it."""

from pixelproof.apps.catalog.services.importing.report import ImportReport
from pixelproof.apps.catalog.services.importing.run import check_import, import_dataset

__all__ = ["ImportReport", "check_import", "import_dataset"]
