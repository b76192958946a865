import re

from django.db import models

from pixelproof.errors import InputError


class Category(models.TextChoices):
    """What kind of fault an instance has, in a verdict or a ruling."""

    WRONG_KEY = "wrong_key", "Wrong key"
    SEVERAL_RIGHT = "several_right", "Several right answers"
    NONE_RIGHT = "none_right", "No right answer"
    UNCLEAR_QUESTION = "unclear_question", "Unclear question"
    UNCLEAR_OPTIONS = "unclear_options", "Unclear options"
    BAD_IMAGE = "bad_image", "Bad image"
    ANSWERABLE_WITHOUT_IMAGE = "answerable_without_image", "Answerable without the image"


# The categories that a study may offer under each of its three flags.
UNDER_FLAG = {
    "instructions": (Category.UNCLEAR_QUESTION, Category.UNCLEAR_OPTIONS, Category.ANSWERABLE_WITHOUT_IMAGE),
    "image": (Category.BAD_IMAGE,),
    "answer": (Category.WRONG_KEY, Category.SEVERAL_RIGHT, Category.NONE_RIGHT),
}


def category_of(text: str) -> str:
    """A category by its name or its label, however it is spaced or capitalised. Empty text gives none."""

    def words(name: object) -> str:
        return " ".join(re.split(r"[\s_-]+", str(name).strip().casefold()))

    known = {"": ""} | {words(name): each.value for each in Category for name in (each.value, each.label)}
    if words(text) not in known:
        raise InputError(f"There is no category {text!r}. The categories are: {', '.join(Category.values)}.")
    return known[words(text)]
