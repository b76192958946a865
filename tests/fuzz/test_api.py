"""schemathesis makes requests from the OpenAPI schema, and none may end in a server error."""

import re
from collections import Counter
from copy import deepcopy

import pytest
import schemathesis
from django.contrib.auth.models import User
from django.core.wsgi import get_wsgi_application
from django.db import connection
from hypothesis import given
from hypothesis import strategies as st

from review.models import Reviewer
from tests.fuzz import odd
from tests.site.visiting import a_review, real_paths, undone
from tests.stored.fill import AWKWARD
from tests.support.reviewing import ApiReviewer

# A name made up at random would never get past the first look-up.
REAL = {
    "dataset": ["imported", "drawn"],
    "campaign": [AWKWARD],
    "world": ["tiny"],
    "worlds": [["tiny"]],
    "evaluator": [AWKWARD],
    "evaluators": [[AWKWARD]],
    "answer": ["yes", "no"],
    "name": ["A", "new"],
    "slug": ["new"],
    "profile": ["tracing", "own"],
    "agent": [{"kind": "command", "command": ["scripted-agent"]}],
    "campaigns": [[AWKWARD]],
    "benchmarks": [["imported"]],
    "version": ["2.0.0"],
}


@pytest.fixture
def schema(faults, monkeypatch):
    monkeypatch.setattr(connection, "close_if_unusable_or_obsolete", lambda: None)  # it holds the test's rows
    return schemathesis.openapi.from_wsgi("/api/v1/schema/", get_wsgi_application())


def real_parameters(operation, paths):
    """From the path with real objects that fits this operation."""
    shape = re.sub(r"{\w+}", "<>", operation.path)
    path = next(path for route, path in paths.items() if re.sub(r"<.*?>", "<>", route) == shape)
    return re.fullmatch(re.sub(r"{(\w+)}", r"(?P<\1>[^/]+)", operation.path), path).groupdict()


def fuzz(operation, real, token, faults):
    statuses = []

    @odd.seeded(3)
    @given(st.one_of([operation.as_strategy(mode) for mode in schemathesis.GenerationMode]), st.data())
    def send(case, data):
        if data.draw(st.integers(0, 4)) < 4:
            case.path_parameters = dict(real)
        for part in (case.query, case.body):
            for name in sorted(REAL.keys() & (part if isinstance(part, dict) else ())):
                part[name] = deepcopy(data.draw(st.sampled_from([*REAL[name], part[name]])))
        if case.media_type == "application/json":
            case.body = odd.spoil(data, deepcopy(case.body), most=1, values=odd.strict_json)
        faults.sending = (case.method, case.path, case.path_parameters, case.query, case.body)
        with undone():
            statuses.append(case.call(headers={"Authorization": f"Token {token}"}).status_code)

    send()
    return statuses


def test_the_api_has_no_server_error(schema, faults):
    paths, statuses = real_paths(), Counter()
    organiser = User.objects.get(username="organiser").auth_token.key
    reviewer = Reviewer.objects.get(study__slug="targeted")
    on_screen = ApiReviewer(reviewer).take()
    operations = [each.ok() for each in schema.get_all_operations()]
    for operation in operations:
        real, token = real_parameters(operation, paths), organiser
        if operation.path.endswith(("/answer/", "/skip/")):
            real, token = {"key": on_screen}, reviewer.token
        elif "reviewing" in operation.tags:
            token = a_review().reviewer.token
        statuses.update(status // 100 for status in fuzz(operation, real, token, faults))
    print(f"{len(operations)} operations; replies by class: {statuses}")
    assert not faults, str(faults)
    assert statuses[5] == 0 and statuses[2] > len(operations) / 2
