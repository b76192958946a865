"""Scores a checkpoint and its base on the same instances."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.evaluations.models import Evaluator
from pixelproof.apps.evaluations.services.scored_instances import ScoredInstance
from pixelproof.apps.finetunes.models import Benchmark, Finetune, Score
from pixelproof.vlm.replies import Status


class _Reply(NamedTuple):
    status: str
    answer: str
    correct: bool


def score(
    *,
    finetune: Finetune,
    base: Evaluator,
    dataset: Dataset,
    items: Sequence[ScoredInstance],
    benchmark: Benchmark | None,
) -> None:
    """A reply that gives no answer is wrong: leaving it out would compare the two on different instances."""
    assert finetune.evaluator
    replies = [_replies(evaluator, dataset) for evaluator in (base, finetune.evaluator)]
    clusters: dict[str, list[float]] = defaultdict(lambda: [0, 0, 0])
    unanswered: Counter[int] = Counter()
    paired = [item for item in items if all(item.id in each for each in replies)]
    for item in paired:
        # New worlds are a sample of worlds. A benchmark's tasks are fixed, and its images are the sample.
        cluster = clusters[item.pixels[:16] if benchmark else item.subject.task]
        cluster[0] += 1
        for side, each in enumerate(replies, 1):
            reply = each[item.id]
            if reply.status == Status.SCORED:
                cluster[side] += item.label.score(reply.answer, as_recorded=reply.correct)
            else:
                unanswered[side] += 1
    Score.objects.update_or_create(
        finetune=finetune,
        benchmark=benchmark,
        defaults={
            "clusters": clusters,
            "base_unanswered": unanswered[1],
            "tuned_unanswered": unanswered[2],
            "missing": len(items) - len(paired),
        },
    )


def _replies(evaluator: Evaluator, dataset: Dataset) -> dict[int, _Reply]:
    rows = evaluator.responses.filter(instance__dataset=dataset, instance__retired_in=0).exclude(
        status=Status.FAILED
    )
    return {pk: _Reply(*reply) for pk, *reply in rows.values_list("instance", *_Reply._fields)}
