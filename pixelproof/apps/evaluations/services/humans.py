"""Where the review app hands reports its reviewers' blind answers, as this app may not import it."""

from collections.abc import Callable, Iterable

from pixelproof.apps.catalog.models import Dataset

# (dataset, who is looking) to (instance id, whether it is right after corrections) for each blind answer
HumanAnswers = Callable[[Dataset, str], Iterable[tuple[int, bool]]]
_sources: set[HumanAnswers] = set()


def register_human_answers(source: HumanAnswers) -> HumanAnswers:
    _sources.add(source)
    return source


def human_answers(*, dataset: Dataset, actor: str) -> list[tuple[int, bool]]:
    return [row for source in _sources for row in source(dataset, actor)]
