import re
import ssl
import subprocess
import sys
from pathlib import Path

import pytest
from kombu import Connection

from pixelproof import environment, logs
from pixelproof.errors import InputError
from tests.deployment.lab import composed, filled_in
from tests.support.outside import DEPLOY, bare_environment

READERS = {
    "DATABASE_URL": environment.database,
    "REDIS_URL": environment.broker,
    "PIXELPROOF_STORE": environment.store,
    "PIXELPROOF_PROXIES": lambda home: environment.proxies(),
    "PIXELPROOF_LEASE_SECONDS": lambda home: environment.lease_seconds(),
    "PIXELPROOF_LOG_FORMAT": lambda home: logs.configuration(),
    "PIXELPROOF_LOG_LEVEL": lambda home: logs.configuration(),
}


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("DATABASE_URL", "localhost/pixelproof"),
        ("DATABASE_URL", "mysql://me:hunter2@host/db"),
        ("DATABASE_URL", "postgres://me:hunter2/x@host/db"),
        ("DATABASE_URL", "postgres://me:hunter2@host"),
        ("REDIS_URL", "localhost:6379"),
        ("REDIS_URL", "redis://:hunter2#x@host"),
        ("REDIS_URL", "redis://:123/hunter2@host"),
        ("PIXELPROOF_STORE", "s3://"),
        ("PIXELPROOF_STORE", "s3://key:hunter2@bucket"),
        ("PIXELPROOF_STORE", "https://example.org/bucket"),
        ("PIXELPROOF_PROXIES", "yes"),
        ("PIXELPROOF_LEASE_SECONDS", "nan"),
        ("PIXELPROOF_LOG_FORMAT", "xml"),
        ("PIXELPROOF_LOG_LEVEL", "loud"),
    ],
)
def test_a_bad_value_is_named_without_its_password(monkeypatch, tmp_path, variable, value):
    monkeypatch.setenv(variable, value)
    with pytest.raises(InputError, match=f"^{variable} must") as refused:
        READERS[variable](tmp_path)
    assert "hunter2" not in str(refused.value)


def test_a_relative_store_means_the_same_folder_in_every_process(monkeypatch):
    monkeypatch.setenv("PIXELPROOF_STORE", "shared")
    assert environment.store(Path("/home"))["OPTIONS"]["location"] == Path("/home/shared")


def test_the_example_lists_what_compose_requires_and_presets_no_secret():
    required = set(re.findall(r"\$\{(\w+):\?", (DEPLOY / "compose.yaml").read_text()))
    assert set(re.findall(r"(?m)^\w.*", (DEPLOY / "example.env").read_text())) == {f"{n}=" for n in required}


def test_the_composed_settings_pass_check_deploy_and_lead_plain_http_to_tls(tmp_path):
    _, variables = composed("web", **filled_in())
    env = bare_environment() | variables | {"PIXELPROOF_HOME": str(tmp_path)}
    code = """if True:
        import django; django.setup()
        from django.core.management import call_command
        from django.test import Client
        call_command("check", deploy=True, fail_level="DEBUG")
        print(Client(headers={"Host": "localhost"}).get("/admin/")["Location"])
    """
    env["DJANGO_SETTINGS_MODULE"] = "pixelproof.settings"
    assert subprocess.check_output([sys.executable, "-c", code], env=env, text=True).splitlines() == [
        "System check identified no issues (3 silenced).",  # the settings give the reason
        "https://review.example.org/admin/",
    ]


@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        ("", ssl.CERT_REQUIRED),
        ("?ssl_ca_certs=ca.pem", ssl.CERT_REQUIRED),
        ("?ssl_cert_reqs=none", ssl.CERT_NONE),
    ],
)
def test_the_certificate_of_redis_is_checked_unless_the_url_says_otherwise(
    monkeypatch, tmp_path, query, wanted
):
    monkeypatch.setenv("REDIS_URL", f"rediss://:secret@redis.invalid/0{query}")
    url, _ = environment.broker(tmp_path)
    assert Connection(url).ssl["ssl_cert_reqs"] == wanted  # it connects only when it is used
