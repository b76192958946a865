"""Turns the engine's scenes into instances."""

from collections.abc import Sequence

from django.db import transaction

from pixelproof.apps.catalog.models import Dataset, Instance, StoredImage, WorldVersion
from pixelproof.apps.catalog.services.gallery import offer_examples
from pixelproof.apps.catalog.services.images import write_files
from pixelproof.engine.generate import Scene
from pixelproof.engine.seeds import scene_key
from pixelproof.formats.images import read_picture


def store_scenes(*, dataset: Dataset, version: WorldVersion, scenes: Sequence[Scene]) -> None:
    """Stores an instance for each question of each scene, unless the dataset already has it."""
    images = [write_files(picture=read_picture(scene.png)) for scene in scenes]
    rows = [row for pair in zip(scenes, images, strict=True) for row in _instances(dataset, version, *pair)]
    with transaction.atomic():
        StoredImage.objects.bulk_create(images, ignore_conflicts=True)
        Instance.objects.bulk_create(rows, ignore_conflicts=True)
    offer_examples(version=version, scenes=scenes)


def _instances(dataset: Dataset, version: WorldVersion, scene: Scene, image: StoredImage) -> list[Instance]:
    world = version.world
    key = scene_key(world.slug, version.digest, scene.difficulty, scene.seed)
    return [
        Instance(
            dataset=dataset,
            key=f"{key}-{question.family}",
            image=image,
            question=question.text,
            options=list(question.options),
            answer=question.answer,
            answer_kind=question.answer_kind,
            task=world.slug,
            profile=world.profile,
            experiment=world.campaign.experiment or world.campaign.name,
            difficulty=scene.difficulty,
            scene_key=key,
            family=question.family,
            version=version,
            seed=scene.seed,
            scene=scene.scene_json,
            decision=scene.decision,
        )
        for question in scene.questions
    ]
