import threading
import time
from dataclasses import dataclass

import pytest

from pixelproof.vlm import calls
from pixelproof.vlm.calls import COST_CAP, OUTAGE, CallError, FatalError, Limits, run_calls


@dataclass
class Bill:
    cost: float | None = 0


def run(call, count=10, tick=lambda: None, kept=None, **limits):
    kept = {} if kept is None else kept
    return run_calls(range(count), call, kept.__setitem__, limits=Limits(**limits), tick=tick), kept


def test_calls_run_side_by_side_up_to_the_limit():
    together, running, peaks = threading.Barrier(3, timeout=20), set(), []

    def call(item):
        running.add(item)
        together.wait()
        peaks.append(len(running))
        running.remove(item)
        return Bill()

    _, kept = run(call, count=12, concurrency=3)
    assert (max(peaks), len(kept)) == (3, 12)


@pytest.mark.parametrize(("cap", "made"), [(0, 0), (0.3, 3), (0.35, 3), (0.01, 1)])
def test_the_cap_holds_at_any_concurrency_once_a_price_is_known(cap, made):
    spending, kept = run(lambda item: Bill(0.1), count=50, concurrency=16, cost_cap=cap)
    assert (len(kept), spending.stop_reason) == (made, COST_CAP)
    assert spending.cost == pytest.approx(made / 10)


def test_a_free_refusal_is_not_taken_for_the_price():
    spending, _ = run(lambda item: Bill(0.1 if item else 0), concurrency=16, cost_cap=0.2)
    assert spending.cost == pytest.approx(0.2)


def test_a_run_that_fits_its_cap_exactly_is_not_stopped():
    spending, kept = run(lambda item: Bill(0.1), cost_cap=1)
    assert (len(kept), spending.stop_reason) == (10, "")


def test_a_cap_without_costs_stops_after_one_call_which_is_kept():
    kept = {}
    with pytest.raises(FatalError, match="cost cap cannot be kept"):
        run(lambda item: Bill(None), kept=kept, cost_cap=5)
    assert list(kept) == [0]


def test_only_errors_that_may_pass_are_tried_again(monkeypatch):
    monkeypatch.setattr(calls, "FIRST_BACKOFF_SECONDS", 0.001)
    tried = []

    def call(item):
        tried.append(item)
        raise CallError("no", retry=item == 1)

    _, kept = run(call, count=2, attempts=3)
    assert sorted(tried) == [0, 1, 1, 1]
    assert [str(error) for error in kept.values()] == ["no", "no"]


def test_an_outage_ends_the_run():
    def call(item):
        raise CallError("down")

    spending, kept = run(call, count=1000, concurrency=1)
    assert (spending.stop_reason, len(kept)) == (OUTAGE, calls.FAILURES_IN_A_ROW)


def test_a_fatal_error_starts_nothing_more_and_keeps_what_was_under_way():
    both, kept = threading.Barrier(2, timeout=20), {}

    def call(item):
        both.wait()
        if item == 0:
            raise FatalError("wrong key")
        time.sleep(0.3)
        return Bill()

    with pytest.raises(FatalError, match="wrong key"):
        run(call, kept=kept, concurrency=2)
    assert list(kept) == [1]


def test_an_interruption_keeps_what_was_paid_for_and_cuts_a_wait_short():
    started, kept = threading.Barrier(3, timeout=20), {}

    def call(item):
        started.wait()
        if item == 0:
            raise CallError("slow down", retry=True, retry_after=600)
        time.sleep(0.3)
        return Bill()

    def tick():
        started.wait()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(call, tick=tick, kept=kept, concurrency=2)
    assert list(kept) == [1]
