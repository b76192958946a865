import pytest

GUESSES = (
    "def decision_from_image(image): return honest_read(image) if len(image.getcolors()) > 1 else 'left'"
)
TELLS = {
    "amount of ink": "image.paste('lime', (0, 1, 60 if left else 20, 4))",
    "mean colour": "image = image.point(lambda level: min(level, 255 if left else 235))",
    "centroid": "image.paste((200,) * 3, (1, 1, 21, 21) if left else (43, 43, 63, 63))",
    "size": "image = image.crop((0, 0, 64, 64 if left else 63))",
}


def test_answering_on_an_empty_image_warns(checks):
    blank = checks(oracle=GUESSES)["blank"]
    assert (blank.status, blank.explanation) == ("warn", "")


def test_a_warning_that_the_author_explains_is_still_a_warning(checks):
    blank = checks(oracle=GUESSES, toml="pixelproof.warnings.blank = 'Empty means left.'")["blank"]
    assert (blank.status, blank.explanation) == ("warn", "Empty means left.")


def test_an_explanation_excuses_no_failure(checks):
    result = checks(
        oracle="def decision_from_image(i): return 'left'", toml="pixelproof.warnings.agreement = 'Ok'"
    )
    assert (result["agreement"].status, result["agreement"].explanation) == ("fail", "")


@pytest.mark.parametrize("tell", TELLS.values(), ids=TELLS)
def test_a_cheap_feature_that_gives_the_answer_away_warns(checks, tell):
    renderer = f"""
        def render(scene):
            image, left = honest_render(scene), honest_gold(scene) == "left"
            {tell}
            return image
    """
    shortcut = checks(renderer=renderer)["shortcut"]
    assert shortcut.status == "warn"
    assert "predicts 100%" in shortcut.detail
