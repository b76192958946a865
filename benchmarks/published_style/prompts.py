PROMPT_FAMILIES = {"more": "Are there more blue discs or more orange discs? Answer blue or orange."}


def correct_answer(family: str, decision: str) -> str:
    return decision


def candidates_for(family: str) -> tuple[str, ...]:
    return ("blue", "orange")
