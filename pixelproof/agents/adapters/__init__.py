"""One adapter for each coding agent: its command line, and how to read what it prints."""

from pixelproof.agents.adapters.base import Adapter
from pixelproof.agents.adapters.claude import Claude
from pixelproof.agents.adapters.codex import Codex
from pixelproof.agents.adapters.command import Command
from pixelproof.agents.adapters.opencode import OpenCode

ADAPTERS: dict[str, type[Adapter]] = {
    "command": Command,
    "codex": Codex,
    "claude": Claude,
    "opencode": OpenCode,
}
