"""Where an endpoint is, and which environment variable holds its key."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import urlsplit

from pixelproof.errors import InputError

OPENAI_URL = "https://api.openai.com/v1"


@dataclass(frozen=True)
class Address:
    """Its messages never repeat what was typed, which may be a key in the wrong place."""

    base_url: str = ""  # empty for OpenAI's own
    key_variable: str = ""

    def __post_init__(self) -> None:
        if self.key_variable and not re.fullmatch(r"[A-Z_][A-Z0-9_]{0,99}", self.key_variable):
            raise InputError(
                "Give the name of the environment variable that holds the key, in capitals "
                "(such as OPENROUTER_API_KEY), and not the key itself."
            )
        try:
            parts = urlsplit(self.url)
            well_formed = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            well_formed = False
        if not well_formed or not re.fullmatch(r"[!-~]+", self.url):
            raise InputError("The base URL must look like http://127.0.0.1:8000/v1.")
        if "@" in parts.netloc or parts.query or parts.fragment:
            raise InputError("The base URL takes no password or query. Name a variable that holds the key.")

    @property
    def url(self) -> str:
        return self.base_url or OPENAI_URL

    @property
    def is_openai(self) -> bool:
        return urlsplit(self.url)[:2] == urlsplit(OPENAI_URL)[:2]

    @property
    def ignores_reasoning_effort(self) -> bool:
        """Anthropic's compatible endpoint takes the setting without a word, and does nothing with it."""
        return urlsplit(self.url).hostname == "api.anthropic.com"

    @property
    def variable(self) -> str:
        """Only OpenAI's own endpoint has a default: any other gets no key that was not named for it."""
        return self.key_variable or ("OPENAI_API_KEY" if self.is_openai else "")

    def key(self, environment: Mapping[str, str]) -> str:
        if not self.variable:
            return ""
        key = environment.get(self.variable, "").strip()
        if not key:
            raise InputError(
                f"{self.url} needs a key, but the environment variable {self.variable} is not set."
            )
        if not re.fullmatch(r"[ -~]+", key):
            raise InputError(f"The value of {self.variable} holds a character that no key has.")
        return key
