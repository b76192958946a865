PROMPT_FAMILIES = {
    "count": (
        "The blue bracket spans one octave of this keyboard: seven white keys. How many black keys are "
        "drawn in that octave? Answer 4, 5 or 6."
    ),
}


def correct_answer(family: str, decision: str) -> str:
    return decision


def candidates_for(family: str) -> tuple[str, ...]:
    return ("4", "5", "6")
