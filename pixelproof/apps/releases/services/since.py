"""What has changed since a dataset's last release."""

import zipfile
from collections import Counter
from pathlib import Path

from pixelproof.apps.catalog.models import Dataset, StoredImage
from pixelproof.formats.release import since
from pixelproof.formats.release.facts import Since
from pixelproof.formats.writing.rows import write_lines
from pixelproof.infrastructure.storage import store


def write_changes(*, dataset: Dataset, version: str, folder: Path, size: int) -> Since | None:
    """For a folder that holds its `size` rows already. A release that is built again has the same one before it."""
    own = dataset.releases.filter(version=version).first()
    earlier = dataset.releases.filter(pk__lt=own.pk) if own else dataset.releases.all()
    if not (last := earlier.order_by("pk").last()):
        return None
    if not store.exists(last.file_name):
        return Since(last.version, None)
    images = StoredImage.objects.values_list("sha256", "shown_sha256", "pixels_sha256").iterator()
    pixels = {file: same for *files, same in images for file in files}
    with store.open(last.file_name) as stored, zipfile.ZipFile(stored) as archive:
        lines = since.compare(zipfile.Path(archive), folder, pixels)
    write_lines(folder / since.CHANGES, lines)
    counts = Counter(line["change"] for line in lines)
    renumbered = counts["unchanged"]
    counts["unchanged"] = size - counts["rekeyed"] - counts["changed"] - counts["added"]
    return Since(last.version, {change: counts[change] for change in since.MEANINGS}, renumbered)
