import pytest


# The short hand points due right and the long one straight down. An ordinary face has 3 and 6 there, and
# one that runs backwards has 9 and 6.
@pytest.mark.parametrize(
    ("numerals", "answer"),
    [
        ([12, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11], "3, 6"),
        ([12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1], "9, 6"),
        ([3, 1, 2, 12, 4, 5, 10, 7, 8, 9, 6, 11], "12, 10"),
    ],
)
def test_the_hands_give_the_numerals_as_printed(both_answers, numerals, answer):
    scene = {"centre": [360, 360], "radius": 250, "numerals": numerals, "short": 3, "long": 6}
    assert both_answers("clock_numerals", scene) == (answer, answer)


def test_the_third_place_is_drawn_on_the_right(load_world):
    scene = {"centre": [360, 360], "radius": 250, "numerals": [12, *range(1, 12)], "short": 3, "long": 6}
    image = load_world("clock_numerals").renderer.render(scene)
    assert image.getpixel((420, 360)) == image.getpixel((360, 500)) != image.getpixel((300, 360))
