PROMPT_FAMILIES = {
    "angle": (
        "Two of the striped discs are blue. If a stripe of one blue disc and a stripe of the other were "
        "extended, what would the smaller angle between them be, in degrees? Parallel stripes count as 0. "
        "Answer 0, 30, 60 or 90."
    ),
}


def correct_answer(family: str, decision: str) -> str:
    return decision


def candidates_for(family: str) -> tuple[str, ...]:
    return ("0", "30", "60", "90")
