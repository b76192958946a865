import pytest

FORMS = ["circle", "square", "triangle", "star", "cross"]


@pytest.mark.parametrize("form", FORMS)
def test_the_named_shape_is_told_from_the_others_of_its_colour(both_answers, load_world, form):
    # It is at the top right of the picture. The others lie along the bottom.
    others = [other for other in FORMS if other != form]
    shapes = [("blue", form, [700, 60]), ("pink", "star", [500, 400])]
    shapes += [("blue", other, [60 + 100 * index, 700]) for index, other in enumerate(others)]
    scene = {"shapes": [dict(zip(("colour", "form", "at"), shape, strict=True)) for shape in shapes]}
    world = load_world("spatial_relation")
    assert world.renderer.question_fields(scene) == {"subject": f"blue {form}", "anchor": "pink star"}
    assert both_answers("spatial_relation", scene) == ("above and to the right",) * 2
    turned_round = f"Where is the pink star in relation to the blue {form}?"
    assert (
        world.oracle.decision_from_image(world.renderer.render(scene), turned_round)
        == "below and to the left"
    )


def test_the_yes_or_no_families_each_ask_about_one_axis(load_world):
    prompts = load_world("spatial_relation").prompts
    answers = [prompts.correct_answer(family, "above and to the right") for family in ("left", "higher")]
    assert answers == ["no", "yes"]
