"""Guards for the JSON that a world's process sends back, which may be anything at all."""

from typing import Any, NoReturn

from pixelproof.engine.sandbox.process import UNPRINTABLE, CallError


def text(value: Any, what: str, most: int = 1000) -> str:
    if len(expect(value, str)) > most or UNPRINTABLE.search(value):
        raise CallError(f"{what} must be printable text of at most {most:,} characters, not {value!r:.80}.")
    return str(value)


def rows(value: Any, *, width: int, most: int) -> list[list[Any]]:
    if len(expect(value, list)) > most:
        raise CallError(f"It gave {len(value)} entries, and the limit is {most}.")
    return [row if len(expect(row, list)) == width else malformed() for row in value]


def expect(value: Any, kind: type) -> Any:
    return value if type(value) is kind else malformed()


def malformed(_: object = None) -> NoReturn:
    raise CallError("Its reply cannot be read: it has the wrong form.", fatal=True)
