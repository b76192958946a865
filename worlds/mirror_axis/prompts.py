PROMPT_FAMILIES = {
    "axis": (
        "Six grey lines cross the cloud of dots, each with its letter at both ends. Across one of the "
        "lines the cloud is mirror-symmetric: every dot, apart perhaps from a few strays, has a twin of "
        "its own colour directly opposite and equally far from that line. Which line is it? Answer with "
        "one letter from A to F."
    ),
}


def correct_answer(family: str, decision: str) -> str:
    return decision


def candidates_for(family: str) -> tuple[str, ...]:
    return tuple("ABCDEF")
