"""Conversations for supervised fine-tuning, as TRL's SFTTrainer takes them."""

from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

from pixelproof.errors import InputError
from pixelproof.formats.records import Entry, Terms
from pixelproof.formats.writing.rows import to_json, write_image, write_lines
from pixelproof.vlm.prompts import short_answer, short_prompt


def write_sft(entries: Iterable[Entry], terms: Terms, folder: Path) -> None:
    check_trainable(terms)
    write_lines(folder / "train.jsonl", (sft_row(entry, terms, folder) for entry in entries))


def check_trainable(terms: Terms) -> None:
    if terms.not_for_training:
        raise InputError("The dataset is marked as not for training, so it has no sft export.")


def sft_row(entry: Entry, terms: Terms, folder: Path) -> dict[str, object]:
    record = entry.record
    answer = record.corrected_answer or record.answer
    prompt = short_prompt(record.question, record.answer_kind, record.options)
    return {
        "id": record.id,
        "images": [write_image(entry, folder)],
        "messages": [
            {"role": "user", "content": [{"type": "image"}, {"type": "text", "text": prompt}]},
            {
                "role": "assistant",
                "content": [{"type": "text", "text": short_answer(answer, record.options)}],
            },
        ],
        # TRL drops the rest; `import` reads it.
        "image_sha256": record.image_sha256,
        "question": record.question,
        "options": to_json(record.options),  # as text: a long run of empty lists leaves Arrow without a type
        "answer": answer,
        "answer_kind": record.answer_kind,
        "task": record.task,
        "profile": record.profile,
        **asdict(terms),
    }
