import pytest

from pixelproof.apps.catalog.models import StoredImage, World
from pixelproof.apps.catalog.services.admission import admit
from pixelproof.apps.catalog.services.library import sync_library
from pixelproof.apps.catalog.services.worlds import open_campaign
from pixelproof.errors import InputError
from tests.support.samples import ALWAYS_LEFT, asking, catalogue, distinct, source


def submit(slug="tiny", campaign="Trials", options=None, **changes):
    return admit(source=source(slug, **changes), campaign=open_campaign(name=campaign), **options or {})


def test_a_sound_world_is_catalogued_with_its_checks_and_a_gallery():
    admission = submit()
    version = World.objects.get(slug="tiny", campaign__name="Trials").current
    run = version.check_runs.get()
    assert (admission.status, admission.accepted, run.passed, len(run.checks)) == ("added", True, True, 11)
    assert (run.seed, run.isolation) == (
        admission.verification.seed,
        admission.verification.provenance.isolation,
    )
    assert version.examples.count() == 6


def test_a_world_that_fails_is_refused_with_the_check_and_leaves_nothing():
    admission = submit(oracle=ALWAYS_LEFT)
    assert (admission.status, admission.accepted) == ("failed", False)
    assert admission.reason.startswith("agreement: ")
    assert not World.objects.exists() and not StoredImage.objects.exists()


def test_a_duplicate_names_the_world_and_what_they_share():
    original = submit().world
    shouted = asking("IS the red square left, or right of  the blue one")
    for shared, changes in {
        "source": {},
        "question": distinct(3) | {"prompts": shouted},
        "image": {"prompts": asking("Where is red?")},
    }.items():
        admission = submit("copy", campaign="Other", **changes)
        assert (admission.status, admission.duplicate_of) == ("duplicate", original)
        assert admission.reason == f"It has the same {shared} as tiny, in the campaign Trials."
    assert World.objects.count() == 1


def test_a_copy_of_a_built_in_world_that_has_never_run_is_a_duplicate():
    [built_in] = sync_library()
    assert submit(**distinct(1) | {"prompts": asking("Where is red?")}).duplicate_of == built_in


def test_a_revision_is_no_duplicate_of_itself():
    revise = {"revise": True}
    statuses = [submit(options=revise, oracle=note).status for note in ("", "", "# mended")]
    assert statuses == ["added", "unchanged", "revised"]
    assert World.objects.get().versions.count() == 2


@pytest.mark.parametrize(
    ("slug", "campaign", "revise"),
    [("tiny", "Trials", False), ("tiny", "Other", True), ("built_in", "Trials", True)],
)
def test_a_taken_id_gets_a_suffix(slug, campaign, revise):
    catalogue()
    assert submit(slug, campaign, {"revise": revise}, **distinct(3)).world.slug == f"{slug}-2"
    assert World.objects.get(slug="tiny").versions.count() == 1


def test_the_library_takes_no_other_worlds():
    with pytest.raises(InputError, match="come with PixelProof"):
        submit(campaign="Built-in library")
