PROMPT_FAMILIES = {
    "count": (
        "Borders divide the shaded island into regions. Solid and dotted borders count alike: neither can "
        "be crossed. Where a border stops and leaves a wide gap, the land on both sides of the gap is one "
        "region. How many regions does the island have? Do not count the white outside. Answer with a whole "
        "number."
    ),
}


def correct_answer(family: str, decision: str) -> str:
    return decision


def candidates_for(family: str) -> tuple[str, ...]:
    return ()
