"""The demo's small dataset with planted wrong labels, and simulated models' answers to it."""

import random
from collections.abc import Callable
from typing import NamedTuple

from django.db import transaction
from PIL import Image, ImageDraw

from pixelproof.answers import Kind
from pixelproof.apps.catalog.models import Dataset, Instance, StoredImage
from pixelproof.apps.catalog.services.images import write_files
from pixelproof.apps.evaluations.models import Evaluator
from pixelproof.apps.evaluations.services import responses
from pixelproof.formats.images import png_bytes, read_picture
from pixelproof.vlm.replies import Reply

NAME = "planted-errors"
SIZE, PLANTED = 60, 5
CREDIT = f"Drawn by PixelProof's demo. {PLANTED} labels are wrong on purpose, and the models are simulated."
_MODELS = {"simulated-a": 0.93, "simulated-b": 0.88, "simulated-c": 0.8, "simulated-d": 0.65}  # by accuracy
_TRAPS = 2  # sound questions on which the models agree on a wrong answer, as real ones do
_SIDE = 400
_COLOURS = {"red": "#c62828", "blue": "#1565c0", "green": "#2e7d32", "orange": "#ef8f00"}
_DIRECTIONS = {"right": 1, "down": 1j, "left": -1, "up": -1j}


class _Task(NamedTuple):
    name: str
    question: str
    kind: Kind
    answers: list[str]
    draw: Callable[[ImageDraw.ImageDraw, str, random.Random], None]


def _dots(pen: ImageDraw.ImageDraw, answer: str, rng: random.Random) -> None:
    for cell in rng.sample(range(16), int(answer)):
        x, y = (50 + 100 * place + rng.randint(-20, 20) for place in divmod(cell, 4))
        pen.circle((x, y), 18, fill=_COLOURS["blue"])


def _bars(pen: ImageDraw.ImageDraw, answer: str, rng: random.Random) -> None:
    for place, name in enumerate(rng.sample(list(_COLOURS), len(_COLOURS))):
        height = rng.randint(280, 340) if name == answer else rng.randint(60, 240)
        pen.rectangle((35 + 90 * place, 370 - height, 95 + 90 * place, 370), fill=_COLOURS[name])


def _arrow(pen: ImageDraw.ImageDraw, answer: str, rng: random.Random) -> None:
    centre = complex(rng.randint(140, 260), rng.randint(140, 260))
    outline = (-100 - 18j, 20 - 18j, 20 - 55j, 100, 20 + 55j, 20 + 18j, -100 + 18j)
    corners = [centre + corner * _DIRECTIONS[answer] for corner in outline]
    pen.polygon([(each.real, each.imag) for each in corners], fill=rng.choice(list(_COLOURS.values())))


_TASKS = (
    _Task("dots", "How many dots are there?", Kind.INTEGER, list("345678"), _dots),
    _Task("bars", "What colour is the tallest bar?", Kind.CHOICE, list(_COLOURS), _bars),
    _Task("arrows", "Which way does the arrow point?", Kind.CHOICE, list(_DIRECTIONS), _arrow),
)


def planted_dataset() -> Dataset:
    """Makes it, unless it is there."""
    if found := Dataset.objects.filter(name=NAME).first():
        return found
    rng = random.Random(0)
    odd = rng.sample(range(SIZE), PLANTED + _TRAPS)
    dataset = Dataset(name=NAME, credit=CREDIT, not_for_training=True)
    images, instances, given = [], [], []
    for number in range(SIZE):
        task = _TASKS[number % len(_TASKS)]
        truth, other = rng.sample(task.answers, 2)
        picture = Image.new("RGB", (_SIDE, _SIDE), "white")
        task.draw(ImageDraw.Draw(picture), truth, rng)
        images.append(write_files(picture=read_picture(png_bytes(picture))))
        instances.append(
            Instance(
                dataset=dataset,
                key=f"{task.name}-{number + 1}",
                task=task.name,
                image_id=images[-1].pk,
                question=task.question,
                options=task.answers if task.kind == Kind.CHOICE else [],
                answer_kind=task.kind,
                answer=other if number in odd[:PLANTED] else truth,
            )
        )
        seen = other if number in odd[PLANTED:] else truth
        given.append(
            [seen if rng.random() < skill else rng.choice(task.answers) for skill in _MODELS.values()]
        )
    with transaction.atomic():
        dataset.save()
        StoredImage.objects.bulk_create(images, ignore_conflicts=True)
        Instance.objects.bulk_create(instances)
        for name, answers in zip(_MODELS, zip(*given, strict=True), strict=True):
            settings = {"model": name, "provider": Evaluator.Provider.IMPORTED}
            model = Evaluator.objects.get_or_create(name=name, defaults=settings)[0]
            replies = zip(instances, map(Reply, answers), strict=True)
            responses.store([responses.replied(model, instance, reply) for instance, reply in replies])
    return dataset
