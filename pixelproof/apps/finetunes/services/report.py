"""A transfer study's figures, from its stored scores."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from pixelproof.answers.metrics import Metric
from pixelproof.apps.finetunes.models import Score, Transfer
from pixelproof.infrastructure.moments import one_moment
from pixelproof.lora.design import Design
from pixelproof.stats.change import Change, average, paired_change

AVERAGE = "Average"


@dataclass(frozen=True)
class Row:
    """Scores are from 0 to 100, and unrounded."""

    table: str  # worlds, experiment, profile, benchmarks or checkpoints
    model: str
    test: str
    metric: str
    checkpoints: int
    clusters: int  # worlds, or a benchmark's images
    pairs: int  # instances, counted once for each checkpoint that was tested on them
    base: float
    mean: float
    sd: float | None
    change: float
    low: float | None
    high: float | None
    base_unanswered: int
    tuned_unanswered: int


@dataclass(frozen=True)
class TransferReport:
    rows: list[Row]
    notes: list[str]  # why it is not complete; empty if it is
    noun: str  # its dataset's word for a world or task


@one_moment()
def report_of(transfer: Transfer) -> TransferReport:
    kind, notes = Design(**transfer.design).held_out, []
    scores = Score.objects.filter(finetune__transfer=transfer).order_by("finetune_id", "pk")
    scores = scores.select_related("finetune__split", "finetune__dataset", "benchmark__dataset")
    groups: dict[tuple[str, str], dict[str, list[Score]]] = defaultdict(lambda: defaultdict(list))
    single = []
    for score in scores.defer("finetune__split__members", "finetune__split__summary"):
        finetune, benchmark = score.finetune, score.benchmark
        assert finetune.split
        if score.missing:
            notes.append(
                f"{score}: calls failed on {score.missing:,} instances. Run the study again to retry."
            )
        elif not score.clusters:
            notes.append(f"{score}: rulings have left no instance to score.")
        if not score.clusters:
            continue
        if benchmark:
            groups["benchmarks", finetune.model][benchmark.dataset.name].append(score)
        else:
            groups[kind, finetune.model][finetune.split.label].append(score)
            single.append(_row("checkpoints", finetune.name, [score], paired_change([score.clusters])))
    rows = []
    for (table, _), tests in sorted(groups.items(), key=lambda group: group[0][0] == "benchmarks"):
        changes = {test: paired_change([score.clusters for score in each]) for test, each in tests.items()}
        rows += [_row(table, test, tests[test], change) for test, change in changes.items()]
        if len(tests) > 1 and len(set(map(len, tests.values()))) == 1:
            every = [score for each in tests.values() for score in each]
            rows.append(_row(table, AVERAGE, every, average(list(changes.values()))))
    if not transfer.finished_at:
        notes.insert(0, "The study has not finished: these figures cover only the checkpoints scored so far.")
    return TransferReport(rows + single, notes, transfer.dataset.task_noun)


def _row(table: str, test: str, scores: Sequence[Score], change: Change) -> Row:
    low, high = change.interval or (None, None)
    metrics = set(map(_metric, scores))
    return Row(
        table,
        scores[0].finetune.model,
        test,
        metrics.pop() if len(metrics) == 1 else "mixed",
        checkpoints=len(change.scores),
        clusters=len(set().union(*(score.clusters for score in scores))),
        pairs=sum(cluster[0] for score in scores for cluster in score.clusters.values()),
        base=100 * change.base,
        mean=100 * change.mean,
        sd=_points(change.sd),
        change=100 * change.change,
        low=_points(low),
        high=_points(high),
        base_unanswered=sum(score.base_unanswered for score in scores),
        tuned_unanswered=sum(score.tuned_unanswered for score in scores),
    )


def _metric(score: Score) -> str:
    dataset = score.benchmark.scored_dataset if score.benchmark else score.finetune.dataset
    assert dataset
    return dataset.metric if dataset.metric == Metric.ACCURACY else dataset.get_metric_display()


def _points(share: float | None) -> float | None:
    return None if share is None else 100 * share
