"""How an agent is started: its command line, the variables that it gets and the paths that it can read."""

import os
import site
import sys
from dataclasses import dataclass
from pathlib import Path

import pixelproof
from pixelproof import paths
from pixelproof.agents.adapters import ADAPTERS
from pixelproof.agents.program import MissingProgramError, Program, find_program, python_files
from pixelproof.agents.spec import Agent
from pixelproof.engine.sandbox import confine
from pixelproof.engine.sandbox.backends import NO_ISOLATION, isolation

PACKAGE = Path(pixelproof.__file__).resolve().parent
# Only parts of /etc and /usr: the rest may hold keys, passwords or somebody's project.
_SYSTEM = """
    /bin /sbin /lib /lib64 /nix/store /usr/bin /usr/sbin /usr/lib /usr/lib64 /usr/libexec /usr/share
    /usr/local/bin /usr/local/lib /usr/local/share/ca-certificates
    /etc/ld.so.cache /etc/passwd /etc/group /etc/nsswitch.conf /etc/hosts /etc/host.conf /etc/resolv.conf
    /etc/gai.conf /etc/services /etc/protocols /etc/localtime /etc/os-release /etc/fonts /etc/mime.types
    /etc/ssl/certs /etc/ssl/cert.pem /etc/ssl/openssl.cnf /etc/ca-certificates /etc/crypto-policies
    /etc/pki/ca-trust /etc/pki/tls/certs /etc/pki/tls/openssl.cnf /etc/bash.bashrc
    /dev/zero /dev/random /dev/urandom /proc /sys/devices/system/cpu /sys/fs/cgroup /sys/kernel/mm
"""
_UNCONFINED = "can read and write whatever you can"


@dataclass(frozen=True)
class Launch:
    command: tuple[str, ...]
    variables: tuple[str, ...]  # the named ones that are set here
    readable: tuple[str, ...]  # besides its workspace, the system's programs and our installation
    isolation: str
    problems: tuple[str, ...]  # on this machine; a worker elsewhere may have others


def preview_launch(agent: Agent) -> Launch:
    """It runs nothing."""
    problems = absences(agent)
    try:
        program = find_program(agent.command)
    except MissingProgramError as error:
        program = Program(agent.command, (), {})
        problems.insert(0, str(error))
    ours = [*_installation(), *map(Path, _SYSTEM.split())]
    own = [file for file in program.files if file.exists() and not any(map(file.is_relative_to, ours))]
    return Launch(
        command=command_line(agent, program),
        variables=tuple(passed_variables(agent)),
        readable=tuple(map(str, [*own, *named_paths(agent)])),
        isolation=isolation(),
        problems=(*problems, *(f"On this machine the agent {gap}." for gap in gaps())),
    )


def command_line(agent: Agent, program: Program) -> tuple[str, ...]:
    return (*program.command, *ADAPTERS[agent.kind].arguments(agent), *agent.args)


def passed_variables(agent: Agent) -> dict[str, str]:
    return {name: os.environ[name] for name in agent.env if name in os.environ}


def named_paths(agent: Agent) -> list[Path]:
    return [Path(path).expanduser() for path in agent.read]


def absences(agent: Agent) -> list[str]:
    """The likeliest reasons for a refused login."""
    unset = [f"The variable {name} is not set." for name in agent.env if name not in os.environ]
    unread = [path for path in named_paths(agent) if not os.access(path, os.R_OK)]
    missing = [f"The path {path} does not exist, or cannot be read." for path in unread]
    hidden = paths.home() in (path.resolve() for path in named_paths(agent) if path not in unread)
    return [*unset, *missing, *(["The data folder stays hidden, though it is named."] if hidden else [])]


def policy(agent: Agent, program: Program, *, read: Path, write: tuple[Path, ...]) -> confine.Policy:
    # Other episodes' workspaces lie beside this one, and stay closed even if the campaign names their parent.
    others = [each for each in read.parent.glob("pixelproof-episode-*") if each != read]
    hidden = [paths.home(), *others]
    readable = [*map(Path, _SYSTEM.split()), *_installation(), *program.files, *named_paths(agent), read]
    return confine.Policy(
        read=tuple(readable),
        write=(*write, Path(os.devnull)),
        hide=tuple(hidden),
        programs=True,
        network=True,
    )


def gaps() -> tuple[str, ...]:
    if isolation() == NO_ISOLATION:
        return (_UNCONFINED,)
    return tuple(confine.gaps(confine.Policy(programs=True)))


def _installation() -> list[Path]:
    """Of a checkout, only the package and the worlds: its other files are the user's."""
    pythons = [file for prefix in {sys.prefix, sys.base_prefix} for file in python_files(Path(prefix))]
    own_site = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
    command = Path(sys.executable).with_name("pixelproof")
    found = [PACKAGE, paths.WORLDS, command, *pythons, *map(Path, [*site.getsitepackages(), *own_site])]
    return [path.resolve() for path in found]
