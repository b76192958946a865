from pixelproof.apps.catalog.models import World, WorldVersion
from pixelproof.apps.catalog.services.library import sync_library, sync_teaching_examples
from tests.support import tiny
from tests.support.samples import catalogue


def test_built_in_and_teaching_worlds_get_campaigns_of_their_own():
    assert [(w.slug, w.campaign.name) for w in sync_library()] == [("built_in", "Built-in library")]
    assert [(w.slug, w.campaign.name) for w in sync_teaching_examples()] == [("lesson", "Teaching examples")]


def test_syncing_again_only_reads(django_assert_num_queries):
    first = sync_library()
    with django_assert_num_queries(2):
        assert sync_library() == first


def test_a_changed_source_becomes_a_new_version_and_is_not_run(library):
    [before] = sync_library()
    tiny.write(library / "built_in", renderer="raise SystemExit", toml='[pixelproof]\ntitle = "Mended"')
    [after] = sync_library()
    assert (after.pk, after.title, after.versions.count()) == (before.pk, "Mended", 2)
    assert "SystemExit" in after.current.files["renderer.py"]
    assert "SystemExit" not in WorldVersion.objects.get(pk=before.current_id).files["renderer.py"]


def test_a_new_built_in_world_does_not_take_over_a_users_world_of_the_same_id(library):
    mine = catalogue("later")
    tiny.write(library / "later", oracle="# the library's")
    assert [world.slug for world in sync_library()] == ["built_in", "later-2"]
    assert World.objects.get(slug="later").current_id == mine.current_id
