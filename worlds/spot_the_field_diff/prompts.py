PROMPT_FAMILIES = {
    "cells": (
        "Two colour fields are cut into cells. A cell is named by its column's letter and then its row's "
        "number, such as B3. In which cells does the pattern of the left field differ from that of the "
        "right field? Answer with the names of all those cells in alphabetical order, separated by commas, "
        "or with the word none if the fields are the same."
    ),
}


def correct_answer(family: str, decision: str) -> str:
    return decision


def candidates_for(family: str) -> tuple[str, ...]:
    return ()
