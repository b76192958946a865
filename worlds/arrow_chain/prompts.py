PROMPT_FAMILIES = {
    "end": (
        "Start at the orange disc. Go in a straight line in the direction of its arrow until you hit "
        "another disc, which may be some way off. If that disc holds an arrow, go on from it in the same "
        "way. Stop at the first disc that holds a letter. Which letter is it? Answer with that letter."
    ),
}


def correct_answer(family: str, decision: str) -> str:
    return decision


def candidates_for(family: str) -> tuple[str, ...]:
    return tuple("ABCDEF")
