"""Turns examples into tensors whose loss covers the answer and the turn-end token, and nothing else."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from PIL import Image, ImageOps

from pixelproof.errors import InputError
from pixelproof.lora.examples import Example
from pixelproof.vlm.local import Chat

IGNORED = -100
_MARK = "PixelProofAnswer"


class Collator:
    def __init__(self, chat: Chat) -> None:
        self._chat, self._tokenizer = chat, chat.processor.tokenizer
        # The template shows what the model expects before an answer, and which token ends its turn.
        before, _, after = chat.conversation("?", _MARK).partition(_MARK)
        prompt = chat.prompt("?")
        self._gap = before.removeprefix(prompt) if before.startswith(prompt) else ""
        ends = [(after.index(token), -len(token), token) for token in chat.special_tokens if token in after]
        self._end = min(ends)[2] if ends else self._tokenizer.eos_token

    def __call__(self, examples: Sequence[Example]) -> dict[str, Any]:
        # The prompt is the one that evaluation sends, which not every template repeats in a finished turn.
        prompts = [self._chat.prompt(each.prompt, len(each.images)) for each in examples]
        texts = [
            f"{prompt}{self._gap}{self._chat.plain(each.answer)}{self._end}"
            for prompt, each in zip(prompts, examples, strict=True)
        ]
        batch = dict(self._chat.encode(texts, [list(map(_picture, each.images)) for each in examples]))
        labels = torch.full_like(batch["input_ids"], IGNORED)
        for row, (prompt, text) in enumerate(zip(prompts, texts, strict=True)):
            # Counted from the end, because the processor widens the image's token into many.
            taught = batch["attention_mask"][row].nonzero()[-self._added(prompt, text) :, 0]
            labels[row, taught] = batch["input_ids"][row, taught]
        return batch | {"labels": labels}

    def _added(self, prompt: str, text: str) -> int:
        short, long = self._tokenizer([prompt, text], add_special_tokens=False)["input_ids"]
        shared = next((i for i, token in enumerate(short) if token != long[i]), len(short))
        return len(long) - shared


def _picture(path: Path) -> Image.Image:
    """Upright and on white, as the catalogue shows it to an evaluator."""
    try:
        with Image.open(path) as file:
            picture = ImageOps.exif_transpose(file).convert("RGBA")
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise InputError(f"The image {path} cannot be read: {error}") from None
    return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB")
