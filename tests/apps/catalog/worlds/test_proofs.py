import json

from pixelproof.apps.catalog.models import Instance
from pixelproof.apps.catalog.services.admission import admit
from pixelproof.apps.catalog.services.library import sync_library
from pixelproof.apps.catalog.services.proofs import has_proof, proof_of, proof_of_example
from pixelproof.apps.catalog.services.worlds import open_campaign
from tests.support import tiny
from tests.support.samples import distinct, generated


def one_instance(world):
    return generated(name="one", worlds=[world], per_world=1).dataset.instances.get()


def dot_on_red(instance):
    return [{"kind": "dot", "at": json.loads(instance.scene)["red"], "colour": 1, "label": "red"}]


def test_instances_of_a_built_in_world_get_the_proof_that_an_upgrade_brings(library):
    [world] = sync_library()
    instance = one_instance(world)
    (library / "built_in" / "proof.py").write_text(tiny.PROOF)
    assert proof_of(instance) == proof_of_example(world.current.examples.get()) == dot_on_red(instance)
    [after] = sync_library()
    assert (after.current_id, after.current.files["proof.py"]) == (world.current_id, tiny.PROOF)
    assert one_instance(after).key == instance.key


def test_a_mended_built_in_world_proves_only_the_images_that_it_still_draws(library):
    instance = one_instance(sync_library()[0])
    tiny.write(library / "built_in", **distinct(1) | {"oracle": "# mended", "proof": tiny.PROOF})
    assert proof_of(instance) == dot_on_red(instance)
    tiny.write(library / "built_in", **distinct(3))
    assert proof_of(instance) == []


def test_a_new_proof_is_verified_and_joins_the_same_version(django_assert_num_queries):
    def add(**changes):
        source = tiny.world(**distinct(4), **changes)
        return admit(source=source, campaign=open_campaign(name="Mine"), revise=True)

    instance = one_instance(add().world)
    assert not has_proof(instance)
    assert add(proof="def marks(scene): return 1").status == "failed"
    added = add(proof=tiny.PROOF)
    assert (added.status, added.world.current_id) == ("revised", instance.version_id)
    instance = Instance.objects.get(pk=instance.pk)
    assert proof_of(instance) == dot_on_red(instance)
    with django_assert_num_queries(0):
        assert not has_proof(Instance(version_id=instance.version_id, draft_id=instance.pk))
        assert not has_proof(Instance())


def test_a_worlds_page_offers_each_examples_proof_and_its_own_question(library, organiser, client):
    tiny.write(library / "built_in", **tiny.ASKING, proof=tiny.PROOF)
    [world] = sync_library()
    instance = generated(name="six", worlds=[world], per_world=6).dataset.instances.order_by("pk")[2]
    url = f"/examples/{world.current.examples.get(position=2).pk}/proof/"

    page = organiser.get(world.get_absolute_url(), {"example": 2}).text
    assert f'data-url="{url}"' in page
    assert all(f"is the {colour} square" in page for colour in ("red", "blue"))
    assert organiser.get(url).json() == {"marks": dot_on_red(instance)}
    client.logout()
    assert client.get(url).status_code == 302
