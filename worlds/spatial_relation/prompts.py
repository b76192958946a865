PROMPT_FAMILIES = {
    "where": "Where is the {subject} in relation to the {anchor}?",
    "left": "Is the {subject} further left than the {anchor}? Answer yes or no.",
    "higher": "Is the {subject} higher up than the {anchor}? Answer yes or no.",
}
PLACES = tuple(f"{level} and to the {side}" for level in ("above", "below") for side in ("left", "right"))


def correct_answer(family: str, decision: str) -> str:
    if family == "where":
        return decision
    return "yes" if {"left": "left", "higher": "above"}[family] in decision else "no"


def candidates_for(family: str) -> tuple[str, ...]:
    return PLACES if family == "where" else ("yes", "no")
