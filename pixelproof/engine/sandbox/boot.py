"""The script that starts every process for world code: `python -S boot.py PACKAGES MODULE [ARGUMENT]`.

With -S, site-packages is off the path. PACKAGES maps the few names that can be imported to their folders.
"""

import json
import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location


class _Packages:
    def __init__(self, folders: dict[str, str]) -> None:
        self._folders = folders

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name not in self._folders:
            return None
        # A system's package may be one compiled file rather than a folder.
        place = self._folders[name]
        return spec_from_file_location(name, place if place.endswith(".so") else f"{place}/__init__.py")


if __name__ == "__main__":
    sys.meta_path.append(_Packages(json.loads(sys.argv[1])))
    import_module(f"pixelproof.engine.sandbox.{sys.argv[2]}").main(*sys.argv[3:])
