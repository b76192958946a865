"""Requests to a filled site, with real objects in their paths."""

import re
from contextlib import contextmanager
from copy import deepcopy

from django.apps import apps
from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.db import transaction
from django.test import Client
from rest_framework.authtoken.models import Token

from pixelproof.apps.catalog.models import Dataset, Instance, World
from pixelproof.apps.catalog.params import Import
from pixelproof.apps.jobs import queue, uploads
from pixelproof.apps.jobs.models import Job
from review.models import Assignment, Study
from tests.stored.fill import AWKWARD, run_jobs
from tests.support.routes import patterns

# What a route calls its objects, where that is not the model's name.
MODELS = {"bulk-rulings": "bulkruling", "checks": "checkrun", "tokenproxy": "user"}


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def visit(client, method, path, data=None, **options):
    """Leaves the database and the client as they were, even if the path logs out."""
    cookies = deepcopy(client.cookies)
    with undone():
        reply = getattr(client, method)(path, data, **options)
        reply.body = b"".join(reply.streaming_content) if reply.streaming else reply.content
    client.cookies = cookies
    return reply


def logged_in(name):
    """With both a session and an API token. CSRF is not checked, so no refusal is owed to that alone."""
    user = User.objects.get(username=name)
    client = Client(headers={"Authorization": f"Token {Token.objects.get_or_create(user=user)[0].key}"})
    client.force_login(user)
    return client


def a_review():
    return Assignment.objects.filter(reviewer__name="A", state="done").earliest("pk")


def real_paths():
    """Each route to a path that names objects which exist. A reviewer's token is left as {token}."""
    study, upload = Study.objects.get(slug="study"), _checked_upload()
    values = {
        "key": a_review().key,
        "name": "reviews",
        "image/number": 1,
        "dataset_id": study.dataset_id,
        "app_label": "review",
        "sha256": Instance.objects.earliest("pk").image_id,
        "r/token": "{token}",
        "join/token": study.join_token,
        "import/token": upload,
        "recipes/name": "vsr",
        "exports/token": Job.objects.filter(kind="export", status="done").get().link.split("/")[-2],
        "studies/slug": study.slug,
        "worlds/slug": World.objects.earliest("pk").slug,
        "adjudication/pk": a_review().item.instance_id,
        "datasets/pk": Dataset.objects.get(name="imported").pk,
    }

    def fill(found):
        owner, name = found["owner"], found["name"]
        value = values.get(f"{owner}/{name}") or values.get(name) or _first(owner)
        return f"{found['before']}{value}"

    parameter = r"(?P<before>(?:(?P<owner>[\w-]+)/)?)<(?:\w+:)?(?P<name>\w+)>"
    paths = {route: re.sub(parameter, fill, route) for route in patterns() if route not in NO_OBJECT}
    drawn = Assignment.objects.get(reviewer__study__slug="targeted", state="done").item.instance_id
    return paths | {
        "/studies/<slug:slug>/adjudication/<int:pk>/mask/": f"/studies/targeted/adjudication/{drawn}/mask/",
        "/adjudication/instances/<int:pk>/mask/": f"/adjudication/instances/{drawn}/mask/",
    }


# Django's own: the admin's catch-all, and a redirect to any object's page.
NO_OBJECT = ("/admin/<url>", "/admin/r/<path:content_type_id>/<path:object_id>/")


def _first(word):
    names = {MODELS.get(word), word, word.removesuffix("s")}
    models = [model for model in apps.get_models() if model._meta.model_name in names]
    assert models, f"Say in tests/site/visiting.py what a route's {word!r} are."
    return models[-1].objects.earliest("pk").pk


def _checked_upload():
    rows = f'question,answer,image\n"{AWKWARD.replace(chr(34), 2 * chr(34))}",yes,absent.png\n'
    token = uploads.receive(file=ContentFile(rows.encode(), "rows.csv"))
    queue.submit(Import(file=uploads.path_of(token), name=AWKWARD, dry_run=True), form_url="/")
    run_jobs()
    return token
