"""A selection of a dataset's instances, and the work on one, as every interface asks for it."""

from pixelproof.apps.catalog.params import ids_in
from pixelproof.params import DatasetName, Interface, ParameterError, Params, option, options_of, required

UNREVIEWED, PASSED, DISPUTED, CORRECTED, LEFT_OUT, SUPERSEDED = STATES = {
    "unreviewed": "Unreviewed",
    "passed": "Passed",
    "disputed": "Disputed",
    "corrected": "Corrected",
    "left-out": "Left out",
    "superseded": "Superseded",
}
FLAGS = {
    "any": "By any reviewer",
    "answer": "Wrong answer",
    "image": "Bad image",
    "instructions": "Unclear question",
    "defect": "Defective at import",
}
MODELS_SAY = {
    "most-disagree": "Most disagree",
    "all-disagree": "All disagree",
    "some-disagree": "Some disagree",
    "all-agree": "All agree",
    "no-answer": "None answered",
}
BY_SUSPICION = "suspicion"
SORTS = {"order": "As stored", BY_SUSPICION: "By suspicion"}
RULINGS = {
    "valid": "The labels are right",
    "corrected": "Relabel them",
    "invalid": "Leave them out",
    "withdrawn": "Withdraw their rulings",
}


class Selection(Params):
    """An instance is selected if it passes every filter that is given."""

    dataset: DatasetName = required("The dataset's name.", argument=True)
    state: str = option(
        "", "How far it is checked. Superseded ones show only when asked for.", choices=STATES
    )
    label: str = option("", "Its final answer.", metavar="ANSWER")
    task: str = option("", "Its task or world.", metavar="NAME")
    flag: str = option("", "What a reviewer flagged, or a defect that the import found.", choices=FLAGS)
    models: str = option("", "How the models' answers compare with its label.", choices=MODELS_SAY)
    models_answer: str = option("", "The answer that more models give than any other.", metavar="ANSWER")
    column: str = option("", "An imported column, which must hold --value.", metavar="NAME")
    value: str = option("", "The whole text of that column.")
    words: str = option("", "Words that its question or its id must hold, in any order.")
    ids: tuple[str, ...] | None = option(
        None,
        "Only among these instances.",
        command_help="The file holds a list, or a table with an id column.",
        from_file=ids_in,
        is_table=True,
    )

    def check(self) -> None:
        if bool(self.column) != bool(self.value):
            raise ParameterError("value", "--column and --value go together.")


FILTERS = tuple(name for name in options_of(Selection) if name not in ("dataset", "ids"))


class ListInstances(Selection):
    sort: str = option("order", "The dataset's own order, or the likeliest faults first.", choices=SORTS)
    top: int | None = option(None, "How many to list. By default all.", low=1)


class RuleOnMany(Selection):
    ruling: str = required(
        "Each is ruled on as it stands: a corrected label that is right stays corrected.",
        argument=True,
        choices=RULINGS,
    )
    answer: str = option("", "The right answer to all of them, with corrected.", label="New label")
    reason: str = option("", "Public: the errata and releases show it.")
    note: str = option("", "Private: no export or release holds it.")
    category: str = option(
        "", "The kind of fault, such as wrong_key or bad_image.", only=Interface.COMMAND | Interface.API
    )
    dry_run: bool = option(
        False, "Say what would change, and change nothing.", only=Interface.COMMAND | Interface.API
    )
