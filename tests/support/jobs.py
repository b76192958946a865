from pixelproof.apps.jobs.registry import KINDS, Kind
from pixelproof.params import Params


def declare(monkeypatch, work, kind="test", queue="default"):
    """Registers `work(params, run)` as a kind of job, and returns its declaration."""

    class Work(Params):
        act: str = "succeed"

    Work.kind = kind
    monkeypatch.setitem(KINDS, kind, Kind(Work, work, queue=queue))
    return Work
