import socket
import subprocess
import sys
from textwrap import dedent, indent

import pytest

from pixelproof.engine.meter import Meter
from pixelproof.engine.picture import Picture
from pixelproof.engine.programs import Oracle
from pixelproof.engine.runner import Runner
from tests.support import tiny


@pytest.fixture(params=["sandboxed", "no_sandbox"])
def backend(request):
    request.getfixturevalue(request.param)
    return request.param


@pytest.fixture
def attempt():
    """Runs statements as world code. Gives what they return, "done", or the error that stopped them."""

    def run(code):
        body = indent(dedent(code) + "\nreturn 'done'", "    ")
        source = tiny.world(oracle=f"import os, sys\ndef decision_from_image(image):\n{body}")
        with Runner(source, trust=True, meter=Meter(None, 0)).start(Oracle) as oracles:
            reading = oracles.one(lambda oracle: oracle.read(Picture(1, 1, b"rgb"), None))
        return reading.decision or reading.reason

    return run


@pytest.fixture
def bystander():
    """Another process of the same user, with a secret in its environment."""
    with subprocess.Popen(
        [sys.executable, "-S", "-c", "input()"], stdin=subprocess.PIPE, env={"KEY": "1"}
    ) as it:
        yield it
        it.kill()


@pytest.fixture
def listeners(tmp_path_factory):
    """The addresses of sockets that this test listens on."""
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.socket(socket.AF_UNIX) as unix,
    ):
        udp.bind(("127.0.0.1", 0))
        unix.bind(str(tmp_path_factory.mktemp("s") / "s"))
        unix.listen()
        yield {"tcp": tcp.getsockname(), "udp": udp.getsockname(), "unix": unix.getsockname()}
