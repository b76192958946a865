"""Inside a world's process: one of its modules, and the calls that the engine makes on it.

The checks here only give an honest author a clear message. The engine trusts none of them.
"""

import inspect
import json
import linecache
import sys
from collections.abc import Mapping, Sequence
from itertools import islice
from mmap import mmap
from numbers import Integral
from pathlib import Path
from types import ModuleType
from typing import Any

from PIL import Image

from pixelproof.engine.sandbox.limits import Limits

_REQUIRED = {
    "renderer": ("sample_scene", "render", "analytic_gold"),
    "oracle": ("decision_from_image",),
    "prompts": ("PROMPT_FAMILIES", "correct_answer", "candidates_for"),
    "proof": ("marks",),
}
_MAX_TWINS = 16


class BreachError(Exception):
    """The world broke the contract without raising anything itself."""


class Calls:
    def __init__(self, limits: Limits, slate: mmap) -> None:
        self._limits = limits
        self._shared_memory = slate

    def load(self, name: str, text: str) -> dict[str, bool]:
        file = f"{name}.py"
        linecache.cache[file] = (len(text), None, text.splitlines(keepends=True), file)
        self._module = module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(Path.cwd() / file)
        exec(compile(text, file, "exec", dont_inherit=True), vars(module))
        if missing := [wanted for wanted in _REQUIRED[name] if not hasattr(module, wanted)]:
            raise BreachError(f"{file} does not define {', '.join(missing)}.")
        parameters = inspect.signature(module.sample_scene).parameters if name == "renderer" else {}
        return {
            "difficulty": any(p.name == "difficulty" or p.kind is p.VAR_KEYWORD for p in parameters.values()),
            "symmetries": hasattr(module, "latent_symmetries"),
            "fields": hasattr(module, "question_fields"),
        }

    def sample(self, seed: int, difficulty: int | None) -> str:
        return self._dump(self._sample(seed, difficulty))

    def draw(self, seed: int, difficulty: int | None) -> dict[str, Any]:
        scene = self._sample(seed, difficulty)
        return {"scene": self._dump(scene), **self._draw(scene)}

    def decide(self, seed: int, difficulty: int | None) -> dict[str, Any]:
        return self._decide(self._sample(seed, difficulty))

    def redraw(self, scene: str) -> dict[str, Any]:
        return {"scene": scene, **self._draw(json.loads(scene))}

    def twins(self, scene: str) -> list[tuple[str, str]]:
        declared = self._module.latent_symmetries(json.loads(scene)) or ()
        pairs = declared.items() if isinstance(declared, Mapping) else declared
        return [(str(name), self._dump(twin)) for name, twin in islice(pairs, _MAX_TWINS)]

    def marks(self, scene: str) -> Any:
        marks = self._module.marks(json.loads(scene))
        try:
            text = json.dumps(marks, default=lambda array: array.tolist())  # NumPy's values are welcome
        except (AttributeError, TypeError, ValueError):
            raise BreachError(
                f"marks must return a list of dicts of plain values, not {marks!r:.80}."
            ) from None
        if len(text) > self._limits.output:
            raise BreachError(f"The marks' JSON is over the limit of {self._limits.output:,} bytes.")
        return json.loads(text)

    def read(self, width: int, height: int, question: str | None = None, options: Sequence[str] = ()) -> str:
        image = Image.new("RGB", (width, height), None)
        image.frombytes(memoryview(self._shared_memory))
        read, wording = self._module.decision_from_image, {}
        if question is not None:
            wanted = inspect.signature(read).parameters
            offered = {"question": question, "options": tuple(options)}
            wording = {name: value for name, value in offered.items() if name in wanted}
        return _text(read(image, **wording), "decision_from_image")

    def families(self) -> list[tuple[str, str, list[str]]]:
        return [
            (
                _text(family, "A key of PROMPT_FAMILIES"),
                _text(question, "A value of PROMPT_FAMILIES"),
                [_text(option, "candidates_for") for option in self._module.candidates_for(family) or ()],
            )
            for family, question in self._module.PROMPT_FAMILIES.items()
        ]

    def answer(self, family: str, decision: str) -> str:
        return _text(self._module.correct_answer(family, decision), "correct_answer")

    def _sample(self, seed: int, difficulty: int | None) -> Any:
        return self._module.sample_scene(seed, **({} if difficulty is None else {"difficulty": difficulty}))

    def _decide(self, scene: Any) -> dict[str, Any]:
        module = self._module
        # A forward program may raise on a scene that is too close to call, so it is not asked.
        if hasattr(module, "is_quarantined") and module.is_quarantined(scene):
            return {"decision": None}
        return {
            "decision": _text(module.analytic_gold(scene), "analytic_gold"),
            "fields": _fields(module.question_fields(scene)) if hasattr(module, "question_fields") else None,
        }

    def _draw(self, scene: Any) -> dict[str, Any]:
        module, decided = self._module, self._decide(scene)
        quarantined = decided["decision"] is None
        margin = module.margin(scene) if hasattr(module, "margin") and not quarantined else None
        image = module.render(scene)
        if not isinstance(image, Image.Image):
            raise BreachError(f"render gave {type(image).__name__}, not a PIL image.")
        width, height = image.size
        if not self._limits.fits_image(width, height):
            raise BreachError(
                f"render gave an image of {width} x {height} px. The limit is {self._limits.image_side} px "
                f"a side and {self._limits.image_pixels:,} px in all."
            )
        self._shared_memory[: 3 * width * height] = (
            image if image.mode == "RGB" else image.convert("RGB")
        ).tobytes()
        margin = None if margin is None else float(margin)
        return {**decided, "margin": margin, "width": width, "height": height}

    def _dump(self, scene: object) -> str:
        if not isinstance(scene, dict):
            raise BreachError(f"A scene must be a dict, not {type(scene).__name__}.")
        try:
            text = json.dumps(scene, allow_nan=False, separators=(",", ":"))
        except (TypeError, ValueError) as error:
            raise BreachError(f"The scene is not JSON: {error}.") from None
        if len(text) > self._limits.output:
            raise BreachError(f"The scene's JSON is over the limit of {self._limits.output:,} bytes.")
        return text


def _fields(given: object) -> dict[str, str | list[str]]:
    def word(name: object, value: object) -> str:
        if isinstance(value, bool) or not isinstance(value, str | Integral):
            raise BreachError(
                f"question_fields gave {value!r:.80} for {name!r}. A field is a string, a whole number or a "
                "list of those."
            )
        return str(value)

    if not isinstance(given, dict):
        raise BreachError(f"question_fields gave {type(given).__name__}, not a dict.")
    return {
        str(name): [word(name, item) for item in value]
        if isinstance(value, list | tuple)
        else word(name, value)
        for name, value in given.items()
    }


def _text(value: object, source: str) -> str:
    if not isinstance(value, str):
        raise BreachError(f"{source} gave {type(value).__name__} ({value!r:.80}), not a string.")
    return value
