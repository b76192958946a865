PROMPT_FAMILIES = {
    "order": (
        "Two cords of the same colour are tangled together, and lettered blue beads are threaded on both. "
        "Follow the cord that starts at the green disc marked S to its other end. At a crossing every cord "
        "carries straight on, whether it passes over or under. Which beads are on that cord, in the order "
        "that you reach them? Leave out S. Answer with letters separated by commas, in the form X, Y, Z."
    ),
}


def correct_answer(family: str, decision: str) -> str:
    return decision


def candidates_for(family: str) -> tuple[str, ...]:
    return ()
