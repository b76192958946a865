"""The sentences that the card and the Croissant file share, as plain text."""

from pixelproof.formats.release.facts import Facts, Generator, StudyFigures
from pixelproof.markup import counted
from pixelproof.stats.wording import with_interval

NO_LICENCE = "No licence is stated. Ask the publisher before you use or share this dataset."
NO_REVIEW = "No study has fully reviewed a random sample, so there are no review figures."
PROTOCOL = (
    "In a PixelProof study a reviewer first answers without seeing the recorded answer, then sees it, and "
    "may flag the instructions, the image or the answer. Reviewers do not see each other's work."
)
VERIFICATION = {
    "passed": "A person judged it, and no doubt is left",
    "corrected": "A ruling on it, its scene or its whole task changed its answer or added one. "
    "After a ruling on its scene or its whole task, it may be that no person has seen this very row",
    "rewritten": "An adjudicator rewrote the question, and a person then judged it",
    "disputed": "A reviewer or a new version of the source put it in doubt, and nobody has ruled since",
    "unreviewed": "No person has seen it",
}
AUDIT = (
    "An imported task is a bag of unrelated questions. Its audit looks only for a fault that they all share, and "
    "says nothing about any single question."
)
_ORIGINS = {
    "generated": "drawn by programs, and kept only where an inverse program read the same decision from the "
    "pixels as the forward program took from the scene",
    "imported": "imported with their answers, which no program here has verified",
    "restyled": "restyled from a plain draft. No inverse program has read these images: each is here because "
    "it passed review",
}


def summary(facts: Facts) -> str:
    return facts.edition.description or (
        f"{counted(facts.instances, 'visual question')} with answers, "
        f"from {counted(len(facts.counts.tasks), 'task')}."
    )


def use(facts: Facts) -> str:
    if facts.terms.not_for_training:
        return "Not for training: this dataset is for evaluation only."
    return "For evaluating vision-language models, and for training them where the licence allows."


def origins(facts: Facts) -> list[str]:
    found = facts.counts.origins
    return [f"{counted(found[name], 'instance')} {how}." for name, how in _ORIGINS.items() if found[name]]


def changes(facts: Facts) -> str:
    excluded, corrected = facts.counts.excluded.total(), facts.counts.corrected.total()
    return (
        f"{counted(excluded, 'instance')} left out and {counted(corrected, 'answer')} corrected. "
        "exclusions.jsonl and corrections.jsonl list each with its reason, and errata.html shows the faults."
    )


def replay(facts: Facts) -> str:
    if not facts.generators:
        return "No generator is known for these instances, so there are no replay figures."
    latest = [each.latest_replay for each in facts.generators if each.latest_replay]
    if not latest:
        return "No generator was replayed on fresh scenes, so there are no replay figures."
    scenes, agreed, quarantined, failed = (
        sum(getattr(each, name) for each in latest) for name in ("scenes", "agreed", "quarantined", "failed")
    )
    return (
        f"Replayed on fresh scenes: {len(latest):,} of {counted(len(facts.generators), 'generator')}, "
        f"of which {sum(each.passed for each in latest):,} passed the latest replay. "
        f"Of those replays' {counted(scenes, 'scene')}, {agreed:,} agreed, "
        f"{quarantined:,} were quarantined as too close to call, and {failed:,} failed."
    )


def corrected_generator(generator: Generator) -> str:
    changes = "; ".join(f"{old} should be {new}" for old, new in generator.corrections.items())
    fault = f" The fault: {generator.fault}" if generator.fault else ""
    return (
        f"The source in {generator.folder} gives wrong answers, although its checks may pass: its two programs share "
        f"a mistake. The released answers are corrected, and new scenes from it need the same: {changes}.{fault}"
    )


QUICK = "No verdict was asked where a reviewer's answer matched the recorded one."


def study(figures: StudyFigures) -> str:
    imported = f" Reviews imported from elsewhere: {figures.imported_reviews:,}." * bool(
        figures.imported_reviews
    )
    return (
        f"{counted(figures.instances, 'instance')} fully reviewed and {figures.unfinished:,} unfinished, "
        f"with {counted(figures.reviews_per_instance, 'review')} each from {counted(figures.reviewers, 'reviewer')}. "
        f"Flagged by none: {figures.flagged_by_none:,}; by some: {figures.flagged_by_some:,}; "
        f"by all: {figures.flagged_by_all:,}.{imported}" + f" {QUICK}" * figures.quick
    )


def analysis(figures: StudyFigures) -> str:
    stats = figures.validity
    return (
        f"Study {figures.study} ({figures.status}): {study(figures)} "
        f"Agreement on validity: {with_interval(stats.percent_agreement, percent=True)}; "
        f"Krippendorff's alpha: {with_interval(stats.krippendorff_alpha, percent=False)}; "
        f"Gwet's AC1: {with_interval(stats.gwet_ac1, percent=False)}"
    )


def caveats(facts: Facts) -> list[str]:
    """What a user of this very release should know, and its publisher before them."""
    counts, generators = facts.counts, facts.generators
    found = {
        "Instances that were not fully reviewed": facts.instances - counts.reviewed,
        "Instances that no person has seen": counts.unseen,
        "Instances that are in doubt and wait for a ruling": counts.disputed,
        "The dataset is incomplete. Scenes that were asked for and not drawn": counts.missing_scenes,
        "Generators whose source gives wrong answers, which are corrected here": sum(
            bool(each.corrections) for each in generators
        ),
        "Generators that were never replayed": sum(not each.replays for each in generators),
        "Generators that have failed a replay": sum(each.replays_failed > 0 for each in generators),
        "Generators that failed their latest checks": sum(each.checks_passed is False for each in generators),
        "Studies that were not closed": sum(each.status != "closed" for each in facts.studies),
    }
    lines = [f"{what}: {number:,}." for what, number in found.items() if number]
    return lines if facts.terms.licence else [*lines, NO_LICENCE]


def social_impact(facts: Facts) -> str:
    return (
        "A wrong label misleads both the testing and the training of a model. Each row's verification column says "
        f"whether a person has checked it. {use(facts)} Nobody has assessed its effects beyond that."
    )


def biases(facts: Facts) -> list[str]:
    sizes = facts.counts.tasks.values()
    spread = f"The smallest task has {counted(min(sizes), 'instance')} and the largest {max(sizes):,}. "
    lines = [
        spread * (min(sizes) < max(sizes))
        + "Instances of one task are alike, so a score's interval should allow for that."
    ]
    if facts.generators:
        lines.append(
            "Generated scenes are clean drawings without close calls. A world's two programs can share a "
            "mistake, which only review finds."
        )
    return lines
