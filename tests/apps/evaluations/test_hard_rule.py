from collections import Counter

import pytest

from pixelproof.apps.catalog.models import Campaign, Dataset, Instance, Replay, Standing, World, WorldVersion
from pixelproof.apps.catalog.services.standings import standing_of, subject_of
from pixelproof.apps.evaluations.models import Evaluator, Response
from pixelproof.apps.evaluations.services.evaluation import choose
from pixelproof.apps.evaluations.services.hardness import (
    default_panel,
    hardness_of_instances,
    hardness_of_versions,
)
from pixelproof.apps.evaluations.services.report import model_report
from pixelproof.apps.evaluations.services.scored_instances import pick_five, scored_instances
from pixelproof.apps.evaluations.services.worlds import evaluate_worlds
from tests.support.factories import make_dataset, make_instance
from tests.support.model_server import completion
from tests.support.replies import answer

pytestmark = pytest.mark.django_db
TEXTS = {".": "yes", "x": "no", "?": "Hm", "r": "I cannot help with that.", "-": None}


def judged(*patterns, **standing):
    dataset = Dataset.objects.filter(name="sample").first() or make_dataset(size=5)
    instances = dataset.instances.order_by("pk")
    for number, pattern in enumerate(patterns):
        answer(f"model {number}", instances, [TEXTS[mark] for mark in pattern], tier="frontier")
    Standing.objects.filter(pk=standing_of(subject_of(instances[0])).pk).update(**standing)
    (hardness,) = hardness_of_instances(items=scored_instances(dataset), instances=instances).values()
    return hardness


@pytest.mark.parametrize(
    ("patterns", "status"),
    [
        (["xx...", "...xx", "....."], "hard"),
        (["x?...", "...??", "....."], "hard"),
        (["xxxxx", "x....", "....x"], "not hard"),
        (["xxxxx", "xxxxx", "xxxx-"], "incomplete"),
        (["xxxxx", "xxxxx", "xxxxr"], "incomplete"),
        (["xxxxx", "xxxxx"], "incomplete"),
    ],
)
def test_two_of_three_models_must_get_two_of_five_wrong(patterns, status):
    assert judged(*patterns).status == status


@pytest.mark.parametrize(
    ("standing", "status", "errors"),
    [
        ({"audit": "suspect"}, "not hard", 0),
        ({"ruling": "rejected"}, "not hard", 0),
        ({"ruling": "corrected", "corrections": {"yes": "no"}}, "not hard", 0),
        ({"audit": "suspect", "ruling": "valid"}, "hard", 15),
    ],
)
def test_errors_against_doubted_labels_show_no_difficulty(standing, status, errors):
    hardness = judged(*["xxxxx"] * 3, **standing)
    assert (hardness.status, len(hardness.errors)) == (status, errors)


def test_an_error_on_an_invalid_instance_does_not_count():
    Instance.objects.filter(pk=make_dataset(size=5).instances.earliest("pk").pk).update(ruling="invalid")
    assert judged(*["xx..."] * 3).wrong == (1, 1, 1)


def test_a_world_that_ever_failed_a_replay_is_not_hard_wherever_that_is_asked(organiser):
    world = World.objects.create(slug="w", campaign=Campaign.objects.create(name="c"))
    world.current = WorldVersion.objects.create(world=world, digest="0", files={})
    world.save()
    dataset = make_dataset(size=5, version=world.current)

    def replay(mode, passed):
        counts = dict.fromkeys(("scenes", "agreed", "quarantined", "failed"), 0)
        Replay.objects.create(version=world.current, mode=mode, passed=passed, libraries={}, **counts)
        return judged(*["xxxxx"] * 3).status, model_report(dataset=dataset, actor="test").worlds[0].status

    assert replay("stored", False) == ("hard", "hard")
    assert World.objects.never_failed_replay().get().pk == world.pk
    assert replay("fresh", False) == replay("fresh", True) == ("not hard", "not hard")
    listed = World.objects.with_latest_replay().get()
    assert (listed.replay_passed, listed.ever_failed_replay) == (True, True)
    assert [each.passed for each in Replay.objects.latest_of_each_version()] == [True]
    assert not World.objects.never_failed_replay()
    assert "failed an earlier replay" in organiser.get("/admin/catalog/world/").text


def test_replies_that_were_cut_off_make_no_world_hard(evaluate, command, model_server):
    make_dataset(size=5)
    model_server.in_turn(completion("no", finish_reason="length"))
    for name in "abc":
        evaluate("sample", "--name", name, "--tier", "frontier")
    assert command("predictions", "report", "sample").json["worlds"][0]["status"] == "incomplete"


def test_instances_with_no_image_or_a_shared_first_one_are_distinct():
    first = make_dataset(size=1).instances.get()
    for number in range(2):
        make_instance(first.dataset, images=0, question=f"Is {number} odd?")
        make_instance(first.dataset, image=first.image, images=2)
    assert len(choose(dataset=first.dataset, five=True)) == 5


def test_the_panel_is_the_marked_evaluators_and_then_the_oldest_frontier_ones():
    for name, tier in (("z", "frontier"), ("small", "open-weight"), ("y", "frontier"), ("a", "frontier")):
        Evaluator.objects.create(name=name, tier=tier)
    Evaluator.objects.create(name="marked", on_panel=True)
    assert [evaluator.name for evaluator in default_panel()] == ["marked", "z", "y"]


def test_the_five_have_distinct_images_and_are_spread_over_the_answers():
    rows = [(f"row {n}", f"image {n // 2}", "common" if n > 7 else f"rare {n // 4}") for n in range(100)]
    five = pick_five(rows, tuple)
    assert len({image for _, image, _ in five}) == 5
    assert sorted(Counter(answer for *_, answer in five).values()) == [1, 2, 2]
    assert pick_five(reversed(rows), tuple) == five
    assert len(pick_five(rows[:4], tuple)) == 2


def test_instances_added_later_do_not_displace_the_fixed_five():
    dataset = make_dataset(name="fixed-instances", size=5)
    fixed = {instance.pk for instance in dataset.instances.all()}
    make_instance(dataset, answer="no")
    assert {item.id for item in choose(dataset=dataset, five=True)} == fixed


def test_a_world_is_judged_on_the_same_five_instances_by_every_model(evaluate, evaluator, model_server):
    assert evaluate("--world", "circles_touch", "--dry-run").json["calls"] == 5
    assert not Dataset.objects.exists()
    model_server.in_turn(completion("yes", usage={"cost": 0.1}))
    assert evaluate("--world", "circles_touch").json["worlds"] == [
        {"world": "circles_touch", "status": "incomplete"}
    ]
    fixed = list(Instance.objects.filter(dataset__not_for_training=True))
    assert len({instance.image_id for instance in fixed}) == 5
    assert sorted(Counter(instance.answer for instance in fixed).values()) == [2, 3]

    version = World.objects.get(slug="circles_touch").current
    third = Evaluator.objects.create(name="third", model="3", base_url=model_server.url)
    panel = [Evaluator.objects.get(name="m"), evaluator, third]
    capped = evaluate_worlds(versions=[version], evaluators=panel, cost_cap=0.75)
    assert (capped.stop_reason, capped.cost, capped.hardness[version.pk].present) == (
        "cost cap",
        pytest.approx(0.7),
        12,
    )

    hardness = evaluate_worlds(versions=[version], evaluators=panel).hardness[version.pk]
    assert (hardness.status, len(model_server.seen), Instance.objects.count()) == ("hard", 15, 5)
    assert set(hardness.errors) == set(Response.objects.filter(correct=False).values_list("pk", flat=True))
    assert hardness_of_versions(version_ids=[0], panel=panel)[0].status == "incomplete"
