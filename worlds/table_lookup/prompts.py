PROMPT_FAMILIES = {
    "city": "According to the table, which city sold exactly {number} crates of {fruit}?",
}


def correct_answer(family: str, decision: str) -> str:
    return decision


def candidates_for(family: str) -> tuple[str, ...]:
    return ("{cities}",)
