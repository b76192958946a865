"""What the records of checks, replays and patterns share."""

from collections.abc import Iterable
from typing import Any

from pixelproof.apps.catalog.models import Failure
from pixelproof.apps.catalog.services.images import store_image
from pixelproof.engine import results


def provenance_fields(provenance: results.Provenance) -> dict[str, Any]:
    return {"isolation": provenance.isolation, "libraries": provenance.versions}


def failure_rows(failures: Iterable[results.Failure]) -> list[Failure]:
    """Stores the images, which is too slow for a transaction, and returns the rows unsaved."""
    return [
        Failure(
            check_name=failure.check,
            message=failure.message,
            seed=failure.seed,
            image=store_image(data=failure.png) if failure.png else None,
            forward=failure.forward or "",
            inverse=failure.inverse or "",
            traceback=failure.traceback,
        )
        for failure in failures
    ]
