"""Scores and stores replies. A stored score stays until someone scores the reply again."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

import numpy as np
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import DateTimeField, JSONField, QuerySet

from pixelproof.answers import AnswerForm, Kind, Target
from pixelproof.apps.catalog.models import Instance
from pixelproof.apps.evaluations.models import READER_VERSION, Evaluator, Response, ResponsesChanged, Scoring
from pixelproof.apps.evaluations.services.instance_arrays import InstanceArrays
from pixelproof.apps.jobs.registry import Progress, no_progress
from pixelproof.infrastructure.batches import batched, insert_batch, set_columns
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


class Score(NamedTuple):
    """The fields of a response that scoring sets."""

    status: str
    answer: str
    correct: bool
    scored_by: str
    reader_version: int


def replied(
    evaluator: Evaluator, instance: Instance, reply: Reply, *, scoring: str = Scoring.READ
) -> Response:
    """Scored, and not yet stored."""
    response = Response(evaluator=evaluator, instance=instance, **reply_fields(reply))
    score(response, scoring)
    return response


def failed(evaluator: Evaluator, instance: Instance, error: str) -> Response:
    return Response(evaluator=evaluator, instance=instance, **failure_fields(error))


def reply_fields(reply: Reply) -> dict[str, Any]:
    return {
        "reply": storable(reply.text),
        "reasoning": storable(reply.reasoning),
        "finish_reason": storable(reply.finish_reason)[:50],
        "shrunk": reply.shrunk,
        "temperature": reply.temperature,
        "input_tokens": reply.input_tokens,
        "output_tokens": reply.output_tokens,
        "cost": reply.cost,
    }


def failure_fields(error: str) -> dict[str, Any]:
    return {"status": Status.FAILED, "error": storable(error)}


def store(responses: Sequence[Response]) -> None:
    store_fields(map(vars, responses), {each.instance.dataset_id for each in responses})


def store_fields(rows: Iterable[Mapping[str, Any]], dataset_ids: Iterable[int]) -> None:
    """Each takes the place of the evaluator's earlier response to that instance. A missing field gets its default."""
    database, fields = (
        connections[DEFAULT_DB_ALIAS],
        [each for each in Response._meta.fields if not each.primary_key],
    )
    encoded = [each for each in fields if isinstance(each, JSONField | DateTimeField)]

    def prepared(row: Mapping[str, Any]) -> dict[str, Any]:
        given = (each for each in encoded if each.name in row)
        return {**row, **{each.name: each.get_db_prep_save(row[each.name], database) for each in given}}

    columns, defaults = [each.attname for each in fields], prepared(vars(Response()))
    values = map(itemgetter(*columns), (defaults | prepared(row) for row in rows))
    replaced = ", ".join(f"{each} = excluded.{each}" for each in map(database.ops.quote_name, columns))
    insert_batch(
        Response, columns, values, f"ON CONFLICT (evaluator_id, instance_id) DO UPDATE SET {replaced}"
    )
    ResponsesChanged.note(dataset_ids)


def score(response: Response, scoring: str = Scoring.READ, *, use_verdict: bool = True) -> bool:
    """Sets the score and what gave it, and saves nothing. True if the score changed."""
    before, target = [getattr(response, field) for field in _SCORE], response.instance.target
    reading = (
        (Status.SCORED, response.reply)
        if response.probabilities
        else read(target, Reply(response.reply, response.finish_reason), response.shown_options, scoring)
    )
    is_unread = reading[0] == Status.UNPARSEABLE
    judgement = getattr(response, "judgement", None) if is_unread and response.pk else None
    verdict = response.verdict if use_verdict else None
    vars(response).update(
        score_of(target, reading, scoring, verdict, judged=judgement.answer if judgement else "")._asdict()
    )
    return before != [getattr(response, field) for field in _SCORE]


def score_of(
    target: Target, reading: tuple[Status, str], scoring: str, verdict: bool | None, judged: str = ""
) -> Score:
    """A file's verdict outranks our own. A judge's reading is used only where the rules find no answer."""
    (status, answer), scored_by = reading, scoring
    version = READER_VERSION if scoring == Scoring.READ else 0
    if judged and status == Status.UNPARSEABLE and scoring == Scoring.READ:
        status, answer, scored_by = Status.SCORED, judged, Response.BY_JUDGE
    if verdict is not None:
        return Score(Status.SCORED, answer, verdict, Response.BY_FILE, version)
    return Score(status, answer, target.accepts(answer or None), scored_by, version)


def read(
    target: Target, reply: Reply, shown_options: Sequence[str], scoring: str = Scoring.READ
) -> tuple[Status, str]:
    """The status and the answer of a reply, with letters meaning what they meant to the model."""
    form, lettered = shown_form(target.form, shown_options), bool(shown_options)
    status, answer = status_and_answer(
        storable(reply.text),
        reply.finish_reason,
        form,
        scoring=scoring,
        letters_are_positions=lettered,
        as_written=target.scores_spelling,
    )
    if answer and lettered and form.kind == Kind.MULTIPLE:  # back into the instance's own order
        answer = target.form.parse(answer) or answer
    return status, storable(answer)


def shown_form(form: AnswerForm, shown_options: Sequence[str]) -> AnswerForm:
    return replace(form, options=tuple(shown_options)) if shown_options else form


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
    set_columns(Response, _SCORE, map(attrgetter(*_SCORE, "pk"), changed))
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
    return text.replace("\0", "\ufffd") if text.isascii() else _UNSTORABLE.sub("\ufffd", text)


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
