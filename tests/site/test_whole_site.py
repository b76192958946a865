import subprocess
import sys

import pytest
from django.core.management import call_command

from tests.reviewing import cast, open_study
from tests.routes import every_path

pytestmark = pytest.mark.django_db
PUBLIC = {"/healthz", "/admin/login/", "/api/v1/schema/"}


def test_no_migration_is_pending():
    call_command("makemigrations", check=True, dry_run=True, verbosity=0)


def test_the_openapi_schema_is_valid_and_has_no_warning(tmp_path):
    call_command("spectacular", fail_on_warn=True, validate=True, file=tmp_path / "schema.yaml")
    assert "/api/v1/assignments/{key}/verdict/" in (tmp_path / "schema.yaml").read_text()


@pytest.mark.parametrize("visitor", ["stranger", "reviewer", "reviewer of another study"])
def test_every_route_is_closed_to_those_it_is_not_for(client, visitor):
    own, _ = cast(open_study())
    other, _ = cast(open_study(slug="other"))
    key = own.review()
    caller = {"stranger": client, "reviewer": own.client, "reviewer of another study": other.client}[visitor]
    opened = set()
    for path in every_path(slug="study", key=key, name="reviews"):
        for reply in (caller.get(path), caller.post(path)):
            assert reply.status_code < 500
            to_admin = reply.status_code == 302 and reply.url.startswith(("/admin/login/", "/admin/"))
            if reply.status_code < 400 and not to_admin:
                opened.add(path)
    allowed = {"/api/v1/studies/study/next/", f"/api/v1/assignments/{key}/image/"}
    assert opened - PUBLIC == (allowed if visitor == "reviewer" else set())


def test_no_route_breaks_for_an_organiser(organiser):
    own, _ = cast(open_study())
    paths = every_path(
        slug="study", key=own.review(), token=own.row.token, name="reviews", app_label="review"
    )
    assert {path for path in paths if organiser.get(path).status_code >= 500} == set()


def test_pages_carry_a_content_security_policy(client):
    policy = client.get("/admin/login/")["Content-Security-Policy"]
    assert "default-src 'self'" in policy and "unsafe" not in policy


def test_the_package_and_the_kit_load_no_framework():
    code = "import sys, pixelproof.kit.draw.canvas; print({'django', 'celery'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
