"""Every route, as every kind of visitor. A new route is closed to all but organisers unless it is named here."""

import re

from django.test import Client
from django.urls import resolve

from pixelproof.apps.console.logins import create_login
from review.models import Reviewer
from tests.site.visiting import a_review, logged_in, real_paths, visit

PUBLIC = r"/|/healthz(/jobs)?|/admin/log(in|out)/|/api/v1/schema/|/join/<slug:token>/"
OWN_PAGES = r"/r/<slug:token>/((next|latest|reviews)/)?"
THE_STUDY = r"/api/v1/studies/<slug:slug>/next/"
THE_REVIEW = r"(/r/<slug:token>|/api/v1/assignments)/<uuid:key>/.*"
ANY_LOGIN = r"/admin/((password_change|password_change/done|jsi18n)/)?"
CASES = r"(/api/v1)?/adjudication/.*|(/api/v1)?/studies/<slug:slug>/adjudication/.*|/images/.*"
FOR_REVIEWERS = [OWN_PAGES, THE_STUDY, THE_REVIEW]
# Django makes these for every model, whether or not it may be added or deleted. Autocomplete needs a query.
FOR_NOBODY = r"/admin/.*/(add|delete)/|/admin/autocomplete/"
# Well formed for each step of a review, as those look at the body before they look for the assignment.
STEP = {"data": {"answer": "yes", "flags": [], "reason": "none"}, "content_type": "application/json"}


def methods(path):
    view = resolve(path.format(token="x")).func
    others = [name for name in ("put", "patch", "delete") if hasattr(getattr(view, "cls", None), name)]
    return {"get", "post", *others, *getattr(view, "actions", ())} - {"head"}


def opened(client, paths, token="unknown"):
    """The routes where the visitor gets past the guard, if only to be told that the request is malformed."""
    found = set()
    for route, path in paths.items():
        for method in methods(path):
            body = STEP if method == "post" and path.startswith("/api/") else {}
            reply = visit(client, method, path.format(token=token), **body)
            assert reply.status_code < 500 or route == "/healthz/jobs", (method, path)  # no worker runs here
            to_login = reply.status_code == 302 and reply.url.startswith("/admin/login/")
            if reply.status_code not in (401, 403, 404, 405) and not to_login:
                found.add(route)
    return found


def test_every_route_opens_to_those_it_is_for_and_to_nobody_else(filled):
    paths = real_paths()
    create_login(name="judge", role="adjudicator")
    create_login(name="idle", role="staff")

    def matching(*wanted):
        return {route for route in paths if re.fullmatch("|".join(wanted), route)}

    def reviewer(paths, **which):
        token = Reviewer.objects.get(**which).token
        return opened(Client(headers={"Authorization": f"Token {token}"}), paths, token) - matching(PUBLIC)

    # Django's redirects from older addresses say nothing, and lead to a guarded page.
    old = matching(r"/admin/\w+/\w+/<path:object_id>/")
    theirs = {route: paths[route] for route in matching(*FOR_REVIEWERS)}
    assert opened(Client(), paths) == matching(PUBLIC)
    assert reviewer(paths, study__slug="targeted") == matching(OWN_PAGES)
    assert reviewer(paths, pk=a_review().reviewer_id) == set(theirs)
    assert reviewer(theirs, study__slug="study", number=2) == matching(OWN_PAGES, THE_STUDY)
    assert reviewer(theirs, name="Gone") == set()
    assert opened(logged_in("idle"), paths) - old == matching(PUBLIC, ANY_LOGIN)
    assert opened(logged_in("judge"), paths) - old == matching(PUBLIC, ANY_LOGIN, CASES)
    # So each object above exists, and no 404 has stood in for a guard.
    assert set(paths) - opened(logged_in("organiser"), paths) - matching(FOR_NOBODY) == matching(
        *FOR_REVIEWERS
    )
