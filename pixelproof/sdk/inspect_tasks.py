"""The Inspect AI tasks `pixelproof/worlds` and `pixelproof/release`. Inspect finds them by an entry point.

Their samples have the ids of PixelProof's instances, and replies are read by the rule of `predictions import`.
"""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from inspect_ai import Task, task
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.model import ChatMessageUser, ContentImage, ContentText
from inspect_ai.scorer import CORRECT, INCORRECT, Score, Scorer, Target, accuracy, scorer, stderr
from inspect_ai.solver import TaskState, generate

from pixelproof.engine import generate as engine
from pixelproof.engine.seeds import first_seed, scene_key
from pixelproof.errors import InputError
from pixelproof.formats.images import read_picture
from pixelproof.sdk._rows import COLUMNS, ExportedRow
from pixelproof.sdk._stream import sources_of
from pixelproof.vlm.images import ImageFile
from pixelproof.vlm.prompts import interleave, tagged_prompt
from pixelproof.vlm.replies import CUT_OFF, status_and_answer

_UNFINISHED = ("max_tokens", "model_length", "content_filter")


@task(name="worlds")
def worlds_task(
    worlds: str | list[str] | None = None,
    per_world: int = 20,
    seed: int = 0,
    difficulty: int | None = None,
    trust: bool = False,
) -> Task:
    """The instances that `pixelproof generate --purpose evaluation` makes with the same settings."""

    def samples() -> Iterator[Sample]:
        first = first_seed("evaluation", seed)
        for source in sources_of(worlds):
            for scene in engine.generate(
                source, first_seed=first, count=per_world, difficulty=difficulty, trust=trust
            ):
                if isinstance(scene, engine.Scene):
                    key = scene_key(source.id, source.digest, scene.difficulty, scene.seed)
                    for asked in scene.questions:
                        row = vars(asked) | {
                            "id": f"{key}-{asked.family}",
                            "task": source.id,
                            "question": asked.text,
                        }
                        yield _sample(row, [scene.png])

    return Task(MemoryDataset(list(samples()), name="worlds"), solver=generate(), scorer=answer())


@task(name="release")
def release_task(folder: str) -> Task:
    """The instances in the folder that `pixelproof release` wrote."""
    import pyarrow.parquet  # noqa: PLC0415 (Inspect imports this module for every task of any package)

    if not (table := Path(folder, "data.parquet")).is_file():
        raise InputError(f"{table.absolute()} is missing. Name a release's folder with -T folder=PATH.")
    samples = [
        _sample(row, [image["bytes"] for image in (row["image"], *(row.get("more_images") or ())) if image])
        for batch in pyarrow.parquet.ParquetFile(table).iter_batches(100)
        for row in batch.to_pylist()
    ]
    return Task(MemoryDataset(samples, name=table.absolute().parent.name), solver=generate(), scorer=answer())


@scorer(metrics=[accuracy(), stderr()])
def answer() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        right = ExportedRow(state.metadata).target
        ending = CUT_OFF if state.output.stop_reason in _UNFINISHED else ""
        given = (
            status_and_answer(state.output.completion, ending, right.form, as_written=right.scores_spelling)[
                1
            ]
            or None
        )
        earned = right.score(given)
        return Score(value={1.0: CORRECT, 0.0: INCORRECT}.get(earned, earned), answer=given)

    return score


def _sample(row: Mapping[str, Any], images: Sequence[bytes]) -> Sample:
    content = [
        ContentText(text=part) if isinstance(part, str) else _image(images[part])
        for part in interleave(tagged_prompt(ExportedRow(row).target.form), len(images))
    ]
    # The options are not Inspect's `choices`, which would make a letter in a reply their position.
    metadata = {name: row[name] for name in ("task", *COLUMNS) if name in row}
    return Sample([ChatMessageUser(content=content)], target=row["answer"], id=row["id"], metadata=metadata)


def _image(file: bytes) -> ContentImage:
    """As `evaluate` shows it: without metadata, and in a format that models take."""
    picture = read_picture(file)
    return ContentImage(image=ImageFile(picture.shown, picture.shown_type).portable().url)
