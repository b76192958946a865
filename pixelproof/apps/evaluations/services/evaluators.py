"""Finds evaluators, and turns one into a model that can be asked."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from django.core.exceptions import ValidationError

from pixelproof.apps.evaluations.models import Evaluator
from pixelproof.errors import InputError
from pixelproof.vlm.address import Address
from pixelproof.vlm.replies import Ask, Status

_LOCAL_TOKENS: dict[str, int] = {Evaluator.Prompt.JSON: 512, Evaluator.Prompt.SHORT: 64}


def get_evaluator(*, name: str) -> Evaluator:
    if name.isprintable() and (evaluator := Evaluator.objects.filter(name=name).first()):
        return evaluator
    known = ", ".join(Evaluator.objects.values_list("name", flat=True)[:20])
    raise InputError(f"There is no evaluator named {name!r}." + (f" There are: {known}." if known else ""))


def evaluator_with(*, name: str, settings: Mapping[str, Any]) -> Evaluator:
    """The evaluator of this name with these settings laid over its own, or a new one. Nothing is saved."""
    if not name.strip() or not all(str(value).isprintable() for value in (name, *settings.values())):
        raise InputError("An evaluator needs a name, and its name and settings must be printable text.")
    evaluator = Evaluator.objects.filter(name=name).first() or Evaluator(name=name, model=name)
    changed = {field: value for field, value in settings.items() if getattr(evaluator, field) != value}
    if evaluator.pk and (fixed := [field for field in Evaluator.IDENTITY if field in changed]):
        raise InputError(
            f"The evaluator {name!r} exists with another {' and '.join(fixed).replace('_', ' ')}. "
            "Give this one a name of its own (--name), so that their replies are not mixed."
        )
    if "base_url" in changed:  # its key was named for the old address
        changed["api_key_env"] = settings.get("api_key_env", "")
    for field, value in changed.items():
        setattr(evaluator, field, value)
    try:
        evaluator.full_clean()
    except ValidationError as error:
        raise InputError(
            " ".join(
                message if field == "__all__" else f"{field}: {message}"
                for field, messages in error.message_dict.items()
                for message in messages
            )
        ) from None
    return evaluator


def has_replies(evaluator: Evaluator) -> bool:
    return evaluator.responses.exclude(status=Status.FAILED).exists()


@contextmanager
def connect(evaluator: Evaluator) -> Iterator[Ask]:
    """Each provider's library takes seconds to load, so it is imported only when there is a call to make."""
    if evaluator.provider == Evaluator.Provider.LOCAL:
        from pixelproof.vlm.local import LocalModel  # noqa: PLC0415

        yield LocalModel(
            evaluator.model,
            adapter=evaluator.adapter,
            split_images=evaluator.split_images,
            max_tokens=evaluator.max_tokens or _LOCAL_TOKENS[evaluator.prompt],
            timeout=evaluator.timeout,
        ).ask
        return
    from pixelproof.vlm.chat import ChatModel  # noqa: PLC0415
    from pixelproof.vlm.endpoint import Endpoint  # noqa: PLC0415

    with Endpoint(Address(evaluator.base_url, evaluator.api_key_env), timeout=evaluator.timeout) as endpoint:
        yield ChatModel(
            endpoint,
            evaluator.model,
            evaluator.reasoning_effort,
            evaluator.max_tokens,
            evaluator.input_price,
            evaluator.output_price,
        ).ask
