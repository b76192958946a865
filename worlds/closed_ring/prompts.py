PROMPT_FAMILIES = {
    "letter": (
        "Every blue ring has a gap in it, except for one that is completely closed. Which letter is inside "
        "the closed ring? Answer with one letter from A to H."
    ),
}


def correct_answer(family: str, decision: str) -> str:
    return decision


def candidates_for(family: str) -> tuple[str, ...]:
    return tuple("ABCDEFGH")
