import numpy as np
import pytest
from scipy import stats

from pixelproof.apps.evaluations.services.comparison import compare_labels
from pixelproof.stats.change import change_of_share
from pixelproof.stats.if_verified import Checks, IfVerified, ModelScores
from tests.support.auditing import hunt, quiz
from tests.support.factories import make_dataset, make_instance
from tests.support.replies import answer
from tests.support.reviewing import cast, open_study
from tests.support.rulings import rule_instance

pytestmark = pytest.mark.django_db


def test_corrections_reorder_the_leaderboard_with_a_paired_interval(command, organiser):
    dataset = make_dataset(size=7)
    for _ in range(3):
        make_instance(dataset, ruling="corrected", corrected_answer="no")
    instances = dataset.instances.order_by("pk")
    answer("parrot", instances, ["yes"] * 9 + ["no"])
    answer("careful", instances, ["Hm"] + ["yes"] * 6 + ["no"] * 3)
    done = command("predictions", "compare", "sample").json

    keys = ("model", "original", "verified", "rank_original", "rank_verified")
    assert [tuple(map(row.get, keys)) for row in done["models"]] == [
        ("careful", 0.6, 0.9, 2, 1),
        ("parrot", 0.9, 0.8, 1, 2),
    ]
    expected = stats.ttest_1samp([0] * 7 + [1] * 3, 0).confidence_interval()
    assert [done["models"][0][key] for key in ("change", "low", "high")] == pytest.approx([0.3, *expected])
    assert organiser.get("/api/v1/evaluations/compare/?dataset=sample").json() == done
    for text in (
        organiser.get(f"/evaluations/compare/{dataset.pk}/").text,
        command("predictions", "compare", "sample", as_json=False).out,
    ):
        assert "tend to favour those models" in text
        assert "+30.0" in text and "Only the checked part is known" in text
    assert done["models"][0]["estimated"] is None


def test_each_side_counts_its_own_instances():
    dataset = make_dataset(size=2)
    make_instance(dataset, ruling="invalid")
    make_instance(dataset, defect="No such option.", answer="maybe")
    old = make_instance(dataset, ruling="rewritten")
    answer("early", dataset.instances.order_by("pk"), ["yes", "no", "no", "no", "no"])
    make_instance(dataset, supersedes=old, answer="no")
    answer("late", dataset.instances.order_by("pk"), ["yes", "no", "no", "no", "no", "no"])
    made = compare_labels(dataset=dataset, actor="boss")
    assert [
        (each.original, each.verified, each.rank_original, each.unanswered_rewrites) for each in made.models
    ] == [
        (1 / 4, 2 / 3, 1, 0),
        (1 / 4, 1 / 2, 1, 1),
    ]
    assert (made.corrected, made.left_out, made.rewritten) == (0, 2, 1)
    assert "Still to ask: early." in made.notes[-1]


def test_with_no_rulings_nothing_changes_and_with_no_answers_nothing_is_ranked():
    dataset = make_dataset(size=3)
    assert compare_labels(dataset=dataset, actor="boss").models == []
    answer("m", dataset.instances.all(), ["yes", "no", "no"])
    answer("failed", dataset.instances.all(), [None] * 3)
    assert [
        (each.change, each.low, each.high, each.rank_verified)
        for each in compare_labels(dataset=dataset, actor="boss").models
    ] == [
        (0, 0, 0, 1),
        (None, None, None, None),
    ]


def test_the_interval_covers_the_change_when_instances_are_dropped_and_corrected():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(400):
        # A tenth are invalid, where the model is right one time in five. On another tenth it was wrongly marked.
        kind = rng.choice(3, 400, p=[0.8, 0.1, 0.1])
        before = rng.random(400) < np.array([0.7, 0.2, 0])[kind]
        after = np.where(kind == 2, True, before) & (kind != 1)
        low, high = change_of_share(before * 1.0, np.ones(400), after * 1.0, (kind != 1) * 1.0).interval
        covered += low <= 0.66 / 0.9 - 0.58 <= high
    assert 0.92 <= covered / 400 <= 0.98


def test_the_random_share_tells_what_models_would_score_if_all_were_checked(command, organiser):
    """A quarter of the keys are wrong. One model always gives the true answer, and one the key."""
    wrong = range(0, 160, 4)
    dataset = quiz(160, wrong=wrong, models=1)
    instances = list(dataset.instances.order_by("pk"))
    answer("parrot", instances, [each.answer for each in instances])
    study = open_study(dataset=dataset, reviewers=["A"], reviews_per_item=1, sample=60)
    hunt(cast(study)[0], wrong=wrong)

    def compared():
        return sorted(
            command("predictions", "compare", "quiz").json["models"], key=lambda row: -row["estimated"]
        )

    undecided = compared()
    for each in dataset.instances.filter(items__assignments__valid=False):
        rule_instance(instance=each, ruling="corrected", answer="blue", actor="boss")
    honest, parrot = compared()
    assert parrot["model"] == "parrot" and parrot["rank_verified"] == 1
    assert honest["verified"] < 0.9 < honest["estimated_low"] and honest["estimated"] > 0.98
    assert parrot["estimated_low"] < 0.76 and 0.75 < parrot["estimated_high"] < parrot["verified"]
    assert [(row["rank_best"], row["rank_worst"]) for row in (honest, parrot)] == [(1, 1), (2, 2)]
    assert all((row["rank_best"], row["rank_worst"]) == (1, 2) for row in undecided)
    assert "1, settled" in organiser.get(f"/evaluations/compare/{dataset.pk}/").text


def test_the_estimate_holds_the_truth_after_hunts_that_follow_the_model():
    rng, size, held = np.random.default_rng(0), 1000, 0
    for _ in range(60):
        is_faulty, is_right = rng.random(size) < 0.1, rng.random(size) < 0.85
        recorded, true = (is_right != is_faulty) * 1.0, is_right * 1.0
        suspicion, drawn = rng.random(size) - recorded, np.arange(size) < 80
        judged = drawn | (suspicion > np.quantile(suspicion, 0.9))
        model = ModelScores(recorded, np.where(judged, true, recorded), np.ones(size))
        found = IfVerified(Checks(judged, np.zeros(size, bool), drawn * 1.0, suspicion)).score(model)
        held += found.low <= true.mean() <= found.high
        assert found.high - found.low < 0.2
    assert held >= 54
