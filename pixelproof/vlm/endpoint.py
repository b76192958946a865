"""An OpenAI-compatible endpoint: which key it gets, how long a call may take, and what its errors mean."""

import json
import os
import re
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, Self

import httpx2
import openai

from pixelproof.vlm.address import Address
from pixelproof.vlm.calls import CallError, FatalError
from pixelproof.vlm.http_errors import error_for

MAX_REPLY_BYTES = 64 * 2**20
_KEY_SHAPED = re.compile(r"\bsk-[\w*.-]{8,}|(?<=Bearer )\S{8,}")
_PLAIN_HEADERS = frozenset(
    {"accept", "accept-encoding", "content-length", "content-type", "host", "transfer-encoding", "user-agent"}
    | {"x-stainless-raw-response"}  # the SDK reads this back, to know that it must not parse the reply
)


class Endpoint:
    """A context manager. Several threads may call `post` at once."""

    def __init__(self, address: Address, *, timeout: float) -> None:
        self.address, self._timeout = address, timeout
        self._key = address.key(os.environ)
        self._reached = False
        self._client = openai.OpenAI(
            base_url=address.url,
            api_key=self._key or "none",  # never None, or the SDK would take OPENAI_API_KEY
            timeout=httpx2.Timeout(timeout, connect=min(timeout, 10)),
            max_retries=0,
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False, event_hooks={"request": [self._set_headers]}
            ),
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._client.close()

    def post(self, request: Callable[[openai.OpenAI], AbstractContextManager[Any]]) -> dict[str, Any]:
        """The JSON object that answers one `client.….with_streaming_response.…(…)` call of the SDK.

        Raises CallError or FatalError, with the key masked.
        """
        body = self._body(request)
        try:
            value = json.loads(body)
        except (ValueError, RecursionError):
            value = None
        if not isinstance(value, dict):
            raise self.rubbish(body)
        if error := value.get("error"):  # OpenRouter reports a provider's error after its own 200
            code = error.get("code") if isinstance(error, dict) else None
            raise error_for(
                code if isinstance(code, int) else 502, self._masked(body), {}, self.address, body
            )
        return value

    def rubbish(self, body: object) -> CallError:
        return CallError(f"The reply is not what the API promises: {self._masked(str(body))}", retry=True)

    def _body(self, request: Callable[[openai.OpenAI], AbstractContextManager[Any]]) -> str:
        # The SDK's time-out is for each read, so a server that sends a space now and then would outlast it.
        deadline = time.monotonic() + self._timeout
        body = bytearray()
        try:
            with request(self._client) as response:
                self._reached = True
                for chunk in response.iter_bytes():
                    body += chunk
                    if time.monotonic() > deadline:
                        raise httpx2.ReadTimeout("")
                    if len(body) > MAX_REPLY_BYTES:
                        raise CallError(f"The reply is longer than {MAX_REPLY_BYTES:,} bytes.")
        except openai.APIStatusError as error:
            self._reached = True
            said = error.body if isinstance(error.body, str) else json.dumps(error.body)
            headers = error.response.headers
            raise error_for(error.status_code, self._masked(said), headers, self.address, said) from None
        except (openai.APIConnectionError, httpx2.HTTPError) as error:
            raise self._broken(error.__cause__ if isinstance(error, openai.APIError) else error) from None
        text = body.decode(errors="replace")
        # A short key is a placeholder, such as EMPTY, and may be an answer too.
        return text.replace(self._key, "[key]") if len(self._key) >= 12 else text

    def _broken(self, cause: BaseException | None) -> Exception:
        detail = self._masked(str(cause))
        if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout) and not self._reached:
            return FatalError(f"Nothing answers at {self.address.url}: {detail}")
        if isinstance(cause, httpx2.TimeoutException):
            return CallError(f"No reply came within {self._timeout:g} s.", retry=True)
        return CallError(f"The connection broke: {detail}", retry=True)

    def _masked(self, text: str) -> str:
        text = text.replace(self._key, "[key]") if len(self._key) >= 4 else text
        return _KEY_SHAPED.sub("[key]", text[:5000])[:2000]

    def _set_headers(self, request: httpx2.Request) -> None:
        """The SDK adds headers from OPENAI_* variables, which are meant for OpenAI alone."""
        if self.address.is_openai:
            return
        for name in set(request.headers) - _PLAIN_HEADERS:
            del request.headers[name]
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"
