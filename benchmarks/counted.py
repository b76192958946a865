"""Does one step of `benchmarks.jobs`, and ends its messages with the number of queries that it made.

A step is a command's words, or a request such as `GET /admin/`, which may be followed by a JSON body.
"""

import atexit
import runpy
import sys
from collections.abc import Callable
from typing import Any

from django.db.backends.signals import connection_created

from pixelproof.cli.database import open_database

METHODS = ("GET", "POST", "DELETE")
SIMULATE = "simulate-reviews"


class QueryCount:
    def __init__(self) -> None:
        self.total = 0

    def __call__(self, execute: Callable[..., object], *query: object) -> object:
        self.total += 1
        return execute(*query)

    def watch(self, connection: Any, **_: object) -> None:
        if self not in connection.execute_wrappers:
            connection.execute_wrappers.insert(0, self)


def request(method: str, path: str, body: str = "") -> None:
    open_database()
    from django.contrib.auth.models import User  # noqa: PLC0415 - needs Django started
    from django.test import Client  # noqa: PLC0415
    from rest_framework.authtoken.models import Token  # noqa: PLC0415

    token = Token.objects.get()
    client = Client(headers={"Host": "localhost", "Authorization": f"Token {token.key}"})
    client.force_login(User.objects.get())
    reply: Any = client.generic(method, path, body, "application/json")
    if reply.status_code not in (200, 201, 204):
        sys.exit(f"{path} answered {reply.status_code}.")
    for _ in reply:  # a streamed reply does its work as it is read
        pass


def simulate_reviews(slug: str) -> None:
    open_database()
    from benchmarks.simulated_study import fill  # noqa: PLC0415 - needs Django started
    from review.models import Study  # noqa: PLC0415

    fill(Study.objects.get(slug=slug), leave=0)


def main() -> None:
    count = QueryCount()
    connection_created.connect(count.watch, weak=False)
    atexit.register(lambda: print(f"\n{count.total}", file=sys.stderr))
    if sys.argv[1] in METHODS:
        request(*sys.argv[1:])
    elif sys.argv[1] == SIMULATE:
        simulate_reviews(sys.argv[2])
    else:
        runpy.run_module("pixelproof", run_name="__main__")


if __name__ == "__main__":
    main()
