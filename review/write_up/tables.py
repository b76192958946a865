"""The write-up's tables."""

from collections.abc import Sequence

from pixelproof.markup import PrintedTable, counted
from pixelproof.stats.intervals import Estimate
from pixelproof.stats.wording import number, span
from review.reports.account import Account
from review.reports.report import StudyReport
from review.reports.rulings import FIRST_LABEL
from review.reports.slices import Slice
from review.write_up.valid_share import STAGES, ValidShare

MOST_ROWS = 40  # what fits on a page


def tables(report: StudyReport, share: ValidShare) -> list[PrintedTable]:
    if not share.stages:
        return []
    found = [
        _valid_share(share) if report.study.is_random_sample else _valid_counts(share),
        *([_strata(share)] if report.study.stratify_by else []),
        _flags("flags", "Group", report, report.groups, total=[report.total]),
        *([_agreement(report.total)] if report.study.reviews_per_item > 1 else []),
        *([_accuracy(report)] if len(report.accuracies) > 1 and report.total.accuracy.n else []),
        *([_categories(report)] if report.categories else []),
        _rulings(report.account),
        _reviewers(report),
    ]
    groups = [part.name for part in report.groups]
    if len(groups) != len(report.worlds) or groups != sorted(part.name for part in report.worlds):
        found.append(_flags("worlds", report.account.noun.capitalize(), report, report.worlds))
    return found


def _valid_share(share: ValidShare) -> PrintedTable:
    account, sampled = share.account, share.sampled["before"]
    both = share.is_clustered and not share.is_from_hunt
    rows = [
        (
            STAGES[stage],
            number(each.estimate.value or 0, percent=True),
            _interval(each.estimate),
            *([_interval(each.unclustered)] if both else []),
        )
        for stage, each in share.stages.items()
    ]
    whole = sampled.covered == 1 or share.is_from_hunt
    scope = "the dataset" if whole else f"the reviewed strata ({sampled.covered:.1%} of the dataset)"
    caption = (
        f"The valid share of {scope}, from {counted(sampled.clustered.n, 'instance')} of "
        f"{counted(sampled.clusters, account.noun, account.nouns)}"
        + (", weighted by stratum" if len(share.strata) > 1 else "")
        + ("." if share.is_census else ", and from the faults that are known.")
        + (f" The 95% interval is clustered by {account.noun}." if both else "")
        + _what_valid_means(share)
    )
    head = ("Stage", "Valid", "95% interval", *(["Without clustering"] if both else []))
    return PrintedTable("valid-share", caption, head, rows)


def _valid_counts(share: ValidShare) -> PrintedTable:
    rows = [
        (STAGES[stage], share.counts[stage], number(each.estimate.value or 0, percent=True))
        for stage, each in share.stages.items()
    ]
    reviewed = counted(share.stages["before"].estimate.n, "fully reviewed instance")
    caption = f"The valid share of {reviewed}, {share.study.how_chosen}. It is no estimate for the dataset."
    caption += _what_valid_means(share)
    return PrintedTable("valid-share", caption, ("Stage", "Valid", "Share"), rows)


def _what_valid_means(share: ValidShare) -> str:
    meaning = " No verdict was asked where an answer matched, so valid means not flagged."
    return meaning if share.study.quick else ""


def _accuracy(report: StudyReport) -> PrintedTable:
    rows = [(way, _cell(estimate), estimate.n) for way, estimate in report.accuracies]
    caption = "The accuracy of the blind answers, with 95% intervals."
    return PrintedTable("accuracy", caption, ("Scored", "Accuracy", "Instances"), rows)


def _categories(report: StudyReport) -> PrintedTable:
    caption = "The kinds of fault that reviewers named, over all their reviews."
    return PrintedTable("categories", caption, ("Category", "Reviews"), report.category_labels)


def _strata(share: ValidShare) -> PrintedTable:
    covered = sum(each.population for each in share.strata if each.reviewed)
    rows = [
        (each.name, each.population, 0, "none", "", "")
        if not each.reviewed
        else (
            each.name,
            each.population,
            each.reviewed,
            *(
                number(part, percent=True)
                for part in (
                    each.population / covered,
                    each.valid_before / each.reviewed,
                    each.valid_after / each.reviewed,
                )
            ),
        )
        for each in share.strata[:MOST_ROWS]
    ]
    by = share.study.stratum_noun
    head = (
        by.capitalize(),
        "Scenes" if share.account.noun == "world" else "Instances",
        "Reviewed",
        "Weight",
        "Valid before",
        "After",
    )
    caption = "The strata, largest first, with their valid shares before and after adjudication."
    return PrintedTable("strata", caption + _cut(share.strata), head, rows)


def _flags(
    name: str, first: str, report: StudyReport, parts: Sequence[Slice], total: Sequence[Slice] = ()
) -> PrintedTable:
    rows = [
        (part.name, part.instances, *part.outcomes, _cell(part.percent_agreement))
        for part in (*parts[:MOST_ROWS], *total)
    ]
    head = (first, "Instances", *(f"By {each}" for each in report.account.outcome_names), "Agreement")
    caption = f"Fully reviewed instances by {first.lower()} and by which of their reviewers flagged them."
    return PrintedTable(name, caption + _cut(parts), head, rows)


def _agreement(total: Slice) -> PrintedTable:
    pairs = zip(total.validity.named(), total.answer_agreement.named(), strict=True)
    rows = [
        (name, _cell(validity, percent=not at), _cell(answers, percent=not at))
        for at, ((name, validity), (_, answers)) in enumerate(pairs)
    ]
    rows.append(("Agreement on flags", _cell(total.flag_agreement), ""))
    caption = "Agreement between reviewers, with 95% intervals that treat instances as independent."
    if total.why_no_agreement:
        caption += f" {total.why_no_agreement}"
    if (pabak := total.answer_agreement.pabak).value is not None:
        caption += (
            " On answers, PABAK takes chance from each question's own options, over the "
            f"{counted(pabak.n, 'question')} with a choice of one."
        )
    if total.answer_agreement.gwet_ac1.value is None:
        caption += " Kappas, alpha and AC1 on answers need questions that all offer the same options."
    return PrintedTable("agreement", caption, ("Statistic", "On validity", "On blind answers"), rows)


def _rulings(account: Account) -> PrintedTable:
    rulings = account.rulings
    instances, worlds = (own + outside for own, outside in zip(rulings.own, rulings.outside, strict=True))
    rare = [kind for kind in ("rewritten", FIRST_LABEL) if instances[kind]]
    kinds = ["valid", "invalid", "corrected", *rare]
    rows = [
        ("Instances", *(instances[kind] for kind in kinds)),
        (
            f"Whole {account.nouns}",
            worlds["valid"],
            worlds["rejected"],
            worlds["corrected"],
            *[""] * len(rare),
        ),
    ]
    caption = (
        "The rulings"
        + (f", {rulings.outside.total:,} of them made outside this study" if rulings.outside.total else "")
        + f". Cases: {len(rulings.cases):,}, of which without a ruling: {rulings.waiting:,}."
    )
    return PrintedTable("rulings", caption, ("Ruled on", *map(str.capitalize, kinds)), rows)


def _reviewers(report: StudyReport) -> PrintedTable:
    rows = [
        (
            each.reviewer + (" (excluded)" if each.status == "excluded" else ""),
            each.reviews,
            "" if each.median_seconds is None else f"{each.median_seconds:.1f}",
            _cell(each.accuracy),
            _cell(each.flag_rate),
            *([f"{each.checks_passed} of {each.checks}"] if report.study.attention_checks else []),
        )
        for each in report.account.reviewers[:MOST_ROWS]
    ]
    head = ["Reviewer", "Reviews", "Median s", "Accuracy", "Flag rate"]
    head += ["Checks passed"] if report.study.attention_checks else []
    caption = "The reviewers, over all their finished reviews, with 95% intervals."
    return PrintedTable("reviewers", caption + _cut(report.account.reviewers), head, rows)


def _cell(estimate: Estimate, *, percent: bool = True) -> str:
    if estimate.value is None:
        return "undefined"
    interval = span(estimate.low, estimate.high, percent=percent)
    return number(estimate.value, percent=percent) + (f" ({interval})" if interval else "")


def _interval(estimate: Estimate) -> str:
    return span(estimate.low, estimate.high, percent=True)


def _cut(rows: Sequence[object]) -> str:
    return f" The first {MOST_ROWS} of {len(rows):,}." if len(rows) > MOST_ROWS else ""
