"""What a user can say about how a file of predictions is read."""

from pixelproof.params import Params, option


class PredictionReading(Params):
    section = "Reading the file"

    id_column: str = option("", "Only where the usual names do not fit.")
    answer_column: tuple[str, ...] = option(
        (), "The column of the model's replies. Name several, and each is a model that is named after it."
    )
    verdict_column: str = option(
        "", "A column, or an Inspect scorer, whose right or wrong counts in place of ours."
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
        "What the numbers are, where they are no probabilities that add up.",
        choices={"logits": "Logits: take their softmax", "shares": "Shares: divide each by their sum"},
    )
    epoch: int = option(1, "Which epoch of an Inspect log to take.", low=1)
    filter: str = option("", "Which filter's rows to take, of a log that has a row for each.")
    encoding: str = option("", "The text's encoding, such as cp1251, if it is not Unicode.")
