"""One decision, asked both ways round, so that a habit of saying yes earns nothing."""

PROMPT_FAMILIES = {
    "touch": "Do the two filled circles touch or overlap? Answer yes or no.",
    "apart": "Are the two filled circles fully apart, with a gap between them? Answer yes or no.",
}
_YES_WHEN = {"touch": "touching", "apart": "apart"}


def correct_answer(family: str, decision: str) -> str:
    return "yes" if decision == _YES_WHEN[family] else "no"


def candidates_for(family: str) -> tuple[str, ...]:
    return ("yes", "no")
