import pytest

from tests.support.releasing import edited


@pytest.fixture
def restyle(command, model_server):
    model_server.script = lambda seen: edited()
    address = ("--model", "painter", "--base-url", model_server.url)
    return lambda *options, dataset="d": command("restyle", dataset, *address, *options)
