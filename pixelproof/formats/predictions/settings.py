"""What a user can say about how a file of predictions is read."""

from pixelproof.params import Params, option


class PredictionReading(Params):
    section = "Reading the file"

    id_column: str = option("", "The column of ids, if it has none of the usual names.")
    answer_column: tuple[str, ...] = option(
        (), "The column of replies. If you give several, each is imported as a model with the column's name."
    )
    verdict_column: str = option(
        "",
        "A column, or an Inspect scorer, that says whether each reply is right. It replaces our own scoring.",
    )
    columns: str = option(
        "",
        "How the columns of probabilities are named, such as prob_{option}. A position is {letter}, {index} from 0 "
        "or {number} from 1.",
        label="Columns of probabilities",
        metavar="PATTERN",
    )
    scale: str = option(
        "",
        "What the numbers are, if not probabilities that add up to 1.",
        choices={"logits": "Logits: take their softmax", "shares": "Shares: divide each by their sum"},
    )
    epoch: int = option(1, "Which epoch of an Inspect log to take.", low=1)
    filter: str = option("", "Which filter to take from an lmms-eval log that has several.")
    encoding: str = option("", "The text's encoding, such as cp1251, if it is not Unicode.")
