import pytest

MARKED = "def sample_scene(seed): return {'seed': seed, **honest_sample(seed)}\n"


@pytest.mark.parametrize(("rule", "status"), [("% 4 == 0", "pass"), ("% 4 == 0 or seed == 101", "fail")])
def test_at_most_a_quarter_may_be_quarantined(checks, rule, status):
    renderer = MARKED + f"def is_quarantined(scene): seed = scene['seed']; return seed {rule}"
    assert checks(renderer=renderer)["quarantine"].status == status


def test_quarantining_everything_passes_no_check_on_answers(checks):
    result = checks(renderer="def is_quarantined(scene): return True")
    assert result["quarantine"].status == "fail"
    assert {result[name].status for name in ("agreement", "balance", "visible", "shortcut")} == {"not_run"}


@pytest.mark.parametrize(("one_in", "status"), [(2, "pass"), (4, "warn"), (8, "fail")])
def test_a_dominant_answer_warns_and_then_fails(checks, one_in, status):
    renderer = f"def sample_scene(seed): return honest_sample(2 * seed + (seed % {one_in} == 0))"
    assert checks(renderer=renderer)["balance"].status == status


def test_every_family_must_be_balanced(checks):
    prompts = """
        PROMPT_FAMILIES["constant"] = "Which way is left?"
        def correct_answer(family, decision): return decision if family == "side" else "left"
    """
    balance = checks(prompts=prompts)["balance"]
    assert balance.status == "fail"
    assert "'constant'" in balance.detail


def test_a_few_images_over_and_over_fail(checks):
    variety = checks(renderer="def sample_scene(seed): return honest_sample(seed % 10)")["variety"]
    assert (variety.status, variety.detail[:8]) == ("fail", "10 of 96")


def test_one_image_with_two_answers_fails(checks):
    renderer = MARKED + "def render(scene): return honest_render(honest_sample(scene['seed'] // 2))"
    variety = checks(renderer=renderer)["variety"]
    assert "The same pixels carry two answers" in variety.detail
    assert variety.failures[0].png


@pytest.mark.parametrize("place", ["rng.randrange", "rng.uniform"])
def test_a_few_figures_moved_about_warn_and_no_feature_is_blamed(checks, place):
    renderer = f"""
        from pixelproof.kit.draw.canvas import Canvas
        def sample_scene(seed):
            rng = random.Random(seed)
            return {{"kind": seed % 6, "at": [{place}(25, 95), {place}(25, 95)]}}
        def render(scene):
            canvas = Canvas(120, 120)
            canvas.disc(scene["at"], 8 + 2 * scene["kind"], (0, 0, 0))
            return canvas.image()
        def analytic_gold(scene): return ("left", "right")[scene["kind"] % 2]
    """
    found = checks(renderer=renderer)
    assert (found["variety"].status, found["shortcut"].status) == ("warn", "pass")
    assert "only 6 figures moved about" in found["variety"].detail
