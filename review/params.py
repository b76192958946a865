"""The jobs that studies and audits queue for themselves."""

from pixelproof.params import DatasetName, Params


class DrawFresh(Params):
    kind = "review.draw"

    study: int
    version: int
    seed: int


class PlanRound(Params):
    kind = "review.round"

    study: int
    marks: tuple[int, ...]  # the state of the study when it was queued


class RenewShortlist(Params):
    kind = "review.shortlist"

    study: int


class AuditLabels(Params):
    kind = "review.audit"

    dataset: DatasetName

    def __str__(self) -> str:
        return f"Audit the labels of {self.dataset}"
