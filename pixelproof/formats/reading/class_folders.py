"""Images that are sorted into a folder for each class, perhaps inside a folder for each split."""

import json
import os
from collections.abc import Callable, Sequence


class ClassFolders:
    def __init__(self, files: Sequence[str], is_split: Callable[[str], bool]) -> None:
        self._is_split = is_split
        folders = {name.rpartition("/")[0] for name in files}
        around = os.path.commonpath(folders).split("/") if folders else []
        # A folder that holds everything, as a zip often has, is no part of any id.
        self._outer = next((n for n, part in enumerate(around) if is_split(part) or not part), len(around))
        self.classes = sorted({self._place(f"{folder}/")[1] for folder in folders} - {""})
        self._listed = json.dumps(self.classes)

    def split(self, name: str) -> str:
        return self._place(name)[0]

    def cells(self, name: str) -> dict[str, object]:
        split, own = self._place(name)
        path = name.split("/", self._outer)[-1]
        return {"image": name, "path": path, "class": own, "classes": self._listed, "split": split}

    def _place(self, name: str) -> tuple[str, str]:
        """Its split and its class. Either is empty where no folder names it."""
        first, second, *_ = [*name.split("/")[self._outer : -1], "", ""]
        return (first.lower(), second) if self._is_split(first) else ("", first)
