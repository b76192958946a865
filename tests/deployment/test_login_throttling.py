from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.db.models import F
from django.test import Client

from pixelproof.apps.console.login import client_address
from pixelproof.apps.console.logins import create_login


def attempt(password, name="olga", address="192.0.2.1"):
    return Client(REMOTE_ADDR=address).post("/admin/login/", {"username": name, "password": password})


@pytest.fixture
def locked(db):
    """The right password of a login that five wrong ones have locked."""
    password, _ = create_login(name="olga")
    assert [attempt("wrong guess").status_code for _ in range(5)] == [200] * 4 + [429]
    return password


def test_even_the_right_password_waits_for_a_quarter_of_an_hour(locked):
    reply = attempt(locked)
    assert (reply.status_code, reply["Retry-After"]) == (429, "900") and "Too many failed" in reply.text
    assert "pixelproof_session" not in reply.cookies
    assert "guess" not in str(list(AccessAttempt.objects.values()))
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=15))
    assert attempt(locked).status_code == 302


def test_nobody_else_is_locked_out(locked):
    assert attempt(locked, address="192.0.2.2").status_code == 302
    assert attempt(create_login(name="ada")[0], name="ada").status_code == 302


def test_a_new_password_unlocks_at_once(locked, command):
    assert attempt(command("organiser", "olga", "--reset").json["password"]).status_code == 302


@pytest.mark.parametrize("name", ["", "a\0b", "x" * 5000])
def test_an_odd_name_is_only_a_failed_login(db, name):
    assert attempt("wrong", name=name).status_code in (200, 400)


@pytest.mark.parametrize(
    ("proxies", "forwarded", "expected"),
    [
        (0, "192.0.2.9", "10.0.0.1"),
        (1, "192.0.2.9, 192.0.2.7", "192.0.2.7"),
        (2, "192.0.2.9, 192.0.2.7, 10.0.0.2", "192.0.2.7"),
        (2, "192.0.2.7", "192.0.2.7"),
        (1, "", "10.0.0.1"),
        (1, "unknown", "10.0.0.1"),
        (1, "2001:db8:1:2:3:4:5:6", "2001:db8:1:2::"),
        (1, "::ffff:192.0.2.7", "192.0.2.7"),
    ],
)
def test_only_the_declared_proxies_are_believed(rf, settings, proxies, forwarded, expected):
    settings.PROXIES = proxies
    assert client_address(rf.get("/", REMOTE_ADDR="10.0.0.1", HTTP_X_FORWARDED_FOR=forwarded)) == expected
