from pixelproof.apps.catalog.models.datasets import Dataset, Instance, LeftOutRow, form_of, is_unlabelled
from pixelproof.apps.catalog.models.draws import Draw
from pixelproof.apps.catalog.models.images import StoredImage
from pixelproof.apps.catalog.models.runs import CheckRun, Failure, Mask, Pattern, Replay
from pixelproof.apps.catalog.models.sources import KeptTable
from pixelproof.apps.catalog.models.standings import Standing
from pixelproof.apps.catalog.models.versions import DatasetVersion
from pixelproof.apps.catalog.models.worlds import Campaign, Example, Fingerprint, World, WorldVersion

__all__ = [
    "Campaign",
    "CheckRun",
    "Dataset",
    "DatasetVersion",
    "Draw",
    "Example",
    "Failure",
    "Fingerprint",
    "Instance",
    "KeptTable",
    "LeftOutRow",
    "Mask",
    "Pattern",
    "Replay",
    "Standing",
    "StoredImage",
    "World",
    "WorldVersion",
    "form_of",
    "is_unlabelled",
]
