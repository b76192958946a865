"""Rows for campaigns and training. No agent or model is run: what they would have left is made up."""

from django.utils import timezone

from pixelproof.apps.campaigns.models import Dossier, Profile
from pixelproof.apps.campaigns.services import setup
from pixelproof.apps.campaigns.services.profiles import spec_of
from pixelproof.apps.catalog.models import CheckRun, World
from pixelproof.apps.evaluations.models import Evaluator
from pixelproof.apps.finetunes.params import NewTransfer
from pixelproof.apps.finetunes.services import transfers
from pixelproof.apps.finetunes.services.finetunes import tuned_evaluator
from pixelproof.apps.finetunes.services.usable import Usable
from pixelproof.infrastructure.storage import store

EMPTY_ZIP = b"PK\x05\x06" + bytes(18)


def fill(text):
    _campaign(text)
    _transfer(text)


def _campaign(text):
    world = World.objects.get(slug="tiny")
    Profile.objects.create(slug="own", title=text, instructions=text, questions=text, avoid=text)
    agent = {"kind": "command", "command": ["scripted-agent", text]}
    spec = spec_of({"name": world.campaign.name, "profile": "own", "experiment": text, "agent": agent})
    loop = setup.save(setup=setup.Setup(spec, None, [world.current], list(Evaluator.objects.all())))
    loop.stop_reason, loop.stop_detail = "requested", text
    loop.save()
    failed = CheckRun.objects.get(passed=False)
    for number, own in enumerate(
        [{"result": "failed", "reason": text}, {"result": "accepted", "version": world.current}], 1
    ):
        episode = loop.episodes.create(
            number=number,
            stage="done",
            agent_seconds=60.5,
            input_tokens=2**33,
            cost=0.25,
            detail=text,
            candidate=text,
            **own,
        )
        episode.steps.create(seconds=0.5, kind="message", text=text)
        Dossier.objects.create(
            episode=episode,
            given=[["TASK.md", text]],
            own_checks=[
                {"seconds": 1.5, "command": text, "digest": "0" * 64, "passed": False, "failed": [text]}
            ],
            files=world.current.files,
            **{"fingerprint": {"questions": [], "images": []}}
            if episode.version
            else {"checks": failed.checks, "report": text},
        )


def _transfer(text):
    asked = {"name": "transfer", "dataset": "drawn", "models": ["scripted/base"], "repeats": 1}
    transfer = transfers.open_transfer(NewTransfer.of(asked | {"benchmarks": [text]}))
    (finetune,) = transfers.lay_out(transfer=transfer, usable=Usable(transfer.dataset))
    store.add(adapter := f"finetunes/{finetune.pk}/adapter.zip", EMPTY_ZIP)
    finetune.adapter, finetune.evaluator = adapter, tuned_evaluator(finetune, adapter=adapter)
    finetune.step = finetune.steps = 2
    finetune.machine, finetune.finished_at = text, timezone.now()
    finetune.save()
    for step in (1, 2):
        finetune.losses.create(step=step, train=1 / step, validation=1 / 3)
    finetune.scores.create(
        benchmark=transfer.benchmarks.get(),
        clusters={"second": [4, 1, 3], "first": [4, 2, 2.5]},
        base_unanswered=1,
        tuned_unanswered=0,
        missing=0,
    )
    transfer.finished_at = timezone.now()
    transfer.save()
