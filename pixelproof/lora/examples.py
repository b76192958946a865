"""Reads the conversations of an `sft` export or a split."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

from pixelproof.errors import InputError
from pixelproof.vlm.prompts import chat_content


@dataclass(frozen=True, slots=True)
class Example:
    images: tuple[Path, ...]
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
        digest.update(json.dumps([*(image.name for image in each.images), each.prompt, each.answer]).encode())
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
            "images": [*names],
            "messages": [{"role": "user"} as user, {"role": "assistant"} as assistant],
        } | {
            "images": [*names],
            "prompt": [{"role": "user"} as user],
            "completion": [{"role": "assistant"} as assistant],
        } if all(isinstance(name, str) for name in names):
            images = [_image(name, folder) for name in names]
            prompt = _text(_joined(user.get("content"), len(images)), "question")
            answer = _text(assistant.get("content"), "answer")
            return Example(tuple(images), prompt, answer)
    raise InputError(
        "it needs `images` with a list of paths, and `messages` with a user's and an assistant's turn"
    )


def _joined(content: object, images: int) -> object:
    """The prompt that `chat_content` spread around several images. Any other content is left as it is."""
    if images > 1 and isinstance(content, list):
        texts = [
            part["text"] for part in content if isinstance(part, dict) and isinstance(part.get("text"), str)
        ]
        for prompt in (*texts[-1:], "".join(texts)):
            if content in (
                chat_content(prompt, images),
                [*[{"type": "image"}] * images, *chat_content(prompt, 0)],
            ):
                return prompt
    return content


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
