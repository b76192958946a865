"""Gathers server errors, so that one run shows all of them."""

import socket
import subprocess
import sys
import traceback
from pathlib import Path

import pytest
from django.core.signals import got_request_exception


class Faults(dict):
    """By the error and the last line of ours that it passed: the request that first caused it."""

    sending = None

    def note(self, **kwargs):
        error = sys.exception()
        ours = [
            each for each in traceback.extract_tb(error.__traceback__) if "site-packages" not in each.filename
        ]
        where = f"{Path(ours[-1].filename).name}:{ours[-1].lineno}" if ours else ""
        self.setdefault(f"{type(error).__name__} {where}", f"{str(error)[:150]!a} <- {self.sending!a:.500}")

    def __str__(self):
        return "\n".join(f"{fault}: {cause}" for fault, cause in self.items())


@pytest.fixture
def faults(filled, monkeypatch, caplog):
    """Made-up addresses and programs must lead nowhere. No job runs either, as nothing is ever committed."""

    def refuse(*arguments, **options):
        raise AssertionError("A request reached outside the process.")

    # Starting a campaign asks our own Redis whether it has a password, which is no made-up address.
    monkeypatch.setattr("pixelproof.infrastructure.passwords.broker_is_open", lambda: False)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(subprocess.Popen, "__init__", refuse)
    caplog.set_level("CRITICAL", "django.request")
    found = Faults()
    got_request_exception.connect(found.note)
    yield found
    got_request_exception.disconnect(found.note)
