"""A warm Python that forks the sandboxed processes: importing NumPy takes 50 times as long as a fork.

No world's source, scene or scratch folder passes through it, so its children inherit nothing from each other.
"""

import json
import os
import select
import shutil
import signal
import socket
import sys
import traceback
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

from pixelproof.engine.sandbox import child
from pixelproof.engine.sandbox.confine import die_with_parent


def main(scratch_root: str) -> NoReturn:
    import_module("pixelproof.kit")  # its parent folder cannot be searched from inside the sandbox
    engine, control = os.getppid(), socket.socket(fileno=0)
    with suppress(ConnectionError):
        # A fork of the engine may hold the socket open after the engine has died.
        while os.getppid() == engine:
            if select.select([control], [], [], 0.5)[0] and not _obey(control):
                break
    shutil.rmtree(scratch_root, ignore_errors=True)
    os._exit(0)  # and the kernel kills every child


def _obey(control: socket.socket) -> bool:
    data, descriptors, _, _ = socket.recv_fds(control, 4096, 3)
    if not data:
        return False
    request = json.loads(data)
    if "end" in request:
        # A child is reaped only here, so until then the engine can signal its id without hitting a stranger.
        os.kill(request["end"], signal.SIGKILL)
        result = os.waitstatus_to_exitcode(os.waitpid(request["end"], 0)[1])
    else:
        for module in request["preload"]:
            with suppress(ImportError):
                import_module(module)
        forker = os.getpid()
        if (result := os.fork()) == 0:
            _become_child(forker, descriptors)
        for descriptor in descriptors:
            os.close(descriptor)
    control.send(str(result).encode())
    return True


def _become_child(forker: int, descriptors: list[int]) -> NoReturn:
    try:
        for standard, descriptor in enumerate(descriptors):
            os.dup2(descriptor, standard)  # the first takes the control socket's place
            os.close(descriptor)
        die_with_parent()
        if "numpy.random" in sys.modules:
            sys.modules["numpy.random"].seed()  # or an unseeded world would look repeatable
        if os.getppid() == forker:
            child.serve()
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)
