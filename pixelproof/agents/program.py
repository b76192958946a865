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
# Each interpreter, and its options that give the code in place of a script.
_INTERPRETERS = {
    r"(python|pypy)[\d.]*": r"-[a-zA-Z]*[cm]",
    r"(ba|da|z)?sh": r"-[a-z]*c[a-z]*",
    r"node|nodejs|bun|perl|ruby": r"-[a-z]*e|--eval",
}
_TAKE_A_VALUE = ("-W", "-X", "-o")


class MissingProgramError(InputError):
    pass


@dataclass(frozen=True)
class Program:
    command: tuple[str, ...]
    files: tuple[Path, ...]
    interpreters: dict[str, Path]  # that its first line looks for on PATH, such as node


def script_index(command: Sequence[str]) -> int | None:
    """Where the script stands in a command such as `python -u agent.py`."""
    name = command[0].rpartition("/")[2]
    if inline := next((code for each, code in _INTERPRETERS.items() if re.fullmatch(each, name)), None):
        for index, argument in enumerate(command[1:], start=1):
            if re.fullmatch(inline, argument):
                break
            if not argument.startswith("-") and command[index - 1] not in _TAKE_A_VALUE:
                return index
    return None


def find_program(command: Sequence[str]) -> Program:
    """It is looked for on our PATH, since the agent's holds next to nothing. Other arguments open no file."""
    program = _which(command[0])
    words, files, interpreters = [str(program), *command[1:]], [*_installation(program)], {}
    if (index := script_index(command)) and re.search("[./]", command[index]):  # not `bun run`
        script = Path(os.path.expanduser(command[index]))  # noqa: PTH111 (Path's raises for an unknown user)
        if not (script.is_absolute() and os.access(script, os.R_OK)):
            where = "" if script.is_absolute() else " beside the campaign file. Give its whole path"
            raise MissingProgramError(f"The agent's script {script} is not found{where}.")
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
    yield from real.parent.parent.glob("lib*/*.so*") if real.parent.name == "bin" else ()
    if file.name.startswith("python"):
        for prefix in (file.parent.parent, real.parent.parent):
            yield from python_files(prefix)


def _interpreter_of(program: Path) -> str | None:
    with suppress(OSError), program.open("rb") as file:
        if file.read(2) == b"#!":
            words = [word for word in os.fsdecode(file.readline(256)).split() if not word.startswith("-")]
            return next((word for word in words if not word.endswith("/env") and "=" not in word), None)
    return None
