"""What the templates of a review's two steps are given. All of it is made from the objects of `review.blind`."""

from functools import lru_cache
from itertools import count
from typing import Any, NamedTuple

from django.template.loader import render_to_string

from pixelproof import answers
from review import blind
from review.models.categories import UNDER_FLAG
from review.option_keys import option_keys

_SHORT_OPTION, _LONG_QUESTION, _LONG_TEXT = 14, 140, 500  # characters
_keys = count(1)
_CATEGORIES = {flag: [(each, next(_keys)) for each in under] for flag, under in UNDER_FLAG.items()}


class Entered(NamedTuple):
    """What a verdict's form holds."""

    flags: tuple[str, ...]
    note: str
    category: str
    pin: tuple[float, float] | None = None
    pin_image: int = 0


def of_question(asked: blind.Question) -> dict[str, Any]:
    """The options with their keys, and the classes that fit all of them on a laptop's screen."""
    options, keys = asked.options, option_keys(asked.options)
    classes = {
        "long": len(asked.question) > _LONG_QUESTION,
        "wide": len(asked.question) + sum(map(len, options)) > _LONG_TEXT,
        "many": len(options) > 5,
        "short": all(len(option) <= _SHORT_OPTION for option in options),
    }
    return {
        "asked": asked,
        "options": list(zip(options, keys, strict=True)),
        "layout": " ".join(name for name, applies in classes.items() if applies),
        "unsure_key": "/" if any(key.isalpha() for key in keys) else "c",
    }


def of_verdict(reveal: blind.Reveal, brief: blind.Brief, entered: Entered | None = None) -> dict[str, Any]:
    """`entered` is a form that was refused. Without it, the form holds the latest verdict, if there is one."""
    asked, closed = reveal.asked, brief.status == "closed"
    entered = entered or Entered(reveal.flags, reveal.note, reveal.category, reveal.pin, reveal.pin_image)
    typed = not asked.options and reveal.answer is not None
    return of_question(asked) | {
        "reveal": reveal,
        "given": _listed(reveal.answer, asked),
        "recorded": _listed(reveal.recorded_answer, asked),
        "fields": _fields(entered, bool(asked.images), brief.categories, closed),
        "buttons": "" if closed else _buttons(reveal.matches, typed),
    }


def _listed(answer: str | None, asked: blind.Question) -> list[str]:
    """Several options stand one below the other."""
    if answer is not None and asked.answer_kind == answers.Kind.MULTIPLE:
        tidy = answers.AnswerForm(asked.answer_kind, asked.options).parse(answer)
        return answers.chosen_options(tidy, asked.options) if tidy else [answer]
    return [] if answer is None else [answer]


# These two parts are the same for nearly every review of a study, and templates are a third of a review's cost.


@lru_cache(maxsize=64)
def _fields(entered: Entered, has_image: bool, categories: bool, closed: bool) -> str:
    context = {"entered": entered, "has_image": has_image, "closed": closed}
    return render_to_string(
        "review/steps/verdict_fields.html", context | {"categories": categories and _CATEGORIES}
    )


@lru_cache(maxsize=4)
def _buttons(matches: bool, typed: bool) -> str:
    return render_to_string("review/steps/verdict_buttons.html", {"matches": matches, "typed": typed})
