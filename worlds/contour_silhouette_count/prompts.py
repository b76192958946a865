PROMPT_FAMILIES = {
    "count": (
        "The small panel shows a reference silhouette. How many silhouettes in the large panel are exact "
        "copies of it, with the same outline, at the same size and the same way up? Do not count the "
        "reference itself. Answer with a whole number."
    ),
}


def correct_answer(family: str, decision: str) -> str:
    return decision


def candidates_for(family: str) -> tuple[str, ...]:
    return ()
