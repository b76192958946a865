"""Runs one of our own worlds in this process, with no sandbox."""

import runpy
import sys
from dataclasses import asdict
from inspect import signature
from pathlib import Path
from types import ModuleType
from typing import Any

from pixelproof.engine.wording import Wording


def load(folder: Path, *more: str) -> list[ModuleType]:
    """Its renderer, oracle and prompts, and then the modules that `more` names."""
    modules = {}
    for name in ("renderer", "oracle", "prompts", *more):
        modules[name] = ModuleType(name)
        sys.modules["renderer"] = modules["renderer"]  # for the proof to import
        vars(modules[name]).update(runpy.run_path(str(folder / f"{name}.py")))
    del sys.modules["renderer"]
    return list(modules.values())


def wording_for(renderer: Any, oracle: Any, prompts: Any, scene: object) -> dict[str, object]:
    """What the inverse program gets beside the image: those it asks for of the first question and its options."""
    if not hasattr(renderer, "question_fields"):
        return {}
    fields = {
        name: tuple(map(str, value)) if isinstance(value, list) else str(value)
        for name, value in renderer.question_fields(scene).items()
    }
    family, question = next(iter(prompts.PROMPT_FAMILIES.items()))
    wording = asdict(Wording(question, tuple(prompts.candidates_for(family))).filled(fields))
    return {
        name: wording[name] for name in signature(oracle.decision_from_image).parameters if name in wording
    }
