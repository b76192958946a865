"""Finds evaluators, and turns one into a model that can be asked."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Any

from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.db.models import Q

from pixelproof.apps.evaluations.models import Evaluator
from pixelproof.apps.evaluations.services.adapters import adapter_folder
from pixelproof.errors import ConflictError, InputError
from pixelproof.vlm.address import Address
from pixelproof.vlm.replies import CUT_OFF, Ask, Status

_LOCAL_TOKENS: dict[str, int] = {Evaluator.Prompt.JSON: 512, Evaluator.Prompt.SHORT: 64}


def get_evaluator(*, name: str) -> Evaluator:
    if name.isprintable() and (evaluator := Evaluator.objects.filter(name=name).first()):
        return evaluator
    known = ", ".join(Evaluator.objects.values_list("name", flat=True)[:20])
    raise InputError(f"There is no evaluator named {name!r}." + (f" There are: {known}." if known else ""))


def evaluator_with(*, name: str, settings: Mapping[str, Any], defaults: Mapping[str, Any] = {}) -> Evaluator:
    """The evaluator of this name with these settings laid over its own, or a new one. Nothing is saved."""
    if not name.strip() or not name.isprintable():
        raise InputError("A model needs a name, in printable characters.")
    evaluator = Evaluator.objects.filter(name=name).first() or Evaluator(
        name=name, **{"model": name, **defaults}
    )
    return _configure(evaluator, settings, fixed=evaluator.pk is not None)


def without_images(*, name: str, settings: Mapping[str, Any], defaults: Mapping[str, Any] = {}) -> Evaluator:
    """The twin of this evaluator that sees no images. It has a name of its own, so their replies stay apart."""
    seeing = Evaluator.objects.filter(name=name).values().first() or {"model": name}
    if seeing.get("no_image"):
        return evaluator_with(name=name, settings=settings)
    inherited = {field: value for field, value in seeing.items() if field not in ("id", "name", "on_panel")}
    defaults = {**defaults, **inherited, "no_image": True}
    return evaluator_with(
        name=f"{name} (no image)", settings={**settings, "no_image": True}, defaults=defaults
    )


def save_evaluator(*, evaluator: Evaluator, settings: Mapping[str, Any]) -> Evaluator:
    _configure(evaluator, settings, fixed=evaluator.pk is not None and has_replies(evaluator)).save()
    return evaluator


def _configure(evaluator: Evaluator, settings: Mapping[str, Any], *, fixed: bool) -> Evaluator:
    changed = {field: value for field, value in settings.items() if getattr(evaluator, field) != value}
    clashes = [field for field in Evaluator.IDENTITY if field in changed]
    # A higher limit changes no reply that was finished.
    if fixed and (changed.get("max_tokens") or 0) > (evaluator.max_tokens or 0) and was_cut_off(evaluator):
        clashes.remove("max_tokens")
    if fixed and clashes:
        raise ConflictError(
            f"The evaluator {evaluator.name!r} exists with other settings ({', '.join(clashes)}). "
            "Give this one a name of its own (--name), so that their replies are not mixed."
        )
    if "base_url" in changed:  # its key was named for the old address
        changed["api_key_env"] = settings.get("api_key_env", "")
    for field, value in changed.items():
        setattr(evaluator, field, value)
    try:
        evaluator.full_clean()
    except ValidationError as error:
        problems = (f"{field}: {' '.join(messages)}" for field, messages in error.message_dict.items())
        raise InputError(" ".join(problems).replace(f"{NON_FIELD_ERRORS}: ", "")) from None
    return evaluator


def has_replies(evaluator: Evaluator) -> bool:
    return evaluator.responses.exclude(status=Status.FAILED).exists()


def was_cut_off(evaluator: Evaluator) -> bool:
    """Whether a reply met the limit on tokens, or has been asked for again with a higher one."""
    raised = Q(token_limit__gt=evaluator.max_tokens or 0)
    return evaluator.responses.filter(Q(finish_reason=CUT_OFF) | raised).exists()


def warnings_about(evaluator: Evaluator) -> tuple[str, ...]:
    if evaluator.reasoning_effort and Address(evaluator.base_url).ignores_reasoning_effort:
        return (
            "This endpoint ignores the reasoning effort, so the replies are those of the model's default.",
        )
    return ()


@contextmanager
def connect(evaluator: Evaluator) -> Iterator[Ask]:
    """Each provider's library takes seconds to load, so it is imported only when there is a call to make."""
    if evaluator.provider == Evaluator.Provider.LOCAL:
        from pixelproof.vlm.local import LocalModel  # noqa: PLC0415

        with adapter_folder(evaluator.adapter) as adapter:
            model = LocalModel(
                evaluator.model,
                adapter=adapter,
                split_images=evaluator.split_images,
                temperature=evaluator.temperature or 0,
                max_tokens=evaluator.max_tokens or _LOCAL_TOKENS[evaluator.prompt],
                timeout=evaluator.timeout,
            )
        with closing(model):
            yield model.ask
        return
    from pixelproof.vlm.chat import ChatModel  # noqa: PLC0415
    from pixelproof.vlm.endpoint import Endpoint  # noqa: PLC0415

    with Endpoint(Address(evaluator.base_url, evaluator.api_key_env), timeout=evaluator.timeout) as endpoint:
        yield ChatModel(
            endpoint,
            evaluator.model,
            evaluator.reasoning_effort,
            evaluator.max_tokens,
            evaluator.temperature,
            evaluator.input_price,
            evaluator.output_price,
            image_first=evaluator.prompt == Evaluator.Prompt.SHORT,
        ).ask
