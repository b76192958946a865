import pytest

from pixelproof.engine.checks.visible import Runs, _by_buckets, _counted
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
    colours, counts = _counted([runs])
    assert runs.paint((colours, colours[_by_buckets(colours, counts)])).rgb == b"".join(
        bytes([9, level, 200]) for level in after
    )


NOISE = """
    import numpy as np
    def sample_scene(seed): return {{"seed": seed, **honest_sample(seed)}}
    def render(scene):
        rng, (x, y) = np.random.default_rng(scene["seed"]), scene["blue"]
        rgb = np.broadcast_to({noise}, (64, 64, 3)).astype(np.uint8)
        x = x // 3 + 32 * (honest_gold(scene) == "right")
        {mark}
        return Image.fromarray(rgb)
"""
HALVES = """
    import numpy as np
    def decision_from_image(image):
        rgb = np.asarray(image).astype(int)
        found = {found}
        left, right = found[:, :32].sum(), found[:, 32:].sum()
        return "abstain" if left == right else "left" if left > right else "right"
"""
GREY, COLOURED = "rng.integers(0, 256, (64, 64, 1))", "rng.integers(0, 256, (64, 64, 3))"
COARSE = "rng.integers(0, 256, (16, 16, 1)).repeat(4, 0).repeat(4, 1)"


def in_halves(checks, noise, mark, found):
    result = checks(renderer=NOISE.format(noise=noise, mark=mark), oracle=HALVES.format(found=found))
    assert result["agreement"].status == "pass"
    return result["visible"]


@pytest.mark.parametrize(
    ("noise", "bit"),
    [(GREY, 4), (GREY, 8), (COLOURED, 8), (COARSE, 8), ("rng.normal(128, 20, (64, 64, 1))", 4), ("250", 4)],
)
def test_a_patch_in_a_higher_bit_fails_and_the_message_says_what_to_mend(checks, noise, bit):
    mark = f"rgb &= 255 - {bit}; rgb[y : y + 8, x : x + 8] |= {bit}"
    visible = in_halves(checks, noise, mark, f"rgb[..., 2] & {bit}")
    assert visible.status == "fail"
    assert "no eye can see" in visible.detail
    assert "renderer.py" in visible.detail


@pytest.mark.parametrize(
    ("noise", "mark", "found"),
    [
        (COLOURED + " | 1", "rgb[y, x : x + 12] = 254, 0, 0", "(rgb == (254, 0, 0)).all(axis=2)"),
        (GREY + " // 2 + 20", "rgb[y, x : x + 12] = 0", "rgb == 0"),
        (GREY + " // 2", "rgb[y : y + 12, x : x + 12] += 100", "rgb > 160"),
        (GREY + " // 128 * 255", "rgb[y, x : x + 12] = 128", "rgb % 255"),
        ("255", "rgb[y : y + 12, x : x + 12] = 240", "rgb == 240"),
    ],
    ids=["a thin line on coloured noise", "on grey noise", "a bright patch", "random dots", "a pale patch"],
)
def test_what_an_eye_can_see_passes_even_in_noise(checks, noise, mark, found):
    assert in_halves(checks, noise, mark, found).status == "pass"
