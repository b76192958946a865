"""The dataset card: a README that the Hugging Face Hub and `datasets` read too."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from urllib.parse import quote

from pixelproof.formats.release import prose, since
from pixelproof.formats.release.facts import Facts, Generator
from pixelproof.formats.writing.rows import to_json
from pixelproof.markup import markdown_grid, markdown_text
from pixelproof.stats.wording import with_interval

MOST_ROWS = 100
# The Hub refuses a card whose licence is not one of its ids, or "other" with a name in the same style.
_HUB_LICENCE = re.compile(r"mit|apache-2\.0|bsd-[23]-clause|cc0-1\.0|cc-by(?:-nc)?(?:-sa|-nd)?-4\.0")
_FILES = (
    ("`data.parquet`", "Every instance with its image: `datasets.load_dataset(FOLDER)`"),
    ("`imagefolder/`", "The same as a Hugging Face image folder, which `pixelproof import` reads"),
    ("`exclusions.jsonl`, `corrections.jsonl`", "What was left out or corrected, and why"),
    (
        "`errata.html`, `errata.csv`",
        "Each fault that was ruled on: before and after, its category and its reason",
    ),
    ("`generators/`, `seeds.jsonl`", "Where generators are known: their source, and each instance's seed"),
    ("`croissant.json`", "Croissant 1.0 metadata, with the Responsible AI fields"),
    ("`release.json`", "The figures of this card in full"),
    ("`SHA256SUMS`", "Checksums of all other files: `sha256sum -c SHA256SUMS`"),
)


def card(facts: Facts) -> str:
    parts = (_header, _opening, _terms, _since, _contents, _verification, _replay, _review, _closing)
    return "\n\n".join(block for part in parts for block in part(facts)) + "\n"


def _header(facts: Facts) -> Iterator[str]:
    lines = [
        f"pretty_name: {to_json(facts.dataset)}",
        *_licence(facts.terms.licence),
        "task_categories: [visual-question-answering]",
        f"tags: [pixelproof{', not-for-training' * facts.terms.not_for_training}]",
        "configs:",
        "- config_name: default",
        "  data_files:",
        "  - split: test",
        "    path: data.parquet",
    ]
    yield "\n".join(["---", *lines, "---"])


def _licence(text: str) -> list[str]:
    name = "-".join(re.findall(r"[a-z0-9]+(?:\.[a-z0-9]+)*", text.lower()))
    if _HUB_LICENCE.fullmatch(name) and text.isascii():
        return [f"license: {name}"]
    return ["license: other", f"license_name: {to_json(name[:60].strip('-.') or 'custom')}"] if text else []


def _opening(facts: Facts) -> Iterator[str]:
    edition = facts.edition
    yield f"# {markdown_text(facts.dataset)} {markdown_text(edition.version)}"
    yield markdown_text(prose.summary(facts))
    home = edition.url and f"<{quote(edition.url, safe=':/?#[]@!$&()*+,;=%')}>"
    stated = {"Creator": markdown_text(edition.creator), "Published": edition.published, "Home": home}
    if any(stated.values()):
        yield _list(f"{name}: {value}" for name, value in stated.items() if value)


def _terms(facts: Facts) -> Iterator[str]:
    terms = facts.terms
    yield "## Terms"
    yield f"**{prose.use(facts)}**" if terms.not_for_training else prose.use(facts)
    yield f"Licence:\n\n{_verbatim(terms.licence)}" if terms.licence else prose.NO_LICENCE
    if terms.credit:
        yield f"Credit:\n\n{_verbatim(terms.credit)}"


def _since(facts: Facts) -> Iterator[str]:
    if not (last := facts.since):
        return
    yield f"## Changes since {markdown_text(last.version)}"
    if last.counts is None:
        yield "The files of that release were no longer at hand, so the two could not be compared."
        return
    renumbered = f" Unchanged, but under another id: {last.renumbered:,}." if last.renumbered else ""
    yield f"These come from new versions of the source and from rulings. `{since.CHANGES}` lists each.{renumbered}"
    rows = [(name.capitalize(), f"{count:,}", since.MEANINGS[name]) for name, count in last.counts.items()]
    yield _table(("Change", "Instances", "Meaning"), rows)


def _contents(facts: Facts) -> Iterator[str]:
    yield "## Contents"
    yield _list(prose.origins(facts))
    yield _table(("Task", "Instances"), _tally(facts.counts.tasks))
    if facts.edition.images == "shown":
        yield "The images are as PixelProof shows them to reviewers: upright, opaque and without metadata."
    if facts.columns_left_out:
        yield f"Columns of the source that are not published: {markdown_text(', '.join(facts.columns_left_out))}."
    yield "## Exclusions and corrections"
    yield prose.changes(facts)
    for heading, reasons in (("Left out", facts.counts.excluded), ("Corrected", facts.counts.corrected)):
        if reasons:
            yield _table((heading, "Instances"), _tally(reasons))


def _verification(facts: Facts) -> Iterator[str]:
    counts = facts.counts.verification
    yield "## Verification"
    only = "This edition holds only instances that a person has judged. " * facts.edition.reviewed_only
    yield f"{only}Each row has `verification`, and counts its `reviews` and their `flags`."
    rows = [(f"`{name}`", f"{counts[name]:,}", meaning) for name, meaning in prose.VERIFICATION.items()]
    yield _table(("Verification", "Instances", "Meaning"), rows)
    if facts.audits:
        yield f"{prose.AUDIT} The estimates are of the task before exclusions and corrections."
        rows = [
            (markdown_text(each.task), each.audit or "no finding", each.faulty_share) for each in facts.audits
        ]
        yield _table(("Imported task", "Audit", "Estimated share of faulty questions"), rows)


def _replay(facts: Facts) -> Iterator[str]:
    yield "## Replay"
    yield prose.replay(facts)
    if facts.generators:
        header = (
            "Generator",
            "Instances",
            "Checks",
            "Latest replay",
            "Scenes",
            "Agreed",
            "Quarantined",
            "Failed",
        )
        yield _table(header, [_generator_row(each) for each in facts.generators])
    for each in facts.generators:
        if each.corrections:
            yield markdown_text(prose.corrected_generator(each))


def _generator_row(generator: Generator) -> Sequence[str]:
    words = {True: "passed", False: "**failed**", None: "not run"}
    replay = generator.latest_replay
    numbers = (replay.scenes, replay.agreed, replay.quarantined, replay.failed) if replay else ()
    return (
        markdown_text(generator.folder.rpartition("/")[2])
        + " **(wrong: see below)**" * bool(generator.corrections),
        f"{generator.instances:,}",
        words[generator.checks_passed],
        words[replay.passed if replay else None],
        *([f"{number:,}" for number in numbers] or [""] * 4),
    )


def _review(facts: Facts) -> Iterator[str]:
    for slug, account in facts.hunts.items():
        yield f"## The hunt {markdown_text(slug)}"
        yield account
    yield "## Review"
    if not facts.studies:
        yield prose.NO_REVIEW
        return
    yield f"{prose.PROTOCOL} The figures are of each study's random sample, before exclusions and corrections."
    for study in facts.studies:
        yield f"### Study {markdown_text(study.study)} ({study.status})"
        yield prose.study(study)
        rows = [
            (f"{title}, on validity", with_interval(each, percent=each is study.validity.percent_agreement))
            for title, each in study.validity.named()
        ]
        rows.append(("Blind answers that match", with_interval(study.accuracy, percent=True)))
        yield _table(("Statistic", "Value"), rows)


def _closing(facts: Facts) -> Iterator[str]:
    yield "## Limitations"
    yield _list([*prose.caveats(facts), *prose.biases(facts)])
    yield "## Files"
    yield _table(("File", "Holds"), _FILES)
    yield f"Made with PixelProof {facts.pixelproof}."


def _tally(counts: Counter[str]) -> list[tuple[str, str]]:
    return [(markdown_text(name), f"{counts[name]:,}") for name in sorted(counts)]


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    rest = len(rows) - MOST_ROWS
    return markdown_grid(header, rows[:MOST_ROWS]) + (
        f"\n\nAnd {rest:,} more, in `release.json`." if rest > 0 else ""
    )


def _list(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def _verbatim(text: str) -> str:
    return "\n".join(f"    {line}" for line in text.splitlines())
