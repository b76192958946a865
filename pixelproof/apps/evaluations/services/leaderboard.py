"""What ranks models: the groups of a dataset's instances, and the headline that is averaged over them."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from statistics import fmean
from typing import NamedTuple

import numpy as np
from django.db.models import Q, TextField
from django.db.models.functions import Cast
from numpy.typing import NDArray

from pixelproof.answers import Target
from pixelproof.apps.catalog.models import Dataset, WorldVersion
from pixelproof.apps.evaluations.models import Response
from pixelproof.apps.evaluations.services.instance_arrays import InstanceArrays
from pixelproof.apps.evaluations.services.scored_instances import scored_instances
from pixelproof.errors import InputError
from pixelproof.formats.cells import cells_of
from pixelproof.formats.tables import column_key
from pixelproof.infrastructure.columns import coded, columns
from pixelproof.stats.headline import Average, Headline
from pixelproof.stats.ratings import Codes, Floats
from pixelproof.vlm.replies import Status

# Each with the field of an instance that it needs. A report can also be grouped by an imported column.
GROUPINGS = {
    "model": "pk",
    "profile": "profile",
    "experiment": "experiment",
    "agent": "version",
    "difficulty": "difficulty",
    "world": "task",
}
_SAMPLED_ROWS, _MOST_GROUPS = 300, 50  # for finding the imported columns that are worth offering
_TIE = 1e-12  # two sums of the same terms in another order differ by less


class Sums(NamedTuple):
    """What each instance adds to a headline's numerator and to its denominator."""

    earned: Floats
    weight: Floats

    @property
    def value(self) -> float | None:
        return float(self.earned.sum() / self.weight.sum()) if self.weight.any() else None


class Averaging:
    """A headline, laid over one dataset's instances. By default it is the dataset's own."""

    names: list[str]  # of the parts: tasks, or a column's values
    part: Codes  # of each instance

    def __init__(self, arrays: InstanceArrays, headline: Headline | None = None) -> None:
        self.headline = headline or arrays.dataset.headline
        column, weights = self.headline.column, self.headline.weights
        is_imported = column not in ("", "task", "world")
        self.names, self.part = (
            _imported_groups(arrays, column) if is_imported else (arrays.tasks, arrays.task)
        )
        if headline and is_imported:
            _require_values(arrays, column, self.names)
        if headline and weights and (unweighted := [name for name in self.names if name not in weights]):
            raise InputError(
                f"The weighted mean has no weight for the {column or 'task'} {unweighted[0][:80]!r}."
            )

    def sums(self, credit: Floats, replied: NDArray[np.bool_], among: NDArray[np.bool_]) -> Sums:
        """Only the instances `among` count, and a group only once the model has replied to all of it."""
        known, average, size = replied & among, self.headline.average, len(self.names)
        if average == Average.INSTANCES:
            return Sums(credit * known, known.astype(float))
        counts = np.bincount(self.part[known], minlength=size)
        of_part = 1 / counts.clip(1)
        if average == Average.WEIGHTED:
            of_part *= [self.headline.weights.get(name, 0) for name in self.names]
        elif average == Average.GROUPS:
            of_part *= counts == np.bincount(self.part[among], minlength=size)
            credit = (np.bincount(self.part, known & (credit < 1), size) == 0)[self.part].astype(float)
        weight = of_part[self.part] * known
        return Sums(credit * weight, weight)


def headline_score(dataset: Dataset, credits: Mapping[int, float]) -> float | None:
    """Of one model, from what each of its replies earns, by instance id."""
    if dataset.headline.average == Average.INSTANCES:
        return fmean(credits.values()) if credits else None
    arrays = InstanceArrays(dataset)
    credit = np.array([credits.get(pk, 0.0) for pk in arrays.ids.tolist()])
    return Averaging(arrays).sums(credit, np.isin(arrays.ids, list(credits)), arrays.counted).value


def rank(value: float | None, among: Iterable[float | None]) -> int | None:
    """Equal models share the better rank."""
    return None if value is None else 1 + sum(other is not None and other > value + _TIE for other in among)


def biased_answers(arrays: InstanceArrays, column: str) -> dict[int, NDArray[np.bool_]]:
    """By evaluator, the instances on which it gave the answer that this imported column holds."""
    values, value = _imported_groups(arrays, column)
    places = {pk: place for place, pk in enumerate(arrays.ids.tolist())}
    expected = {}
    for item in scored_instances(arrays.dataset):
        if item.id in places and (text := values[value[places[item.id]]]):
            form = item.label.form
            expected[item.id] = Target(form, (form.parse(text) or text,))
    found: dict[int, NDArray[np.bool_]] = defaultdict(lambda: np.zeros(len(places), bool))
    rows = Response.objects.filter(instance__dataset=arrays.dataset, status=Status.SCORED)
    for evaluator, pk, answer in rows.values_list("evaluator", "instance", "answer"):
        if pk in expected:
            found[evaluator][places[pk]] = expected[pk].matches(answer or None)
    return found


def offered_groupings(dataset: Dataset) -> list[str]:
    """The task, and whatever else this dataset's instances have a value for."""
    filled = {
        "profile": Q(profile__gt=""),
        "experiment": Q(experiment__gt=""),
        "agent": Q(version__world__campaign__agent__gt=""),
        "difficulty": Q(difficulty__isnull=False),
    }
    own = [name for name, has_value in filled.items() if dataset.instances.filter(has_value).exists()]
    return [dataset.task_noun, *own, *imported_columns(dataset)]


def imported_columns(dataset: Dataset) -> list[str]:
    """Those that look like categories in the dataset's first rows. A nested one is named `a.b`."""
    sample = list(dataset.instances.order_by("pk").values_list("extra", flat=True)[:_SAMPLED_ROWS])
    values = defaultdict(list)
    for extra in sample:
        for name, value in cells_of(extra):
            if value:
                values[name].append(value)
    return [
        name
        for name, seen in values.items()
        if name not in GROUPINGS
        and len(set(seen)) <= min(_MOST_GROUPS, len(seen) - 1)
        and max(map(len, seen)) <= 100
    ]


def groups_of(arrays: InstanceArrays, by: str) -> tuple[list[str], Codes]:
    if by == "model":
        return ["all"], np.zeros(len(arrays.ids), np.intp)
    if by in ("task", "world"):
        return arrays.tasks, arrays.task
    if by == "agent":
        agents = dict(zip(*columns(WorldVersion.objects.all(), "pk", "world__campaign__agent"), strict=True))
        names, of_world = coded(
            [agents.get(version, "") for version in arrays.version[arrays.first].tolist()]
        )
        return names, of_world[arrays.world]
    if by not in GROUPINGS:
        names, codes = _imported_groups(arrays, by)
        _require_values(arrays, by, names)
        return names, codes
    names, codes = arrays.coded(GROUPINGS[by], key=lambda name: (name is not None, name))
    return ["" if name is None else str(name) for name in names], codes


def _imported_groups(arrays: InstanceArrays, column: str) -> tuple[list[str], Codes]:
    places, (extras,) = arrays.read(arrays.dataset.instances.all(), Cast("extra", TextField()))
    values, wanted = [""] * len(arrays.ids), column_key(column)
    for place, extra in zip(places.tolist(), extras, strict=True):
        values[place] = next(
            (value for name, value in cells_of(json.loads(extra)) if column_key(name) == wanted), ""
        )
    if not any(values) and _became_the_task(arrays.dataset, column):
        return arrays.tasks, arrays.task
    return coded(values, key=lambda text: (len(text) if text.isdecimal() or not text else 1000, text))


def _became_the_task(dataset: Dataset, column: str) -> bool:
    """Such a column is stored as the task, and not among the imported ones."""
    from pixelproof.formats.recipes import parse_recipe  # noqa: PLC0415 - it loads pydantic

    tables = parse_recipe(dataset.recipe).tables if dataset.recipe else ()
    named = {column_key(table.fields.get("task", "")) for table in tables}
    return "" not in named and named == {column_key(column)}


def _require_values(arrays: InstanceArrays, column: str, values: Iterable[str]) -> None:
    if not any(values):
        offered = ", ".join(["model", *offered_groupings(arrays.dataset)])
        raise InputError(f"A report on {arrays.dataset.name!r} is by {offered}; not by {column[:80]!r}.")
