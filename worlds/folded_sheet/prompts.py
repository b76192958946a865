PROMPT_FAMILIES = {
    "letters": (
        "This sheet of letters is folded flat along each dashed blue line, one after the other if there "
        "are two. A hole is then punched through all the layers at the red disc, and the sheet is "
        "unfolded. Which letters have been punched out? Answer with those letters in alphabetical order, "
        "separated by commas."
    ),
}


def correct_answer(family: str, decision: str) -> str:
    return decision


def candidates_for(family: str) -> tuple[str, ...]:
    return ()
