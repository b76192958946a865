"""`pixelproof adjudicate ...`"""

from copy import copy
from pathlib import Path
from typing import Any

import click

from pixelproof.cli.database import open_database
from pixelproof.cli.declared import runs
from pixelproof.cli.output import Progress, Result, prints_result
from pixelproof.cli.study import find_study
from pixelproof.errors import InputError
from review.gallery.params import RuleOnMany

_RULING = click.argument("ruling", type=click.Choice(["valid", "invalid", "corrected", "withdrawn"]))
_PLACE = click.argument("slug", metavar="STUDY_OR_DATASET")
_NOTE = click.option("--note", default="", help="Private: no export or release holds it.")
_REASON = click.option("--reason", default="", help="Public: the errata and releases show it.")
_CATEGORY = click.option("--category", default="", help="The kind of fault, such as wrong_key or bad_image.")


@click.group()
def adjudicate() -> None:
    """Rule on the instances and tasks of a study or a dataset."""


@adjudicate.command()
@click.argument("slug")
@click.option("--ruled", is_flag=True, help="Also list the cases that have a ruling.")
@prints_result
def queue(slug: str, ruled: bool) -> Result:
    """List the cases that wait, and the suspect tasks without a ruling."""
    study = find_study(slug)
    from review.adjudication import evidence
    from review.adjudication.as_json import case_json
    from review.adjudication.queue import queue_of
    from review.services import log

    log.record_look(study=study, actor=log.COMMAND_LINE, what="the adjudication queue")
    found = [case for case in queue_of(study) if ruled or case.waiting]
    lines = [
        f"{case.key} ({case.world.task}): {f'recorded {case.recorded_answer}' if case.recorded_answer else 'no label'}"
        + (f", shown as {case.shown_answer}" if case.shown_answer != case.recorded_answer else "")
        + (f", answered {case.agreed_answer}" if case.agreed_answer else "")
        + "".join(f", said to be the same as {answer}" for answer in case.same_answers)
        + f", flagged by {case.flagged_by}"
        + (f"; before an update it was ruled {case.contested}" if case.contested else "")
        + ("" if case.waiting else f"; {case.ruling or study.dataset.task_noun + ' ' + case.world_ruling}")
        for case in found
    ]
    suspects = [standing for standing, _ in evidence.suspects(study)]
    lines = (lines or ["No case waits."]) + [
        f"The {study.dataset.task_noun} {each.task} is suspect, and has no ruling. {each.evidence}"
        for each in suspects
    ]
    tasks = [each.task for each in suspects]
    return Result(
        {"study": slug, "cases": list(map(case_json, found)), "suspect_tasks": tasks}, "\n".join(lines)
    )


@adjudicate.command()
@click.argument("slug", metavar="STUDY")
@prints_result
def agreed(slug: str) -> Result:
    """Give each unlabelled instance the answer on which all its reviewers agree."""
    study = find_study(slug)
    from review.adjudication.first_labels import label_agreed
    from review.services.log import COMMAND_LINE

    done = label_agreed(study=study, actor=COMMAND_LINE)
    return Result(done._asdict(), str(done))


@adjudicate.command()
@_PLACE
@click.argument("key", metavar="ID")
@click.argument("ruling", type=click.Choice(["valid", "invalid", "corrected", "rewritten", "withdrawn"]))
@click.option("--answer", default="", help="The right answer, with corrected or rewritten.")
@click.option("--accept", "accepted", multiple=True, help="A further right answer. Repeat it for several.")
@click.option("--question", default="", help="The new question, with rewritten.")
@click.option("--option", "options", multiple=True, help="With rewritten: every option, in order.")
@_CATEGORY
@_REASON
@_NOTE
@prints_result
def instance(slug: str, key: str, ruling: str, options: tuple[str, ...], **said: Any) -> Result:
    """Rule on one instance, whether or not a study holds it."""
    open_database()
    from review.adjudication import as_json, evidence, in_force
    from review.adjudication.rulings import Adjudicator
    from review.services.log import COMMAND_LINE

    study, dataset = evidence.find_place(slug)
    found = evidence.find_instance(study=study, dataset=dataset, key=key)
    Adjudicator(COMMAND_LINE, study).rule(found, ruling, options=options or None, **said)
    return Result(as_json.ruling_json(found), "\n".join(in_force.outcome(found)))


@adjudicate.command()
@_PLACE
@click.argument("name", metavar="TASK")
@prints_result
def proposal(slug: str, name: str) -> Result:
    """Show what reviewers answered in a task, and the corrections that follow."""
    open_database()
    from review.adjudication import as_json, evidence
    from review.adjudication.proposal import propose
    from review.services import log

    study, dataset = evidence.find_place(slug)
    found = evidence.find_world(study=study, dataset=dataset, name=name)
    evidence.record_world_look(study=study, instance=found, actor=log.COMMAND_LINE)
    entries = propose(study=study, instance=found)
    lines = []
    for entry in entries:
        lines.append(f"Recorded {entry.recorded}: {entry.correction or 'no change'}. {entry.remark}".strip())
        for tally in entry.tallies:
            given = "; ".join(f"{answer or 'cannot tell'} ({count})" for answer, count in tally.answers)
            lines.append(f"  {tally.family or 'answered'}: {given}")
    return Result(as_json.proposal_json(evidence.world_standing(found), entries), "\n".join(lines))


@adjudicate.command()
@_PLACE
@click.argument("name", metavar="TASK")
@_RULING
@click.option(
    "--correct",
    "pairs",
    nargs=2,
    multiple=True,
    metavar="RECORDED RIGHT",
    help="With corrected: a recorded answer, and the right one.",
)
@click.option(
    "--corrections",
    "table",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A table of corrections, with the columns recorded and right.",
)
@click.option("--encoding", default="", metavar="NAME", help="That table's encoding, if it is not Unicode.")
@click.option("--as-proposed", is_flag=True, help="Start from the corrections that `proposal` shows.")
@_CATEGORY
@_REASON
@_NOTE
@prints_result
def task(
    slug: str,
    name: str,
    ruling: str,
    pairs: tuple[tuple[str, str], ...],
    table: Path | None,
    encoding: str,
    as_proposed: bool,
    **said: str,
) -> Result:
    """Rule on a whole task, whether imported or a world."""
    open_database()
    from pixelproof.formats.tables import read_table
    from review.adjudication import as_json, evidence
    from review.adjudication.proposal import propose, proposed_corrections
    from review.adjudication.rulings import Adjudicator
    from review.services import log

    study, dataset = evidence.find_place(slug)
    found = evidence.find_world(study=study, dataset=dataset, name=name)
    rows = read_table(table, required=("recorded", "right"), encoding=encoding) if table else ()
    given: dict[str, str] = {}
    for recorded, right in (*((row.text("recorded"), row.text("right")) for row in rows), *pairs):
        if given.setdefault(recorded, right) != right:
            raise InputError(f"{recorded!r} is corrected twice: to {given[recorded]!r} and to {right!r}.")
    if as_proposed:
        evidence.record_world_look(study=study, instance=found, actor=log.COMMAND_LINE)
        given = proposed_corrections(propose(study=study, instance=found)) | given
    standing = Adjudicator(log.COMMAND_LINE, study).rule_world(
        found, ruling, corrections=given, check=None, **said
    )
    lines = [f"  {recorded} becomes {right}" for recorded, right in standing.corrections.items()]
    return Result(as_json.standing_json(standing), "\n".join([f"{found.task}: {ruling}", *lines]))


@adjudicate.command()
@runs(RuleOnMany, "Ruling")
def many(params: RuleOnMany, progress: Progress) -> Result:
    """Rule on every instance that passes the filters, as `pixelproof instances` lists them."""
    from review.gallery.ruling import rule_on_many
    from review.services.log import COMMAND_LINE

    done = rule_on_many(params, actor=COMMAND_LINE)
    undoing = f"\nTo undo it: pixelproof adjudicate undo {done.number}" if done.number else ""
    return Result(done._asdict(), f"{done}{undoing}")


@adjudicate.command()
@click.argument("number", type=int)
@prints_result
def undo(number: int) -> Result:
    """Undo a ruling on many instances. Those that have a later ruling keep it."""
    open_database()
    from review.adjudication.rulings import Adjudicator
    from review.gallery.ruling import find_bulk_ruling
    from review.services.log import COMMAND_LINE

    done = Adjudicator(COMMAND_LINE).undo(find_bulk_ruling(number))
    return Result(done._asdict(), str(done))


_as_world = copy(task)
_as_world.hidden = True
adjudicate.add_command(_as_world, "world")
