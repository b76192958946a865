import pytest

# Row 0 is the top of an image, so a line from y = 350 on the left to y = 150 on the right climbs.
CLIMBS = [[150, 350], [350, 150]]
DROPS = [[150, 150], [350, 350]]


def both_answers(world, ends):
    scene = {"ends": ends}
    return world.renderer.analytic_gold(scene), world.oracle.decision_from_image(world.renderer.render(scene))


@pytest.fixture
def world(load_world):
    return load_world("_teaching/line_slope")


@pytest.mark.parametrize(("ends", "wrong"), [(CLIMBS, "falling"), (DROPS, "rising")])
def test_both_programs_agree_on_the_wrong_answer_for_a_slope(world, ends, wrong):
    assert both_answers(world, ends) == (wrong, wrong)


@pytest.mark.parametrize(
    ("ends", "right"), [([[150, 200], [350, 200]], "level"), ([[200, 150], [200, 350]], "vertical")]
)
def test_the_other_answers_are_right(world, ends, right):
    assert both_answers(world, ends) == (right, right)


def test_the_question_does_not_warn_the_reviewer(world):
    for question in world.prompts.PROMPT_FAMILIES.values():
        assert not any(word in question.lower() for word in ("teaching", "mistake", "wrong"))
