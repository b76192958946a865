"""Rules on the instances of a selection as they stand, which is how the gallery shows them."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from pixelproof.answers import Kind
from pixelproof.apps.catalog.models import Dataset, Instance
from pixelproof.apps.catalog.services.datasets import get_dataset
from pixelproof.apps.catalog.services.final_label import Label
from pixelproof.apps.catalog.services.labels import Labels
from pixelproof.errors import InputError, first_few
from pixelproof.infrastructure.batches import IDS_AT_ONCE, batched
from pixelproof.infrastructure.moments import one_moment
from pixelproof.markup import counted
from pixelproof.params import ParameterError
from review.adjudication.plans import CORRECTED, INVALID, VALID, WITHDRAWN, Planned, Words, plan
from review.adjudication.rulings import Adjudicator, Check, Fate, foresee
from review.gallery.params import RuleOnMany
from review.gallery.selecting import Matches, record_gallery_look
from review.models import BulkRuling


def as_it_stands(label: Label, ruling: str, answer: str) -> tuple[str, dict[str, Any]]:
    """Turns what is said of the final label into a ruling on the recorded one, with its arguments for `plan`."""
    if ruling == VALID and not answer:
        corrected, added = label.changes
        return CORRECTED if corrected else VALID, {"answer": corrected, "accepted": added}
    tidy, form = label.form.parse(answer), label.form
    typed = answer.strip().casefold()
    # Whoever types "c" for "cat" does not mean the third option.
    if form.kind == Kind.CHOICE and tidy and len(typed) == 1 and typed.isalpha() and typed != tidy.casefold():
        raise InputError(f"{answer.strip()!r} is no option. Give the option's whole text.")
    is_recorded = tidy is not None and [form.key(tidy)] == [
        form.key(each) for each in label.recorded.accepted
    ]
    return (VALID, {}) if ruling == CORRECTED and is_recorded else (ruling, {"answer": answer})


class Outcome(NamedTuple):
    matching: int
    ruled: int  # the others had this ruling already
    replaced: int  # of those, how many had another
    number: int | None = None  # by which it can be undone

    def __str__(self) -> str:
        same = self.matching - self.ruled
        return (
            f"{'Ruled' if self.number or not self.ruled else 'It would rule'} on {counted(self.ruled, 'instance')}."
            + f" Earlier rulings replaced: {self.replaced:,}." * bool(self.replaced)
            + f" Already so: {same:,}." * bool(same)
        )


class RulingOnMany:
    """All of them or none: it refuses a ruling that does not fit one of the instances."""

    def __init__(self, dataset: Dataset, ids: Sequence[int], params: RuleOnMany) -> None:
        if not ids:
            raise InputError("No instance is selected.")
        if bool(params.answer.strip()) != (params.ruling == CORRECTED):
            raise ParameterError("answer", "Give --answer to relabel them, and with no other ruling.")
        self._dataset, self._ids, self._params = dataset, ids, params
        self._words = Words(params.category, params.reason, params.note).checked()
        self._labels = Labels(dataset)

    def foresee(self) -> Outcome:
        fates = zip(self._plans, foresee(self._plans, overrule=True), strict=True)
        ruled = [
            (each, fate) for each, fate in fates if fate != Fate.REPEATS or each.instance.pk in self._settles
        ]
        replaced = sum(fate == Fate.NEW and bool(each.instance.ruling) for each, fate in ruled)
        return Outcome(len(self._ids), len(ruled), replaced)

    def apply(self, actor: str, check: Check | None = None) -> Outcome:
        said = {
            VALID: "Passed as labelled",
            CORRECTED: f"Relabelled as “{self._params.answer.strip()}”",
            INVALID: "Left out",
            WITHDRAWN: "Rulings withdrawn",
        }[self._params.ruling]
        made = BulkRuling(dataset=self._dataset, description=said)
        Adjudicator(actor).rule_many(self._plans, made, settles=self._settles, check=check)
        return Outcome(len(self._ids), made.size, len(made.replaced), made.pk)

    @cached_property
    def _settles(self) -> set[int]:
        """A later review can dispute a ruling, and then the same ruling must be able to settle that."""
        return set() if self._params.ruling == WITHDRAWN else self._labels.disputed()

    @cached_property
    def _plans(self) -> list[Planned]:
        plans, unfit = [], {}
        for instance in self._instances():
            label = self._labels.final(instance)
            try:
                ruling, said = as_it_stands(label, self._params.ruling, self._params.answer)
                plans.append(plan(instance, label, ruling, **said, **self._words._asdict()))
            except InputError as error:
                unfit[instance.key] = error
        if unfit:
            key, why = next(iter(unfit.items()))
            raise InputError(
                f"Nothing was ruled, because this does not fit {counted(len(unfit), 'instance')} "
                f"({', '.join(first_few(list(unfit)))}). Of {key}: {why}"
            )
        return plans

    def _instances(self) -> Iterator[Instance]:
        for batch in batched(self._ids, IDS_AT_ONCE):
            yield from Instance.objects.filter(pk__in=batch).defer("scene", "extra").order_by("pk")


def rule_on_many(params: RuleOnMany, *, actor: str) -> Outcome:
    dataset = get_dataset(name=params.dataset)
    with one_moment():
        ids = Matches(dataset, params).ids
        record_gallery_look(dataset, actor=actor)
    ruling = RulingOnMany(dataset, ids, params)
    return ruling.foresee() if params.dry_run else ruling.apply(actor)


def find_bulk_ruling(number: int) -> BulkRuling:
    if found := BulkRuling.objects.filter(pk=number).first():
        return found
    raise InputError(f"There is no ruling on many instances with the number {number}.")
