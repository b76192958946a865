"""The product's own settings, on a data folder that lasts for one test process."""

import atexit
import os
import shutil
import tempfile

os.environ["PIXELPROOF_HOME"] = tempfile.mkdtemp(prefix="pixelproof-test-")
for name in ("PIXELPROOF_URL", "PIXELPROOF_STORE", "PIXELPROOF_PROXIES"):
    os.environ.pop(name, None)
atexit.register(shutil.rmtree, os.environ["PIXELPROOF_HOME"], ignore_errors=True)

from pixelproof.settings import *  # noqa: E402, F403
from pixelproof.settings import DATABASES, HOME  # noqa: E402

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # or every test client would list the static files anew

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, not memory: threads must meet the same locking as in production.
    DATABASES["default"]["TEST"] = {"NAME": HOME / "test.sqlite3"}
    DATABASES["default"]["OPTIONS"]["init_command"] = "PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF;"
DATABASES["default"]["CONN_MAX_AGE"] = 0
