"""A scripted OpenAI-compatible server on loopback."""

import json
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


@dataclass
class Sent:
    body: object = None  # bytes are sent as they are; None drops the connection
    status: int = 200
    headers: dict = field(default_factory=dict)
    stall: float = 0  # seconds before the first byte
    drip: float = 0  # seconds of spaces before the body


@dataclass
class Seen:
    number: int
    at: float
    headers: dict
    raw: bytes

    @property
    def json(self):
        return json.loads(self.raw)

    @property
    def prompt(self):
        return "".join(part.get("text", "") for part in self.json["messages"][0]["content"])


def completion(text, *, finish_reason="stop", usage=None, **message):
    choice = {"message": {"role": "assistant", "content": text, **message}, "finish_reason": finish_reason}
    usage = {"prompt_tokens": 1000, "completion_tokens": 100} if usage is None else usage
    return {"choices": [choice], "usage": usage}


def error(status, message="no", **headers):
    return Sent({"error": {"message": message}}, status, {k.replace("_", "-"): v for k, v in headers.items()})


class ModelServer(ThreadingHTTPServer):
    """`script(seen)` returns the model's text, a body or a Sent."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script = lambda seen: "yes"
        self.seen = []
        self.at_once = self.most_at_once = 0
        self.lock = threading.Lock()
        self.closing = threading.Event()

    def in_turn(self, *replies):
        """These replies in order, and the last one from then on."""
        start = len(self.seen)
        self.script = lambda seen: replies[min(seen.number - start, len(replies) - 1)]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, raw = self.server, self.rfile.read(int(self.headers["Content-Length"]))
        headers = {name.lower(): value for name, value in self.headers.items()}
        with server.lock:
            server.seen.append(seen := Seen(len(server.seen), time.monotonic(), headers, raw))
            server.at_once += 1
            server.most_at_once = max(server.most_at_once, server.at_once)
        sent = server.script(seen)
        if not isinstance(sent, Sent):
            sent = Sent(completion(sent) if isinstance(sent, str) else sent)
        server.closing.wait(sent.stall)
        with server.lock:
            server.at_once -= 1
        if sent.body is not None:
            with suppress(OSError):  # the client may have given up
                self._send(sent)

    def _send(self, sent):
        self.send_response(sent.status)
        for name, value in ({"Content-Type": "application/json"} | sent.headers).items():
            self.send_header(name, value)
        self.end_headers()
        for _ in range(int(sent.drip / 0.05)):
            self.wfile.write(b" ")
            time.sleep(0.05)
        self.wfile.write(sent.body if isinstance(sent.body, bytes) else json.dumps(sent.body).encode())

    def log_message(self, *arguments):
        pass


@contextmanager
def serving():
    with ModelServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()


@pytest.fixture
def model_server(monkeypatch):
    """Retries are hurried, but a Retry-After is still waited for in full."""
    monkeypatch.setattr("pixelproof.vlm.calls.FIRST_BACKOFF_SECONDS", 0.001)
    with serving() as server:
        yield server
