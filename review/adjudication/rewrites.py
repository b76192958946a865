"""A mended question is a new instance that supersedes the old one, since what people reviewed never changes."""

import re
from collections.abc import Sequence
from dataclasses import replace

from pixelproof.answers import AnswerForm, Kind, Target, infer_kind
from pixelproof.apps.catalog.models import Instance
from pixelproof.errors import InputError
from pixelproof.markup import counted

# Not the world version, the scene or the prompt family: no program vouches for the new words.
_KEPT = (
    *("dataset_id", "image_id", "more_images", "unit", "precision", "tolerance", "task", "profile"),
    *("experiment", "difficulty", "scene_key", "extra", "draft_id", "added_in", "retired_in"),
)
_MAX_TEXT = 20_000


def possible_answer(answer: str, form: AnswerForm) -> str:
    """In its tidy form."""
    if (tidy := form.parse(answer)) is None:
        wanted = f"The options are: {', '.join(form.options)}." if form.options else form.problem(answer)
        raise InputError(f"{answer!r} is not a possible answer. {wanted}")
    return tidy


def draft_rewrite(
    old: Instance,
    before: Target,
    *,
    question: str,
    options: Sequence[str] | None,
    answer: str,
    accepted: Sequence[str],
) -> Instance:
    """Unsaved. Whatever is not given stays as it is in `before`, the final label of the old one."""
    question = _text(question) or old.question
    listed = old.options if options is None else [text for each in options if (text := _text(each))]
    if (question, listed) == (_text(old.question), [_text(each) for each in old.options]):
        raise InputError(
            "A rewrite needs a new question or new options. To change only the answer, correct it."
        )
    if len(set(listed)) < len(listed) or len(listed) == 1:
        raise InputError("A rewrite has at least two options, each different, or none.")
    for number in re.findall(r"<image ?([0-9]{1,3})>", " ".join([question, *listed])):
        if int(number) > len(old.image_ids) and f"{number}>" not in " ".join([old.question, *old.options]):
            raise InputError(
                f"It names image {number}, but the instance has {counted(len(old.image_ids), 'image')}."
            )

    form = replace(old.form, kind=_kind(old, listed, answer or before.answer), options=tuple(listed))
    if answer.strip():
        right = [possible_answer(answer, form)]
    elif replace(before, form=form).is_possible and form.parse(before.answer) is not None:
        right = [each for each in before.accepted if before.accepts(each) and (not listed or each in listed)]
        right = right or [before.answer]
    else:
        raise InputError(f"The answer {before.answer!r} does not fit the rewrite. Give the right answer too.")
    right = list(dict.fromkeys([*right, *(possible_answer(each, form) for each in accepted)]))
    return Instance(
        supersedes=old,
        question=question,
        options=listed,
        answer_kind=form.kind,
        answer=right[0],
        accepted_answers=right if len(right) > 1 else [],
        **{name: getattr(old, name) for name in _KEPT},
    )


def store_rewrites(rewrites: Sequence[Instance]) -> None:
    """Each one's id is the old one with "-rewritten", and a number where that is taken."""
    unnamed, number = list(rewrites), 1
    while unnamed:
        suffix = "-rewritten" if number == 1 else f"-rewritten-{number}"
        for each in unnamed:
            assert each.supersedes
            each.key = each.supersedes.key[:235] + suffix
        wanted = {(each.dataset_id, each.key): each for each in reversed(unnamed)}
        same_name = Instance.objects.filter(
            dataset__in={dataset for dataset, _ in wanted}, key__in=[key for _, key in wanted]
        )
        for taken in same_name.values_list("dataset", "key"):
            wanted.pop(taken, None)
        Instance.objects.bulk_create(reversed(wanted.values()))
        unnamed, number = [each for each in unnamed if not each.pk], number + 1


def _kind(old: Instance, options: Sequence[str], answer: str) -> str:
    if bool(options) == bool(old.options):
        return old.answer_kind
    return Kind.CHOICE.value if options else infer_kind([answer.strip()]).value


def _text(text: str) -> str:
    text = text.replace("\r\n", "\n").strip()
    if len(text) > _MAX_TEXT or "\0" in text:
        raise InputError(
            f"A question or an option has at most {_MAX_TEXT:,} characters, and no NUL among them."
        )
    return text
