"""The methods paragraph. Each sentence comes from a setting or a count, and is left out where it is untrue."""

from collections.abc import Iterator
from importlib.metadata import version

from pixelproof.markup import counted
from pixelproof.stats.weighted import WeightedShare
from pixelproof.stats.wording import number, span
from review.models import Assignment, Study
from review.reports.report import StudyReport
from review.services import log
from review.write_up.validity import Validity


def methods(report: StudyReport, validity: Validity) -> str:
    parts = (
        _sample(report),
        _procedure(report),
        _conduct(report),
        _rulings(validity),
        _result(report, validity),
    )
    return " ".join(sentence for part in parts for sentence in part)


def unreviewed_strata(validity: Validity) -> str:
    """What strata without reviews mean for the estimate; empty if there are none."""
    share = validity.shares.get("after")
    if not share or share.covered == 1:
        return ""
    missing = sum(not stratum.reviewed for stratum in validity.strata)
    return (
        f"No instance was fully reviewed in {missing:,} of the {len(validity.strata):,} strata "
        f"({1 - share.covered:.1%} of the scenes), so the estimates describe the other strata only; assuming "
        f"nothing about the unreviewed ones, the final interval for the whole dataset is "
        f"{span(*share.bounds, percent=True)}."
    )


def _sample(report: StudyReport) -> Iterator[str]:
    study = report.study
    population = sum(sizes["population"] for sizes in study.strata.values())
    drawn = len(report.total.members)
    source = f"{counted(population, 'distinct scene')} of the dataset {study.dataset.name}"
    yield f"Reviews were managed with PixelProof {version('pixelproof')}."
    if drawn >= population:
        yield f"The study held one instance of each of the {source}."
    else:
        strata = f", stratified by {study.stratify_by}" if study.stratify_by else ""
        yield (
            f"We drew {counted(drawn, 'instance')} at random (seed {study.seed}{strata}), at most one per scene, "
            f"from the {source}."
        )
    if study.budget:
        yield (
            f"The study was targeted, with a budget of {counted(study.budget, 'review')} and a random share of "
            f"{100 * study.random_share:g}%: it chose {counted(report.targeted, 'further instance')} from the "
            "worlds whose labels were most in doubt, mixed unmarked with the random ones. Only the random "
            "sample enters the estimates."
        )


def _procedure(report: StudyReport) -> Iterator[str]:
    study = report.study
    done = Assignment.objects.counted().filter(item__study=study, state=Assignment.State.DONE)
    total, imported = done.count(), done.filter(imported=True).count()
    people = sum(each.reviews > 0 and each.status != "excluded" for each in report.reviewers)
    yield (
        f"In all, {counted(people, 'reviewer')} gave {counted(total, 'review')}, with "
        f"{study.reviews_per_item} wanted for each instance."
    )
    if imported:
        yield f"Reviews collected elsewhere and imported: {imported:,}."
    if imported and imported == total:
        return
    when = (
        f"once {study.reveal_batch} answers were locked" if study.reveal_batch > 1 else "once it was locked"
    )
    yield (
        f"{'In the others, reviewers' if imported else 'Reviewers'} saw neither the world's name nor each "
        f"other's work, and first gave an answer from the image and question alone; {when}, they saw the "
        "recorded answer and marked the instance valid or flagged its instructions, image or answer."
    )
    if study.guidelines:
        yield "They had written guidelines for this study."
    if study.practice_items:
        yield f"They began with {counted(study.practice_items, 'practice item')} with feedback, not counted."


def _conduct(report: StudyReport) -> Iterator[str]:
    study = report.study
    if study.attention_checks:
        shown = sum(each.checks for each in report.reviewers)
        yield (
            f"The study held {counted(study.attention_checks, 'attention check')} with a deliberately wrong "
            f"recorded answer, not counted; reviewers passed "
            f"{sum(each.checks_passed for each in report.reviewers)} of the {shown} they met."
        )
    if joined := study.reviewers.exclude(joined_at=None):
        consented = " after agreeing to a consent text" if all(each.consented_to for each in joined) else ""
        prolific = sum(bool(each.prolific_pid) for each in joined)
        through = f", {prolific} of them through Prolific" if prolific else ""
        yield f"{counted(len(joined), 'participant')} joined by an open link{consented}{through}."
    if study.max_items_per_reviewer:
        yield f"A reviewer's share was capped at {counted(study.max_items_per_reviewer, 'instance')}."
    if excluded := sum(each.status == "excluded" for each in report.reviewers):
        yield f"We excluded {counted(excluded, 'reviewer')}, left out their reviews and requeued their instances."
    if looks := study.log.filter(action=log.LOOK).count():
        yield f"The study's log records {counted(looks, 'look')} at results while it was open or paused."
    if study.status != Study.Status.CLOSED:
        yield "The study had not closed when these figures were made."


def _rulings(validity: Validity) -> Iterator[str]:
    if not validity.adjudicated:
        yield "Nothing was adjudicated."
        return
    yield (
        "Instances that anyone flagged, or where reviewers agreed against the recorded answer, went to "
        f"adjudication ({counted(len(validity.queue), 'case')}), which ruled on "
        f"{counted(validity.instance_rulings.total(), 'single instance')} and "
        f"{counted(validity.world_rulings.total(), 'whole world')} and changed no review."
    )
    if waiting := sum(case.waiting for case in validity.queue):
        yield f"For {counted(waiting, 'case')} without a ruling, the reviewers' verdicts stand."


def _result(report: StudyReport, validity: Validity) -> Iterator[str]:
    total, shares = report.total, validity.shares
    if not shares:
        yield "No instance is fully reviewed yet."
        return
    before, agreement = shares["before"], total.validity
    left_out = f" ({total.unfinished:,} unfinished left out)" if total.unfinished else ""
    yield f"The estimates rest on {counted(total.instances, 'fully reviewed instance')}{left_out}."
    if agreement.percent_agreement.value is not None:
        named = [
            f"{name} {number(estimate.value, percent=False)}"
            for name, estimate in agreement.named()
            if estimate.value is not None and name.startswith(("Krippendorff", "Gwet"))
        ]
        yield (
            f"Reviewers agreed on validity {number(agreement.percent_agreement.value, percent=True)} of the time"
            f"{' (' + ', '.join(named) + ')' if named else ''}."
        )
    weighted = ", weighted by the size of each stratum," if report.study.stratify_by else ""
    yield f"The share that no reviewer flagged{weighted} was {_stated(before)}."
    if validity.adjudicated:
        yield f"After adjudication, the share valid as recorded was {_stated(shares['after'])}."
        if shares["corrected"] != shares["after"]:
            yield f"With corrections applied it was {_stated(shares['corrected'])}."
    clustered = (
        f", from a variance clustered by world ({counted(before.clusters, 'world')})"
        if 1 < before.clusters < total.instances
        else ""
    )
    yield f"Intervals are Clopper-Pearson intervals at the effective sample size{clustered}."
    if caveat := unreviewed_strata(validity):
        yield caveat


def _stated(share: WeightedShare) -> str:
    estimate = share.clustered.estimate
    interval = span(estimate.low, estimate.high, percent=True)
    return f"{number(share.clustered.value, percent=True)} (95% interval {interval})"
