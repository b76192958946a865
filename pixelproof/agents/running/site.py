"""An episode's folders. The agent can write in the workspace, and only read the rest."""

import os
import shlex
import shutil
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pixelproof.agents.launch import PACKAGE
from pixelproof.agents.program import OUR_PYTHON

_SYSTEM_PATH = "/usr/bin:/bin"


@dataclass(frozen=True)
class Site:
    root: Path

    @property
    def workspace(self) -> Path:
        return self.root / "workspace"

    @property
    def home(self) -> Path:
        return self.workspace / ".home"

    @property
    def checks_folder(self) -> Path:
        """Where the results of checks are left."""
        return self.root / "checks"

    @property
    def requests(self) -> Path:
        """A named pipe, as a confined process may open no Unix socket."""
        return self.checks_folder / "requests"

    def furnish(self, files: Mapping[str, bytes], interpreters: Mapping[str, Path]) -> None:
        own = (self.workspace / "submission", self.workspace / ".tmp", self.home)
        for folder in (*own, self.checks_folder, self.root / "bin", self.root / "lib"):
            folder.mkdir(parents=True)
        for name, content in files.items():
            (self.workspace / name).parent.mkdir(parents=True, exist_ok=True)
            (self.workspace / name).write_bytes(content)
        os.mkfifo(self.requests)
        client = [
            sys.executable,
            "-I",
            "-S",
            str(Path(__file__).with_name("client.py")),
            str(self.checks_folder),
        ]
        self._script("pixelproof", f'exec {shlex.join(client)} "$@"')
        recorded = '[ "$1 $2" = "-m pixelproof" ] && shift 2 && exec "${0%/*}/pixelproof" "$@"'
        for name in OUR_PYTHON:
            self._script(name, f'{recorded}\nexec {shlex.quote(sys.executable)} "$@"')
        if git := shutil.which("git", path=_SYSTEM_PATH):
            # It gives up when it cannot read /etc/gitconfig, which may hold a token.
            self._script("git", f'GIT_CONFIG_NOSYSTEM=1 exec {git} "$@"')
        for name, interpreter in interpreters.items():
            (self.root / "bin" / name).symlink_to(interpreter)
        (self.root / "lib" / "pixelproof").symlink_to(PACKAGE)
        # A login shell sets PATH anew.
        (self.home / ".profile").write_text(f'PATH={shlex.quote(str(self.root / "bin"))}:"$PATH"\n')

    def link_into_home(self, named: Sequence[Path]) -> None:
        """A program looks for its login under HOME, so each named path gets the same place in the fresh one."""
        for path in sorted(named):
            if path.is_relative_to(Path.home()) and ".." not in path.parts and os.access(path, os.R_OK):
                # A folder's entries are linked one by one, so that the program can add its own beside them.
                for entry in path.iterdir() if path.is_dir() else [path]:
                    link = self.home / entry.relative_to(Path.home())
                    if not any(os.path.islink(each) for each in link.parents) and not os.path.lexists(link):  # noqa: PTH114
                        link.parent.mkdir(parents=True, exist_ok=True)
                        link.symlink_to(entry)

    def environment(self, passed: Mapping[str, str]) -> dict[str, str]:
        ours = {
            "PATH": f"{self.root / 'bin'}:{passed.get('PATH', _SYSTEM_PATH)}",
            "HOME": str(self.home),
            "TMPDIR": str(self.workspace / ".tmp"),
        }
        if PACKAGE.parent.name not in ("site-packages", "dist-packages"):
            # Python finds a package by listing its parent, which in a checkout is closed to the agent.
            ours["PYTHONPATH"] = ":".join(filter(None, [str(self.root / "lib"), passed.get("PYTHONPATH")]))
        return {"LANG": "C.UTF-8", **passed, **ours}

    def _script(self, name: str, body: str) -> None:
        script = self.root / "bin" / name
        script.write_text(f"#!/bin/sh\n{body}\n")
        script.chmod(0o755)
