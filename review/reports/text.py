"""The report as plain text, for a terminal."""

from pixelproof.markup import counted
from pixelproof.stats.wording import agreement_lines, with_interval
from review.reports.report import RARE_FLAGS, StudyReport


def report_text(report: StudyReport) -> str:
    total = report.total
    width = max(len(part.name) for part in (*report.groups, total)) + 2
    heads = ["instances", *(f"by {name}" for name in report.account.outcome_names), "skipped", "unfinished"]
    lines = [f"{'Flagged':<{width}}" + "".join(f"{head:>12}" for head in heads)]
    for part in (*report.groups, total):
        counts = (part.instances, *part.outcomes, part.skipped, part.unfinished)
        lines.append(f"{part.name:<{width}}" + "".join(f"{count:>12}" for count in counts))
    return "\n".join(
        [
            f"{report.progress.label}: {report.progress}.",
            *(report.account.hunt.findings if report.account.hunt else ()),
            *report.caveats,
            "",
            *lines,
            *_agreement(report),
            "",
            *(
                f"Accuracy {way[0].lower()}{way[1:]}: {with_interval(estimate, percent=True)}"
                for way, estimate in report.accuracies
            ),
            *(f"{label}: {counted(count, 'review')}" for label, count in report.category_labels),
        ]
    )


def _agreement(report: StudyReport) -> list[str]:
    total = report.total
    on_answers = ["\nAgreement on answers", *agreement_lines(total.answer_agreement)]
    if total.answer_agreement.percent_agreement.value is None:
        on_answers = []
    if total.validity.percent_agreement.value is None:
        return [
            f"\nAgreement on validity is undefined. {total.validity.percent_agreement.reason}",
            *on_answers,
        ]
    return [
        "\nAgreement on validity",
        *agreement_lines(total.validity),
        f"  {'Agreement on flags':<22}{with_interval(total.flag_agreement, percent=True)}",
        f"\n{RARE_FLAGS}",
        *on_answers,
    ]
