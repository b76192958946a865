"""Reads the conversations of an `sft` export or a split."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

from pixelproof.errors import InputError


@dataclass(frozen=True, slots=True)
class Example:
    image: Path
    prompt: str
    answer: str


@dataclass(frozen=True)
class Examples:
    train: list[Example]
    validation: list[Example]
    digest: str  # of the training examples in their order, on which a checkpoint depends


def read_examples(folder: Path) -> Examples:
    folder = folder.resolve()
    if not (folder / "train.jsonl").is_file():
        raise InputError(f"{folder} has no train.jsonl. Make one with `pixelproof split`.")
    if not (train := _read(folder / "train.jsonl")):
        raise InputError(f"{folder / 'train.jsonl'} has no examples.")
    digest = hashlib.sha256()
    for each in train:
        digest.update(json.dumps([each.image.name, each.prompt, each.answer]).encode())
    validation = folder / "validation.jsonl"
    return Examples(train, _read(validation) if validation.is_file() else [], digest.hexdigest())


def _read(file: Path) -> list[Example]:
    examples = []
    with file.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            try:
                if line.removeprefix(b"\xef\xbb\xbf").strip():
                    examples.append(_example(line, file.parent))
            except InputError as error:
                raise InputError(f"{file}, line {number}: {error}.") from None
    return examples


def _example(line: bytes, folder: Path) -> Example:
    try:
        row = json.loads(line.decode("utf-8-sig"))
    except (ValueError, RecursionError):
        raise InputError("it is not JSON in UTF-8") from None
    match row:
        case {"not_for_training": mark} if mark:
            raise InputError("it is marked as not for training")
        case {
            "images": [str(name)],
            "messages": [{"role": "user", "content": asked}, {"role": "assistant", "content": answered}],
        }:
            return Example(_image(name, folder), _text(asked, "question"), _text(answered, "answer"))
    raise InputError("it needs `images` with one path, and `messages` with a user's and an assistant's turn")


def _image(name: str, folder: Path) -> Path:
    try:
        if (folder / name).is_file():
            return folder / name
    except OSError:  # such as a name that is too long
        pass
    raise InputError(f"the image {name[:200]!r} is missing")


def _text(content: object, what: str) -> str:
    match content:
        case str(text) | [{"text": str(text)}] | [{"type": "image"}, {"text": str(text)}] if text.strip():
            if text.encode(errors="replace").decode() != text:
                raise InputError(f"the {what} is not valid Unicode")
            return text
    raise InputError(f"the {what} must be one text that is not empty, after the image if there is one")
