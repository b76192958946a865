"""A scripted model. It is also the programs' proxy, and refuses them every other host."""

import json
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from benchmarks.adapters import dialects


@dataclass(frozen=True)
class Refusal:
    status: int
    kind: str
    message: str


class Model(ThreadingHTTPServer):
    """Each turn is a call or a refusal. After the last, the model says that it is done."""

    def __init__(self, turns: Sequence[dialects.Call | Refusal]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.turns = turns
        self.requests: list[dialects.Json] = []
        self.keys: set[str] = set()
        self.answered = 0
        self.other_hosts: set[str] = set()


class _Handler(BaseHTTPRequestHandler):
    server: Model
    protocol_version = "HTTP/1.1"

    def do_CONNECT(self) -> None:
        self.server.other_hosts.add(self.path)
        self._send(403, b"")

    def do_GET(self) -> None:
        self._send(426 if self.headers["Upgrade"] else 404, b"{}")  # 426: use plain HTTP, not a WebSocket

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        route = self.path.partition("?")[0]
        if route not in ("/v1/responses", "/v1/messages"):
            return self._send(404, b"{}")
        request, openai, model = json.loads(body), route == "/v1/responses", self.server
        model.requests.append(request)
        model.keys.add(
            (self.headers["X-Api-Key"] or self.headers["Authorization"] or "").removeprefix("Bearer ")
        )
        taken = (dialects.openai_turns_taken if openai else dialects.anthropic_turns_taken)(request)
        turn = model.turns[taken] if taken < len(model.turns) else None
        if isinstance(turn, Refusal):
            error = {"type": turn.kind, "code": turn.kind, "message": turn.message}
            return self._send(turn.status, json.dumps({"type": "error", "error": error}).encode())
        events = (dialects.openai_stream if openai else dialects.anthropic_stream)(request, taken, turn)
        stream = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
        model.answered += 1
        return self._send(200, stream.encode(), "text/event-stream")

    def _send(self, status: int, body: bytes, content_type: str = "application/json") -> None:
        with suppress(OSError):
            self.send_response(status)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *arguments: object) -> None:
        pass


@contextmanager
def serving(turns: Sequence[dialects.Call | Refusal]) -> Iterator[Model]:
    with Model(turns) as model:
        threading.Thread(target=model.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield model
        finally:
            model.shutdown()
