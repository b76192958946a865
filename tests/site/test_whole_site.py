import subprocess
import sys

import pytest
from django.core.management import call_command

pytestmark = pytest.mark.django_db


def test_no_migration_is_pending():
    call_command("makemigrations", check=True, dry_run=True, verbosity=0)


def test_the_openapi_schema_is_valid_and_has_no_warning(tmp_path):
    call_command("spectacular", fail_on_warn=True, validate=True, file=tmp_path / "schema.yaml")
    assert "/api/v1/assignments/{key}/verdict/" in (tmp_path / "schema.yaml").read_text()


def test_pages_carry_a_content_security_policy(client):
    policy = client.get("/admin/login/")["Content-Security-Policy"]
    assert "default-src 'self'" in policy and "unsafe" not in policy


def test_the_package_and_the_kit_load_no_framework():
    code = "import sys, pixelproof.kit.draw.canvas; print({'django', 'celery'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
