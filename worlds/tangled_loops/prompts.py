PROMPT_FAMILIES = {
    "count": (
        "The image shows a tangle of cords of one colour. Every cord is a closed loop with no ends. Cords "
        "pass over and under each other and themselves; at a crossing each carries straight on, and they "
        "never join or branch. How many separate cords are there? Answer with a whole number."
    ),
}


def correct_answer(family: str, decision: str) -> str:
    return decision


def candidates_for(family: str) -> tuple[str, ...]:
    return ()
