"""A world's three modules, each in a process of its own. Everything that they send is checked here."""

import json
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, NoReturn

from pixelproof.engine import programs
from pixelproof.engine.picture import Picture
from pixelproof.engine.results import Failure, WorldError
from pixelproof.engine.sandbox.process import UNPRINTABLE, CallError, Process
from pixelproof.engine.wording import Fields, Wording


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


_DECLINES = ("abstain", "ambiguous")
MAX_QUESTION, _MAX_FAMILIES, MAX_OPTIONS = 20_000, 32, 256


@dataclass(frozen=True)
class Drawing:
    scene_json: str
    decision: str | None  # None: the scene is quarantined
    margin: float | None
    picture: Picture
    fields: Fields | None = None  # None: the scene is quarantined, or the world's questions are fixed
    wording: Wording | None = (
        None  # what the inverse program gets beside the pixels, once the fields are filled in
    )


@dataclass(frozen=True)
class Reading:
    decision: str | None  # None: the inverse program declined
    reason: str = ""
    traceback: str = ""


class Program:
    module: ClassVar[str]
    may_import: ClassVar[tuple[str, ...]] = ()  # the world's other modules that share its process

    def __init__(self, process: Process, text: str, imported: Mapping[str, str] | None = None) -> None:
        self.process = process
        self._texts = {**(imported or {}), self.module: text}
        self._abilities: dict[str, Any] | None = None

    def load(self) -> None:
        if self._abilities is None:
            try:
                for name, text in self._texts.items():
                    abilities = self.process.call("load", name=name, text=text)
                self._abilities = programs.expect(abilities, dict)
            except CallError as error:
                raise WorldError(self.failure(error, None)) from None

    def has(self, ability: str) -> bool:
        return bool(self._abilities and self._abilities.get(ability))

    def failure(self, error: CallError, seed: int | None, picture: Picture | None = None) -> Failure:
        named = error.message.startswith(f"{self.module}.py")
        return Failure(
            check="independence" if self.reached_for_another(error.message) else "contract",
            message=error.message if named else f"{self.module}.py: {error.message}",
            seed=seed,
            traceback=error.traceback,
            png=picture.png() if picture else None,
        )

    @classmethod
    def reached_for_another(cls, message: str) -> bool:
        """Whether an error came of trying to import or open another of the world's modules."""
        others = {"renderer", "oracle", "prompts", "proof"} - {cls.module, *cls.may_import}
        if message.startswith(("FileNotFoundError", "PermissionError")):
            return any(f"{other}.py" in message for other in others)
        return message.startswith(("ModuleNotFoundError", "ImportError")) and any(
            clue in message for clue in ("relative import", "'world'", *(f"'{other}'" for other in others))
        )

    @contextmanager
    def blame(self, seed: int | None) -> Iterator[None]:
        """Makes any error in the block the end of the run."""
        try:
            yield
        except CallError as error:
            raise WorldError(self.failure(error, seed)) from None


class Renderer(Program):
    module = "renderer"

    def sample(self, seed: int, difficulty: int | None) -> str:
        return self._scene(self.process.call("sample", seed=seed, difficulty=difficulty))

    def draw(self, seed: int, difficulty: int | None) -> Drawing:
        return self._drawing(self.process.call("draw", seed=seed, difficulty=difficulty))

    def decide(self, seed: int, difficulty: int | None) -> tuple[str | None, Fields | None]:
        """A scene's decision and fields, without the cost of its image."""
        return self._decided(self.process.call("decide", seed=seed, difficulty=difficulty))

    def redraw(self, scene_json: str) -> Drawing:
        return self._drawing(self.process.call("redraw", scene=scene_json))

    def twins(self, scene_json: str) -> list[tuple[str, str]]:
        pairs = programs.rows(self.process.call("twins", scene=scene_json), width=2, most=16)
        return [(programs.text(name, "A twin's name"), self._scene(twin)) for name, twin in pairs]

    def _drawing(self, reply: Any) -> Drawing:
        width, height = (
            programs.expect(programs.expect(reply, dict).get(side), int) for side in ("width", "height")
        )
        if not self.process.limits.fits_image(width, height):
            programs.malformed()
        (decision, fields), margin = self._decided(reply), reply.get("margin")
        return Drawing(
            scene_json=self._scene(reply.get("scene")),
            decision=decision,
            margin=margin if margin is not None and math.isfinite(programs.expect(margin, float)) else None,
            picture=self.process.shared_memory.read(width, height),
            fields=fields,
        )

    def _decided(self, reply: Any) -> tuple[str | None, Fields | None]:
        if (decision := programs.expect(reply, dict).get("decision")) is None:
            return None, None
        return programs.text(decision, "The decision"), _fields(reply.get("fields")) if self.has(
            "fields"
        ) else None

    def _scene(self, text: Any) -> str:
        if len(programs.expect(text, str)) > self.process.limits.output or not text.isascii():
            programs.malformed()
        try:
            programs.expect(json.loads(text, parse_constant=programs.malformed), dict)
        except (ValueError, RecursionError):
            programs.malformed()
        return str(text)


def _fields(given: Any) -> Fields:
    def word(name: str, value: Any) -> str:
        # What a reader cannot see in the text must not reach the inverse program either.
        text = programs.text(value, f"The field {name!r}")
        if not text.isprintable() or text != " ".join(text.split()):
            raise CallError(f"The field {name!r} has unseen characters, or spaces to spare: {text!r:.80}.")
        return text

    def field(name: str, value: Any) -> str | tuple[str, ...]:
        return tuple(word(name, item) for item in value) if isinstance(value, list) else word(name, value)

    return {name: field(name, value) for name, value in programs.expect(given, dict).items()}


class Oracle(Program):
    module = "oracle"

    def read(self, picture: Picture, seed: int | None, wording: Wording | None = None) -> Reading:
        """The seed only labels an error; the process gets nothing but the pixels and what a reader is told."""
        self.process.shared_memory.write(picture)
        try:
            reply = self.process.call(
                "read", width=picture.width, height=picture.height, **(asdict(wording) if wording else {})
            )
            decision = programs.text(reply, "The decision")
        except CallError as error:
            if error.fatal:
                raise WorldError(self.failure(error, seed, picture)) from None
            return Reading(None, error.message, error.traceback)
        return Reading(None, f"It said {decision!r}.") if decision.lower() in _DECLINES else Reading(decision)


class Prompts(Program):
    module = "prompts"

    def families(self) -> list[tuple[str, str, tuple[str, ...]]]:
        """Each family's name, question and options."""
        found = []
        for name, question, options in programs.rows(
            self.process.call("families"), width=3, most=_MAX_FAMILIES
        ):
            if len(programs.expect(options, list)) > MAX_OPTIONS:
                raise CallError(f"A family has over {MAX_OPTIONS} options.")
            question = programs.text(question, "A question", MAX_QUESTION)
            found.append(
                (
                    programs.text(name, "A family's name", 100),
                    question,
                    tuple(programs.text(o, "An option") for o in options),
                )
            )
        return found

    def answer(self, family: str, decision: str) -> str:
        return programs.text(self.process.call("answer", family=family, decision=decision), "The answer")
