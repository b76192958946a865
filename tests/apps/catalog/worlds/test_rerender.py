import pytest
from django.core.files.storage import default_storage

from pixelproof.apps.catalog.models import Instance
from pixelproof.apps.catalog.services.images import file_name
from pixelproof.apps.catalog.services.rerenders import rerender_version
from pixelproof.errors import InputError
from tests.support.factories import make_instance
from tests.support.samples import catalogue, generated

ONE_MORE_PIXEL = """
def render(scene):
    image = honest_render(scene)
    image.putpixel((0, 0), (200, 200, 200))
    return image
"""


@pytest.fixture
def world():
    world = catalogue()
    generated(name="d", worlds=[world], per_world=3)
    return world


def test_untouched_instances_pass_and_restyled_ones_are_left_out(world):
    draft = Instance.objects.earliest("pk")
    make_instance(draft.dataset, draft=draft, version=draft.version, scene=draft.scene)
    replay = rerender_version(version=world.current)
    assert (replay.passed, replay.mode, replay.scenes, replay.agreed) == (True, "stored", 3, 3)


def test_a_changed_label_is_reported_with_both_answers(world):
    instance = Instance.objects.filter(answer="left").earliest("pk")
    Instance.objects.filter(pk=instance.pk).update(answer="right")
    failure = rerender_version(version=world.current).failures.get()
    assert (failure.instance, failure.instance.answer, failure.forward) == (instance, "right", "left")


def test_one_pixel_changed_by_a_revision_is_shown_beside_the_stored_image(world, organiser):
    replay = rerender_version(version=catalogue(renderer=ONE_MORE_PIXEL).current)
    failure = replay.failures.first()
    assert (replay.passed, replay.failed) == (False, 3)
    assert failure.message == "Changed pixels: 1. Another version of the world drew it."
    page = organiser.get(replay.get_absolute_url()).text
    assert failure.image_id in page and failure.instance.image_id in page


def test_a_lost_image_file_is_reported(world):
    default_storage.delete(file_name(Instance.objects.earliest("pk").image_id))
    assert (
        rerender_version(version=world.current).failures.get().message == "The stored image cannot be read."
    )


def test_a_world_that_no_longer_loads_fails_with_nothing_counted_unchanged(world):
    replay = rerender_version(version=catalogue(renderer="import no_such_module").current)
    assert (replay.passed, replay.agreed) == (False, 0)
    assert "no_such_module" in replay.failures.get().message
    assert "3 not reached" in replay.summary


def test_a_world_with_no_instances_does_not_pass():
    with pytest.raises(InputError, match="no stored instances"):
        rerender_version(version=catalogue().current)
