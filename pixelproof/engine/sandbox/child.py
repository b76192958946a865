"""Inside a world's process: take on the limits, then answer the engine's calls until it hangs up."""

import errno
import faulthandler
import os
import signal
import sys
import threading
import time
import traceback
from contextlib import suppress
from mmap import mmap
from pathlib import Path

from pixelproof.engine.sandbox import wire
from pixelproof.engine.sandbox.calls import BreachError, Calls
from pixelproof.engine.sandbox.confine import Policy, confine
from pixelproof.engine.sandbox.limits import MIB, Limits

if sys.platform != "win32":
    import resource

_OWN_FILES = str(Path(__file__).parent)
_WHAT_MAY_BE_IMPORTED = (
    "A world may import only the standard library, NumPy, Pillow, OpenCV, SciPy and pixelproof.kit. Helper "
    "files in its folder are not loaded, so copy what each module needs into that module."
)


def main() -> None:
    """The entry of a plain process, where there is no sandbox."""
    if sys.platform != "win32":
        threading.Thread(target=_leave_when_orphaned, args=(os.getppid(),), daemon=True).start()
    serve()


def serve() -> None:
    """Talks over standard input and output, which it takes away from the world's own `print` and `input`."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    with suppress(EOFError):
        setup = wire.receive(requests)
        limits = Limits(**setup["limits"])
        with open(setup["shared_memory"], "r+b") as shared:  # noqa: PTH123 (it may be a descriptor)
            calls = Calls(limits, mmap(shared.fileno(), 0))
        _enter(setup, limits)
        wire.send(replies, {"value": None})
        while True:
            wire.send(replies, _answer(wire.receive(requests), calls, limits))


def _enter(setup: wire.Message, limits: Limits) -> None:
    os.chdir(setup["scratch"])
    os.environ.update(HOME=setup["scratch"], TMPDIR=setup["scratch"])
    sys.dont_write_bytecode = True
    faulthandler.enable()
    if sys.platform != "win32":
        faulthandler.register(signal.SIGUSR1, chain=True)  # the engine asks where a stuck world is
        for kind, most in (
            (resource.RLIMIT_AS, limits.memory),
            (resource.RLIMIT_FSIZE, limits.scratch),
            (resource.RLIMIT_NOFILE, 32),
            (resource.RLIMIT_CORE, 0),
        ):
            with suppress(ValueError):  # it is lower already, or this is macOS, which has no memory limit
                resource.setrlimit(kind, (most, most))
    if setup["confine"]:
        read, hide = (tuple(map(Path, setup[key])) for key in ("read", "hide"))
        confine(Policy(read=read, hide=hide, write=(Path.cwd(), Path(os.devnull))))


def _answer(request: wire.Message, calls: Calls, limits: Limits) -> wire.Message:
    try:
        return {"value": getattr(calls, request.pop("call"))(**request)}
    except BaseException as error:  # sys.exit() too
        return _describe(error, limits)
    finally:
        with suppress(OSError, ValueError, AttributeError):
            sys.stdout.flush()


def _describe(error: BaseException, limits: Limits) -> wire.Message:
    if isinstance(error, BreachError):
        return {"error": str(error)}
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(_OWN_FILES)]
    reply: wire.Message = {"traceback": "".join(report.format())[-8000:]}
    if isinstance(error, MemoryError):
        return reply | {"error": f"It passed the memory limit of {limits.memory // MIB} MiB.", "fatal": True}
    if isinstance(error, OSError) and error.errno == errno.EFBIG:
        return reply | {"error": "It passed the limit on output and scratch files.", "fatal": True}
    message = f"{type(error).__name__}: {error}"[:500].removesuffix(": ")
    if isinstance(error, ModuleNotFoundError) or (isinstance(error, ImportError) and "relative" in message):
        message += f". {_WHAT_MAY_BE_IMPORTED}"
    return reply | {"error": message}


def _leave_when_orphaned(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)
