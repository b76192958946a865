PROMPT_FAMILIES = {
    "count": (
        "The image shows blue and orange triangles and squares, turned in any direction. "
        "How many blue triangles are there? Answer with a whole number."
    ),
}


def correct_answer(family: str, decision: str) -> str:
    return decision


def candidates_for(family: str) -> tuple[str, ...]:
    return ()
