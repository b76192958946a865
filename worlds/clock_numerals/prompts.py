PROMPT_FAMILIES = {
    "numerals": (
        "Each blue hand of this clock points at a numeral. Going by the numerals as they are printed, "
        "which one does the short hand point at, and which one the long hand? Answer with the two numbers, "
        "the short hand's first, separated by a comma."
    ),
}


def correct_answer(family: str, decision: str) -> str:
    return decision


def candidates_for(family: str) -> tuple[str, ...]:
    return ()
