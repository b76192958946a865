import pytest

from pixelproof.engine.checks.visible import Runs, merged_palette
from pixelproof.engine.picture import Picture

HIDDEN = """
    def sample_scene(seed): return {"seed": seed, **honest_sample(seed)}
    def render(scene):
        bit, rng = scene["seed"] %% 2, random.Random(scene["seed"])
        image = Image.new("L", (16, 16), 255)
        image.paste(0, (rng.randrange(2, 12), rng.randrange(2, 12), rng.randrange(13, 16), 15))
        %s
        return image
"""
READS_A_BIT = "def decision_from_image(image): return 'right' if image.getpixel((0, 0))[0] % 2 else 'left'\n"
HIDING_PLACES = {
    "the lowest bit of noise": (
        "image.putdata([2 * rng.randrange(60, 68) + (rng.random() < 0.5 if i else bit) for i in range(256)])"
    ),
    "the lowest bit of every pixel": "image.putdata([2 * rng.randrange(60, 68) + bit for _ in range(256)])",
    "a faint corner": "image.putpixel((0, 0), 254 + bit)",
    "two levels on either side of a bucket's edge": "image.paste(127, (0, 0, 16, 2)); "
    "image.putpixel((0, 0), 128 - bit)",
    "a background one level darker": "image = image.point(lambda level: min(level, 254 + bit))",
}


@pytest.mark.parametrize("hide", HIDING_PLACES.values(), ids=HIDING_PLACES)
def test_an_answer_that_no_eye_can_see_fails(checks, hide):
    result = checks(renderer=HIDDEN % hide, oracle=READS_A_BIT)
    assert (result["agreement"].status, result["visible"].status) == ("pass", "fail")


def test_the_inverse_program_cannot_answer_from_its_memory_of_the_original(checks):
    oracle = (
        READS_A_BIT
        + "memory, read_bit = {}, decision_from_image\n"
        + "def decision_from_image(image):\n"
        + "    return memory.setdefault(image.crop((1, 1, 16, 16)).tobytes(), read_bit(image))"
    )
    assert (
        checks(renderer=HIDDEN % HIDING_PLACES["a faint corner"], oracle=oracle)["visible"].status == "fail"
    )


def test_an_honest_program_that_refuses_all_but_its_exact_palettes_passes(checks):
    renderer = """
        def render(scene):  # two themes, whose papers look the same
            theme = scene["blue"][1] % 2
            image = honest_render(scene).point(lambda level: min(level, 250 + theme))
            image.putpixel((0, 0), (250, 250, 130) if theme else (130, 250, 250))
            return image
    """
    oracle = """
        def decision_from_image(image):
            top = 251 if image.getpixel((0, 0))[2] == 130 else 250
            colours = {colour for _, colour in image.crop((1, 1, 64, 64)).getcolors()}
            assert colours == {(top, top, top), (top, 0, 0), (0, 0, top)}
            return honest_read(image)
    """
    assert checks(renderer=renderer, oracle=oracle)["visible"].status == "pass"


def test_each_colour_becomes_the_commonest_of_its_bucket_and_then_of_its_shifted_bucket():
    # 0 and 1 share a bucket; 7 and 8 share only the shifted one; 20 is alone.
    before, after = [0, 1, 1, 7, 8, 8, 20], [1, 1, 1, 8, 8, 8, 20]
    runs = Runs.of(Picture(7, 1, b"".join(bytes([9, level, 200]) for level in before)))
    assert runs.paint(merged_palette([runs])).rgb == b"".join(bytes([9, level, 200]) for level in after)
