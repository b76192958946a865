"""Works out which calls an evaluator still owes on some instances, and makes them."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.catalog.services.images import shown_bytes
from pixelproof.apps.evaluations.models import Evaluator, Response
from pixelproof.apps.evaluations.services import responses
from pixelproof.apps.evaluations.services.evaluators import connect
from pixelproof.apps.jobs.registry import Progress
from pixelproof.vlm.calls import CallError, Limits, Spending, run_calls
from pixelproof.vlm.prompts import json_prompt, short_prompt
from pixelproof.vlm.replies import Ask, Reply, Status

_BATCH = 500
_ASKED = ("question", "answer_kind", "options")
_Value = TypeVar("_Value")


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
    kept = Response.objects.filter(evaluator=evaluator.pk).exclude(status=Status.FAILED)
    done = set(kept.filter(instance__dataset=dataset).values_list("instance", flat=True))
    owed = defaultdict(list)
    for batch in _batches([pk for pk in ids if pk not in done]):
        rows = Instance.objects.filter(pk__in=batch).order_by("pk")
        for pk, pixels, *asked in rows.values_list("pk", "image__pixels_sha256", *_ASKED):
            owed[hashlib.sha256(f"{pixels} {_prompt(evaluator, *asked)}".encode()).hexdigest()].append(pk)
    known = {
        request
        for batch in _batches(list(owed))
        for request in kept.filter(request__in=batch).values_list("request", flat=True)
    }
    return Plan(
        to_call={request: pks for request, pks in owed.items() if request not in known},
        to_copy={request: pks for request, pks in owed.items() if request in known},
    )


def carry_out(*, plan: Plan, evaluator: Evaluator, cost_cap: float | None, progress: Progress) -> Spending:
    """Stores each reply as it comes, so that a run cut short loses only the calls under way."""
    for call in _calls(plan.to_copy):
        earlier = evaluator.responses.filter(request=call.request).exclude(status=Status.FAILED)[0]
        _store(evaluator, call, Reply(earlier.reply, earlier.finish_reason, earlier.reasoning, cost=0))
        progress(0, len(plan.to_call))
    if not plan.to_call:
        return Spending()
    done = 0

    def keep(call: _Call, outcome: Reply | CallError) -> None:
        nonlocal done
        _store(evaluator, call, outcome)
        done += 1

    local = evaluator.provider == Evaluator.Provider.LOCAL
    with connect(evaluator) as ask:
        return run_calls(
            _calls(plan.to_call),
            partial(_ask, ask, evaluator),
            keep,
            limits=Limits(concurrency=1 if local else evaluator.concurrency, cost_cap=cost_cap),
            tick=lambda: progress(done, len(plan.to_call)),
        )


def _prompt(evaluator: Evaluator, question: str, kind: str, options: list[str]) -> str:
    wording = json_prompt if evaluator.prompt == Evaluator.Prompt.JSON else short_prompt
    return wording(question, kind, options)


def _ask(ask: Ask, evaluator: Evaluator, call: _Call) -> Reply:
    """Runs in another thread, so it touches no database."""
    instance = call.instances[0]
    try:
        image = shown_bytes(instance.image)
    except OSError as error:
        raise CallError(f"The image cannot be read: {error}") from None
    prompt = _prompt(evaluator, instance.question, instance.answer_kind, instance.options)
    return ask(prompt, image, instance.image.shown_type)


def _store(evaluator: Evaluator, call: _Call, outcome: Reply | CallError) -> None:
    if isinstance(outcome, CallError):
        rows = [responses.failed(evaluator, instance, str(outcome)) for instance in call.instances]
    else:
        rows = [responses.replied(evaluator, instance, outcome) for instance in call.instances]
        for copy in rows[1:]:
            copy.cost, copy.input_tokens, copy.output_tokens = 0, None, None
    for row in rows:
        row.request = call.request
    responses.store(rows)


def _calls(requests: dict[str, list[int]]) -> Iterator[_Call]:
    instances = Instance.objects.select_related("image").defer("scene", "extra")
    for batch in _batches(list(requests)):
        found = instances.in_bulk([pk for request in batch for pk in requests[request]])
        for request in batch:
            yield _Call(request, [found[pk] for pk in requests[request]])


def _batches(values: list[_Value]) -> Iterator[list[_Value]]:
    return (values[start : start + _BATCH] for start in range(0, len(values), _BATCH))
