import pytest

from pixelproof.kit.palette import BLUE, WHITE


def chart(series, city):
    return {
        "title": "Orders by city",
        "axis": [20, 30, 40, 50, 60, 70],
        "cities": ["Paris", "Perth", "Tokyo"],
        "series": [
            {"year": 2018, "colour": 0, "values": [45, 70, 25]},
            {"year": 2019, "colour": 3, "values": [60, 30, 35]},
        ],
        "asked": {"series": series, "city": city},
    }


@pytest.mark.parametrize(("series", "city", "decision"), [(0, 0, "45|1"), (0, 1, "70|0"), (1, 1, "30|2")])
def test_the_named_bar_is_read_and_compared_with_its_own_year(both_answers, series, city, decision):
    assert both_answers("bar_chart", chart(series, city)) == (decision, decision)


def test_a_value_in_the_middle_of_the_axis_reaches_halfway_up_the_plot(load_world):
    image = load_world("bar_chart").renderer.render(chart(0, 0))
    assert (image.getpixel((180, 366)), image.getpixel((180, 374))) == (WHITE, BLUE)


def test_the_inverse_goes_by_the_question_and_declines_a_city_that_is_not_there(load_world):
    world = load_world("bar_chart")
    image = world.renderer.render(chart(0, 0))
    assert world.oracle.decision_from_image(image, "What is shown for Tokyo in 2019?") == "35|1"
    with pytest.raises(ValueError, match="'Cairo' is not there"):
        world.oracle.decision_from_image(image, "What is shown for Cairo in 2019?")


def test_each_family_takes_its_part_of_the_decision(load_world):
    prompts = load_world("bar_chart").prompts
    assert [prompts.correct_answer(family, "45|1") for family in ("value", "higher")] == ["45", "1"]
