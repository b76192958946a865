import json
import logging

import pytest

from pixelproof.logs import JsonLines, PlainLines, without_secrets
from review.models.studies import new_token

TOKEN, HASH = new_token(), "ab" * 32


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"GET /r/{TOKEN}/next/", "GET /r/[hidden]/next/"),
        (f"/join/{TOKEN[:30]}?x=1", "/join/[hidden]?x=1"),
        (f"Key (token)=({TOKEN}) exists", "Key (token)=([hidden]) exists"),
        (f"next=%2Fr%2F{TOKEN}", "next=%2Fr%2F[hidden]"),
        (
            "redis://:pw@host:6379/0 postgres://me:p%40w@host/db",
            "redis://:[hidden]@host:6379/0 postgres://me:[hidden]@host/db",
        ),
        (f"images/ab/{HASH} at http://host:8000/a@b", f"images/ab/{HASH} at http://host:8000/a@b"),
    ],
    ids=[
        "link",
        "cut link",
        "error",
        "encoded",
        "passwords",
        "no secret",
    ],  # the token differs in each process
)
def test_credentials_are_hidden_by_their_shape(text, expected):
    assert without_secrets(text) == expected


@pytest.mark.parametrize("formatter", [JsonLines, PlainLines])
def test_no_part_of_a_record_keeps_a_secret(formatter, monkeypatch, rf):
    monkeypatch.setenv("DATABASE_URL", "postgres://me:qu%22oted%40word@host/db")
    monkeypatch.setenv("MODEL_API_KEY", "sk-not-a-real-key")
    error = ValueError("\n".join([TOKEN, 'qu"oted@word', "sk-not-a-real-key"]))
    fields = {
        "msg": "Failed: %s",
        "args": (error,),
        "exc_info": (ValueError, error, None),
        "levelname": "ERROR",
    }
    record = logging.makeLogRecord(fields | {"request": rf.post(f"/r/{TOKEN}/"), "status_code": 500})
    line = formatter().format(record)
    assert TOKEN not in line and "oted" not in line and "sk-" not in line and "ValueError: [hidden]" in line
    if formatter is JsonLines:
        found = json.loads(line)
        assert "\n" not in line
        assert [found[key] for key in ("level", "method", "path", "status")] == [
            "ERROR",
            "POST",
            "/r/[hidden]/",
            500,
        ]
