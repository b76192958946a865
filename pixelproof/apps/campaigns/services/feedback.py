"""Model feedback: has the panel answer each world, under the cost cap, and gathers its errors."""

from collections.abc import Collection, Sequence

from django.db.models import Q, Sum

from pixelproof.agents.briefing import ModelError
from pixelproof.apps.campaigns.models import Episode, Loop
from pixelproof.apps.campaigns.services.setup import Setup
from pixelproof.apps.catalog.models import Dataset, Instance, WorldVersion
from pixelproof.apps.catalog.services.images import shown_bytes
from pixelproof.apps.catalog.services.labels import Labels
from pixelproof.apps.evaluations.models import Evaluator, Response
from pixelproof.apps.evaluations.services.evaluation import mean_cost
from pixelproof.apps.evaluations.services.hardness import PANEL_SIZE, Hard, hardness_of_versions
from pixelproof.apps.evaluations.services.scored_instances import FIVE
from pixelproof.apps.evaluations.services.worlds import evaluate_worlds
from pixelproof.apps.jobs.registry import Progress
from pixelproof.errors import InputError
from pixelproof.vlm.calls import COST_CAP

_TRIES = 3  # starting worlds that may fail before the evaluators are taken to be at fault
_LONGEST_RATIONALE = 1500
_ROUNDING = 1e-9


def spent(*, loop: Loop) -> float:
    """In US dollars. It is read from the stored replies, so no crash can make a campaign forget any."""
    own = Q(instance__version__in=loop.episodes.values("version")) | Q(
        instance__version__in=loop.starting.all()
    )
    replies = Response.objects.filter(
        own,
        evaluator__in=loop.panel.all(),
        instance__dataset__name=Dataset.FIXED,
        created_at__gte=loop.created_at,
    )
    return float(replies.aggregate(cost=Sum("cost"))["cost"] or 0)


def prime(*, setup: Setup, loop: Loop, trust: bool, progress: Progress) -> str:
    """Asks for the replies still owed on the starting worlds and the accepted ones. Says why it cannot go on."""
    problems = []
    for version in setup.starting:
        problems.append(_evaluate(version, setup, loop, trust, progress))
        if not loop.capped and all(problems) and len(problems) == min(_TRIES, len(setup.starting)):
            return problems[-1]
    for episode in loop.episodes.filter(evaluation_complete=False).order_by("number"):
        evaluate_episode(episode=episode, setup=setup, loop=loop, trust=trust, progress=progress)
    return ""


def evaluate_episode(*, episode: Episode, setup: Setup, loop: Loop, trust: bool, progress: Progress) -> None:
    assert episode.version
    episode.evaluation_problem = _evaluate(episode.version, setup, loop, trust, progress)
    episode.evaluation_complete = not episode.evaluation_problem
    episode.save(update_fields=["evaluation_problem", "evaluation_complete"])


def verdicts(
    *, versions: Collection[int], panel: Sequence[Evaluator]
) -> dict[int, tuple[bool | None, tuple[ModelError, ...]]]:
    """Whether each world is hard, and the errors on it. The hard rule gives none for a world in doubt."""
    judged = hardness_of_versions(version_ids=versions, panel=panel)
    replies = Response.objects.select_related("evaluator", "instance__image", "instance__dataset").in_bulk(
        [pk for hardness in judged.values() for pk in hardness.errors]
    )
    datasets = {reply.instance.dataset for reply in replies.values()}
    asked = Instance.objects.filter(pk__in=[reply.instance_id for reply in replies.values()])
    labels = {dataset: Labels(dataset, asked) for dataset in datasets}
    return {
        version: (
            None if hardness.status == Hard.INCOMPLETE or hardness.doubted else hardness.status == Hard.HARD,
            tuple(_error(replies[pk], labels[replies[pk].instance.dataset]) for pk in hardness.errors),
        )
        for version, hardness in judged.items()
    }


def _error(reply: Response, labels: Labels) -> ModelError:
    assert reply.instance.image  # a world always draws one
    return ModelError(
        evaluator=reply.evaluator.name,
        question=reply.instance.question,
        recorded_answer=labels.final(reply.instance).answer,
        given_answer=reply.answer or "(no answer could be read)",
        rationale=reply.reply[:_LONGEST_RATIONALE],
        png=shown_bytes(reply.instance.image),
    )


def _evaluate(version: WorldVersion, setup: Setup, loop: Loop, trust: bool, progress: Progress) -> str:
    """Says why the evaluation is incomplete, if it is."""
    problems = []
    for evaluator in setup.panel:
        left = _left(setup.spec.cost_cap, loop, evaluator)
        try:
            done = evaluate_worlds(
                versions=[version], evaluators=[evaluator], cost_cap=left, trust=trust, progress=progress
            )
        except InputError as error:  # a refused key, no credit, or a cost that cannot be known
            return f"{evaluator}: {error}"
        if done.stop_reason == COST_CAP:
            loop.capped = True
            loop.save(update_fields=["capped"])
            return "The cost cap was reached."
        problems += done.problems
        problems += [f"{evaluator}: {each.last_error[:300]}" for each in done.evaluations if each.last_error]
        problems += [f"{evaluator}: {note}" for each in done.evaluations for note in each.warnings]
    hardness = hardness_of_versions(version_ids=[version.pk], panel=setup.panel)[version.pk]
    if hardness.status != Hard.INCOMPLETE:
        return ""
    return " ".join([f"{hardness.present} of {PANEL_SIZE * FIVE} replies came.", *dict.fromkeys(problems)])


def _left(cap: float | None, loop: Loop, evaluator: Evaluator) -> float | None:
    """A run makes its first call whatever is left, so less than a usual call counts as nothing."""
    if cap is None:
        return None
    left = cap - spent(loop=loop)
    return 0 if loop.capped or left < (mean_cost(evaluator) or 0) - _ROUNDING else max(0, left)
