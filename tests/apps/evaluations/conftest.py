import pytest

from pixelproof.apps.evaluations.models import Evaluator


@pytest.fixture(autouse=True)
def no_ambient_endpoint(monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def evaluate(command, model_server):
    """`pixelproof evaluate` with the model "m" on the scripted server, one call at a time."""
    fixed = ("--model", "m", "--base-url", model_server.url, "--concurrency", 1)
    return lambda *arguments, **options: command("evaluate", *fixed, *arguments, **options)


@pytest.fixture
def evaluator(db, model_server):
    """A call costs ten cents."""
    return Evaluator.objects.create(
        name="big", model="big-1", base_url=model_server.url, input_price=100, output_price=0, concurrency=1
    )
