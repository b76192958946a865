"""What a user may say about how a source is read, beside its recipe."""

from dataclasses import dataclass
from pathlib import Path

from pixelproof.errors import InputError
from pixelproof.formats.tables.encoding import check_encoding


@dataclass(frozen=True)
class ReadSettings:
    split: str = ""  # the only one to read
    encoding: str = ""  # of the text tables; empty for Unicode
    faulty: str = ""  # keep or skip a defective row; empty to have it block the import
    image_folder: str = ""  # a folder within the source in which image paths start
    image_root: Path | None = None  # the same, anywhere on this machine, so never for a caller over HTTP
    look_beside: bool = True  # for images in the folders next to the source; never for an upload

    def __post_init__(self) -> None:
        if self.encoding:
            check_encoding(self.encoding)
        if self.image_root and not self.image_root.is_dir():
            raise InputError(f"There is no folder at {self.image_root}.")
