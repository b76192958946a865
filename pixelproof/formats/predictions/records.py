from dataclasses import dataclass

from pixelproof.vlm.replies import Reply


@dataclass(frozen=True, slots=True)
class Prediction:
    where: str  # such as "row 7", for messages
    id: str
    reply: Reply | None  # None where the other tool got none
    error: str = ""
    target: str = ""  # the right answer according to the file
    options: tuple[str, ...] = ()  # in the order in which the model saw them


@dataclass(frozen=True)
class Predictions:
    format: str
    rows: list[Prediction]
    problems: tuple[str, ...] = ()
    by_position: bool = False  # an id is a position in the dataset, from 0
    model: str = ""  # where the file names it
    other_epochs: tuple[int, ...] = ()  # those that were left out
