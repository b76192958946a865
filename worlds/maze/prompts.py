PROMPT_FAMILIES = {
    "pair": (
        "Each opening in the outer wall of the maze has a letter beside it. Exactly two of the openings are "
        "joined by a route that stays inside the maze and crosses no wall. Which two? Answer with the two "
        "letters in alphabetical order, separated by a comma."
    ),
}


def correct_answer(family: str, decision: str) -> str:
    return decision


def candidates_for(family: str) -> tuple[str, ...]:
    return ()
