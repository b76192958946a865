"""The files that an import may read: those in one folder or one zip, and no others."""

import os
import posixpath
import re
import stat
import unicodedata
from abc import ABC, abstractmethod
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from pixelproof.errors import InputError
from pixelproof.formats.images import MAX_BYTES, is_image
from pixelproof.formats.tables import SUFFIXES
from pixelproof.formats.tables.files import TableFile

MAX_FILES = 2_000_000
_LOOKED_INTO = 20  # of the files without an ending
LEAVES = "the path leads out of the folder that is imported"
TOO_BIG = f"the file has over {MAX_BYTES // 1_000_000} MB"
IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp", ".tif", ".tiff")
# A table may not name just any folder next to its own: that could be one of the user's private pictures.
_IMAGE_FOLDER = re.compile(r"(?:.*[-_])?(?:images?|imgs?|figures?|figs)(?:[-_].*)?", re.IGNORECASE)
_TABLE_FOLDERS = ("data", "annotations", "annotation", "metadata", "questions", "labels", "tables")


class Source(ABC):
    """Files are named by their POSIX paths from the source's root."""

    name: str  # of the folder or zip

    def tables(self) -> list[str]:
        """The files that may be tables."""
        return self.files((*SUFFIXES, ".npz"))

    def joinable(self) -> list[str]:
        """The tables that a recipe may join to one of those."""
        return self.files(SUFFIXES)

    @abstractmethod
    def files(self, suffixes: tuple[str, ...]) -> list[str]:
        """Those with one of these endings, in any letter case, that are not hidden."""

    @abstractmethod
    def path(self, name: str) -> Path:
        """The table as a file on disk."""

    @abstractmethod
    def read(self, name: str) -> bytes | None:
        """None where there is no such file."""

    def table(self, name: str) -> TableFile:
        """The table, for `read_table`."""
        return self.path(name)

    def read_beside(self, name: str) -> bytes | None:
        """An image in a folder next to the source, by its path from the folder above. None if there is none."""
        return None

    def images(self) -> list[str]:
        return self._where_images_lie(IMAGE_SUFFIXES)

    def _where_images_lie(self, suffixes: tuple[str, ...]) -> list[str]:
        return self.files(suffixes)

    @cached_property
    def folders_by_image(self) -> dict[str, str]:
        """For each image's own name, a folder that has one so named."""
        return {name: folder for folder, name in map(posixpath.split, self.images())}

    @cached_property
    def has_images(self) -> bool:
        """Also where their names have no ending, as in SEED-Bench."""
        if self.images():
            return True
        bare = [name for name in self._where_images_lie(("",)) if not posixpath.splitext(name)[1]]
        return any(map(self._holds_image, bare[:: 1 + len(bare) // _LOOKED_INTO]))

    def _holds_image(self, name: str) -> bool:
        with suppress(InputError):
            return is_image(self.read(name) or b"")
        return False


def is_listed(name: str, suffixes: tuple[str, ...]) -> bool:
    return name.lower().endswith(suffixes) and not any(map(_is_hidden, name.split("/")))


def _is_hidden(part: str) -> bool:
    return part.startswith((".", "~$", "__MACOSX"))  # ~$ is Excel's lock file


class Folder(Source):
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.name = self.root.name
        self._prefix = f"{self.root}".rstrip("/") + "/"
        self._real_folders: dict[str, str] = {}
        self._neighbours: dict[str, Folder | None] = {}

    def files(self, suffixes: tuple[str, ...]) -> list[str]:
        names, count = [], 0
        for folder, folders, files in os.walk(self.root):
            folders[:] = [name for name in folders if not _is_hidden(name)]
            if (count := count + len(files)) > MAX_FILES:
                raise InputError(f"The folder holds over {MAX_FILES:,} files.")
            names += [
                f"{folder}/{name}".removeprefix(self._prefix) for name in files if is_listed(name, suffixes)
            ]
        return names

    def path(self, name: str) -> Path:
        path = Path(self._inside(name))
        if not path.is_file():
            raise InputError("it is not a plain file")
        return path

    def read(self, name: str) -> bytes | None:
        # macOS writes an accent in a file's name as a character of its own.
        forms = (
            [name] if name.isascii() else [name, *(unicodedata.normalize(f, name) for f in ("NFC", "NFD"))]
        )
        for form in forms:
            try:
                # Without blocking, or a named pipe would hang the import.
                descriptor = os.open(self._inside(form), os.O_RDONLY | os.O_NONBLOCK)
            except (FileNotFoundError, NotADirectoryError, ValueError):
                continue
            except OSError as error:
                raise InputError(f"the file cannot be read ({error.strerror})") from None
            try:
                status = os.fstat(descriptor)
                if not stat.S_ISREG(status.st_mode):
                    raise InputError("it is not a plain file")
                if status.st_size > MAX_BYTES:
                    raise InputError(TOO_BIG)
                with open(descriptor, "rb", buffering=0, closefd=False) as file:
                    return file.readall()
            finally:
                os.close(descriptor)
        return None

    def read_beside(self, name: str) -> bytes | None:
        folder, _, rest = name.partition("/")
        if not rest or not (self.root.name.lower() in _TABLE_FOLDERS or _IMAGE_FOLDER.fullmatch(folder)):
            return None
        if folder not in self._neighbours:
            path = self.root.parent / folder
            self._neighbours[folder] = Folder(path) if os.path.isdir(path) else None  # noqa: PTH112 (never raises)
        return neighbour.read(rest) if (neighbour := self._neighbours[folder]) else None

    def _inside(self, name: str) -> str:
        """The real path, with links followed. Plain strings and a cache, as this runs once a row."""
        folder, _, file = (name if name.startswith("/") else self._prefix + name).rpartition("/")
        if folder not in self._real_folders:
            self._real_folders[folder] = os.path.realpath(folder or "/").rstrip("/")
        path = f"{self._real_folders[folder]}/{file}"
        if file == ".." or posixpath.islink(path):
            path = os.path.realpath(path)
        if not path.startswith(self._prefix):
            raise InputError(LEAVES)
        return path


class OneTable(Folder):
    """A table that was named itself. Its images lie in its folder or below."""

    def __init__(self, file: Path) -> None:
        folder = file.parent.resolve()
        # A manifest in data/ names its images from the folder above, as our own export's does.
        above = (folder.name, file.name) == ("data", "manifest.json")
        super().__init__(folder.parent if above else folder)
        self._name, self._file = f"data/{file.name}" if above else file.name, file

    def tables(self) -> list[str]:
        return [self._name]

    def joinable(self) -> list[str]:
        """Only those beside it and one folder down, as a lone table may lie among unrelated files."""
        folder = self.root / posixpath.dirname(self._name)
        paths = (
            path.relative_to(self.root).as_posix() for near in ("*", "*/*") for path in folder.glob(near)
        )
        return [name for name in paths if is_listed(name, SUFFIXES)]

    def _where_images_lie(self, suffixes: tuple[str, ...]) -> list[str]:
        """Only in `images/`, as a lone table may lie among unrelated files."""
        return [f"images/{name}" for name in Folder(self.root / "images").files(suffixes)]

    def path(self, name: str) -> Path:
        return self._file if name == self._name else super().path(name)
