PROMPT_FAMILIES = {
    "order": (
        "The map is divided by white borders into coloured zones, each named by the letter in it. Black "
        "curves run across the map; at a crossing each carries straight on. Follow the curve that starts "
        "at the green disc marked S until it leaves the map. Which zones does it pass through, in order? "
        "Name the zone where it enters the map, then a zone each time that it crosses a border, so a "
        "letter may come up again. Answer with letters separated by commas, in the form X, Y, X."
    ),
}


def correct_answer(family: str, decision: str) -> str:
    return decision


def candidates_for(family: str) -> tuple[str, ...]:
    return ()
