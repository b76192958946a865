PROMPT_FAMILIES = {
    "count": (
        "The image shows strands that cross each other and themselves. A sealed area is a white patch, "
        "large or small, that is surrounded by strands all the way round, so that you could not get from "
        "it to the edge of the image without crossing one. Patches that are connected through a gap are "
        "one area, and a loose end that pokes into an area does not divide it. The outside does not count. "
        "How many sealed areas are there? Answer with a whole number."
    ),
}


def correct_answer(family: str, decision: str) -> str:
    return decision


def candidates_for(family: str) -> tuple[str, ...]:
    return ()
