"""Restyles drafts through an image-edit endpoint."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from django.db.models import Avg

from pixelproof.apps.catalog.models import Instance
from pixelproof.apps.jobs.registry import Progress, no_progress
from pixelproof.apps.restyling.drafts import Draft, find_drafts, store_restyled
from pixelproof.apps.restyling.editing import Request, make_edits
from pixelproof.apps.restyling.models import Edit
from pixelproof.apps.restyling.outcome import Restyled
from pixelproof.apps.restyling.params import Restyle
from pixelproof.errors import InputError
from pixelproof.infrastructure.batches import batched
from pixelproof.infrastructure.locks import named_lock
from pixelproof.vlm.styles import PROMPTS


def dry_run(params: Restyle) -> Restyled:
    requests, outcome = _plan(params, dry=True)
    outcome.calls = len(_owed(requests))
    paid = Edit.objects.filter(model=params.editor.model, cost__gt=0).aggregate(mean=Avg("cost"))["mean"]
    price = paid if params.editor.image_price is None else params.editor.image_price
    outcome.cost = None if price is None and outcome.calls else outcome.calls * (price or 0)
    return _tally(requests, outcome)


def restyle(params: Restyle, *, progress: Progress = no_progress) -> Restyled:
    """Stores each image as it comes, and asks for none that is stored, so a second run resumes the first."""
    requests, outcome = _plan(params, dry=False)

    def store(images: list[tuple[str, str]]) -> None:
        pairs = [(draft, image) for digest, image in images for draft in requests[digest].drafts]
        outcome.added += store_restyled(scope=params.scope, images=pairs, by=params.editor.model)

    with named_lock(f"restyle {params.editor.model}", waiting=lambda: progress(0, len(requests))):
        store([(edit.request, edit.image_id) for edit in _edits(requests) if edit.image_id])
        if owed := _owed(requests):
            spending = make_edits(
                requests=owed,
                editor=params.editor,
                cost_cap=params.cost_cap,
                on_image=lambda digest, image: store([(digest, image)]),
                progress=progress,
            )
            outcome.calls, outcome.stop_reason = spending.calls, spending.stop_reason
            made = _edits({request.digest: request for request in owed})
            unpriced = any(edit.cost is None and edit.status != Edit.Status.FAILED for edit in made)
            outcome.cost = None if unpriced else spending.cost
    return _tally(requests, outcome)


def _plan(params: Restyle, *, dry: bool) -> tuple[dict[str, Request], Restyled]:
    for task in params.prompts.keys() - PROMPTS.keys():  # a misspelt one would pay for another prompt
        if not (task.isprintable() and Instance.objects.filter(task=task).exists()):
            raise InputError(f"There is a prompt for {task!r}, but no instance has that task.")
    outcome, editor = Restyled(params.scope.target, dry), params.editor
    groups: dict[tuple[str, str], list[Draft]] = defaultdict(list)
    unprompted: Counter[str] = Counter()
    for draft in find_drafts(params.scope):
        if draft.exclusion:
            outcome.excluded += 1
        elif prompt := _prompt_for(params, draft):
            groups[draft.pixels_sha256, prompt].append(draft)
        else:
            unprompted[draft.task] += 1
    outcome.without_prompt = dict(sorted(unprompted.items()))
    if unprompted and not groups:
        raise InputError(
            f"There is no built-in prompt for {', '.join(outcome.without_prompt)}. Give your own."
        )
    requests = {}
    for (pixels, prompt), drafts in groups.items():
        asked = [pixels, prompt, editor.model, editor.size, editor.quality, params.take]
        digest = hashlib.sha256(json.dumps(asked).encode()).hexdigest()
        requests[digest] = Request(digest, prompt, drafts)
    return requests, outcome


def _prompt_for(params: Restyle, draft: Draft) -> str:
    own = params.prompts.get(draft.task) or params.prompts.get(draft.activevision_task) or params.prompt
    return own or PROMPTS.get(draft.activevision_task, "")


def _edits(requests: Mapping[str, Request]) -> Iterator[Edit]:
    for batch in batched(requests):
        found = Edit.objects.defer("prompt").in_bulk(batch, field_name="request")
        yield from (found[digest] for digest in batch if digest in found)


def _owed(requests: Mapping[str, Request]) -> list[Request]:
    settled = {edit.request for edit in _edits(requests) if edit.status != Edit.Status.FAILED}
    return [request for digest, request in requests.items() if digest not in settled]


def _tally(requests: Mapping[str, Request], outcome: Restyled) -> Restyled:
    counts: Counter[str] = Counter()
    for edit in _edits(requests):
        counts[edit.status] += len(requests[edit.request].drafts)
        outcome.last_error = edit.error or outcome.last_error
    outcome.restyled, outcome.refused = counts[Edit.Status.DONE], counts[Edit.Status.REFUSED]
    outcome.unusable, outcome.failed = counts[Edit.Status.UNUSABLE], counts[Edit.Status.FAILED]
    outcome.remaining = sum(len(request.drafts) for request in requests.values()) - counts.total()
    return outcome
