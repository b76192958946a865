"""Takes in images that were restyled elsewhere."""

import posixpath
import unicodedata
from collections import defaultdict
from collections.abc import Mapping

from pixelproof.apps.catalog.services.images import store_image
from pixelproof.apps.jobs.registry import Progress, no_progress
from pixelproof.apps.restyling.drafts import Draft, find_drafts, store_restyled
from pixelproof.apps.restyling.outcome import Restyled
from pixelproof.apps.restyling.params import AddRestyled
from pixelproof.errors import InputError
from pixelproof.formats.images import read_picture
from pixelproof.formats.reading.archives import open_source
from pixelproof.formats.reading.sources import Source

_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp", ".tif", ".tiff")


def restyle_from_folder(params: AddRestyled, *, progress: Progress = no_progress) -> Restyled:
    """From a folder or a zip. Every file is checked before any is stored."""
    scope, path, dry_run = params.scope, params.file, params.dry_run
    if path.is_file() and path.suffix.lower() != ".zip":
        raise InputError(f"{path.name} is neither a folder nor a zip.")
    chosen = {draft.pk: draft for draft in find_drafts(scope)}
    # A file for a draft that was not chosen is no stranger, so all of them are looked up.
    named: dict[str, list[Draft]] = defaultdict(list)
    for draft in find_drafts(scope.but(tasks=(), ids=())) if scope.tasks or scope.ids else chosen.values():
        for name in {_plain(draft.key), draft.image_sha256}:
            named[name].append(draft)
    wanted = {pk for pk, draft in chosen.items() if not draft.exclusion}
    with open_source(path) as source:
        if not (files := sorted(source.files(_SUFFIXES))):
            raise InputError(f"{path.name} holds no images.")
        matches, problems = {}, []
        for done, name in enumerate(files):
            progress(done, 2 * len(files))
            try:
                matches[name] = [draft for draft in _match(source, name, named) if draft.pk in wanted]
            except InputError as error:
                problems.append(f"{name!r}: {error}")
        if problems:
            raise InputError("\n".join(["Nothing was stored, as some files cannot be used.", *problems]))
        images = []
        for done, (name, drafts) in enumerate(matches.items(), len(files) + 1):
            progress(done, 2 * len(files))
            if drafts and not dry_run:
                image = store_image(data=source.read(name) or b"")
                images += [(draft, image.sha256) for draft in drafts]
    covered = {draft.pk for drafts in matches.values() for draft in drafts}
    return Restyled(
        scope.target,
        dry_run,
        restyled=len(covered),
        added=store_restyled(scope=scope, images=images, by="elsewhere"),
        excluded=len(chosen) - len(wanted),
        remaining=len(wanted - covered),
    )


def _match(source: Source, name: str, named: Mapping[str, list[Draft]]) -> list[Draft]:
    """The drafts that a file restyles: none, where it still shows the draft."""
    parts = _plain(posixpath.splitext(name)[0]).split("/")
    tails = ["/".join(parts[start:]) for start in range(len(parts))]  # an id may hold slashes
    if not (drafts := next((named[tail] for tail in tails if tail in named), None)):
        raise InputError("its name is neither a draft's id nor the SHA-256 hash of a draft's image")
    pixels = read_picture(source.read(name) or b"").pixels_sha256
    return [draft for draft in drafts if draft.pixels_sha256 != pixels]


def _plain(name: str) -> str:
    return unicodedata.normalize("NFC", name)
