"""Simulated datasets, and simulated models' responses."""

import hashlib
import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from django.core.files.storage import default_storage
from django.db.models import Max
from PIL import Image

from benchmarks.scale.inserting import insert
from benchmarks.scale.worlds import Sketch, digest
from pixelproof.apps.catalog.models import Dataset, Draw, Instance, StoredImage
from pixelproof.apps.catalog.services.images import file_name
from pixelproof.apps.evaluations.models import Evaluator, Response
from pixelproof.formats.images import png_bytes
from pixelproof.formats.records import content_hash

_QUESTION = "Follow the dashed line from the black dot to its other end. What do you find there?"
_SCENE = json.dumps({"points": [[at * 37 % 512, at * 91 % 512] for at in range(30)]})
_STATUSES = ["scored"] * 96 + ["unparseable", "unparseable", "refused", "failed"]


class Drawn(NamedTuple):
    id: int
    world: Sketch
    recorded: str


def store_dataset(
    name: str, worlds: list[Sketch], each: int, rng: random.Random
) -> tuple[Dataset, list[Drawn]]:
    """Every instance has its own image. Only those of imported tasks are files too, for the exports."""
    dataset = Dataset.objects.create(name=name)
    first = (Instance.objects.aggregate(last=Max("pk"))["last"] or 0) + 1
    places = [(world, at) for world in worlds for at in range(each)]
    drawn = [Drawn(pk, world, rng.choice(world.answers)) for pk, (world, _) in enumerate(places, first)]
    images = [
        digest(name.partition("-")[0], world.id, at) if world.id else _image_file(pk)
        for pk, (world, at) in enumerate(places, first)
    ]
    hashes = (dict.fromkeys(("sha256", "shown_sha256", "pixels_sha256"), image) for image in images)
    insert(StoredImage, hashes, extension="png", shown_type="image/png", width=8, height=8)
    rows = (
        {
            "id": pk,
            "key": f"{world.name}-{pk}",
            "image_id": image,
            "content_hash": content_hash([image], _QUESTION, world.answers if world.kind == "choice" else []),
            "options": world.answers if world.kind == "choice" else [],
            "answer": recorded,
            "answer_kind": world.kind,
            "task": world.name,
            "profile": world.profile,
            "experiment": world.experiment,
            "scene_key": f"{world.name}-{pk}",
            "family": f"family-{pk % world.families}",
            "version_id": world.id,
            "seed": pk,
        }
        for (pk, world, recorded), image in zip(drawn, images, strict=True)
    )
    insert(Instance, rows, dataset_id=dataset.pk, question=_QUESTION, scene=_SCENE, difficulty=4)
    draws = ({"version_id": world.id} for world in worlds if world.id)
    insert(
        Draw, draws, dataset_id=dataset.pk, purpose="review", seed=0, wanted=each, stored=each, next_seed=each
    )
    return dataset, drawn


def store_responses(evaluator: Evaluator, drawn: list[Drawn], rng: random.Random) -> None:
    def rows() -> Iterator[dict[str, Any]]:
        for pk, world, recorded in drawn:
            status = rng.choice(_STATUSES)
            answer = world.answer(recorded, skill=world.ease, rng=rng) if status == "scored" else ""
            yield {
                "instance_id": pk,
                "status": status,
                "answer": answer,
                "correct": answer == recorded,
                "request": digest(pk),
            }

    reply = json.dumps({"answer": "simulated", "confidence": 0.8, "rationale": "The line ends there. " * 6})
    insert(
        Response,
        rows(),
        evaluator_id=evaluator.pk,
        reply=reply,
        input_tokens=900,
        output_tokens=60,
        cost=0.002,
    )


def _image_file(number: int) -> str:
    data = png_bytes(Image.new("RGB", (8, 8), tuple(number.to_bytes(3))))
    sha256 = hashlib.sha256(data).hexdigest()
    path = Path(default_storage.path(file_name(sha256)))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return sha256
