"""The write-up's tables."""

from collections.abc import Sequence

from pixelproof import markup
from pixelproof.markup import PrintedTable
from pixelproof.stats.intervals import Estimate
from pixelproof.stats.wording import number, span
from review.reports.report import StudyReport
from review.reports.slices import Slice
from review.write_up.validity import STAGES, Validity

MOST_ROWS = 40  # what fits on a page


def tables(report: StudyReport, validity: Validity) -> list[PrintedTable]:
    if not validity.shares:
        return []
    found = [
        _valid_share(validity) if report.study.is_random_sample else _valid_counts(validity),
        *([_strata(validity)] if report.study.stratify_by else []),
        _flags("flags", "Group", report, report.groups, total=[report.total]),
        *([_agreement(report.total)] if report.study.reviews_per_item > 1 else []),
        *([_accuracy(report)] if len(report.accuracies) > 1 else []),
        *([_categories(report)] if report.categories else []),
        _rulings(validity),
        _reviewers(report),
    ]
    groups = [part.name for part in report.groups]
    if len(groups) != len(report.worlds) or groups != sorted(part.name for part in report.worlds):
        found.append(_flags("worlds", report.noun.capitalize(), report, report.worlds))
    return found


def _valid_share(validity: Validity) -> PrintedTable:
    rows = [
        (
            STAGES[stage],
            number(share.clustered.value, percent=True),
            _interval(share.clustered.estimate),
            *([_interval(share.unclustered.estimate)] if validity.is_clustered else []),
        )
        for stage, share in validity.shares.items()
    ]
    share = validity.shares["before"]
    scope = (
        "the dataset" if share.covered == 1 else f"the reviewed strata ({share.covered:.1%} of the dataset)"
    )
    caption = (
        f"The valid share of {scope}, from {markup.counted(share.clustered.n, 'instance')} of "
        f"{markup.counted(share.clusters, validity.noun, validity.nouns)}"
        + (", weighted by stratum." if len(validity.strata) > 1 else ".")
        + (f" The 95% interval is clustered by {validity.noun}." if validity.is_clustered else "")
    )
    head = ("Stage", "Valid", "95% interval", *(["Without clustering"] if validity.is_clustered else []))
    return PrintedTable("valid-share", caption, head, rows)


def _valid_counts(validity: Validity) -> PrintedTable:
    rows = [
        (STAGES[stage], validity.counts[stage], number(share.clustered.value, percent=True))
        for stage, share in validity.shares.items()
    ]
    reviewed = markup.counted(validity.shares["before"].clustered.n, "fully reviewed instance")
    caption = f"The valid share of {reviewed}, chosen by id. It is no estimate for the dataset."
    return PrintedTable("valid-share", caption, ("Stage", "Valid", "Share"), rows)


def _accuracy(report: StudyReport) -> PrintedTable:
    rows = [(way, _cell(estimate), estimate.n) for way, estimate in report.accuracies]
    caption = "The accuracy of the blind answers, with 95% intervals."
    return PrintedTable("accuracy", caption, ("Scored", "Accuracy", "Instances"), rows)


def _categories(report: StudyReport) -> PrintedTable:
    caption = "The kinds of fault that reviewers named, over all their reviews."
    return PrintedTable("categories", caption, ("Category", "Reviews"), report.category_labels)


def _strata(validity: Validity) -> PrintedTable:
    covered = sum(each.population for each in validity.strata if each.reviewed)
    rows = [
        (each.name, each.population, 0, "none", "", "")
        if not each.reviewed
        else (
            each.name,
            each.population,
            each.reviewed,
            *(
                number(share, percent=True)
                for share in (
                    each.population / covered,
                    each.valid_before / each.reviewed,
                    each.valid_after / each.reviewed,
                )
            ),
        )
        for each in validity.strata[:MOST_ROWS]
    ]
    by = validity.noun if validity.study.stratify_by == "world" else validity.study.stratify_by
    head = (
        by.capitalize(),
        "Scenes" if validity.noun == "world" else "Instances",
        "Reviewed",
        "Weight",
        "Valid before",
        "After",
    )
    caption = "The strata, largest first, with their valid shares before and after adjudication."
    return PrintedTable("strata", caption + _cut(validity.strata), head, rows)


def _flags(
    name: str, first: str, report: StudyReport, parts: Sequence[Slice], total: Sequence[Slice] = ()
) -> PrintedTable:
    rows = [
        (part.name, part.instances, *part.outcomes, _cell(part.percent_agreement))
        for part in (*parts[:MOST_ROWS], *total)
    ]
    head = (first, "Instances", *(f"By {each}" for each in report.outcome_names), "Agreement")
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
    return PrintedTable("agreement", caption, ("Statistic", "On validity", "On blind answers"), rows)


def _rulings(validity: Validity) -> PrintedTable:
    instances, worlds = validity.instance_rulings, validity.world_rulings
    rewritten = instances["rewritten"]
    rows = [
        ("Instances", instances["valid"], instances["invalid"], instances["corrected"], rewritten),
        (f"Whole {validity.nouns}", worlds["valid"], worlds["rejected"], worlds["corrected"], ""),
    ]
    waiting = sum(case.waiting for case in validity.queue)
    elsewhere = instances.total() + worlds.total() - sum(validity.ruled_here)
    caption = (
        "The rulings in force"
        + (f", {elsewhere:,} of them made outside this study" if elsewhere else "")
        + f". Cases: {len(validity.queue):,}, of which without a ruling: {waiting:,}."
    )
    head, width = ("Ruled on", "Valid", "Invalid", "Corrected", "Rewritten"), 5 if rewritten else 4
    return PrintedTable("rulings", caption, head[:width], [row[:width] for row in rows])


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
        for each in report.reviewers[:MOST_ROWS]
    ]
    head = ["Reviewer", "Reviews", "Median s", "Accuracy", "Flag rate"]
    head += ["Checks passed"] if report.study.attention_checks else []
    caption = "The reviewers, over all their finished reviews, with 95% intervals."
    return PrintedTable("reviewers", caption + _cut(report.reviewers), head, rows)


def counted(count: int, noun: str) -> str:
    """Kept for its released argument names. New code calls `pixelproof.markup.counted`."""
    return markup.counted(count, noun)


def _cell(estimate: Estimate, *, percent: bool = True) -> str:
    if estimate.value is None:
        return "undefined"
    interval = span(estimate.low, estimate.high, percent=percent)
    return number(estimate.value, percent=percent) + (f" ({interval})" if interval else "")


def _interval(estimate: Estimate) -> str:
    return span(estimate.low, estimate.high, percent=True)


def _cut(rows: Sequence[object]) -> str:
    return f" The first {MOST_ROWS} of {len(rows):,}." if len(rows) > MOST_ROWS else ""
