import json

import pytest

from pixelproof.apps.catalog.models import Campaign, Dataset, Instance
from pixelproof.apps.catalog.services.generation import draw_fresh
from pixelproof.apps.jobs.registry import JobStopped
from pixelproof.engine.seeds import RANGES
from pixelproof.errors import InputError
from tests.support.factories import make_dataset
from tests.support.samples import ALWAYS_LEFT, LEVELS, TWO_FAMILIES, catalogue, generated

BROKEN = {"renderer": "raise RuntimeError('out of ink')"}


def generate(*worlds, name="d", per_world=4, **options):
    return generated(name=name, worlds=worlds, per_world=per_world, **options)


def keys(name):
    return list(Instance.objects.filter(dataset__name=name).order_by("pk").values_list("key", flat=True))


def test_each_scene_gives_an_instance_for_each_prompt_family():
    world = catalogue(prompts=TWO_FAMILIES, **LEVELS)
    made = generate(world, per_world=3, difficulty=2)
    red, blue, *rest = made.dataset.instances.order_by("pk")
    assert (made.instances, made.added, made.shortfalls) == (6, 6, [])
    assert (red.scene_key, red.image) == (blue.scene_key, blue.image)
    assert red.scene_key not in {other.scene_key for other in rest}
    assert (red.answer, blue.answer) == (("right", "left") if red.seed % 2 else ("left", "right"))
    assert (red.task, red.profile, red.experiment, red.difficulty) == ("tiny", "search", "Trials", 2)
    assert (red.version, red.options, red.answer_kind) == (world.current, ["left", "right"], "choice")


def test_a_scene_keeps_the_order_of_its_keys():
    generate(catalogue(), per_world=1)
    assert list(json.loads(Instance.objects.get().scene)) == ["blue", "red"]


def test_the_campaigns_experiment_comes_before_its_name():
    Campaign.objects.create(name="Trials", experiment="Steered")
    generate(catalogue(), per_world=1)
    assert Instance.objects.get().experiment == "Steered"


def test_the_same_call_adds_nothing_and_a_larger_one_extends():
    world = catalogue()
    assert [generate(world, per_world=count).added for count in (3, 3, 2, 5)] == [3, 0, 0, 2]
    generate(world, name="at once", per_world=5)
    assert keys("d") == keys("at once")


@pytest.mark.parametrize("purpose", ["review", "evaluation", "training"])
def test_the_purpose_picks_the_range_of_seeds(purpose):
    generate(catalogue(), per_world=1, purpose=purpose, seed=7)
    assert Instance.objects.get().seed in RANGES[purpose]


def test_scenes_on_which_the_programs_differ_are_left_out_and_counted():
    made = generate(catalogue(oracle=ALWAYS_LEFT))
    assert list(made.dataset.instances.values_list("answer", flat=True)) == ["left"] * 4
    assert made.unfit == {"tiny": 3}
    assert "unfit scenes left out: 3" in made.summary


def test_a_broken_world_stops_no_other_and_leaves_the_dataset_marked(organiser):
    made = generate(catalogue("broken", **BROKEN), catalogue("sound"))
    [shortfall] = made.shortfalls
    assert "broken: 0 of 4 scenes" in shortfall and "out of ink" in shortfall
    assert set(made.dataset.instances.values_list("task", flat=True)) == {"sound"}
    assert "out of ink" in organiser.get(made.dataset.get_absolute_url()).text
    assert organiser.get("/api/v1/datasets/").json()["results"][0]["complete"] is False


def test_a_mended_world_makes_good_what_its_broken_version_owed(organiser):
    sound = catalogue("sound")
    generate(catalogue("broken", **BROKEN), sound)
    assert generate(catalogue("broken"), sound).added == 4
    assert organiser.get("/api/v1/datasets/").json()["results"][0]["complete"] is True


def test_a_cancelled_run_is_shown_as_incomplete_and_resumes(organiser):
    def stop_once_some_are_stored(done, total):
        if Instance.objects.exists():
            raise JobStopped

    world = catalogue()
    with pytest.raises(JobStopped):
        generate(world, per_world=90, progress=stop_once_some_are_stored)
    page = Dataset.objects.get().get_absolute_url()
    assert f"{Instance.objects.count()} of 90" in organiser.get(page).text
    assert generate(world, per_world=90).instances == 90
    assert "Incomplete" not in organiser.get(page).text


@pytest.mark.parametrize(
    ("changes", "options", "cause"),
    [
        (BROKEN, {}, "out of ink"),
        (LEVELS, {"difficulty": 3}, "has no difficulty 3"),
        ({}, {"difficulty": 1}, "has no difficulties"),
        ({}, {"difficulty": -1}, "from 0 to"),
        ({}, {"per_world": 0}, "--per-world must be"),
        ({}, {"seed": 2**31}, "--seed must be"),
        ({}, {"purpose": "checks"}, "purpose"),
        ({}, {"name": " d"}, "name"),
    ],
)
def test_a_request_that_gives_nothing_leaves_no_dataset(changes, options, cause):
    with pytest.raises(InputError, match=cause):
        generate(catalogue(**changes), **options)
    assert not Dataset.objects.exists()


def test_an_imported_dataset_takes_no_generated_scenes():
    make_dataset("d", size=1)
    with pytest.raises(InputError, match="imported"):
        generate(catalogue())


def test_fresh_scenes_come_from_the_given_version_and_repeat_none():
    world = catalogue()
    dataset = generate(world).dataset
    old_keys = keys("d")
    catalogue(**BROKEN)
    fresh = draw_fresh(dataset=dataset, version=world.current, scenes=3, seed=5)
    assert keys("d") == old_keys + [instance.key for instance in fresh]
    assert [instance.version for instance in fresh] == [world.current] * 3
    assert draw_fresh(dataset=dataset, version=world.current, scenes=3, seed=5) == fresh
