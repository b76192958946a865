"""The Python that runs world code: its command line, its bare environment and the files that it needs."""

import json
import os
import re
import sys
import sysconfig
from functools import cache
from importlib.util import find_spec
from pathlib import Path

_PIXELPROOF = Path(__file__).resolve().parents[2]
# Each library that worlds may import, and the folders beside it where wheels keep its shared objects.
_LIBRARIES = {"numpy": "numpy.libs", "PIL": "[Pp]illow.libs", "cv2": "opencv*.libs", "scipy": "scipy.libs"}
_NEEDED_TO_START = ("LD_LIBRARY_PATH", "PYTHONHOME", "SYSTEMROOT")
_SYSTEM = "/lib /lib64 /usr/lib /usr/lib64 /nix/store /etc/ld.so.cache /usr/share/fonts /dev/urandom"
_SLOW_IMPORTS = {
    "numpy": r"numpy|cv2|scipy",
    "numpy.random": r"(np|numpy)\.random",
    "PIL.ImageDraw": r"ImageDraw",
    "cv2": r"cv2",
    "scipy.ndimage": r"ndimage",
    "scipy.spatial": r"scipy.*spatial",
    "scipy.optimize": r"scipy.*optimize",
}


def preloads(source: str) -> list[str]:
    """Modules worth importing once, before forking. That runs unconfined, so each is one of our choosing."""
    return [module for module, hint in {**_SLOW_IMPORTS, **_kit()}.items() if re.search(hint, source)]


def command(module: str, *arguments: str) -> list[str]:
    packages = {name: str(folder) for name, folder in {**_libraries(), "pixelproof": _PIXELPROOF}.items()}
    boot = Path(__file__).with_name("boot.py")
    return [sys.executable, "-S", "-P", "-X", "utf8", str(boot), json.dumps(packages), module, *arguments]


def environment(hash_seed: int) -> dict[str, str]:
    threads = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENCV_FOR_THREADS_NUM")
    return {
        **{name: os.environ[name] for name in _NEEDED_TO_START if name in os.environ},
        **dict.fromkeys(threads, "1"),
        "PYTHONHASHSEED": str(hash_seed),
        # Otherwise glibc hands every freed image back to the kernel, and faults it in again for the next.
        "MALLOC_TRIM_THRESHOLD_": str(2**28),
        "MALLOC_MMAP_THRESHOLD_": str(2**25),
    }


@cache
def readable_paths() -> tuple[Path, ...]:
    """The standard library, the worlds' libraries and the kit; no other package, and no more of ours."""
    found = [Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix, "lib"), _PIXELPROOF / "kit"]
    for name, folder in _libraries().items():
        # Some installers make each file a link into their cache.
        for place in {folder, (folder / "__init__.py").resolve().parent}:
            found += [place, *place.parent.glob(_LIBRARIES[name])]
    return (*found, *map(Path, _SYSTEM.split()))


@cache
def _kit() -> dict[str, str]:
    files = (file.relative_to(_PIXELPROOF.parent) for file in _PIXELPROOF.glob("kit/**/[!_]*.py"))
    return {name: rf"{name}\b" for name in (".".join(file.with_suffix("").parts) for file in files)}


@cache
def _libraries() -> dict[str, Path]:
    found = {}
    for name in _LIBRARIES:
        # OpenCV's loader swaps its own module for the compiled one, but keeps __file__ right.
        spec = None if name in sys.modules else find_spec(name)
        origin = spec.origin if spec else getattr(sys.modules.get(name), "__file__", None)
        if origin:
            found[name] = Path(origin).parent if Path(origin).stem == "__init__" else Path(origin)
    return found
