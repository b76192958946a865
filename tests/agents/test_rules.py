from dataclasses import replace

import pytest

from pixelproof.agents.rules import STOP_REASONS, Past, episode_limit, stop_reason
from pixelproof.agents.spatial import PAIRS, Attempt, next_pair, priority
from pixelproof.agents.spec import Agent, CampaignSpec

SPEC = CampaignSpec(name="c", agent=Agent(kind="codex", command=("codex",)))
WORLD, EMPTY, QUOTA = Past(10), Past(10, "empty"), Past(0, "quota_exhausted")
CUT_SHORT, INCOMPLETE = Past(10, counted=False), Past(10, evaluation_complete=False)


@pytest.mark.parametrize(
    ("changes", "history", "reason"),
    [
        ({}, [Past(21300)], None),
        ({}, [Past(21301)], "budget"),
        ({}, [Past(21301, counted=False)], "budget"),
        ({"agent_seconds": 8}, [], None),
        ({"agent_seconds": 8}, [Past(6)], None),
        ({"agent_seconds": 8}, [Past(6.1)], "budget"),
        ({"max_episodes": 2}, [WORLD, CUT_SHORT], None),
        ({"max_episodes": 2}, [WORLD, EMPTY], "max_episodes"),
        ({}, [EMPTY, EMPTY, WORLD, EMPTY, EMPTY], None),
        ({}, [EMPTY, EMPTY, CUT_SHORT, EMPTY], "empty_submissions"),
        ({}, [EMPTY, QUOTA, EMPTY], "quota_exhausted"),
        ({}, [INCOMPLETE, INCOMPLETE, WORLD, INCOMPLETE], "incomplete_evaluations"),
        ({}, [INCOMPLETE, INCOMPLETE, Past(1, evaluation_complete=True), INCOMPLETE], None),
    ],
)
def test_a_campaign_stops_by_the_published_rules(changes, history, reason):
    assert stop_reason(replace(SPEC, **changes), history) == reason
    assert reason in (None, *STOP_REASONS)


def test_the_last_episode_gets_only_what_is_left():
    assert [episode_limit(SPEC, [Past(used)]) for used in (0, 21000, 22000)] == [1200, 600, 0]


def test_a_resume_forgives_failures_but_not_cost():
    capped = replace(SPEC, cost_cap=5)
    assert stop_reason(capped, [QUOTA] * 5, forgiven=3, evaluation_cost=4.99) is None
    assert stop_reason(capped, [QUOTA] * 6, forgiven=3) == "quota_exhausted"
    assert stop_reason(capped, [WORLD], forgiven=1, evaluation_cost=5) == "cost_cap"


def test_a_pattern_has_the_published_priority():
    a, b = PAIRS[:2]
    assert priority(a, []) == 1 + 0.375 + 0.5
    attempts = [Attempt(a, a), Attempt(a, b), Attempt(a, None)]
    assert priority(a, attempts) == pytest.approx(1 / 2 + 0.75 * 2 / 5 + 0.5 / 2 - 0.75 * 2 / 3 - 1)
    assert priority(b, attempts) == pytest.approx(1 / 2 + 0.375 + 0.5)


def test_the_archive_and_the_run_of_misses_count_up_to_three():
    a, b, c = PAIRS[:3]
    attempts = [Attempt(a, b)] * 8 + [Attempt(c, c)]
    assert priority(b, attempts) == pytest.approx(1 / 4 + 0.375 + 0.5)
    assert priority(a, attempts) == pytest.approx(1 + 0.75 / 10 + 0.5 / 3 - 0.75)


def test_an_obedient_agent_is_asked_for_all_nine_patterns_before_any_again():
    attempts = []
    for _ in range(18):
        attempts.append(Attempt(pair := next_pair(attempts), pair))
    assert [attempt.requested for attempt in attempts] == [*PAIRS, *PAIRS]
