"""What the templates of a review's two steps are given. All of it is made from the objects of `review.blind`."""

from functools import lru_cache
from itertools import count
from typing import Any, NamedTuple

from django.template.loader import render_to_string

from pixelproof import answers
from review import blind
from review.models.categories import UNDER_FLAG
from review.option_keys import MOST_KEYS, option_keys

_SHORT_OPTION, _LONG_FORMULA, _LONG_QUESTION, _LONG_TEXT = 14, 50, 140, 500  # characters
_keys = count(1)
_CATEGORIES = {flag: [(each, next(_keys)) for each in under] for flag, under in UNDER_FLAG.items()}


class Entered(NamedTuple):
    """What a verdict's form holds."""

    flags: tuple[str, ...]
    note: str
    category: str
    same_answer: bool
    pin: tuple[float, float] | None = None
    pin_image: int = 0


def of_question(asked: blind.Question) -> dict[str, Any]:
    options, searched = asked.options, len(asked.options) > MOST_KEYS
    return {
        "asked": asked,
        # A template finds a plain name several times faster than an attribute.
        "images": asked.images,
        "practice": asked.practice,
        "options": [] if searched else list(zip(options, option_keys(options), strict=True)),
        "searched": searched and _searched(options, asked.answer_kind == answers.Kind.MULTIPLE),
        "layout": _layout(len(asked.question), options),
    }


@lru_cache(maxsize=64)  # Both steps ask.
def _layout(question_length: int, options: tuple[str, ...]) -> str:
    """The classes that fit all the options on a laptop's screen."""
    listed = options[:MOST_KEYS]
    has_long_formula = any(len(each) > _LONG_FORMULA and ("$" in each or "\\" in each) for each in listed)
    classes = {
        "long": question_length > _LONG_QUESTION,
        "wide": has_long_formula or question_length + sum(map(len, listed)) > _LONG_TEXT,
        "many": len(options) > 5,
        "searched": len(options) > len(listed),
        "short": all(len(option) <= _SHORT_OPTION for option in options),
    }
    return " ".join(name for name, applies in classes.items() if applies)


@lru_cache(maxsize=8)
def _searched(options: tuple[str, ...], several: bool) -> str:
    """More options than there are keys, among which the reviewer searches. They are often a whole dataset's classes."""
    return render_to_string("review/steps/searched_options.html", {"options": options, "several": several})


def of_verdict(reveal: blind.Reveal, brief: blind.Brief, entered: Entered | None = None) -> dict[str, Any]:
    """`entered` is a form that was refused. Without it, the form holds the latest verdict, if there is one."""
    asked, closed = reveal.asked, brief.status == "closed"
    entered = entered or Entered(
        reveal.flags, reveal.note, reveal.category, reveal.same_answer, reveal.pin, reveal.pin_image
    )
    typed = not asked.options and reveal.answer is not None
    return of_question(asked) | {
        "reveal": reveal,
        "revision": reveal.revision,
        "matches": reveal.matches,
        "given": _listed(reveal.answer, asked),
        "recorded": _listed(reveal.recorded_answer, asked),
        "fields": _fields(
            entered, bool(asked.images), brief.categories, closed, reveal.recorded_answer is not None
        ),
        "buttons": "" if closed else _buttons(reveal.matches is not False, typed, entered.same_answer),
    }


def _listed(answer: str | None, asked: blind.Question) -> list[str]:
    """Several options stand one below the other."""
    if answer is not None and asked.answer_kind == answers.Kind.MULTIPLE:
        tidy = answers.AnswerForm(asked.answer_kind, asked.options).parse(answer)
        return answers.chosen_options(tidy, asked.options) if tidy else [answer]
    return [] if answer is None else [answer]


# These two parts are the same for nearly every review of a study, and templates are a third of a review's cost.


@lru_cache(maxsize=64)
def _fields(entered: Entered, has_image: bool, categories: bool, closed: bool, has_label: bool) -> str:
    context = {"entered": entered, "has_image": has_image, "closed": closed, "has_label": has_label}
    return render_to_string(
        "review/steps/verdict_fields.html", context | {"categories": categories and _CATEGORIES}
    )


@lru_cache(maxsize=8)
def _buttons(matches: bool, typed: bool, said_same: bool) -> str:
    """Once "Same answer" has been said, it is a box in the form, so that it lasts until it is taken back."""
    context = {"matches": matches, "offers_same": typed and not said_same, "said_same": said_same}
    return render_to_string("review/steps/verdict_buttons.html", context)
