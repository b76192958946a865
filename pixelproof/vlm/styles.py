"""The prompts that ask an image-edit model for a photographic look: one for each ActiveVision task.

The question stays as it is, so each keeps the colours and the kinds of thing that its question names.
"""

import re
from collections.abc import Mapping

from pixelproof.errors import InputError

_PROMPT = re.compile(r"[^\x00\ud800-\udfff]{1,32000}")
_KEEP = (
    "Keep the framing and the proportions, and look straight on, with even light and no perspective. "
    "Keep all positions, sizes, colours and counts exactly: add nothing, remove nothing, move nothing. "
    "Keep all labels legible, unchanged and in their places, and add no text. "
    "Do not solve the puzzle or highlight any part of it."
)
_CROSSINGS = (
    "Each cord follows its drawn path exactly, and at each crossing the same cord lies on top. "
    "Cords never merge, branch, fray or knot, and cords that only pass close by must not touch."
)
_PANELS = (
    "Treat both panels in exactly the same way. Where they match they must still match, and every small "
    "difference must survive: never copy one panel onto the other."
)
_STYLES = {
    "arrow_chain": (
        "round enamel tokens on a pale table, each with its arrow or letter inlaid",
        "Every arrow keeps its direction to the degree, and every disc its centre and radius. "
        "The starting disc keeps its own colour. Draw no trail between discs.",
    ),
    "attribute_group_counting": (
        "flat pieces of coloured felt on white card",
        "Each piece keeps its exact outline, colour and way up. Identical pieces stay identical, and pieces "
        "that differ by one small lobe still differ. No piece touches another.",
    ),
    "bounded_faces_counting": (
        "strands of dyed thread lying on white paper",
        "Every crossing stays closed and every gap stays open, with loose ends where they are. "
        "Each enclosed patch, however small, stays white and visible. Cast no shadow that looks like a strand.",
    ),
    "color_zone_sequence": (
        "a map of coloured ceramic tiles with white grout, crossed by thin black cords",
        "Each zone keeps its border, colour and letter. Each cord crosses the same borders at the same "
        "points and runs straight on through other cords. The green disc marked S stays on its cord.",
    ),
    "constellation_match_count": (
        "a clear night sky through a telescope, with the reference in its own small frame",
        "Each dot becomes one sharp star of equal brightness at exactly the same point. "
        "Add no faint stars, flares, clouds or joining lines, and do not tidy groups that nearly match.",
    ),
    "contour_silhouette_count": (
        "flat shapes cut from painted wood on white board, with the reference in its own small frame",
        "Each silhouette keeps its exact outline, size and way up. Exact copies of the reference stay exact, "
        "and near copies keep each small difference. Use one finish for all.",
    ),
    "counting_connected_components": (
        "round pins in a white board, joined by taut thread",
        "Each dot is one pin and each line one thread between the same two pins. Threads never cross, "
        "and none may bridge two separate groups, however close they lie.",
    ),
    "counting_regions": (
        "a sandy island seen from the air on a white ground, divided by stone walls and rows of posts",
        "Solid borders become unbroken walls, and dotted borders become rows of closely set posts. "
        "Each wide gap stays open and each junction closed. Add no tracks, streams or plants.",
    ),
    "line_intersections": (
        "braided cords lying on a white table, with lettered tags",
        f"{_CROSSINGS} The cord that starts at S keeps its own colour, and each tag stays at its cord's end.",
    ),
    "maze": (
        "a wooden tabletop maze with thin dark walls on a pale floor",
        "Every wall keeps its exact place and length: close no passage and open no new one. The outer wall "
        "has the same openings, each beside its letter. Keep the walls low, so that none hides a passage.",
    ),
    "spot_the_contour_diff": (
        "closed loops of coloured wire on two white trays",
        f"Each loop keeps every bend of its outline, and its colour. {_PANELS}",
    ),
    "spot_the_field_diff": (
        "two panels of glazed, marbled tiles",
        f"Each patch of colour keeps its edge, and the grid keeps its lines, letters and numbers. {_PANELS}",
    ),
    "spot_the_signal_diff": (
        "two ink traces from a chart recorder, cut into lettered paper cards",
        f"Each trace keeps every peak and trough at its height and place. Add no noise or grid. {_PANELS}",
    ),
    "spot_the_stroke_diff": (
        "strokes of coloured ink on two sheets of smooth paper",
        f"Each stroke keeps its path, loops and ends, with an even width and no splashes. {_PANELS}",
    ),
    "stroke_gesture_count": (
        "fountain-pen strokes on smooth paper, with the reference on its own small card",
        "Each stroke keeps its path from end to end, with an even width. Exact copies of the reference stay "
        "exact, and near copies keep each small difference. Add no blots or flourishes.",
    ),
    "tangled_loops": (
        "closed loops of one kind of rope lying on a white table",
        f"{_CROSSINGS} No rope has an end or a splice, and all have the same colour, twist and thickness.",
    ),
    "traverse_ordering": (
        "two cords of one kind on a white table, threaded with lettered glass beads",
        f"{_CROSSINGS} Nothing tells the two cords apart. Each bead stays on its own cord, letter upright.",
    ),
}
PROMPTS = {
    task: f"Turn this drawing into a photograph of {look}. {rules} {_KEEP}"
    for task, (look, rules) in _STYLES.items()
}


def check_prompts(prompts: Mapping[str, object]) -> None:
    for task, prompt in prompts.items():
        if not (isinstance(prompt, str) and prompt.strip() and _PROMPT.fullmatch(prompt)):
            raise InputError(f"The prompt for {task!r} must be text of 1 to 32,000 characters.")
