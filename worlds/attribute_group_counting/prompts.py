PROMPT_FAMILIES = {
    "count": (
        "Two shapes are twins if they have the same colour and exactly the same outline, at the same size "
        "and the same way up. A shape may have more than one twin. How many shapes have no twin? Answer "
        "with a whole number."
    ),
}


def correct_answer(family: str, decision: str) -> str:
    return decision


def candidates_for(family: str) -> tuple[str, ...]:
    return ()
