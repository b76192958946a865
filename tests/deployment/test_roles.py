import re

import pytest
from django.contrib.auth.models import User
from django.test import Client

from pixelproof.apps.console.logins import create_login, role_of
from tests.support.factories import make_dataset
from tests.support.reviewed import FLAGGED, reviewed_study
from tests.support.routes import every_path
from tests.support.samples import catalogue

pytestmark = pytest.mark.django_db


@pytest.fixture
def adjudicator():
    _, token = create_login(name="ada", role="adjudicator")
    client = Client(headers={"Authorization": f"Token {token}"})
    client.force_login(User.objects.get(username="ada"))
    return client


@pytest.fixture
def instance():
    return reviewed_study({"flagged": FLAGGED}).items.get().instance


def test_an_adjudicator_rules_by_page_and_by_api_under_their_own_name(adjudicator, instance):
    case = f"/studies/study/adjudication/{instance.pk}/"
    assert adjudicator.post(case, {"ruling": "invalid"}).status_code == 302
    assert adjudicator.post(f"/api/v1{case}world/", {"ruling": "valid"}).status_code == 200
    instance.refresh_from_db()
    assert instance.ruling == "invalid"
    assert set(instance.rulings.values_list("actor", flat=True)) == {"ada"}


def test_every_link_that_an_adjudicator_is_shown_opens(adjudicator, instance):
    waiting, seen = {"/admin/"}, set()
    while waiting:
        seen.add(path := waiting.pop())
        reply = adjudicator.get(path, follow=True)
        assert reply.status_code == 200, path
        links = re.findall(rb'(?:href|src|hx-get)="(/(?!static/)[^"]*)"', reply.content)
        waiting |= {link.decode() for link in links} - seen
    assert {f"/studies/study/adjudication/{instance.pk}/world/", f"/images/{instance.image_id}/"} <= seen


def test_an_adjudicator_opens_nothing_else(adjudicator, instance):
    paths = every_path(
        slug="study", pk=instance.pk, object_id=instance.pk, name="reviews", app_label="review"
    )
    opened = {
        path
        for path in paths
        if "adjudication/" not in path and path != "/admin/logout/"
        for reply in (adjudicator.get(path, follow=True), adjudicator.post(path, follow=True))
        if reply.status_code < 400 and reply.request["PATH_INFO"] != "/adjudication/"
    }
    own = {"/admin/login/", "/admin/password_change/", "/admin/password_change/done/", "/admin/jsi18n/"}
    assert opened == own | {"/healthz", "/api/v1/schema/"}


def test_an_adjudicator_sees_the_heat_map_of_a_studys_instance_alone(adjudicator, instance):
    version = catalogue().current
    other = make_dataset("other", size=1, version=version).instances.get()
    instance.version = version
    instance.save()
    mask = f"/studies/study/adjudication/{instance.pk}/mask/"
    assert f'hx-get="{mask}"' in adjudicator.get(mask.removesuffix("mask/")).text
    assert f'hx-get="{mask}"' in adjudicator.post(mask).text
    assert adjudicator.get(f"/studies/study/adjudication/{other.pk}/mask/").status_code == 404


@pytest.mark.parametrize("role", ["staff", "none"])
def test_other_logins_may_not_adjudicate(client, instance, role):
    _, token = create_login(name="sam", role=role)
    client.force_login(User.objects.get(username="sam"))
    for path in ("/adjudication/", "/studies/study/adjudication/", f"/images/{instance.image_id}/"):
        assert client.get(path).status_code in (302, 403)
    reply = client.get("/api/v1/studies/study/adjudication/", headers={"Authorization": f"Token {token}"})
    assert reply.status_code == 403


def test_the_command_grants_changes_and_withdraws_a_role(command, client):
    def may(path):
        return client.get(f"/api/v1/{path}/", headers={"Authorization": f"Token {token}"}).status_code != 403

    assert command("organiser", "ada", "--role", "adjudicator").json["role"] == "adjudicator"
    assert command("organiser", "ada").code == 2
    token = command("organiser", "ada", "--reset").json["token"]  # which promotes nobody
    assert may("studies/x/adjudication") and not may("datasets")
    assert "password" not in command("organiser", "ada", "--role", "organiser").json
    assert may("datasets")
    command("organiser", "ada", "--role", "none")
    assert not may("studies/x/adjudication")
    assert "There is no login 'adda'" in command("organiser", "adda", "--role", "none").err


def test_the_admin_grants_roles_and_keeps_the_last_organiser(organiser, admin_user):
    def change(user, role):
        form = {"username": user.username, "role": role, "is_active": "on"}
        reply = organiser.post(f"/admin/auth/user/{user.pk}/change/", form)
        user.refresh_from_db()
        return reply

    new = {
        "username": "ada",
        "password1": "a long phrase",
        "password2": "a long phrase",
        "role": "adjudicator",
    }
    organiser.post("/admin/auth/user/add/", new)
    ada = User.objects.get(username="ada")
    assert role_of(ada) == "adjudicator" and ada.check_password("a long phrase")
    assert "the last organiser" in change(admin_user, "none").text and role_of(admin_user) == "organiser"
    change(ada, "organiser")
    change(admin_user, "adjudicator")
    assert (role_of(ada), role_of(admin_user)) == ("organiser", "adjudicator")
