"""Makes the calls of a restyling, and keeps what each one brought."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from pixelproof.apps.catalog.models import StoredImage
from pixelproof.apps.catalog.services.images import shown_bytes, store_image
from pixelproof.apps.jobs.registry import Progress
from pixelproof.apps.restyling.drafts import Draft
from pixelproof.apps.restyling.models import Edit
from pixelproof.errors import InputError
from pixelproof.infrastructure.batches import batched
from pixelproof.vlm.calls import CallError, FatalError, Limits, Spending, run_calls
from pixelproof.vlm.edits import Edited, Editor

UNUSABLE_IN_A_ROW = 5


@dataclass(frozen=True)
class Request:
    digest: str
    prompt: str
    drafts: list[Draft]  # all with the same pixels


_Call = tuple[Request, StoredImage]


def make_edits(
    *,
    requests: Sequence[Request],
    editor: Editor,
    cost_cap: float | None,
    on_image: Callable[[str, str], None],
    progress: Progress,
) -> Spending:
    """`on_image` gets a request's digest and the hash of its stored image."""
    from pixelproof.vlm.endpoint import Endpoint  # noqa: PLC0415 (the SDK is slow to load)

    done = unusable = 0

    def call(item: _Call) -> Edited:
        request, image = item
        try:
            data = shown_bytes(image)
        except OSError as error:
            raise CallError(f"The draft's image cannot be read: {error}") from None
        return editor.edit(endpoint, request.prompt, data, image.shown_type)

    def keep(item: _Call, outcome: Edited | CallError) -> None:
        nonlocal done, unusable
        request, done = item[0], done + 1
        fields = {"model": editor.model, "prompt": request.prompt} | _stored(outcome)
        edit, _ = Edit.objects.update_or_create(request=request.digest, defaults=fields)
        if edit.image_id:
            on_image(request.digest, edit.image_id)
        unusable = unusable + 1 if edit.status == Edit.Status.UNUSABLE else 0
        if unusable >= UNUSABLE_IN_A_ROW:  # these are paid for, unlike failures
            raise FatalError(f"{unusable} replies in a row held no usable image: {edit.error}.")

    with Endpoint(editor.address, timeout=editor.timeout) as endpoint:
        limits = Limits(concurrency=editor.concurrency, cost_cap=cost_cap)
        spending = run_calls(
            _calls(requests), call, keep, limits=limits, tick=lambda: progress(done, len(requests))
        )
    progress(done, len(requests))
    return spending


def _calls(requests: Sequence[Request]) -> Iterator[_Call]:
    for batch in batched(requests):
        images = StoredImage.objects.in_bulk([request.drafts[0].image_sha256 for request in batch])
        yield from ((request, images[request.drafts[0].image_sha256]) for request in batch)


def _stored(outcome: Edited | CallError) -> dict[str, Any]:
    if isinstance(outcome, CallError):
        return {"status": Edit.Status.FAILED, "error": _storable(str(outcome))}
    if outcome.refusal:
        return {"status": Edit.Status.REFUSED, "error": _storable(outcome.refusal), "cost": outcome.cost}
    try:
        image = store_image(data=outcome.image)
    except InputError as error:
        return {"status": Edit.Status.UNUSABLE, "error": _storable(str(error)), "cost": outcome.cost}
    return {"status": Edit.Status.DONE, "error": "", "image": image, "cost": outcome.cost}


def _storable(text: str) -> str:
    return text.replace("\0", "").encode(errors="replace").decode()
