PROMPT_FAMILIES = {
    "order": (
        "Each orange cord has its letter at both ends. Follow the light blue cord from the green disc "
        "marked S to its other end. At a crossing every cord carries straight on, and passing over or "
        "under both count as crossing. Which orange cords does the light blue cord cross, in order? Give "
        "one letter for every crossing, so a letter may repeat, even twice in a row; ignore places where "
        "the light blue cord crosses itself. Answer with letters separated by commas, in the form X, Y, X."
    ),
}


def correct_answer(family: str, decision: str) -> str:
    return decision


def candidates_for(family: str) -> tuple[str, ...]:
    return ()
