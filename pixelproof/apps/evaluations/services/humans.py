"""Where the review app hands reports its reviewers' blind answers, as this app may not import it."""

from collections.abc import Callable, Iterable

from pixelproof.apps.catalog.models import Dataset

HumanAnswers = Callable[[Dataset], Iterable[tuple[int, bool]]]  # (instance id, right) for each blind answer
_sources: set[HumanAnswers] = set()


def register_human_answers(source: HumanAnswers) -> None:
    _sources.add(source)


def human_answers(dataset: Dataset) -> list[tuple[int, bool]]:
    return [row for source in _sources for row in source(dataset)]
