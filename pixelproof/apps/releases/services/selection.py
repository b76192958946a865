"""The released way to ask what enters a release. It holds no rule: new code asks the catalogue's `Labels`."""

from dataclasses import dataclass

from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.catalog.services.labels import Labels, Purpose


@dataclass(frozen=True)
class Decision:
    answer: str
    exclusion: str = ""
    correction: str = ""


class Selection:
    def __init__(self, dataset: Dataset) -> None:
        self.standings = labels = Labels(dataset)
        self.terms = labels.terms
        self.reviewed = {pk for pk, tally in labels.tallies.items() if tally.complete}
        self.flagged = {pk for pk, tally in labels.tallies.items() if tally.flags}

    def decide(self, instance: Instance) -> Decision:
        label, exclusion = self.standings.final(instance), self.standings.exclusion(instance, Purpose.RELEASE)
        return Decision(label.answer, exclusion, "" if exclusion else label.correction)
