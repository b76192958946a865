PROMPT_FAMILIES = {
    "row": (
        "The numbered strips are out of order. Imagine them pushed together side by side in the order of "
        "their numbers, with strip 1 on the left and none turned or flipped, so that their wires join up. "
        "The letters name the rows. Start in row C at the left edge of strip 1 and follow the wire to the "
        "right, going straight on where wires cross. In which row does it leave the highest-numbered "
        "strip? Answer with one letter from A to E."
    ),
}


def correct_answer(family: str, decision: str) -> str:
    return decision


def candidates_for(family: str) -> tuple[str, ...]:
    return tuple("ABCDE")
