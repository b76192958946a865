PROMPT_FAMILIES = {
    "count": (
        "Dots are joined by lines, and no two lines cross. Two dots are in the same group if you can get "
        "from one to the other along lines, by way of any other dots. How many separate groups are there? "
        "Answer with a whole number."
    ),
}


def correct_answer(family: str, decision: str) -> str:
    return decision


def candidates_for(family: str) -> tuple[str, ...]:
    return ()
