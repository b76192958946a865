"""`events/` holds what the real programs printed in `benchmarks.adapters`, less ids, times and long texts."""

import json
from pathlib import Path

import pytest

from benchmarks.adapters.programs import PROGRAMS
from pixelproof.agents.adapters import ADAPTERS
from pixelproof.agents.adapters.base import cause_of
from pixelproof.agents.outcome import Usage
from pixelproof.agents.running.endings import name_ending
from pixelproof.agents.running.process import ExitReport
from pixelproof.agents.spec import Agent

KINDS = ("codex", "claude", "opencode")


def events(kind, case):
    return (Path(__file__).with_name("events") / f"{kind}-{case}.txt").read_text().splitlines()


def read(kind, lines, **prices):
    entries = []
    adapter = ADAPTERS[kind](
        Agent(kind=kind, command=(kind,), **prices), lambda *entry: entries.append(entry)
    )
    for line in lines:
        adapter.read(line)
    return adapter, entries


@pytest.mark.parametrize(("kind", "cost"), [("codex", None), ("claude", 0.01335), ("opencode", 0.0065)])
def test_five_turns_give_their_transcript_tokens_and_cost(kind, cost):
    adapter, entries = read(kind, events(kind, "files"))
    assert adapter.priced_usage() == Usage(5000, 2000, 250, pytest.approx(cost))
    assert any(each == "tool" and "cat note.txt" in text for each, text in entries)
    assert [(each, text.strip()) for each, text in entries[-2:]] == [
        ("result", "written"),
        ("message", "The world passes."),
    ]
    assert name_ending(ExitReport("exited", 0, 1), adapter, ()) == ("finished", "")


def test_the_campaigns_prices_give_a_cost():
    adapter, _ = read("codex", events("codex", "files"), input_price=2, cached_price=0.5, output_price=10)
    assert adapter.priced_usage().cost == pytest.approx((3000 * 2 + 2000 * 0.5 + 250 * 10) / 1e6)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("case", "ending"), [("login", "login_refused"), ("quota", "quota_exhausted")])
def test_a_refusal_is_named(kind, case, ending):
    adapter, _ = read(kind, events(kind, case))
    report = ExitReport("stopped", None, 1) if adapter.hopeless else ExitReport("exited", 1, 1)
    assert name_ending(report, adapter, ())[0] == ending


@pytest.mark.parametrize("kind", KINDS)
def test_an_error_that_the_agent_got_past_is_forgotten(kind):
    adapter, _ = read(kind, events(kind, "login") + events(kind, "files"))
    assert name_ending(ExitReport("timed_out", None, 1), adapter, ())[0] == "timed_out"


def test_a_wrong_key_is_not_retried_for_long_but_a_rate_limit_is_waited_out():
    lines = events("claude", "login")
    assert read("claude", lines)[0].hopeless
    limited = [line.replace("401", "429").replace("authentication_failed", "rate_limit") for line in lines]
    adapter, _ = read("claude", limited)
    assert not adapter.hopeless
    assert name_ending(ExitReport("timed_out", None, 1), adapter, ())[0] == "quota_exhausted"


def test_claude_cut_short_still_has_its_tokens():
    assert read("claude", events("claude", "stop"))[0].usage == Usage(2000, 800, 100, None)


def test_codex_cut_short_has_its_tokens_from_the_session_file(tmp_path):
    adapter, _ = read("codex", ['{"type": "thread.started", "thread_id": "01a2"}'])
    totals = [
        {"input_tokens": n * 1000, "cached_input_tokens": n * 400, "output_tokens": n * 50} for n in (1, 2)
    ]
    lines = [
        json.dumps({"payload": {"type": "token_count", "info": {"total_token_usage": t}}}) for t in totals
    ]
    (folder := tmp_path / ".codex/sessions/2026/01/02").mkdir(parents=True)
    (folder / "rollout-2026-01-02T03-04-05-01a2.jsonl").write_text("\n".join([*lines, lines[0][:-9]]))
    adapter.finish(tmp_path)
    assert adapter.usage == Usage(2000, 800, 100, None)


@pytest.mark.parametrize("kind", ADAPTERS)
def test_a_misshapen_event_is_kept_as_text_and_counts_nothing(kind):
    lines = ["{", "{}", '{"a":' * 100_000, '{"usage": 3}']
    adapter, entries = read(kind, lines)
    assert entries == [("output", line) for line in lines]
    adapter.read(
        '{"type": "turn.completed", "usage": {"input_tokens": NaN, "output_tokens": -1, "cost": "3"}}'
    )
    assert adapter.usage == Usage()


@pytest.mark.parametrize(
    "words", ['File "a.py", line 401, in main', "OSError: Disk quota exceeded", "429 scenes"]
)
def test_an_ordinary_crash_is_not_blamed_on_the_provider(words):
    assert cause_of(words) is None


def test_the_manual_names_the_versions_that_are_run():
    manual = (Path(__file__).parents[2] / "docs" / "agents.md").read_text()
    assert all(f"`{each.package}` {each.version}" in manual for each in PROGRAMS.values())
