"""A warm Python that forks the sandboxed processes: importing NumPy takes 50 times as long as a fork.

No world's source, scene or scratch folder passes through it, so its children inherit nothing from each other.
"""

import gc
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


def main(scratch_root: str, *preload: str) -> NoReturn:
    signal.signal(signal.SIGHUP, signal.SIG_IGN)  # sent if the engine dies while a child is frozen
    engine, control = os.getppid(), socket.socket(fileno=0)
    _import(["pixelproof.kit", *preload])  # from inside the sandbox, the kit could not be found
    with suppress(ConnectionError):
        # A fork of the engine may hold the socket open after the engine has died.
        while os.getppid() == engine:
            if select.select([control], [], [], 0.5)[0] and not _obey(control):
                break
    shutil.rmtree(scratch_root, ignore_errors=True)
    os._exit(0)  # and the kernel kills every child


def _obey(control: socket.socket) -> bool:
    data, descriptors, _, _ = socket.recv_fds(control, 65536, 4)
    if not data:
        return False
    request = json.loads(data)
    if "end" in request:
        # A child is reaped only here, so until then the engine can signal its id without hitting a stranger.
        os.kill(request["end"], signal.SIGKILL)
        result = os.waitstatus_to_exitcode(os.waitpid(request["end"], 0)[1])
    else:
        _import(request["preload"])
        gc.freeze()  # or each child's collector would copy every page that it looks at
        forker = os.getpid()
        if (result := os.fork()) == 0:
            _become_child(forker, descriptors)
        for descriptor in descriptors:
            os.close(descriptor)
    control.send(str(result).encode())
    return True


def _import(modules: list[str]) -> None:
    for module in modules:
        with suppress(Exception):  # the world's own import will show the error
            import_module(module)


def _become_child(forker: int, descriptors: list[int]) -> NoReturn:
    try:
        # Requests, replies, output and the shared memory. The first takes the control socket's place.
        for number, descriptor in enumerate(descriptors):
            os.dup2(descriptor, number)
        os.closerange(len(descriptors), max(descriptors) + 1)
        die_with_parent()
        if "numpy.random" in sys.modules:
            sys.modules["numpy.random"].seed()  # or an unseeded world would look repeatable
        if os.getppid() == forker:
            child.serve()
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)
