"""Conversations for supervised fine-tuning, as TRL's SFTTrainer takes them."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pixelproof.formats.records import Entry, Terms
from pixelproof.formats.writing.rows import first_hash, to_json, write_images, write_lines
from pixelproof.vlm.prompts import chat_content, prompt_for, short_answer


def write_sft(entries: Iterable[Entry], terms: Terms, folder: Path) -> None:
    write_lines(folder / "train.jsonl", (sft_row(entry, terms, folder) for entry in entries))


def write_sft_completion(entries: Iterable[Entry], terms: Terms, folder: Path) -> None:
    """TRL trains on the answer alone only where a row has `prompt` and `completion`, and no `messages`."""
    write_lines(folder / "train.jsonl", (_in_two_parts(sft_row(entry, terms, folder)) for entry in entries))


def _in_two_parts(row: dict[str, Any]) -> dict[str, Any]:
    user, assistant = row.pop("messages")
    return {"id": row["id"], "prompt": [user], "completion": [assistant]} | row


def sft_row(entry: Entry, terms: Terms, folder: Path) -> dict[str, Any]:
    record = entry.record
    prompt = prompt_for(record.form)
    return {
        "id": record.id,
        "images": write_images(entry, folder),
        "messages": [
            {
                "role": "user",
                "content": chat_content(prompt, len(entry.images)),
            },
            {
                "role": "assistant",
                "content": [
                    {"type": "text", "text": short_answer(record.answer, record.options, record.answer_kind)}
                ],
            },
        ],
        # TRL drops the rest; `import` and `sdk.reward` read it. It is all text, as a long run of nulls or
        # empty lists would leave Arrow without a type.
        "image_sha256": first_hash(record),
        "question": record.question,
        "options": to_json(record.options),
        "answer": record.answer,
        "answer_kind": record.answer_kind,
        "task": record.task,
        "profile": record.profile,
        "accepted_answers": to_json(record.accepted_answers),
        "added_answers": to_json(record.added_answers),
        "unit": record.unit,
        "precision": "" if record.precision is None else str(record.precision),
        "tolerance": "" if record.tolerance is None else str(record.tolerance),
        **vars(terms),
        **record.columns,
    }
