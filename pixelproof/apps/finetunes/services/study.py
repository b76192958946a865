"""Runs a transfer study: evaluates the base, then trains, evaluates and scores each checkpoint."""

from collections.abc import Callable
from typing import NamedTuple

from django.utils import timezone

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.evaluations.models import Evaluator
from pixelproof.apps.evaluations.services.evaluation import evaluate
from pixelproof.apps.evaluations.services.scored_instances import ScoredInstance, scored_instances
from pixelproof.apps.finetunes.models import Benchmark, Finetune, Transfer
from pixelproof.apps.finetunes.services import work
from pixelproof.apps.finetunes.services.finetunes import base_evaluator
from pixelproof.apps.finetunes.services.scoring import score
from pixelproof.apps.finetunes.services.training import train
from pixelproof.apps.finetunes.services.transfers import lay_out
from pixelproof.apps.finetunes.services.usable import Usable
from pixelproof.apps.jobs.registry import Progress, no_progress
from pixelproof.errors import InputError
from pixelproof.lora.hyperparameters import Hyperparameters, Setup
from pixelproof.lora.launch import require_extra


class _Test(NamedTuple):
    dataset: Dataset
    items: list[ScoredInstance]
    benchmark: Benchmark | None = None


class _Meter:
    """Progress over all stages, in examples asked or trained on."""

    def __init__(self, total: int, beat: Callable[[], None], progress: Progress) -> None:
        self._done, self._total, self._beat, self._progress = 0, total, beat, progress

    def stage(self, size: int) -> Progress:
        start, self._done = self._done, self._done + size

        def report(done: int, total: int) -> None:
            self._beat()
            self._progress(start + size * done // max(total, 1), self._total)

        return report


def run_transfer(*, transfer: Transfer, setup: Setup, progress: Progress = no_progress) -> None:
    """Does only what is left to do. A finished study is scored again, by today's rulings."""
    with work.running(transfer, waiting=lambda: progress(0, 0)) as beat:
        setup.processes_for(Hyperparameters(**transfer.recipe))
        if not transfer.finished_at:
            require_extra()
        usable = Usable(transfer.dataset)
        outside = [
            _Test(each.dataset, _scored(Usable(each.scored_dataset)), each)
            for each in transfer.benchmarks.all()
        ]
        items = _scored(usable)
        plan = [
            (each, _held_out(each, items) + outside) for each in lay_out(transfer=transfer, usable=usable)
        ]
        total = sum(_passes(each) + 2 * sum(len(test.items) for test in tests) for each, tests in plan)
        meter = _Meter(total, beat, progress)
        for finetune, tests in plan:
            base = base_evaluator(finetune)
            for test in tests:
                _ask(base, test, meter)
            train(finetune=finetune, setup=setup, progress=meter.stage(_passes(finetune)))
            assert finetune.evaluator
            for test in tests:
                _ask(finetune.evaluator, test, meter)
                score(finetune=finetune, base=base, **test._asdict())
        Transfer.objects.filter(pk=transfer.pk).update(finished_at=timezone.now())


def _scored(usable: Usable) -> list[ScoredInstance]:
    return [item for item in scored_instances(usable.dataset) if item.id in usable.ids]


def _held_out(finetune: Finetune, items: list[ScoredInstance]) -> list[_Test]:
    """Where rulings have since removed every instance, the test stays, empty, and so does its score."""
    assert finetune.split and finetune.dataset
    ids = set(finetune.split.members["test"])
    return [_Test(finetune.dataset, [item for item in items if item.id in ids])] if ids else []


def _passes(finetune: Finetune) -> int:
    assert finetune.split
    return int(finetune.split.summary["train"] * finetune.recipe["epochs"])


def _ask(evaluator: Evaluator, test: _Test, meter: _Meter) -> None:
    size = len(test.items)
    report = meter.stage(size)
    done = evaluate(
        evaluator=evaluator,
        dataset=test.dataset,
        items=test.items,
        progress=lambda done, total: report(size - (total - done), size),
    )
    if size and done.tally.failed == done.tally.responses:
        raise InputError(f"{evaluator.name!r} answered nothing of {test.dataset.name!r}: {done.last_error}")
