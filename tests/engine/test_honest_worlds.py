import json

from pixelproof.engine.generate import generate
from pixelproof.engine.source import WorldSource
from pixelproof.engine.verify import verify
from tests.support import tiny

# Every quirk of the published worlds at once.
QUIRKS = {
    "renderer": """
        import dataclasses, numpy as np

        @dataclasses.dataclass
        class Note:
            text: "str"

        def sample_scene(seed):
            assert 0 <= seed < 2**31
            print("sampling", seed)
            rng = np.random.default_rng(seed)
            while (depth := rng.uniform(-1, 1)) == 0:
                pass
            return {"depth": depth, "tie": seed % 12 == 0, "size": (64, 64), **honest_sample(seed)}

        def render(scene): return honest_render(scene).convert("P")
        def is_quarantined(scene): return np.bool_(scene["tie"])
        def margin(scene): return np.float32(abs(scene["depth"]))
        def latent_symmetries(scene): yield "behind", {**scene, "depth": -scene["depth"]}

        def analytic_gold(scene):
            if scene["tie"]:
                raise ValueError("too close to call")
            return honest_gold(scene) + "|front"

        if __name__ == "__main__":
            raise SystemExit("run as a script")
    """,
    "oracle": """
        def decision_from_image(image):
            if {colour for _, colour in image.getcolors()} != {(255, 255, 255), (255, 0, 0), (0, 0, 255)}:
                return "ABSTAIN"
            return honest_read(image) + "|front"
    """,
    "prompts": """
        PROMPT_FAMILIES = {"is_left": "Is red on the left?", "is_right": "Is red on the right?"}
        def correct_answer(family, decision): return "yes" if family[3:] == decision.split("|")[0] else "no"
        def candidates_for(family): return ["yes", "no"]
    """,
    "toml": "[world]\nversion = '0.4'",
}


def test_an_honest_world_passes_all_eleven_checks_in_order(checks, sandboxed):
    assert [(name, check.status) for name, check in checks().items()] == [
        ("contract", "pass"),
        ("deterministic", "pass"),
        ("agreement", "pass"),
        ("independence", "pass"),
        ("quarantine", "pass"),
        ("balance", "pass"),
        ("variety", "pass"),
        ("symmetry", "not_applicable"),
        ("visible", "pass"),
        ("blank", "pass"),
        ("shortcut", "pass"),
    ]


def test_a_world_in_the_published_layout_runs_unchanged_and_its_scripts_do_not(tmp_path, sandboxed):
    tiny.write(tmp_path / "world", **QUIRKS)
    (tmp_path / "candidate.json").write_text(json.dumps({"candidate_id": "red-side", "title": "Red side"}))
    for script in ("generate.py", "verify.py", "world/__init__.py"):
        (tmp_path / script).write_text("raise SystemExit('never run')")
    source = WorldSource.from_folder(tmp_path)

    verification = verify(source, seed=1)

    assert (source.id, source.settings.title) == ("red-side", "Red side")
    assert {check.status for check in verification.checks} == {"pass"}
    assert verification.provenance.digest == source.digest
    assert verification.provenance.isolation.startswith("landlock-")
    assert {"python", "numpy", "pillow"} <= verification.provenance.versions.keys()
    (scene,) = generate(source, first_seed=12, count=1)
    assert (scene.seed, scene.decision) == (13, "right|front")
    assert [(question.family, question.answer) for question in scene.questions] == [
        ("is_left", "no"),
        ("is_right", "yes"),
    ]


def test_every_library_that_worlds_may_use_loads_inside_the_sandbox():
    renderer = """
        import cv2, decimal, hashlib, numpy, statistics
        from PIL import ImageFilter, ImageFont
        from pixelproof.kit.draw.canvas import Canvas

        def render(scene):
            from scipy.interpolate import CubicSpline
            assert CubicSpline([0, 1, 2], [0, 1, 2])(1) == 1 and numpy.linalg.det(numpy.eye(200)) == 1
            Canvas(600, 600).text((50, 50), "A")
            cv2.GaussianBlur(numpy.zeros((600, 600)), (9, 9), 0), ImageFont.load_default(12)
            return honest_render(scene)
    """
    (scene,) = generate(tiny.world(renderer=renderer), first_seed=0, count=1, trust=True)
    assert getattr(scene, "decision", scene) == "left"
