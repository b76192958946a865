import json

import pytest

from pixelproof.apps.catalog.models import Instance, Mask, Pattern
from pixelproof.apps.catalog.services.patterns import coverage, mask_of, measure_version
from pixelproof.apps.jobs.models import Job
from pixelproof.errors import InputError
from tests.support.factories import make_dataset, make_instance
from tests.support.samples import catalogue, generated


@pytest.fixture
def instance():
    generated(name="d", worlds=[catalogue()], per_world=1)
    return Instance.objects.get()


def test_measuring_again_replaces_the_pattern_and_its_six_masks(organiser):
    world = catalogue()
    for _ in range(2):
        pattern = measure_version(version=world.current)
    assert (Pattern.objects.get().extent, pattern.complete) == ("focal", True)
    assert [mask.seed for mask in Mask.objects.all()] == [101, 105, 110, 114, 119, 124]
    page = organiser.get(world.get_absolute_url()).text
    assert page.count('class="cell"') == sum(len(mask.active) for mask in Mask.objects.all()) > 0


def test_an_instances_mask_lies_on_its_squares_and_is_measured_once(instance):
    mask = mask_of(instance=instance)
    x, y = json.loads(instance.scene)["blue"]
    assert ((y + 1) // 8, (x + 1) // 8) in mask.active
    assert all(abs(row - y // 8) <= 1 and abs(column - x // 8) <= 1 for row, column in mask.active)
    assert mask_of(instance=instance) == mask
    assert mask_of(instance=make_instance(instance.dataset, draft=instance, version=instance.version)) == mask


def test_an_imported_instance_has_no_mask():
    with pytest.raises(InputError, match="imported"):
        mask_of(instance=make_dataset(size=1).instances.get())


def test_the_fragment_offers_a_button_then_progress_then_the_heat_map(instance, organiser, run_jobs):
    url = f"/instances/{instance.pk}/mask/"
    assert f'hx-get="{url}"' in organiser.get(instance.get_absolute_url()).text
    assert "<button" in organiser.get(url).text
    assert not Job.objects.exists()
    assert all("<progress" in organiser.post(url).text for _ in range(2))
    assert Job.objects.count() == 1
    run_jobs()
    assert 'class="heat-map"' in organiser.get(url).text


def test_coverage_counts_the_current_versions_of_one_campaign():
    def measured(slug, shape, **options):
        world = catalogue(slug, **options)
        fields = {"complete": True, "stable": True, "libraries": {}}
        Pattern.objects.create(version=world.current, extent="focal", shape=shape, **fields)
        return world

    campaign = measured("a", "compact").campaign
    measured("b", "pathlike")
    measured("b", "compact", oracle="# revised")
    measured("c", "multipart", campaign="Other")
    catalogue("unmeasured")
    none = {"compact": 0, "pathlike": 0, "multipart": 0}
    assert coverage(campaign=campaign) == {
        "focal": none | {"compact": 2},
        "regional": none,
        "distributed": none,
    }
