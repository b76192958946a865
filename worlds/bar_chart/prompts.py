PROMPT_FAMILIES = {
    "value": (
        "What value does the chart show for {city} in {year}? Every bar ends on a grid line or halfway "
        "between two. Answer with a whole number."
    ),
    "higher": "How many cities have a higher value than {city} in {year}? Answer with a whole number.",
}


def correct_answer(family: str, decision: str) -> str:
    value, higher = decision.split("|")
    return value if family == "value" else higher


def candidates_for(family: str) -> tuple[str, ...]:
    return ()
