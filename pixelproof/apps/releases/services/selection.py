"""Decides which instances enter a release, and with which answer."""

from dataclasses import dataclass

from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.catalog.services.datasets import terms_of
from pixelproof.apps.catalog.services.standings import Standings
from review.models import Item, Study
from review.reports.results import results


@dataclass(frozen=True)
class Decision:
    answer: str
    exclusion: str = ""
    correction: str = ""


class Selection:
    """The standings and reviews that bear on a dataset, read once."""

    def __init__(self, dataset: Dataset) -> None:
        self.standings = Standings(dataset)
        sources = list(
            Dataset.objects.filter(pk__in=dataset.instances.values("draft__dataset")).order_by("pk")
        )
        self._draft_standings = {source.pk: Standings(source) for source in sources}
        self.terms = terms_of(dataset)
        for source in sources:  # their terms may have tightened since the restyling
            self.terms |= terms_of(source)
        self.reviewed: set[int] = set()  # fully, in some study
        self.flagged: set[int] = set()  # by anyone, in any study
        items = Item.objects.filter(instance__dataset=dataset)
        instance_of = dict(items.values_list("pk", "instance"))
        for study in Study.objects.filter(pk__in=items.values("study")):
            for result in results(study):
                if (pk := instance_of.get(result.item_id)) and result.complete:
                    self.reviewed.add(pk)
                if pk and result.flagged:
                    self.flagged.add(pk)

    def decide(self, instance: Instance) -> Decision:
        answer = self.standings.answer(instance)
        exclusion = self.standings.exclusion(instance)
        if not exclusion and instance.is_restyled:
            exclusion = self._against_draft(instance, answer) or self._against_restyled(instance)
        if not exclusion and instance.options and answer not in instance.options:
            exclusion = "its corrected answer is not among its options"
        if exclusion or answer == instance.answer:
            return Decision(answer, exclusion)
        ruled = "the instance" if instance.ruling else "its world or task"
        return Decision(answer, correction=f"a ruling on {ruled}")

    def _against_draft(self, instance: Instance, answer: str) -> str:
        if not (draft := instance.draft):
            return ""
        standings = self._draft_standings[draft.dataset_id]
        if reason := standings.exclusion(draft):
            return f"restyled from a draft that is left out: {reason}"
        if not instance.ruling and standings.answer(draft) != answer:
            return "restyled, and its answer is no longer its draft's"
        return ""

    def _against_restyled(self, instance: Instance) -> str:
        if instance.ruling:
            return ""
        if instance.pk in self.flagged:
            return "restyled, flagged and not ruled on"
        return "" if instance.pk in self.reviewed else "restyled and not fully reviewed"
