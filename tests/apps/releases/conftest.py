from itertools import count

import pytest

from tests.support.factories import make_dataset
from tests.support.releasing import edited


@pytest.fixture
def release(command, tmp_path):
    """Releases a dataset into a new folder, which it returns."""
    serial = count(1)

    def run(dataset="d", *options, version=None):
        out = tmp_path / f"release-{(number := next(serial))}"
        finished = command(
            "release", dataset, "--version", version or f"{number}.0.0", "--out", out, *options
        )
        assert finished.code == 0, finished.err
        return out

    return run


@pytest.fixture
def mazes(db):
    return make_dataset("d", 3, task="maze")


@pytest.fixture
def restyle(command, model_server):
    model_server.script = lambda seen: edited()
    address = ("--model", "painter", "--base-url", model_server.url)
    return lambda *options, dataset="d": command("restyle", dataset, *address, *options)
