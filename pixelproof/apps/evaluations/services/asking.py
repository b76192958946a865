"""Works out which calls an evaluator still owes on some instances, and makes them."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from django.db.models import QuerySet
from django.db.models.functions import Coalesce

from pixelproof.apps.catalog.models import Dataset, Instance, StoredImage, form_of
from pixelproof.apps.catalog.services.images import images_of, shown_bytes
from pixelproof.apps.evaluations.models import Evaluator, Response, Scoring
from pixelproof.apps.evaluations.services import responses
from pixelproof.apps.evaluations.services.evaluators import connect
from pixelproof.apps.jobs.registry import Progress
from pixelproof.infrastructure.batches import batched
from pixelproof.vlm.calls import CallError, Limits, Spending, run_calls
from pixelproof.vlm.images import ImageFile
from pixelproof.vlm.prompts import prompt_for
from pixelproof.vlm.replies import Ask, Reply, Status


@dataclass(frozen=True)
class Plan:
    """Instance ids by request. Instances with the same pixels and prompt share one request."""

    to_call: dict[str, list[int]]
    to_copy: dict[str, list[int]]  # the evaluator has answered an equal instance before


@dataclass(frozen=True)
class _Call:
    request: str
    instances: list[Instance]


def plan(*, evaluator: Evaluator, dataset: Dataset, ids: Collection[int]) -> Plan:
    kept = _kept(evaluator)
    done = set(kept.filter(instance__dataset=dataset).values_list("instance", flat=True))
    owed = defaultdict(list)
    for batch in batched(pk for pk in ids if pk not in done):
        instances = Instance.objects.filter(pk__in=batch).order_by("pk")
        fields = ("pk", "image__pixels_sha256", "more_images", *Instance.FORM_FIELDS)
        rows: list[Any] = list(instances.values_list(*fields, named=True))
        more = StoredImage.objects.in_bulk({sha256 for row in rows for sha256 in row.more_images})
        for row in rows:
            pixels = [row.image__pixels_sha256 or "", *(more[each].pixels_sha256 for each in row.more_images)]
            sent = [*([""] if evaluator.no_image else pixels), _prompt(evaluator, row)]
            owed[hashlib.sha256(" ".join(sent).encode()).hexdigest()].append(row.pk)
    known = {
        request
        for batch in batched(owed)
        for request in kept.filter(request__in=batch).values_list("request", flat=True)
    }
    return Plan(
        to_call={request: pks for request, pks in owed.items() if request not in known},
        to_copy={request: pks for request, pks in owed.items() if request in known},
    )


def carry_out(
    *,
    plan: Plan,
    evaluator: Evaluator,
    cost_cap: float | None,
    progress: Progress,
    scoring: str = Scoring.READ,
) -> Spending:
    """Stores each reply as it comes, so that a run cut short loses only the calls under way."""
    # A response that is asked for again takes over what its earlier call cost.
    again = evaluator.responses.filter(status__in=[Status.INCOMPLETE, Status.FAILED], cost__gt=0)
    paid = dict(again.values_list("instance", "cost"))

    def store(call: _Call, outcome: Reply | CallError, token_limit: int | None) -> None:
        rows = _responses(evaluator, call.instances, outcome, scoring)
        for row in rows:
            row.request, row.token_limit = call.request, token_limit
            if before := paid.get(row.instance_id):
                row.cost = (row.cost or 0) + before
        responses.store(rows)

    for call in _calls(plan.to_copy):
        old = _kept(evaluator).filter(request=call.request)[0]
        copy = Reply(
            old.reply,
            old.finish_reason,
            old.reasoning,
            cost=0,
            shrunk=old.shrunk,
            temperature=old.temperature,
        )
        store(call, copy, old.token_limit or evaluator.max_tokens)
        progress(0, len(plan.to_call))
    if not plan.to_call:
        return Spending()
    done = 0

    def keep(item: tuple[_Call, list[StoredImage]], outcome: Reply | CallError) -> None:
        nonlocal done
        store(item[0], outcome, evaluator.max_tokens)
        done += 1

    with connect(evaluator) as ask:
        return run_calls(
            (
                (call, [] if evaluator.no_image else images_of(call.instances[0]))
                for call in _calls(plan.to_call)
            ),
            partial(_ask, ask, evaluator),
            keep,
            limits=limits_for(evaluator, cost_cap),
            tick=lambda: progress(done, len(plan.to_call)),
        )


def limits_for(evaluator: Evaluator, cost_cap: float | None) -> Limits:
    local = evaluator.provider == Evaluator.Provider.LOCAL
    return Limits(concurrency=1 if local else evaluator.concurrency, cost_cap=cost_cap)


def _kept(evaluator: Evaluator) -> QuerySet[Response]:
    """All but the failed responses, and those that were cut off at a lower limit than today's."""
    return (
        Response.objects.filter(evaluator=evaluator.pk)
        .alias(limit=Coalesce("token_limit", "output_tokens", 0))
        .exclude(status=Status.FAILED)
        .exclude(status=Status.INCOMPLETE, limit__lt=evaluator.max_tokens or 0)
    )


def _prompt(evaluator: Evaluator, instance: Any) -> str:
    return prompt_for(form_of(instance), short=evaluator.prompt == Evaluator.Prompt.SHORT)


def _ask(ask: Ask, evaluator: Evaluator, item: tuple[_Call, list[StoredImage]]) -> Reply:
    """Runs in another thread, so it touches no database."""
    call, images = item
    try:
        files = [ImageFile(shown_bytes(image), image.shown_type) for image in images]
    except OSError as error:
        raise CallError(f"The image cannot be read: {error}") from None
    return ask(_prompt(evaluator, call.instances[0]), files)


def _responses(
    evaluator: Evaluator, instances: Sequence[Instance], outcome: Reply | CallError, scoring: str
) -> list[Response]:
    if isinstance(outcome, CallError):
        return [responses.failed(evaluator, instance, str(outcome)) for instance in instances]
    rows = [responses.replied(evaluator, instance, outcome, scoring=scoring) for instance in instances]
    for copy in rows[1:]:
        copy.cost, copy.input_tokens, copy.output_tokens = 0, None, None
    return rows


def _calls(requests: dict[str, list[int]]) -> Iterator[_Call]:
    instances = Instance.objects.select_related("image", "dataset").defer("scene", "extra")
    for batch in batched(requests):
        found = instances.in_bulk([pk for request in batch for pk in requests[request]])
        for request in batch:
            yield _Call(request, [found[pk] for pk in requests[request]])
