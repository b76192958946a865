"""A teaching example. The question is sound; the labels are not (see renderer.py)."""

PROMPT_FAMILIES = {
    "slope": (
        "Look at the blue line from left to right. Is it rising, falling, level or vertical? "
        "Answer with one of those four words."
    ),
}


def correct_answer(family: str, decision: str) -> str:
    return decision


def candidates_for(family: str) -> tuple[str, ...]:
    return ("rising", "falling", "level", "vertical")
