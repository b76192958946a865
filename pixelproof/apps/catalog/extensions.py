"""Lets the apps above the catalogue add links and panels to its admin pages, without being imported by it."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from django.db.models import Model
from django.http import HttpRequest
from django.template.loader import render_to_string

from pixelproof.apps.console.access import is_organiser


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
    context: dict[str, Any]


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
    return {
        "links": [link for link in found if isinstance(link, Link)],
        "panels": [
            (panel.title, render_to_string(panel.template, panel.context, request))
            for panel in found
            if isinstance(panel, Panel)
        ],
    }


def list_links(request: HttpRequest, model: type[Model]) -> list[Link]:
    return [add() for add in _on_lists[model]] if is_organiser(request.user) else []
