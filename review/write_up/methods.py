"""The methods paragraph. Each sentence comes from what was recorded, never from a setting that was merely on."""

from collections.abc import Iterator, Sequence
from importlib.metadata import version

from pixelproof.markup import counted
from pixelproof.stats.intervals import Estimate
from pixelproof.stats.wording import number, span
from review.models import Study
from review.reports.account import Account
from review.reports.history import History
from review.reports.report import StudyReport
from review.reports.rulings import FIRST_LABEL, Ruled
from review.write_up.valid_share import ValidShare


def methods(report: StudyReport, share: ValidShare) -> str:
    account = report.account
    parts = (
        _sample(report),
        _procedure(report),
        _conduct(account),
        _rulings(account),
        account.hunt.findings if account.hunt and len(account.arrays.item) else (),
        _result(report, share),
    )
    return " ".join(sentence for part in parts for sentence in part)


def unreviewed_strata(share: ValidShare) -> str:
    """What strata without reviews mean for the estimate; empty if nothing."""
    sampled = share.sampled.get("after")
    if not sampled or sampled.covered == 1 or share.is_from_hunt:
        return ""
    missing, whole = sum(not each.reviewed for each in share.strata), share.stages["after"].whole_dataset
    return (
        f"No instance was fully reviewed in {missing:,} of the {len(share.strata):,} strata "
        f"({1 - sampled.covered:.1%} of the {_unit(share.account.noun)}s), so the estimates describe the other "
        "strata only; assuming nothing about the unreviewed ones, the final interval for the whole dataset is "
        f"{span(whole.low, whole.high, percent=True)}."
    )


def _sample(report: StudyReport) -> Iterator[str]:
    study, unit = report.study, _unit(report.account.noun)
    population = sum(sizes["population"] for sizes in study.strata.values())
    drawn = len(report.total.members)
    source = f"{counted(population, f'distinct {unit}')} of the dataset {study.dataset.name}"
    yield f"Reviews were managed with PixelProof, and these figures made with its version {version('pixelproof')}."
    if study.chosen_by_id:
        yield (
            f"The study held {counted(drawn, 'instance')} of the dataset {study.dataset.name}, {study.how_chosen} and "
            "not at random, so its figures describe them alone."
        )
    elif drawn >= population:
        yield f"The study held {'one instance of each of the' if unit == 'scene' else 'all'} {source}."
    else:
        by = study.stratum_noun
        strata = f", stratified by {by}" if len(study.strata) > 1 else ""
        one_each = ", at most one per scene," if unit == "scene" else ""
        yield f"We drew {counted(drawn, 'instance')} at random (seed {study.seed}{strata}){one_each} from the {source}."
    if left_out := sum(sizes.get("left_out", 0) for sizes in study.strata.values()):
        yield f"Earlier rulings had kept {left_out:,} more out of the draw."
    if shown := len(report.account.rulings.shown):
        yield f"For {counted(shown, 'instance')}, reviewers were shown the label as earlier rulings had left it."
    if withdrawn := report.account.items.filter(withdrawn=True).count():
        yield (
            f"While the study ran, an update of the dataset replaced or removed {withdrawn:,} of its instances, "
            "which were then served no more. The figures describe the earlier version, and overrate it if faulty "
            "instances went unreviewed for that reason."
        )
    if study.budget:
        yield from _targeting(report)


def _targeting(report: StudyReport) -> Iterator[str]:
    study = report.study
    terms = f"a budget of {counted(study.budget or 0, 'review')} and a random share of {100 * study.random_share:g}%"
    if report.account.hunt:
        yield from report.account.hunt.method
        yield f"The hunt had {terms}."
    elif report.targeted:
        yield (
            f"The study was targeted, with {terms}: it chose {counted(report.targeted, 'further instance')} from "
            f"the {report.account.nouns} whose labels were most in doubt, mixed unmarked with the random ones."
        )
    else:
        yield f"The study had {terms}, and targeted no instance."
    if fresh := int((report.arrays.items["dataset"] != study.dataset_id).sum()):
        yield f"Of the targeted instances, {fresh:,} came fresh from their worlds' programs, not from the dataset."
    if report.targeted:
        yield "Only the random sample enters the agreement and the accuracy."


def _procedure(report: StudyReport) -> Iterator[str]:
    study, history, arrays = report.study, report.account.history, report.arrays
    people, total, here = len(arrays.raters), len(arrays.item), history.made_here
    yield (
        f"In all, {counted(people, 'reviewer')} gave {counted(total, 'review')}, with "
        f"{study.reviews_per_item} wanted for each instance{' at first' if study.second_on_doubt else ''}."
    )
    if imported := total - here:
        yield f"Reviews collected elsewhere and imported: {imported:,}."
    if not here:
        return
    when = (
        "only where theirs differed, or they asked to give a verdict"
        if study.quick
        else _when_revealed(history)
    )
    yield (
        f"{'In the others, reviewers' if imported else 'Reviewers'} were shown neither the name of the "
        f"{report.account.noun} nor each other's work, and first answered without the recorded answer; "
        f"{when}, they saw it{' if there was one' * bool(report.without_labels)} "
        "and marked the instance valid or flagged its instructions, image or answer."
    )
    if study.quick:
        yield report.verdicts_not_asked
    if report.without_labels:
        yield report.without_labels
    yield from _guidelines(history, here)
    if practised := history.practised:
        who = "They" if len(practised) == people else counted(len(practised), "reviewer")
        most = max(practised.values())
        up_to = "" if min(practised.values()) == most else "up to "
        yield f"{who} began with {up_to}{counted(most, 'practice item')} with feedback, not counted."
    yield from _aids(report, history)
    if skips := int(arrays.skips.sum()):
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
    if report.account.items.filter(instance__image__isnull=False).exists():
        yield (
            "They could draw and place tally marks on the image before answering."
            if study.scratch_layer
            else "They had no scratch layer to draw or count on."
        )
    if seen := history.proofs_shown:
        yield f"After the reveal they could ask for a proof of the answer, and did in {counted(seen, 'review')}."
    elif any(version is not None for version in report.account.arrays.items["version"].tolist()):
        yield (
            "Proofs of the answers were turned off."
            if history.turned_off("proofs")
            else "No proof was shown."
        )
    if report.categories:
        named = [f"{label.lower()} ({count:,})" for label, count in report.category_labels]
        yield f"With a flag they could name the kind of fault, and named {_listed(named)}."


def _conduct(account: Account) -> Iterator[str]:
    study, history = account.study, account.history
    checks = [account.checks[each.pk] for each in account.included]
    excluded = len(account.people) - len(account.included)
    if met := sum(met for met, _ in checks):
        yield (
            f"The study held {counted(study.attention_checks, 'attention check')} with a deliberately wrong "
            f"recorded answer, not counted; {'the reviewers whom we kept' if excluded else 'reviewers'} passed "
            f"{sum(passed for _, passed in checks):,} of the {met:,} they met, by their first verdicts."
        )
        on_prolific = sum(account.checks[each.pk][0] for each in account.included if each.prolific_pid)
        # In an older study, which shows recorded labels, a check may have said nothing.
        if on_prolific and study.labels == Study.Shown.FINAL:
            yield f"The {on_prolific:,} met by Prolific's participants said outright to flag the recorded answer."
    if joined := [each for each in account.people if each.joined_at]:
        consented = " after agreeing to a consent text" if all(each.consented_to for each in joined) else ""
        prolific = sum(bool(each.prolific_pid) for each in joined)
        through = f", {prolific} of them through Prolific" if prolific else ""
        yield f"{counted(len(joined), 'participant')} joined by an open link{consented}{through}."
        if lapsed := sum(bool(each.lapsed_at) for each in joined):
            yield f"We replaced {lapsed:,} who did not finish."
    if history.added_late:
        yield f"We added {counted(history.added_late, 'reviewer')} after reviewing had begun."
    yield from _cap(history)
    if excluded:
        yield f"We excluded {counted(excluded, 'reviewer')} and left out their reviews."
    if looks := history.looks:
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
        and sum(each.reviews for each in periods) == history.made_here
    ):
        yield f"A reviewer's share was capped at {counted(periods[0].value, 'instance')}."
    else:
        stretches = [f"{each.value or 'none'} for {counted(each.reviews, 'review')}" for each in periods]
        yield f"The cap on a reviewer's instances changed during the study: it was {', then '.join(stretches)}."


def _rulings(account: Account) -> Iterator[str]:
    def subjects(ruled: Ruled) -> str:
        instances, worlds = ruled.instances.total(), ruled.worlds.total()
        whole = counted(worlds, f"whole {account.noun}", f"whole {account.nouns}")
        return _listed([counted(instances, "single instance")] * bool(instances) + [whole] * bool(worlds))

    rulings = account.rulings
    raised = f"The reviews raised {counted(len(rulings.cases), 'case')} for adjudication"
    if rulings.own.total:
        yield f"{raised}, which ruled on {subjects(rulings.own)} and changed no review."
    else:
        if rulings.cases:
            yield f"{raised}."
        yield (
            "Nothing was adjudicated in this study." if rulings.outside.total else "Nothing was adjudicated."
        )
    if first := rulings.own.instances[FIRST_LABEL]:
        yield f"Of those rulings, {first:,} gave an instance its first label."
    if rulings.outside.total:
        yield f"Rulings made outside this study apply to {subjects(rulings.outside)} in it."
    if (rulings.own.total or rulings.outside.total) and rulings.waiting:
        yield f"For {counted(rulings.waiting, 'case')} without a ruling, the reviewers' verdicts stand."


def _result(report: StudyReport, share: ValidShare) -> Iterator[str]:
    study, total, rulings, stages = report.study, report.total, report.account.rulings, share.stages
    if not stages:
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
            return _stated(stages[stage].estimate)
        value = number(stages[stage].estimate.value or 0, percent=True)
        return f"{value} ({share.counts[stage]:,} of {total.instances:,})"

    whose = "" if share.is_census else " of the dataset"
    weighted = ", weighted by the size of each stratum," if len(share.strata) > 1 else ""
    if share.is_census:
        yield f"The share that no reviewer flagged{weighted} was {stated('before')}."
    else:
        yield f"The share that no reviewer would flag{weighted} was estimated at {stated('before')}."
    if rulings.own.total or rulings.outside.total or stages["after"] != stages["before"]:
        after = "After adjudication" if rulings.own.total else "Counting all that was known"
        yield f"{after}, the share{whose} valid as recorded was {stated('after')}."
        if stages["corrected"] != stages["after"]:
            only = "" if share.is_census else ", which mend only the faults that were found,"
            yield f"With corrections applied{only} it was {stated('corrected')}."
    if study.is_random_sample:
        yield from _intervals(share)
    if caveat := unreviewed_strata(share):
        yield caveat


def _intervals(share: ValidShare) -> Iterator[str]:
    account = share.account
    worlds = counted(share.sampled["before"].clusters, account.noun, account.nouns)
    clustered = f", from a variance clustered by {account.noun} ({worlds})" if share.is_clustered else ""
    which = (
        "The first interval is a Clopper-Pearson one"
        if share.is_from_hunt
        else "Intervals are Clopper-Pearson intervals"
    )
    yield f"{which} at the effective sample size{clustered}."
    if share.is_from_hunt:
        yield "The share that is valid follows from the faults that were found and those estimated to remain."
    if share.is_census:
        yield "All instances were reviewed, so the shares are counts; the intervals are for more made alike."
    else:
        known = share.known("after")
        yield (
            f"All are held within what is known: of the dataset's {counted(known.instances, 'instance')}, "
            f"{known.not_valid:,} flagged or faulty as recorded and {known.valid:,} found valid."
        )


def _agreement_and_accuracy(report: StudyReport) -> Iterator[str]:
    total = report.total
    agreement = total.validity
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
    if report.without_labels and (agreed := total.answer_agreement.percent_agreement.value) is not None:
        yield f"Their blind answers agreed with each other {number(agreed, percent=True)} of the time."
    if (accuracy := total.accuracy.value) is not None:
        both_ways, label = "", "label that was shown" if report.account.rulings.shown else "recorded one"
        if total.same_answers:
            both_ways = (
                f", or {number(total.accuracy_with_same_answers.value or 0, percent=True)} counting "
                f"{counted(total.same_answers, 'answer')} said by the reviewer to differ only in form"
            )
        yield f"Blind answers matched the {label} {number(accuracy, percent=True)} of the time{both_ways}."


def _unit(noun: str) -> str:
    """What a sample is drawn from. An imported task has no scenes."""
    return "scene" if noun == "world" else "instance"


def _times(count: int) -> str:
    return "once" if count == 1 else f"{count:,} times"


def _listed(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def _stated(estimate: Estimate) -> str:
    value = number(estimate.value or 0, percent=True)
    if estimate.low == estimate.high:
        return value
    return f"{value} (95% interval {span(estimate.low, estimate.high, percent=True)})"
