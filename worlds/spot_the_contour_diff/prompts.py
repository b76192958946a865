PROMPT_FAMILIES = {
    "count": (
        "Each outline in the left panel has a partner of the same colour at about the same place in the "
        "right panel. A small shift in position is not a difference. In how many pairs do the two outlines "
        "differ in shape? Answer with a whole number."
    ),
}


def correct_answer(family: str, decision: str) -> str:
    return decision


def candidates_for(family: str) -> tuple[str, ...]:
    return ()
