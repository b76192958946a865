PROMPT_FAMILIES = {
    "order": (
        "Each lettered token starts at the top of a vertical lane. Take the blue arrows one at a time, "
        "from top to bottom. An arrow swaps the two tokens that are then in the lanes at its two tips, and "
        "leaves alone any lane that it only passes over. After the last swap, in what order are the tokens "
        "from left to right? Answer with all the letters, separated by commas."
    ),
}


def correct_answer(family: str, decision: str) -> str:
    return decision


def candidates_for(family: str) -> tuple[str, ...]:
    return ()
