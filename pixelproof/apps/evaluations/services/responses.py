"""Scores and stores replies."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from pixelproof import answers
from pixelproof.apps.catalog.models import Instance
from pixelproof.apps.evaluations.models import Evaluator, Response
from pixelproof.apps.jobs.registry import Progress, no_progress
from pixelproof.vlm.replies import Reply, Status, read_reply

_SCORE = ["status", "answer", "correct"]
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_BATCH = 500


@dataclass(frozen=True)
class Rescored:
    responses: int
    changed: int

    def __str__(self) -> str:
        return f"Scored {self.responses:,} stored replies again; {self.changed:,} changed."


def replied(
    evaluator: Evaluator, instance: Instance, reply: Reply, *, shown_options: Sequence[str] = ()
) -> Response:
    """Scored, and not yet stored."""
    response = Response(
        evaluator=evaluator,
        instance=instance,
        reply=_storable(reply.text),
        reasoning=_storable(reply.reasoning),
        finish_reason=_storable(reply.finish_reason)[:50],
        shown_options=list(shown_options),
        input_tokens=reply.input_tokens,
        output_tokens=reply.output_tokens,
        cost=reply.cost,
    )
    _score(response)
    return response


def failed(evaluator: Evaluator, instance: Instance, error: str) -> Response:
    return Response(evaluator=evaluator, instance=instance, status=Status.FAILED, error=_storable(error))


def store(responses: Sequence[Response]) -> None:
    """Each takes the place of the evaluator's earlier response to that instance."""
    unique = ["evaluator", "instance"]
    rest = [field.name for field in Response._meta.concrete_fields if field.name not in ("id", *unique)]
    Response.objects.bulk_create(
        responses, _BATCH, update_conflicts=True, unique_fields=unique, update_fields=rest
    )


def score_again(
    *, dataset_id: int | None = None, evaluator_ids: Sequence[int] = (), progress: Progress = no_progress
) -> Rescored:
    """Reads the stored replies with today's parser. No model is called."""
    responses = Response.objects.exclude(status=Status.FAILED)
    if dataset_id:
        responses = responses.filter(instance__dataset=dataset_id)
    if evaluator_ids:
        responses = responses.filter(evaluator__in=evaluator_ids)
    ids = list(responses.values_list("pk", flat=True))
    remaining = iter(ids)
    done = changes = 0
    while batch := list(islice(remaining, _BATCH)):
        rows = Response.objects.filter(pk__in=batch).select_related("instance")
        changed = [row for row in rows.defer("instance__scene", "instance__extra") if _score(row)]
        changes += Response.objects.bulk_update(changed, _SCORE)
        done += len(batch)
        progress(done, len(ids))
    return Rescored(len(ids), changes)


def _score(response: Response) -> bool:
    """True if the score changed."""
    instance, before = response.instance, [getattr(response, field) for field in _SCORE]
    kind, options = instance.answer_kind, response.shown_options or instance.options
    response.status, answer = read_reply(response.reply, response.finish_reason, kind, options)
    response.answer = _storable(answer)
    response.correct = bool(answer) and answers.same(answer, instance.answer, kind, instance.options)
    return before != [getattr(response, field) for field in _SCORE]


def _storable(text: str) -> str:
    return _UNSTORABLE.sub("\ufffd", text)
