from pixelproof.apps.catalog.models.datasets import Dataset, Instance
from pixelproof.apps.catalog.models.images import StoredImage
from pixelproof.apps.catalog.models.standings import Standing
from pixelproof.apps.catalog.models.worlds import Campaign, World, WorldVersion

__all__ = ["Campaign", "Dataset", "Instance", "Standing", "StoredImage", "World", "WorldVersion"]
