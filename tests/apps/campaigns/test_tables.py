import csv
import io
from itertools import combinations
from statistics import fmean

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from pixelproof.apps.campaigns.services.reports import expected_coverage
from tests.support.campaigning import make_episode, make_loop

REQUEST = {"requested_extent": "focal", "requested_shape": "compact"}


@pytest.fixture
def loops():
    first = make_loop("=first", agent_seconds=7200, steering="spatial")
    make_episode(
        first, seconds=1200, replay=True, pattern="focal compact", inverse_failed=True, cost=1.5, **REQUEST
    )
    make_episode(first, seconds=1200, replay=False, pattern="focal pathlike", inverse_failed=False, **REQUEST)
    make_episode(first, "duplicate", 600, **REQUEST)
    make_episode(first, "interrupted", 300, **REQUEST)
    make_episode(first, "quota_exhausted", 0, **REQUEST)
    make_episode(first, seconds=2100, inverse_failed=False, cost=0.5, **REQUEST)
    second = make_loop("<b>second</b>", agent_seconds=3600)
    make_episode(second, "failed", 1800)
    return first, second


def test_the_tables_count_as_the_method_does(command, loops):
    second, first = command("campaign", "report").json["groups"]
    assert first == {
        **{"group": "=first", "campaigns": 1, "episodes": 5, "accepted": 3},
        **{"passed_replay": 1, "failed_replay": 1, "not_replayed": 1},
        **{"agent_hours": 1.5, "accepted_per_hour": 2, "accepted_first_half": 2, "accepted_second_half": 1},
        **{"per_hour_first_half": 2, "per_hour_second_half": 2},
        **{"failed_checks": 0, "duplicates": 1, "no_world": 0, "provider_failures": 1, "interrupted": 1},
        **{"repaired": 1, "repaired_share": 1 / 3},
        **{"pattern_requests": 4, "pattern_matches": 1, "patterns_covered": 2, "patterns_in_ten": None},
        **{"evaluated": 0, "hard": 0, "hard_share": None},
        **{"input_tokens": None, "output_tokens": None, "agent_cost": 2},
    }
    assert (second["accepted_per_hour"], second["per_hour_second_half"]) == (0, None)


def test_a_group_pools_its_time_and_its_worlds(command, loops):
    (agent,) = command("campaign", "report", "--by", "agent").json["groups"]
    assert (agent["campaigns"], agent["episodes"], agent["accepted_per_hour"]) == (2, 6, 1.5)
    by_experiment = command("campaign", "report", "--by", "experiment").json["groups"]
    assert [each["group"] for each in by_experiment] == ["Profile-steered", "Spatially-steered"]


def test_coverage_in_ten_worlds_is_the_mean_over_every_sample():
    worlds = [*"aaaaaaabbbcd", None]
    every_sample = [len(set(sample) - {None}) for sample in combinations(worlds, 10)]
    assert expected_coverage([7, 3, 1, 1], len(worlds)) == pytest.approx(fmean(every_sample))


def test_the_page_the_api_and_the_command_give_one_csv_in_which_names_stay_text(
    command, organiser, loops, tmp_path
):
    command("campaign", "report", "--out", tmp_path)
    written = (tmp_path / "campaigns.csv").read_bytes()
    for url in ("/campaigns/report/?download=csv", "/api/v1/campaigns/report/csv/"):
        assert b"".join(organiser.get(url).streaming_content) == written
    rows = list(csv.DictReader(io.StringIO(written.decode("utf-8-sig"))))
    assert [(row["campaign"], row["accepted"]) for row in rows] == [
        ("<b>second</b>", "0"),
        ("'=first", "3"),
        ("Total", "3"),
    ]
    chart = organiser.get("/campaigns/report/?download=accepted_per_hour").content
    assert chart == (tmp_path / "accepted_per_hour.svg").read_bytes()
    assert b"<b>" not in chart + organiser.get("/campaigns/report/").content


def test_chosen_campaigns_are_compared_alone(organiser, loops):
    action = {"action": "compare", "_selected_action": loops[0].pk}
    page = organiser.post("/admin/catalog/campaign/", action, follow=True)
    assert [name for name, _ in page.context["comparison"].groups] == ["=first"]
    reply = organiser.get("/api/v1/campaigns/report/", {"campaign": loops[0].pk, "by": "profile"}).json()
    assert [(each["group"], each["campaigns"]) for each in reply["groups"]] == [("tracing", 1)]


def test_no_page_makes_more_queries_for_more_episodes(organiser, loops):
    urls = [
        "/campaigns/report/",
        "/admin/catalog/campaign/",
        "/admin/campaigns/episode/",
        "/api/v1/episodes/",
    ]

    def count():
        with CaptureQueriesContext(connection) as queries:
            assert {
                organiser.get(url).status_code for url in [*urls, loops[0].campaign.get_absolute_url()]
            } == {200}
        return len(queries)

    before = count()
    for loop in (loops[0], make_loop("third")):
        make_episode(loop, replay=True, pattern="regional compact", **REQUEST)
    assert count() == before
