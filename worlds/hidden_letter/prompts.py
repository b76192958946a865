PROMPT_FAMILIES = {
    "letter": (
        "The dots cover the picture except for one empty area, which has the shape of an upright capital "
        "letter. Which letter is it? Answer A, E, G, H, K, S, U or Z."
    ),
}


def correct_answer(family: str, decision: str) -> str:
    return decision


def candidates_for(family: str) -> tuple[str, ...]:
    return tuple("AEGHKSUZ")
