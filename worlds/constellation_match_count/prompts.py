PROMPT_FAMILIES = {
    "count": (
        "The small panel shows a reference constellation. The large panel holds separate groups of stars. A "
        "group is a copy if all its stars are arranged exactly as in the reference; it may be turned by up "
        "to 20 degrees either way, but not mirrored or resized. A group with even one star out of place is "
        "not a copy. How many copies are in the large panel? Answer with a whole number."
    ),
}


def correct_answer(family: str, decision: str) -> str:
    return decision


def candidates_for(family: str) -> tuple[str, ...]:
    return ()
