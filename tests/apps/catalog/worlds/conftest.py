import pytest

from pixelproof import paths
from pixelproof.engine.sandbox import confine
from tests.support import tiny
from tests.support.samples import distinct


@pytest.fixture(autouse=True)
def library(db, tmp_path, monkeypatch):
    """One tiny built-in world and one teaching world stand in for the real ones, which are slow to run."""
    if not confine.available():
        pytest.skip("Jobs run only bundled worlds where there is no sandbox.")
    folder = tmp_path / "library"
    tiny.write(folder / "built_in", **distinct(1))
    tiny.write(folder / "_teaching" / "lesson", **distinct(2))
    monkeypatch.setattr(paths, "WORLDS", folder)
    return folder


@pytest.fixture(autouse=True)
def no_heartbeat(monkeypatch):
    """It has a connection of its own, which would wait on the test's transaction."""
    monkeypatch.setattr("pixelproof.apps.jobs.runner.HEARTBEAT_SECONDS", 3600)


@pytest.fixture
def press(organiser):
    """Presses a button on a record's admin page."""

    def post(record, action, **fields):
        data = {"action": action, "_selected_action": record.pk} | fields
        return organiser.post(f"/admin/catalog/{record._meta.model_name}/", data)

    return post
