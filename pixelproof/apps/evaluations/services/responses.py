"""Scores and stores replies. A stored score stays until someone scores the reply again."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from django.db.models import QuerySet

from pixelproof.answers import AnswerForm, Kind
from pixelproof.apps.catalog.models import Instance
from pixelproof.apps.evaluations.models import READER_VERSION, Evaluator, Response, ResponsesChanged, Scoring
from pixelproof.apps.evaluations.services.instance_arrays import InstanceArrays
from pixelproof.apps.jobs.registry import Progress, no_progress
from pixelproof.infrastructure.batches import batched
from pixelproof.infrastructure.columns import integers, packed_columns
from pixelproof.markup import counted
from pixelproof.vlm.replies import Reply, Status, status_and_answer

_SCORE = ("status", "answer", "correct")
_SCORER = ("scored_by", "reader_version")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_BATCH = 500
_SAMPLE = 400  # how many replies a report reads again, to see whether their scores are out of date


@dataclass(frozen=True)
class Rescored:
    responses: int
    changed: int

    def __str__(self) -> str:
        return f"Scored {self.responses:,} stored replies again; {self.changed:,} changed."


@dataclass(frozen=True)
class Outdated:
    """The replies that were scored strictly or by an older reader, and what today's reader makes of a sample."""

    replies: int = 0
    checked: int = 0
    would_change: int = 0

    def __str__(self) -> str:
        """Empty where scoring again is known to change nothing."""
        if not self.would_change and self.checked == self.replies:
            return ""
        among = "them" if self.checked == self.replies else f"a sample of {self.checked:,}"
        return (
            f"{counted(self.replies, 'reply was', 'replies were')} scored strictly, or by an earlier version. "
            f"A rescore would change {self.would_change:,} of {among}."
        )


def replied(
    evaluator: Evaluator,
    instance: Instance,
    reply: Reply,
    *,
    shown_options: Sequence[str] = (),
    scoring: str = Scoring.READ,
    verdict: bool | None = None,
) -> Response:
    """Scored, and not yet stored."""
    response = Response(
        evaluator=evaluator,
        instance=instance,
        reply=storable(reply.text),
        reasoning=storable(reply.reasoning),
        finish_reason=storable(reply.finish_reason)[:50],
        shown_options=list(shown_options),
        shrunk=reply.shrunk,
        temperature=reply.temperature,
        verdict=verdict,
        input_tokens=reply.input_tokens,
        output_tokens=reply.output_tokens,
        cost=reply.cost,
    )
    score(response, scoring)
    return response


def failed(evaluator: Evaluator, instance: Instance, error: str) -> Response:
    return Response(evaluator=evaluator, instance=instance, status=Status.FAILED, error=storable(error))


def store(responses: Sequence[Response]) -> None:
    """Each takes the place of the evaluator's earlier response to that instance."""
    unique = ["evaluator", "instance"]
    rest = [field.name for field in Response._meta.concrete_fields if field.name not in ("id", *unique)]
    Response.objects.bulk_create(
        responses, _BATCH, update_conflicts=True, unique_fields=unique, update_fields=rest
    )
    ResponsesChanged.note(each.instance.dataset_id for each in responses)


def score(response: Response, scoring: str = Scoring.READ, *, use_verdict: bool = True) -> bool:
    """Sets the score and what gave it, and saves nothing. True if the score changed.

    A file's verdict outranks our own. A judge's reading is used only where the rules find no answer.
    """
    before = [getattr(response, field) for field in _SCORE]
    status, answer = (
        (Status.SCORED, response.reply)
        if response.probabilities
        else read(response, response.reply, response.finish_reason, scoring)
    )
    response.scored_by = scoring
    response.reader_version = READER_VERSION if scoring == Scoring.READ else 0
    unread = status == Status.UNPARSEABLE and scoring == Scoring.READ
    if unread and response.pk and (judgement := getattr(response, "judgement", None)) and judgement.answer:
        status, answer, response.scored_by = Status.SCORED, judgement.answer, Response.BY_JUDGE
    response.status, response.answer = status, answer
    if use_verdict and response.verdict is not None:
        response.status, response.correct, response.scored_by = (
            Status.SCORED,
            response.verdict,
            Response.BY_FILE,
        )
    else:
        response.correct = right_by_reading(response)
    return before != [getattr(response, field) for field in _SCORE]


def right_by_reading(response: Response) -> bool:
    """Our own verdict, by the recorded answer."""
    return response.instance.target.accepts(response.answer or None)


def read(
    response: Response, text: str, finish_reason: str, scoring: str = Scoring.READ
) -> tuple[Status, str]:
    """The status and the answer of a text, with letters meaning what they meant to the response's model."""
    form, lettered = shown_form(response), bool(response.shown_options)
    status, answer = status_and_answer(
        text,
        finish_reason,
        form,
        scoring=scoring,
        letters_are_positions=lettered,
        as_written=response.instance.target.scores_spelling,
    )
    if answer and lettered and form.kind == Kind.MULTIPLE:  # back into the instance's own order
        answer = response.instance.form.parse(answer) or answer
    return status, storable(answer)


def shown_form(response: Response) -> AnswerForm:
    form = response.instance.form
    return replace(form, options=tuple(response.shown_options)) if response.shown_options else form


def stored_replies(*, dataset_id: int | None = None, evaluator_ids: Sequence[int] = ()) -> QuerySet[Response]:
    rows = Response.objects.exclude(status=Status.FAILED)
    if dataset_id:
        rows = rows.filter(instance__dataset=dataset_id, instance__retired_in=0)
    return rows.filter(evaluator__in=evaluator_ids) if evaluator_ids else rows


def score_again(
    *,
    dataset_id: int | None = None,
    evaluator_ids: Sequence[int] = (),
    progress: Progress = no_progress,
    scoring: str = Scoring.READ,
    ignore_verdicts: bool = False,
    dry_run: bool = False,
) -> Rescored:
    """Reads the stored replies with today's reader. No model is called."""
    ids = list(
        stored_replies(dataset_id=dataset_id, evaluator_ids=evaluator_ids).values_list("pk", flat=True)
    )
    done = changes = 0
    for batch in loaded(ids):
        changed = [row for row in batch if score(row, scoring, use_verdict=not ignore_verdicts)]
        if not dry_run:
            save_scores(batch, changed)
        done, changes = done + len(batch), changes + len(changed)
        progress(done, len(ids))
    return Rescored(len(ids), changes)


def save_scores(scored: Sequence[Response], changed: Sequence[Response]) -> None:
    """`changed` are those of `scored` that have a new score. Most others need only a note of what scored them."""
    Response.objects.bulk_update(changed, _SCORE)
    ResponsesChanged.note(each.instance.dataset_id for each in changed)
    for scorer in {(row.scored_by, row.reader_version) for row in scored}:
        values = dict(zip(_SCORER, scorer, strict=True))
        ids = [row.pk for row in scored if (row.scored_by, row.reader_version) == scorer]
        Response.objects.filter(pk__in=ids).exclude(**values).update(**values)


def outdated(arrays: InstanceArrays) -> Outdated:
    # One index holds both columns, where a join with the dataset's instances would read every row.
    rows = Response.objects.filter(reader_version__lt=READER_VERSION)
    pks, instances = map(integers, packed_columns(rows, "pk", "instance"))
    ids = np.sort(pks[arrays.locate(instances)[1]])
    size = min(len(ids), _SAMPLE)
    sample = [int(ids[at * len(ids) // size]) for at in range(size)]
    return Outdated(len(ids), size, sum(score(row) for batch in loaded(sample) for row in batch))


def loaded(ids: Sequence[int]) -> Iterator[list[Response]]:
    """The responses, with all that `score` reads."""
    rows = Response.objects.select_related("instance__dataset", "judgement").order_by("pk")
    rows = rows.defer("reasoning", "instance__scene", "instance__extra")
    for batch in batched(ids, _BATCH):
        yield list(rows.filter(pk__in=batch))


def storable(text: str) -> str:
    return _UNSTORABLE.sub("\ufffd", text)


class ModelAnswer(NamedTuple):
    evaluator: str
    answer: str
    correct: bool  # by the recorded answer, before any correction


def model_answers(*, instances: QuerySet[Instance] | Iterable[int]) -> dict[int, list[ModelAnswer]]:
    """Every answer that was read, by instance id. Models that saw no images are left out."""
    rows = (
        Response.objects.readings()
        .filter(instance__in=instances)
        .order_by("evaluator__name")
        .values_list("instance", "evaluator__name", "answer", "correct")
    )
    found = defaultdict(list)
    for instance_id, evaluator, answer, correct in rows.iterator(chunk_size=5000):
        found[instance_id].append(ModelAnswer(evaluator, answer, correct))
    return dict(found)
