"""Every point where one app extends another. Imports go one way, so a lower app calls a higher one from here.

Additions to the admin are registered in an app's `admin` package, job handlers in its `handlers` module, and the
rest in its `hooks` module. docs/architecture.md lists them.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from django.db.models import Model
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils.module_loading import autodiscover_modules

from pixelproof.apps.console.access import is_organiser

# Buttons and panels on the catalogue's admin pages


@dataclass(frozen=True)
class Link:
    """A button in the page's toolbar."""

    label: str
    url: str


@dataclass(frozen=True)
class Panel:
    """A titled section of the page."""

    title: str
    template: str
    context: dict[str, Any] | Callable[[HttpRequest], dict[str, Any]]
    leads: bool = False  # it heads a dataset's page

    def render(self, request: HttpRequest) -> tuple[str, str]:
        context = self.context(request) if callable(self.context) else self.context
        return self.title, render_to_string(self.template, context, request)


_OnPage = TypeVar("_OnPage", bound=Callable[[Any], Link | Panel | None])
_OnList = TypeVar("_OnList", bound=Callable[[], Link])
_on_pages: dict[type[Model], list[Callable[[Any], Link | Panel | None]]] = defaultdict(list)
_on_lists: dict[type[Model], list[Callable[[], Link]]] = defaultdict(list)


def on_page(model: type[Model]) -> Callable[[_OnPage], _OnPage]:
    """Registers `function(record)` for the page of each campaign, world, dataset or instance."""

    def register(function: _OnPage) -> _OnPage:
        _on_pages[model].append(function)
        return function

    return register


def on_list(model: type[Model]) -> Callable[[_OnList], _OnList]:
    """Registers `function()`, whose link stands above the model's list."""

    def register(function: _OnList) -> _OnList:
        _on_lists[model].append(function)
        return function

    return register


def page_context(request: HttpRequest, record: Model) -> dict[str, Any]:
    """Only organisers get the additions: leave to view the catalogue is no leave to view reviews."""
    found = [add(record) for add in _on_pages[type(record)]] if is_organiser(request.user) else []
    panels = [panel for panel in found if isinstance(panel, Panel)]
    return {
        "links": [link for link in found if isinstance(link, Link)],
        "leading_panels": [panel.render(request) for panel in panels if panel.leads],
        "panels": [panel.render(request) for panel in panels if not panel.leads],
    }


def list_links(request: HttpRequest, model: type[Model]) -> list[Link]:
    return [add() for add in _on_lists[model]] if is_organiser(request.user) else []


# Figures and advice on the admin's first page

_Parts = TypeVar("_Parts", bound=Callable[[], Iterable[Any]])
_on_dashboard: dict[str, list[tuple[Callable[[Any], bool], Callable[[], Iterable[Any]]]]] = defaultdict(list)


def adds_to(stage: str, *, seen_by: Callable[[Any], bool] = is_organiser) -> Callable[[_Parts], _Parts]:
    """Registers a generator of `dashboard.Part` for one of `dashboard.STAGES`, or for none with "".

    It runs each time that the page opens, so it should make only a few cheap queries.
    """

    def register(source: _Parts) -> _Parts:
        _on_dashboard[stage].append((seen_by, source))
        return source

    return register


def dashboard_parts(stage: str, user: Any) -> list[Any]:
    return [part for seen_by, source in _on_dashboard[stage] if seen_by(user) for part in source()]


# What reviewers found, for the catalogue's labels and the model report


class ReviewTally(NamedTuple):
    """One instance's finished reviews, over all studies."""

    reviews: int = 0
    flags: int = 0  # how many of the reviews raised one
    complete: bool = False  # some study has all the reviews of it that it wants
    disputed: bool = False  # the reviews call for a ruling, whether or not it has one
    waiting: bool = False  # and no ruling, on it or its world, has settled that


class RandomReviews(NamedTuple):
    """The arrays have an entry for each of a dataset's instances."""

    ids: Any
    weights: Any  # above 0 where it was drawn at random and then judged, and more where it stands for more
    suspicion: Any  # before its own review
    lost: dict[int, float]  # by id, the weights of those that an update has since mended or removed


_RandomReviews = Callable[[Any, str], RandomReviews | None]
_random_reviews: list[_RandomReviews] = []
_Tallies = Callable[[Any], dict[int, ReviewTally]]
HumanAnswers = Callable[[Any, str], Iterable[tuple[int, bool]]]
_Reasons = Callable[[Any], dict[int, str]]
_reasons: list[_Reasons] = []
_tallies: list[_Tallies] = []
_human_answers: list[HumanAnswers] = []


def register_review_tallies(source: _Tallies) -> _Tallies:
    """Registers `function(dataset)`, which gives a tally for the id of each instance that has a review."""
    _tallies.append(source)
    return source


def review_tallies(*, dataset: Model) -> dict[int, ReviewTally]:
    autodiscover_modules("hooks")
    return {pk: tally for source in _tallies for pk, tally in source(dataset).items()}


def register_ruling_reasons(source: _Reasons) -> _Reasons:
    """Registers `function(dataset)`, which gives the public reason of each instance's ruling, by its id."""
    _reasons.append(source)
    return source


def ruling_reasons(*, dataset: Model) -> dict[int, str]:
    autodiscover_modules("hooks")
    return _reasons[0](dataset)


def register_human_answers(source: HumanAnswers) -> HumanAnswers:
    """Registers `function(dataset, actor)`, which gives (instance id, is it right?) for each blind answer."""
    _human_answers.append(source)
    return source


def human_answers(*, dataset: Model, actor: str) -> list[tuple[int, bool]]:
    autodiscover_modules("hooks")
    return [row for source in _human_answers for row in source(dataset, actor)]


def register_random_reviews(source: _RandomReviews) -> _RandomReviews:
    """Registers `function(dataset, actor)`, which gives None where no review was of a random instance."""
    _random_reviews.append(source)
    return source


def random_reviews(*, dataset: Model, actor: str) -> RandomReviews | None:
    autodiscover_modules("hooks")
    return _random_reviews[0](dataset, actor)


# What follows a change of a dataset

_Follow = Callable[[Any], None]
_new_metric: list[_Follow] = []
_Heirs = Callable[[Any, Callable[[], None]], None]
_heirs: list[_Heirs] = []
_updated: list[_Follow] = []


def register_heirs(carry: _Heirs) -> _Heirs:
    """Registers `function(heirs, tick)`, for the new instances of an update that ask what their `previous` did.

    They show nowhere yet. What it stores for them must go with them if the update fails.
    """
    _heirs.append(carry)
    return carry


def before_update(*, heirs: Any, tick: Callable[[], None]) -> None:
    autodiscover_modules("hooks")
    for carry in _heirs:
        carry(heirs, tick)


def register_updated(follow: _Follow) -> _Follow:
    """Registers `function(dataset)`, which runs once an update of the dataset is stored."""
    _updated.append(follow)
    return follow


def after_update(*, dataset: Model) -> None:
    autodiscover_modules("hooks")
    for follow in _updated:
        follow(dataset)


def register_new_metric(follow: _Follow) -> _Follow:
    """Registers `function(dataset)`, which runs once the dataset has another metric."""
    _new_metric.append(follow)
    return follow


def after_new_metric(*, dataset: Model) -> None:
    autodiscover_modules("hooks")
    for follow in _new_metric:
        follow(dataset)
