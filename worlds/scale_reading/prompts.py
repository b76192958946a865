PROMPT_FAMILIES = {
    "value": (
        "Each scale has a pointer, and one of the pointers is orange. A scale may run in either direction "
        "and its steps may change size at each printed number, but between two neighbouring numbers the "
        "ticks mark equal steps. What value does the orange pointer show? Answer with a whole number."
    ),
}


def correct_answer(family: str, decision: str) -> str:
    return decision


def candidates_for(family: str) -> tuple[str, ...]:
    return ()
