"""Installs the three programs from npm, and aims each at the scripted model."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

from benchmarks.adapters.dialects import Call, Json
from benchmarks.adapters.server import Refusal
from pixelproof.agents.campaign_file import parse_campaign
from pixelproof.agents.spec import Agent

KEY = "dummy-key-0123456789"


@dataclass(frozen=True)
class Program:
    package: str
    version: str  # the one that docs/agents.md names
    model: str
    no_login: Refusal
    no_quota: Refusal
    login_file: str  # under HOME
    login: Json
    look: Call  # at the first image that our checks saved
    write: Call


_OPENAI = (
    Refusal(401, "invalid_api_key", f"Incorrect API key provided: {KEY}."),
    Refusal(429, "insufficient_quota", "You exceeded your current quota."),
)
_ANTHROPIC = (
    Refusal(401, "authentication_error", "invalid x-api-key"),
    Refusal(400, "invalid_request_error", "Your credit balance is too low to access the Anthropic API."),
)
_IMAGE = "../checks/1.png"
_PATCH = "*** Begin Patch\n*** Add File: note.txt\n+written\n*** End Patch"
PROGRAMS = {
    "codex": Program(
        "@openai/codex",
        "0.177.3",
        "gpt-5",
        *_OPENAI,
        login_file=".codex/auth.json",
        login={"OPENAI_API_KEY": KEY},
        look=("view_image", {"path": _IMAGE}),
        write=f"apply_patch <<'END'\n{_PATCH}\nEND",
    ),
    "claude": Program(
        "@anthropic-ai/claude-code",
        "2.1.358",
        "claude-sonnet-4-6",
        *_ANTHROPIC,
        login_file=".claude/.credentials.json",
        login={"claudeAiOauth": {"accessToken": KEY, "expiresAt": 2**42, "scopes": ["user:inference"]}},
        look=("Read", {"file_path": _IMAGE}),
        write=("Write", {"file_path": "note.txt", "content": "written"}),
    ),
    "opencode": Program(
        "opencode-ai",
        "1.19.5",
        "openai/gpt-5",
        *_OPENAI,
        login_file=".local/share/opencode/auth.json",
        login={"openai": {"type": "api", "key": KEY}},
        look=("read", {"filePath": _IMAGE}),
        write=("apply_patch", {"patchText": _PATCH}),
    ),
}


def install(folder: Path, *, latest: bool) -> None:
    wanted = {each.package: "latest" if latest else each.version for each in PROGRAMS.values()}
    if latest or any(installed_version(folder, each) != each.version for each in PROGRAMS.values()):
        folder.mkdir(parents=True, exist_ok=True)
        packages = [f"{package}@{version}" for package, version in wanted.items()]
        subprocess.run(
            ["npm", "install", "--prefix", folder, "--no-audit", "--no-fund", *packages], check=True
        )


def installed_version(folder: Path, program: Program) -> str | None:
    manifest = folder / "node_modules" / program.package / "package.json"
    return json.loads(manifest.read_text())["version"] if manifest.exists() else None


def write_dummy_logins(home: Path) -> None:
    for program in PROGRAMS.values():
        (home / program.login_file).parent.mkdir(parents=True)
        (home / program.login_file).write_text(json.dumps(program.login))
        (home / program.login_file).chmod(0o600)


def aimed_at(url: str, kind: str, folder: Path, *, by_file: bool) -> tuple[Agent, dict[str, str]]:
    """The agent, and the values of the only variables that it gets."""
    variables = {
        "codex": {"OPENAI_API_KEY": KEY},
        "claude": {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_BASE_URL": url},
        "opencode": {
            "OPENAI_API_KEY": KEY,
            "OPENCODE_CONFIG_CONTENT": json.dumps(
                {"provider": {"openai": {"options": {"baseURL": f"{url}/v1"}}}}
            ),
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
        },
    }[kind] | {"HTTP_PROXY": url, "HTTPS_PROXY": url, "NO_PROXY": "127.0.0.1"}
    if by_file:
        variables = {name: value for name, value in variables.items() if value != KEY}
    agent: Json = {
        "kind": kind,
        "command": [str(folder / "node_modules" / ".bin" / kind)],
        "model": PROGRAMS[kind].model,
        "effort": "low",
        "env": list(variables),
        "read": [f"~/{PROGRAMS[kind].login_file}"] if by_file else [],
    }
    if kind == "codex":
        prices = {"input_price": 1.25, "cached_price": 0.125, "output_price": 10}
        agent |= {"args": ["--config", f'openai_base_url="{url}/v1"'], **prices}
    return parse_campaign({"name": kind, "profile": "measurement", "agent": agent}).agent, variables
