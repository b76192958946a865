"""Where the bundled files and the user's data lie."""

import os
import secrets
import tempfile
from contextlib import suppress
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


def last_url() -> Path:
    """The file in which `serve` leaves its address."""
    return home() / "last-url"


def stored_secret(name: str) -> str:
    """A random secret kept in the data folder, made on first use and readable by its owner alone."""
    file = home() / name
    if not file.exists():
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=file.parent) as draft:
            draft.write(secrets.token_urlsafe(48))
            draft.flush()
            # Linking fails if another process got there first, so all of them read the same secret.
            with suppress(FileExistsError):
                os.link(draft.name, file)
    return file.read_text().strip()
