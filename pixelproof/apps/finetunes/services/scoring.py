"""Scores a checkpoint and its base on the same instances."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from pixelproof.apps.catalog.models import Dataset
from pixelproof.apps.evaluations.models import Evaluator
from pixelproof.apps.evaluations.services.items import Item
from pixelproof.apps.finetunes.models import Benchmark, Finetune, Score
from pixelproof.vlm.replies import Status

_SCORED_BY_ANLS = re.compile(r"(?<![a-z])(?:doc|info|infographics?|st)[-_ ]?vqa", re.IGNORECASE)


def asks_for_anls(dataset: Dataset) -> bool:
    """By its metric, by a `metric` column of its imported rows, or else by a name whose benchmark is scored so."""
    if dataset.metric != Dataset.Metric.ACCURACY:
        return dataset.metric == Dataset.Metric.ANLS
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
    by_anls = bool(benchmark and benchmark.anls)
    replies = [_replies(evaluator, dataset) for evaluator in (base, finetune.evaluator)]
    clusters: dict[str, list[float]] = defaultdict(lambda: [0, 0, 0])
    unanswered: Counter[int] = Counter()
    paired = [item for item in items if all(item.id in each for each in replies)]
    for item in paired:
        # New worlds are a sample of worlds. A benchmark's tasks are fixed, and its images are the sample.
        cluster = clusters[item.pixels[:16] if benchmark else item.subject.task]
        cluster[0] += 1
        for side, each in enumerate(replies, 1):
            cluster[side] += _worth(item, each[item.id], by_anls=by_anls)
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


def _worth(item: Item, reply: Any, *, by_anls: bool) -> float:
    if reply.status == Status.SCORED and item.is_right(reply.answer, as_recorded=reply.correct):
        return 1
    if not by_anls or item.options:
        return 0
    return max(
        item.score(text, as_recorded=False, metric=Dataset.Metric.ANLS)
        for text in (reply.answer, reply.reply)
    )


def _replies(evaluator: Evaluator, dataset: Dataset) -> dict[int, Any]:
    rows = evaluator.responses.filter(instance__dataset=dataset).exclude(status=Status.FAILED)
    return {
        row[0]: row
        for row in rows.values_list("instance", "status", "answer", "correct", "reply", named=True)
    }
