"""Scores a checkpoint and its base on the same instances."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from pixelproof.answers.metrics import similarity
from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.evaluations.models import Evaluator
from pixelproof.apps.evaluations.services.items import Item
from pixelproof.apps.finetunes.models import Benchmark, Finetune, Score
from pixelproof.vlm.replies import Status

_SCORED_BY_ANLS = re.compile(r"(?<![a-z])(?:doc|info|infographics?|st)[-_ ]?vqa", re.IGNORECASE)


def asks_for_anls(dataset: Dataset) -> bool:
    """By a `metric` column of its imported rows, or else by a name whose benchmark is scored so."""
    stated = dataset.instances.filter(extra__has_key="metric").values_list("extra", flat=True).first()
    return (
        str(stated["metric"]).strip().lower() == "anls"
        if stated
        else bool(_SCORED_BY_ANLS.search(dataset.name))
    )


def score(
    *,
    finetune: Finetune,
    base: Evaluator,
    dataset: Dataset,
    items: Sequence[Item],
    benchmark: Benchmark | None,
) -> None:
    """A reply that gives no answer is wrong: leaving it out would compare the two on different instances."""
    assert finetune.evaluator
    accepted = _accepted(dataset) if benchmark and benchmark.anls else None
    replies = [_replies(evaluator, dataset) for evaluator in (base, finetune.evaluator)]
    clusters: dict[str, list[float]] = defaultdict(lambda: [0, 0, 0])
    unanswered: Counter[int] = Counter()
    paired = [item for item in items if all(item.id in each for each in replies)]
    for item in paired:
        # New worlds are a sample of worlds. A benchmark's tasks are fixed, and its images are the sample.
        cluster = clusters[item.pixels[:16] if benchmark else item.subject.task]
        cluster[0] += 1
        for side, each in enumerate(replies, 1):
            cluster[side] += _worth(item, each[item.id], accepted)
            unanswered[side] += each[item.id].status != Status.SCORED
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


def _worth(item: Item, reply: Any, accepted: dict[int, list[str]] | None) -> float:
    if reply.status == Status.SCORED and item.is_right(reply.answer, as_recorded=reply.correct):
        return 1
    if accepted is None or item.options:
        return 0
    others = accepted.get(item.id, []) if item.right == item.recorded else []
    return max(similarity(text, [item.right, *others]) for text in (reply.answer, reply.reply))


def _replies(evaluator: Evaluator, dataset: Dataset) -> dict[int, Any]:
    rows = evaluator.responses.filter(instance__dataset=dataset).exclude(status=Status.FAILED)
    return {
        row[0]: row
        for row in rows.values_list("instance", "status", "answer", "correct", "reply", named=True)
    }


def _accepted(dataset: Dataset) -> dict[int, list[str]]:
    found = {}
    for pk, extra in dataset.instances.values_list("pk", "extra").iterator(chunk_size=2000):
        if isinstance(listed := extra.get("accepted_answers"), list):
            found[pk] = [str(each) for each in listed]
    return found
