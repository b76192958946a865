"""What is asked, and how a decision becomes an answer."""

PROMPT_FAMILIES = {
    "nearer": "Which dot is nearer to the black dot, the blue one or the orange one? Answer blue or orange.",
}


def correct_answer(family: str, decision: str) -> str:
    return decision


def candidates_for(family: str) -> tuple[str, ...]:
    """The options; none for an open answer such as a count."""
    return ("blue", "orange")
