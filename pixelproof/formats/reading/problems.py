"""What an import has to say about a row."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Problem:
    file: str
    row: int | None  # None where it is about the whole file
    message: str
    blocking: bool = True  # False where the row is kept all the same

    def __str__(self) -> str:
        return f"{self.file}{'' if self.row is None else f', row {self.row}'}: {self.message}"


def quoted(text: str) -> str:
    return repr(text if len(text) <= 120 else f"{text[:117]}...")
