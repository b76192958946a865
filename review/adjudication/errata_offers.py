"""Other datasets' rulings on questions that a dataset holds too. They are only shown, and never applied."""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models import QuerySet

from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.catalog.services.contents import fingerprints, is_complete
from pixelproof.apps.catalog.services.copies import narrowed, perhaps_copies
from pixelproof.apps.catalog.services.labels import Labels
from pixelproof.formats.release.errata import Erratum
from pixelproof.infrastructure.batches import batched
from pixelproof.infrastructure.moments import one_moment
from review.adjudication.errata import Errata
from review.adjudication.plans import CORRECTED, INVALID, VALID


@dataclass(frozen=True)
class Offer:
    instance: Instance  # which has no ruling of its own
    theirs: Instance
    erratum: Erratum

    @property
    def answers(self) -> list[str]:
        """Those that are right by the ruling."""
        said = self.erratum
        return [] if said.ruling == INVALID else [said.answer or said.original_answer, *said.accepted]

    def as_json(self) -> dict[str, object]:
        said = ("ruling", "question", "options", "category", "reason")
        return {
            "id": self.instance.key,
            "recorded_answer": self.instance.answer,
            "dataset": self.theirs.dataset.name,
            "id_there": self.theirs.key,
            "answers": self.answers,
        } | {name: getattr(self.erratum, name) for name in said}


@one_moment()
def offers_to(dataset: Dataset, among: QuerySet[Instance] | None = None) -> list[Offer]:
    """Those that would change a label, in the dataset's order. `among` narrows it to some of its instances."""
    unruled = (dataset.instances if among is None else among).filter(ruling="")
    ruled = Instance.current.exclude(ruling="").exclude(dataset=dataset).filter(dataset__deleted=False)
    if among is not None:
        ruled = narrowed(ruled, to_copies_of=among)
    theirs: dict[str, list[int]] = defaultdict(list)
    for pk, fingerprint in fingerprints(ruled):
        theirs[fingerprint] += [pk] * is_complete(fingerprint)
    near = unruled.filter(perhaps_copies(ruled)) if theirs else unruled.none()
    pairs = [(pk, other) for pk, fingerprint in fingerprints(near) for other in theirs.get(fingerprint, ())]
    loaded = Instance.objects.select_related("dataset").defer("scene", "extra")
    labels, errata, offers = Labels(dataset, among), dict[int, Errata](), []
    for batch in batched(pairs):
        instances = loaded.in_bulk({pk for pair in batch for pk in pair})
        for own, other in ((instances[pk], instances[other]) for pk, other in batch):
            if other.dataset_id not in errata:
                errata[other.dataset_id] = Errata(other.dataset)
            offer, label = Offer(own, other, errata[other.dataset_id].of(other)), labels.final(own)
            is_so = offer.erratum.ruling in (VALID, CORRECTED) and all(map(label.accepts, offer.answers))
            if not (label.ruling or is_so):
                offers.append(offer)
    return offers
