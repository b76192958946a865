PROMPT_FAMILIES = {
    "acute": (
        "Two blue lines meet at the orange dot. Is the smaller angle between them acute, "
        "that is, less than 90 degrees? Answer yes or no."
    ),
}


def correct_answer(family: str, decision: str) -> str:
    return decision


def candidates_for(family: str) -> tuple[str, ...]:
    return ("yes", "no")
