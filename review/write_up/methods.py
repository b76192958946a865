"""The methods paragraph. Each sentence comes from what was recorded, never from a setting that was merely on."""

from collections.abc import Iterator, Sequence
from importlib.metadata import version

from pixelproof.markup import counted
from pixelproof.stats.weighted import WeightedShare
from pixelproof.stats.wording import number, span
from review.models import Assignment, Item, Study
from review.reports.report import StudyReport
from review.services import log
from review.write_up.history import History
from review.write_up.validity import Validity


def methods(report: StudyReport, validity: Validity) -> str:
    history = History(report.study)
    parts = (
        _sample(report),
        _procedure(report, history),
        _conduct(report, history),
        _rulings(validity),
        _result(report, validity),
        report.hunt.findings if report.hunt and report.progress.reviews else (),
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
        f"({1 - share.covered:.1%} of the {_unit(validity.noun)}s), so the estimates describe the other strata "
        f"only; assuming nothing about the unreviewed ones, the final interval for the whole dataset is "
        f"{span(*share.bounds, percent=True)}."
    )


def _sample(report: StudyReport) -> Iterator[str]:
    study, unit = report.study, _unit(report.noun)
    population = sum(sizes["population"] for sizes in study.strata.values())
    drawn = len(report.total.members)
    source = f"{counted(population, f'distinct {unit}')} of the dataset {study.dataset.name}"
    yield f"Reviews were managed with PixelProof, and these figures made with its version {version('pixelproof')}."
    if study.chosen_by_id:
        yield (
            f"The study held {counted(drawn, 'instance')} of the dataset {study.dataset.name}, chosen by id and "
            "not at random, so its figures describe them alone."
        )
    elif drawn >= population:
        yield f"The study held {'one instance of each of' if unit == 'scene' else 'all'} the {source}."
    else:
        by = report.noun if study.stratify_by == "world" else study.stratify_by
        strata = f", stratified by {by}" if len(study.strata) > 1 else ""
        one_each = ", at most one per scene," if unit == "scene" else ""
        yield f"We drew {counted(drawn, 'instance')} at random (seed {study.seed}{strata}){one_each} from the {source}."
    if study.budget:
        yield from _targeting(report)


def _targeting(report: StudyReport) -> Iterator[str]:
    study = report.study
    terms = f"a budget of {counted(study.budget or 0, 'review')} and a random share of {100 * study.random_share:g}%"
    if report.hunt:
        yield from report.hunt.method
        yield f"It had {terms}."
    elif report.targeted:
        yield (
            f"The study was targeted, with {terms}: it chose {counted(report.targeted, 'further instance')} from "
            f"the {report.nouns} whose labels were most in doubt, mixed unmarked with the random ones."
        )
    else:
        yield f"The study had {terms}, and targeted no instance."
    if fresh := study.items.exclude(instance__dataset=study.dataset_id).count():
        yield f"Of the targeted instances, {fresh:,} came fresh from their worlds' programs, not from the dataset."
    if report.targeted:
        yield "Only the random sample enters the valid share, the agreement and the accuracy."


def _procedure(report: StudyReport, history: History) -> Iterator[str]:
    study, total, here = report.study, report.progress.reviews, history.made_here.count()
    people = sum(each.reviews > 0 and each.status != "excluded" for each in report.reviewers)
    yield (
        f"In all, {counted(people, 'reviewer')} gave {counted(total, 'review')}, with "
        f"{study.reviews_per_item} wanted for each instance{' at first' if study.second_on_doubt else ''}."
    )
    if imported := total - here:
        yield f"Reviews collected elsewhere and imported: {imported:,}."
    if not here:
        return
    yield (
        f"{'In the others, reviewers' if imported else 'Reviewers'} were shown neither the name of the "
        f"{report.noun} nor each other's work, and first answered without the recorded answer; "
        f"{_when_revealed(history)}, they saw it and marked the instance valid or flagged its instructions, image "
        "or answer."
    )
    yield from _guidelines(history, here)
    practice = Assignment.objects.filter(
        item__study=study,
        item__role=Item.Role.PRACTICE,
        state=Assignment.State.DONE,
        reviewer__excluded_at=None,
    )
    if practised := practice.values("reviewer").distinct().count():
        up_to = "" if practice.count() == practised * study.practice_items else "up to "
        yield (
            f"{'They' if practised == people else counted(practised, 'reviewer')} began with {up_to}"
            f"{counted(study.practice_items, 'practice item')} with feedback, not counted."
        )
    yield from _aids(report, history)
    if skips := report.progress.skips:
        yield f"Reviewers skipped an instance {_times(skips)}."


def _when_revealed(history: History) -> str:
    sizes = sorted(history.batch_sizes)
    if not sizes or sizes == [1]:
        return "once their own was locked"
    if len(sizes) == 1:
        return f"once {sizes[0]} answers were locked"
    return f"after locking answers in batches of {sizes[0]} to {sizes[-1]}"


def _guidelines(history: History, reviews: int) -> Iterator[str]:
    periods = history.periods("guidelines")
    if not (guided := sum(each.reviews for each in periods if each.value)):
        return
    if guided == reviews:
        yield "They had written guidelines for this study."
    else:
        at_least = "at least " if sum(each.reviews for each in periods) < reviews else ""
        yield f"Written guidelines were in place for {at_least}{guided:,} of the {reviews:,} reviews."
    if (versions := len({each.value for each in periods if each.value})) > 1:
        yield f"The guidelines changed during the study: reviews were made under {versions} versions."


def _aids(report: StudyReport, history: History) -> Iterator[str]:
    study = report.study
    if study.items.filter(instance__image__isnull=False).exists():
        yield (
            "They could draw and place tally marks on the image before answering."
            if study.scratch_layer
            else "They had no scratch layer to draw or count on."
        )
    if seen := history.made_here.filter(proof_shown_at__isnull=False).count():
        yield f"After the reveal they could ask for a proof of the answer, and did in {counted(seen, 'review')}."
    elif report.noun != "task":
        if history.turned_off("proofs"):
            yield "Proofs of the answers were turned off."
        elif study.proofs and history.met_a_proof:
            yield "Proofs of the answers were on offer, and nobody asked for one."
        else:
            yield "No proof of an answer was on offer."
    if report.categories:
        named = [f"{label.lower()} ({count:,})" for label, count in report.category_labels]
        yield f"With a flag they could name the kind of fault, and named {_listed(named)}."


def _conduct(report: StudyReport, history: History) -> Iterator[str]:
    study = report.study
    if shown := sum(each.checks for each in report.reviewers):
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
        if lapsed := sum(bool(each.lapsed_at) for each in joined):
            yield f"We replaced {lapsed:,} who did not finish."
    if history.added_late:
        yield f"We added {counted(history.added_late, 'reviewer')} after reviewing had begun."
    yield from _cap(history)
    if excluded := sum(each.status == "excluded" for each in report.reviewers):
        yield f"We excluded {counted(excluded, 'reviewer')} and left out their reviews."
    if looks := study.log.filter(action=log.LOOK).count():
        yield f"The study's log records {counted(looks, 'look')} at results while it was open or paused."
    if history.reopenings:
        yield f"The study was reopened {_times(history.reopenings)} after it had closed."
    if study.status != Study.Status.CLOSED:
        yield "The study had not closed when these figures were made."


def _cap(history: History) -> Iterator[str]:
    periods = history.periods("max_items_per_reviewer")
    if not any(each.value for each in periods):
        return
    if (
        len({each.value for each in periods}) == 1
        and sum(each.reviews for each in periods) == history.made_here.count()
    ):
        yield f"A reviewer's share was capped at {counted(periods[0].value, 'instance')}."
    else:
        stretches = [f"{each.value or 'none'} for {counted(each.reviews, 'review')}" for each in periods]
        yield f"The cap on a reviewer's instances changed during the study: it was {', then '.join(stretches)}."


def _rulings(validity: Validity) -> Iterator[str]:
    def subjects(instances: int, worlds: int) -> str:
        whole = counted(worlds, f"whole {validity.noun}", f"whole {validity.nouns}")
        return _listed([counted(instances, "single instance")] * bool(instances) + [whole] * bool(worlds))

    here = validity.ruled_here
    elsewhere = (validity.instance_rulings.total() - here[0], validity.world_rulings.total() - here[1])
    if any(here):
        yield (
            f"The reviews raised {counted(len(validity.queue), 'case')} for adjudication, which ruled on "
            f"{subjects(*here)} and changed no review."
        )
    else:
        yield "Nothing was adjudicated in this study." if any(elsewhere) else "Nothing was adjudicated."
    if any(elsewhere):
        yield f"Rulings made outside this study apply to {subjects(*elsewhere)} in it."
    if validity.adjudicated and (waiting := sum(case.waiting for case in validity.queue)):
        yield f"For {counted(waiting, 'case')} without a ruling, the reviewers' verdicts stand."


def _result(report: StudyReport, validity: Validity) -> Iterator[str]:
    study, total, shares = report.study, report.total, validity.shares
    if not shares:
        yield f"No instance {'of the random sample ' if report.targeted else ''}is fully reviewed yet."
        return
    left_out = f" ({total.unfinished:,} unfinished left out)" if total.unfinished else ""
    yield (
        f"The {'estimates' if study.is_random_sample else 'figures'} rest on "
        f"{counted(total.instances, 'fully reviewed instance')}{left_out}."
    )
    yield from _agreement_and_accuracy(report)

    def stated(stage: str) -> str:
        if study.is_random_sample:
            return _stated(shares[stage])
        share = number(shares[stage].clustered.value, percent=True)
        return f"{share} ({validity.counts[stage]:,} of {total.instances:,})"

    weighted = ", weighted by the size of each stratum," if len(validity.strata) > 1 else ""
    yield f"The share that no reviewer flagged{weighted} was {stated('before')}."
    if validity.adjudicated or shares["after"] != shares["before"]:
        after = (
            "After adjudication"
            if any(validity.ruled_here)
            else "Counting what is known from outside the study"
        )
        yield f"{after}, the share valid as recorded was {stated('after')}."
        if shares["corrected"] != shares["after"]:
            yield f"With corrections applied it was {stated('corrected')}."
    if study.is_random_sample:
        worlds = counted(shares["before"].clusters, report.noun, report.nouns)
        clustered = (
            f", from a variance clustered by {report.noun} ({worlds})" if validity.is_clustered else ""
        )
        yield f"Intervals are Clopper-Pearson intervals at the effective sample size{clustered}."
    if caveat := unreviewed_strata(validity):
        yield caveat


def _agreement_and_accuracy(report: StudyReport) -> Iterator[str]:
    total = report.total
    agreement = total.validity
    # Where only doubtful instances get a second review, the pairs are no sample of anything.
    if agreement.percent_agreement.value is not None and not report.study.second_on_doubt:
        named = [
            f"{name} {number(estimate.value, percent=False)}"
            for name, estimate in agreement.named()
            if estimate.value is not None and name.startswith(("Krippendorff", "Gwet"))
        ]
        yield (
            f"Reviewers agreed on validity {number(agreement.percent_agreement.value, percent=True)} of the time"
            f"{' (' + ', '.join(named) + ')' if named else ''}."
        )
    if (accuracy := total.accuracy.value) is not None:
        both_ways = ""
        if total.same_answers:
            both_ways = (
                f", or {number(total.accuracy_with_same_answers.value or 0, percent=True)} counting "
                f"{counted(total.same_answers, 'answer')} said by the reviewer to differ only in form"
            )
        yield f"Blind answers matched the recorded one {number(accuracy, percent=True)} of the time{both_ways}."


def _unit(noun: str) -> str:
    """What a sample is drawn from. An imported task has no scenes."""
    return "scene" if noun == "world" else "instance"


def _times(count: int) -> str:
    return "once" if count == 1 else f"{count:,} times"


def _listed(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def _stated(share: WeightedShare) -> str:
    estimate = share.clustered.estimate
    interval = span(estimate.low, estimate.high, percent=True)
    return f"{number(share.clustered.value, percent=True)} (95% interval {interval})"
