import ast
import inspect
import sys
from collections import Counter
from pathlib import Path

import pytest

from pixelproof.engine.library import builtin_worlds, teaching_worlds
from pixelproof.engine.verify import verify

LIBRARY = builtin_worlds()
PROFILES = {
    "correspondence",
    "declared_transform",
    "global_structure",
    "measurement",
    "prior_conflict",
    "search",
    "state_tracking",
    "topology",
    "tracing",
}
ACTIVEVISION_TASKS = [
    "arrow_chain",
    "attribute_group_counting",
    "bounded_faces_counting",
    "color_zone_sequence",
    "constellation_match_count",
    "contour_silhouette_count",
    "counting_connected_components",
    "counting_regions",
    "line_intersections",
    "maze",
    "spot_the_contour_diff",
    "spot_the_field_diff",
    "spot_the_signal_diff",
    "spot_the_stroke_diff",
    "stroke_gesture_count",
    "tangled_loops",
    "traverse_ordering",
]
PACKAGES = {*sys.stdlib_module_names, "PIL", "cv2", "numpy", "scipy"}
# An inverse program that could draw could answer by drawing scenes until one matches.
KIT_FOR = {
    "renderer.py": ("pixelproof.kit.draw.", "pixelproof.kit.palette.", "pixelproof.kit.font."),
    "oracle.py": ("pixelproof.kit.see.", "pixelproof.kit.palette.", "pixelproof.kit.font."),
    "prompts.py": (),
    "proof.py": ("renderer", "pixelproof.kit.proof.", "pixelproof.kit.draw.", "pixelproof.kit.font."),
}

each_world = pytest.mark.parametrize("world", LIBRARY, ids=lambda world: world.id)


def imports(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{'.' * node.level}{node.module}.{alias.name}." for alias in node.names)


def test_the_library_has_thirty_four_worlds_and_no_teaching_example():
    assert len(LIBRARY) >= 34
    assert "line_slope" in {world.id for world in teaching_worlds()} - {world.id for world in LIBRARY}


def test_every_activevision_task_has_a_world_with_five_levels():
    tasks = {world.id: world.settings for world in LIBRARY if world.settings.activevision_task}
    assert sorted(tasks) == ACTIVEVISION_TASKS
    for task, settings in tasks.items():
        assert settings.activevision_task == task
        assert (settings.difficulties, settings.default_difficulty) == ((1, 2, 3, 4, 5), 4), task


def test_every_profile_has_two_worlds():
    counts = Counter(world.settings.profile for world in LIBRARY)
    assert set(counts) == PROFILES
    assert min(counts.values()) >= 2, counts


@each_world
def test_a_world_has_a_test_of_its_own(world):
    assert Path(__file__).with_name(f"test_{world.id}.py").exists()


@each_world
def test_a_world_imports_only_its_side_of_the_kit_and_common_libraries(world):
    for file, kit in KIT_FOR.items():
        for name in imports(world.files[file]):
            assert name.partition(".")[0] in PACKAGES or name.startswith(kit), f"{file} imports {name}"


@each_world
def test_a_world_declares_its_samplers_default_and_draws_large_images(world, load_world):
    renderer = load_world(world.id).renderer
    default = inspect.signature(renderer.sample_scene).parameters["difficulty"].default
    assert world.settings.default_difficulty == default
    assert min(renderer.render(renderer.sample_scene(0, difficulty=1)).size) >= 512


@pytest.mark.slow
@pytest.mark.parametrize("world", LIBRARY + teaching_worlds(), ids=lambda world: world.id)
def test_a_world_passes_every_check_and_explains_its_warnings(world):
    result = verify(world, seed=1)
    assert [
        f"{check.name}: {check.detail}"
        for check in result.checks
        if check.status not in ("pass", "not_applicable")
        and not (check.status == "warn" and check.explanation)
    ] == []
