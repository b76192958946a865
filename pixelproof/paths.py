"""Where the bundled files and the user's data lie."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries these folders inside the package; a checkout has them beside it.
_BUNDLE = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parent

TEMPLATES = _BUNDLE / "templates"
STATIC = _BUNDLE / "static"
WORLDS = _BUNDLE / "worlds"


def home() -> Path:
    """The folder that holds all user data. It may not exist yet."""
    chosen = os.environ.get("PIXELPROOF_HOME")
    return Path(chosen).expanduser().resolve() if chosen else platformdirs.user_data_path("pixelproof")
