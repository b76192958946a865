PROMPT_FAMILIES = {
    "clockwise": (
        "The orange gear turns as its arrow shows and drives all the others. Two gears whose teeth mesh "
        "turn in opposite directions. Two gears joined by a black belt turn in the same direction if the "
        "belt's two sides are parallel, and in opposite directions if they cross. Which lettered gears "
        "turn clockwise? Answer with their letters in alphabetical order, separated by commas, or with "
        "none."
    ),
}


def correct_answer(family: str, decision: str) -> str:
    return decision


def candidates_for(family: str) -> tuple[str, ...]:
    return ()
