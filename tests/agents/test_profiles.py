import pytest

from pixelproof.agents.profiles import all_profiles, find_profile
from pixelproof.engine.library import bundled_world
from pixelproof.errors import InputError

NINE = """
    correspondence declared_transform global_structure measurement prior_conflict search state_tracking
    topology tracing
"""


def test_nine_profiles_have_five_questions_each_and_three_examples_from_outside_the_test_benchmark():
    profiles = all_profiles()
    assert [profile.id for profile in profiles] == NINE.split()
    assert len({question for profile in profiles for question in profile.questions}) == 45
    for profile in profiles:
        assert len(profile.questions) == 5
        assert [bundled_world(each).settings.activevision_task for each in profile.example_worlds] == [
            None
        ] * 3


@pytest.mark.parametrize("name", ["reveal_global_structure", "paper-semantic@0.3.0:reveal_global_structure"])
def test_upstream_names_are_understood(name):
    assert find_profile(name).id == "global_structure"


def test_a_file_in_the_data_folder_is_a_profile_and_a_broken_one_harms_no_other(data_folder):
    (folder := data_folder / "profiles").mkdir()
    (folder / "Knots.toml").write_text('instructions = "Ask about knots."\nquestions = ["Is it knotted?"]')
    (folder / "broken.toml").write_text('instructions = "x"\nexample_worlds = ["absent"]')
    assert find_profile("knots").questions == ("Is it knotted?",)
    with pytest.raises(InputError, match=r"broken\.toml: example_worlds names 'absent'"):
        find_profile("broken")
