"""The worlds that come with PixelProof."""

from pathlib import Path

from pixelproof import paths
from pixelproof.engine.source import WorldSource

_TEACHING = "_teaching"


def builtin_worlds() -> list[WorldSource]:
    """The library, in order of id."""
    return [WorldSource.from_folder(folder) for folder in _folders(paths.WORLDS)]


def teaching_worlds() -> list[WorldSource]:
    """Worlds with a fault made on purpose. They are bundled and trusted, but are not in the library."""
    return [WorldSource.from_folder(folder) for folder in _folders(paths.WORLDS / _TEACHING)]


def bundled_world(world_id: str) -> WorldSource | None:
    for folder in (*_folders(paths.WORLDS), *_folders(paths.WORLDS / _TEACHING)):
        if folder.name == world_id:
            return WorldSource.from_folder(folder)
    return None


def is_bundled(source: WorldSource) -> bool:
    """Whether this very source comes with PixelProof, though perhaps without its proof. Anyone can borrow an id."""
    return any(
        source.digest == world.digest and source.files.items() <= world.files.items()
        for world in (*builtin_worlds(), *teaching_worlds())
    )


def _folders(parent: Path) -> list[Path]:
    return sorted(file.parent for file in parent.glob("[!_.]*/renderer.py"))
