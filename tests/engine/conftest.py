from dataclasses import replace

import pytest

from pixelproof.engine.sandbox import confine, limits
from pixelproof.engine.verify import verify
from tests.support import tiny


@pytest.fixture
def sandboxed():
    if not confine.available():
        pytest.skip("This platform has no Landlock and seccomp.")


@pytest.fixture
def no_sandbox(monkeypatch):
    monkeypatch.setenv("PIXELPROOF_SANDBOX", "off")


@pytest.fixture
def tighten(monkeypatch):
    """Lowers some limits, so that a test need not wait for the real ones."""
    return lambda **lower: monkeypatch.setattr(limits, "LIMITS", replace(limits.LIMITS, **lower))


@pytest.fixture
def checks():
    """The checks by name, for the tiny world with these changes."""

    def run(**changes):
        verification = verify(tiny.world(**changes), seed=0, trust=True)
        by_name = {check.name: check for check in verification.checks}
        assert verification.passed == all(c.status not in ("fail", "not_run") for c in by_name.values())
        return by_name

    return run
