PROMPT_FAMILIES = {
    "count": (
        "The small panel shows a reference pen stroke. How many strokes in the large panel are exact copies "
        "of it, following the same path from end to end, at the same size and the same way up? Do not count "
        "the reference itself. Answer with a whole number."
    ),
}


def correct_answer(family: str, decision: str) -> str:
    return decision


def candidates_for(family: str) -> tuple[str, ...]:
    return ()
