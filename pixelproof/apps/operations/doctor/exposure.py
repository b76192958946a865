"""Checks of how people reach the server, and who can log in."""

from collections.abc import Iterator
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth.models import User
from django.core.checks import run_checks

from pixelproof.apps.operations.doctor.findings import Finding
from review import demo

_NEW_KEY = "Set PIXELPROOF_SECRET_KEY to the output of `openssl rand -hex 32`."


def _is_local() -> bool:
    return urlsplit(settings.PUBLIC_URL).hostname in ("127.0.0.1", "localhost", "::1")


def address() -> Iterator[Finding]:
    url = settings.PUBLIC_URL
    if url.startswith("https:") and settings.PROXIES:
        yield Finding("address", "pass", f"{url}, with TLS at a proxy.")
    elif url.startswith("https:"):
        detail = (
            f"{url} needs a proxy, but none is declared: failed logins from everywhere count as one address."
        )
        remedy = "Set PIXELPROOF_PROXIES=1, and have the proxy set X-Forwarded-For and X-Forwarded-Proto."
        yield Finding("address", "warn", detail, remedy)
    elif _is_local():
        yield Finding("address", "pass", f"{url}, for this machine only.")
    else:
        detail = f"{url} is plain HTTP, which shows passwords and reviewers' links to the network."
        remedy = "Put a TLS proxy in front, and set PIXELPROOF_URL=https://HOST and PIXELPROOF_PROXIES=1."
        yield Finding("address", "warn", detail, remedy)


def django_checks() -> Iterator[Finding]:
    """Those of `check --deploy`. Without TLS, `address` has said all but the one on the secret key."""
    for each in run_checks(include_deployment_checks=True, tags=["security"]):
        if each.id == "security.W009":
            yield Finding("secret key", "fail", "It is short or simple enough to guess.", _NEW_KEY)
        elif settings.SECURE_SSL_REDIRECT and not each.is_silenced():
            yield Finding("django", "warn", f"{each.id}: {each.msg}", each.hint or "Change that setting.")


def logins() -> Iterator[Finding]:
    organisers = User.objects.filter(is_active=True, is_staff=True, is_superuser=True)
    if not (count := organisers.count()):
        yield Finding("logins", "warn", "There is no organiser.", "Run `pixelproof organiser NAME`.")
    elif not _is_local() and demo.has_its_password():
        detail = f"{demo.LOGIN} still has the demo's password, which the data folder holds in the clear."
        yield Finding("logins", "warn", detail, f"Run `pixelproof organiser {demo.LOGIN} --reset`.")
    else:
        yield Finding("logins", "pass", f"Organisers: {count}.")
