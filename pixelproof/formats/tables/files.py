"""What the readers need of a file. A Path is one, and so is a table that was unpacked from a zip."""

from typing import BinaryIO, Literal, Protocol


class TableFile(Protocol):
    @property
    def name(self) -> str: ...

    def open(self, mode: Literal["rb"]) -> BinaryIO: ...
