"""Finds an agent's program, and the files that it needs in order to start."""

import os
import re
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pixelproof.errors import InputError

OUR_PYTHON = ("python", "python3")
_INTERPRETER = re.compile(r"(python|pypy)[\d.]*|node|nodejs|bun|(ba|da|z)?sh|perl|ruby")
_INLINE_CODE = ("-c", "-m", "-e", "--eval")


class MissingProgramError(InputError):
    pass


@dataclass(frozen=True)
class Program:
    command: tuple[str, ...]
    files: tuple[Path, ...]
    interpreters: dict[str, Path]  # that its first line looks for on PATH, such as node


def script_index(command: Sequence[str]) -> int | None:
    """Where the script stands in a command such as `python -u agent.py`."""
    if _INTERPRETER.fullmatch(command[0].rpartition("/")[2]):
        for index, argument in enumerate(command[1:], start=1):
            if argument in _INLINE_CODE:
                break
            if not argument.startswith("-"):
                return index
    return None


def find_program(command: Sequence[str]) -> Program:
    """It is looked for on our PATH, since the agent's holds next to nothing. Other arguments open no file."""
    program = _which(command[0])
    words, files, interpreters = [str(program), *command[1:]], [*_installation(program)], {}
    if (index := script_index(command)) and command[index].startswith(("/", "~/")):
        script = Path(command[index]).expanduser()
        if not os.path.isfile(script):  # noqa: PTH113 (Path.is_file raises in a folder that is closed to us)
            raise MissingProgramError(f"The agent's script {script} does not exist.")
        words[index] = str(script)
        files += _installation(script)
    if name := _interpreter_of(program):
        interpreter = _which(name)
        files += _installation(interpreter)
        if "/" not in name and name not in OUR_PYTHON:
            interpreters[name] = interpreter
    return Program(tuple(words), tuple(dict.fromkeys(files)), interpreters)


def python_files(prefix: Path) -> list[Path]:
    """Not the whole prefix: people make environments in their project's folder, and install into ~/.local."""
    libraries = [*prefix.glob("lib*/python3*"), *prefix.glob("lib*/*.so*")]
    return [prefix / "pyvenv.cfg", *prefix.glob("bin/python*"), *libraries]


def _which(name: str) -> Path:
    found = sys.executable if name in OUR_PYTHON else shutil.which(os.path.expanduser(name))  # noqa: PTH111
    if not found:
        where = "does not exist, or is not executable" if "/" in name else "is not installed, or not on PATH"
        raise MissingProgramError(f"The agent's program {name} {where}.")
    return Path(found).absolute()


def _installation(file: Path) -> Iterator[Path]:
    real = file.resolve()
    yield real
    # npm may keep a package's binary and its dependencies beside it.
    yield from [folder for folder in real.parents if folder.name == "node_modules"][-1:]
    if file.name.startswith("python"):
        for prefix in (file.parent.parent, real.parent.parent):
            yield from python_files(prefix)


def _interpreter_of(program: Path) -> str | None:
    with suppress(OSError), program.open("rb") as file:
        if file.read(2) == b"#!":
            words = [word for word in os.fsdecode(file.readline(256)).split() if not word.startswith("-")]
            return next((word for word in words if not word.endswith("/env") and "=" not in word), None)
    return None
