PROMPT_FAMILIES = {
    "segments": (
        "Two signals are each cut into lettered segments. Compare every segment of Signal 1 with the "
        "segment of Signal 2 that has the same letter. In which segments do the two curves differ? Answer "
        "with the letters of all those segments in alphabetical order, separated by commas, or with the "
        "word none if the signals are the same."
    ),
}


def correct_answer(family: str, decision: str) -> str:
    return decision


def candidates_for(family: str) -> tuple[str, ...]:
    return ()
