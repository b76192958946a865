"""Has a model say which answer an unread reply gives. It sees neither the recorded answer nor the images."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction
from django.utils import timezone

from pixelproof.apps.evaluations.models import Evaluator, Judgement, Response
from pixelproof.apps.evaluations.services import responses
from pixelproof.apps.evaluations.services.asking import limits_for
from pixelproof.apps.evaluations.services.evaluators import connect
from pixelproof.apps.jobs.registry import Progress, no_progress
from pixelproof.infrastructure.locks import named_lock
from pixelproof.markup import counted
from pixelproof.vlm.calls import OUTAGE, CallError, Spending, run_calls
from pixelproof.vlm.prompts import NO_ANSWER, judge_prompt
from pixelproof.vlm.replies import CUT_OFF, Reply, Status


@dataclass
class Judged:
    judge: str
    unread: int  # the replies that waited for this judge
    read: int = 0
    failed: int = 0
    spending: Spending = field(default_factory=Spending)
    last_error: str = ""

    @property
    def got_through(self) -> bool:
        return self.spending.stop_reason != OUTAGE and not 0 < self.failed == self.spending.calls

    def as_json(self) -> dict[str, Any]:
        return {
            "judge": self.judge,
            "unread": self.unread,
            "judged": self.read,
            "failed": self.failed,
            "calls": self.spending.calls,
            "cost": round(self.spending.cost, 8),
            "stop_reason": self.spending.stop_reason or None,
            "last_error": self.last_error or None,
        }

    def __str__(self) -> str:
        spending = self.spending
        lines = [
            f"{self.judge} found an answer in {self.read:,} of {counted(self.unread, 'unread reply', 'unread replies')}"
            f", with {counted(spending.calls, 'call')}"
            + (f" for ${spending.cost:.4f}." if spending.cost else ".")
        ]
        if spending.stop_reason:
            lines.append(f"Stopped early: {spending.stop_reason}. Run it again to go on.")
        if self.last_error:
            lines.append(f"{self.failed:,} failed. The last failure: {self.last_error[:300]}")
        return "\n".join(lines)


def judge_unread(
    *,
    judge: Evaluator,
    dataset_id: int | None = None,
    evaluator_ids: Sequence[int] = (),
    cost_cap: float | None = None,
    progress: Progress = no_progress,
) -> Judged:
    """Asks about each unparseable reply that this judge has not seen, and stores each reading as it comes."""
    stored = responses.stored_replies(dataset_id=dataset_id, evaluator_ids=evaluator_ids)
    waiting = stored.filter(status=Status.UNPARSEABLE).exclude(reply="").exclude(judgement__judge=judge)
    with named_lock(f"judge {judge.name}", waiting=lambda: progress(0, 1)):
        ids = list(waiting.order_by("pk").values_list("pk", flat=True))
        judged, done = Judged(judge.name, len(ids)), 0
        if not ids:
            return judged

        def keep(response: Response, outcome: Reply | CallError) -> None:
            nonlocal done
            done += 1
            if isinstance(outcome, CallError):
                judged.failed, judged.last_error = judged.failed + 1, str(outcome)
            elif outcome.finish_reason == CUT_OFF:
                judged.failed, judged.last_error = (
                    judged.failed + 1,
                    "The judge was cut off. Raise its token limit.",
                )
            else:
                judged.read += _store(response, judge, outcome)

        with connect(judge) as ask:
            judged.spending = run_calls(
                (response for batch in responses.loaded(ids) for response in batch),
                lambda response: ask(_prompt(response), ()),
                keep,
                limits=limits_for(judge, cost_cap),
                tick=lambda: progress(done, len(ids)),
            )
    return judged


def _prompt(response: Response) -> str:
    form = responses.shown_form(response.instance.form, response.shown_options)
    return judge_prompt(form, response.reply, letters_are_positions=bool(response.shown_options))


def _store(response: Response, judge: Evaluator, reply: Reply) -> bool:
    """True if the judge found an answer."""
    found = NO_ANSWER.casefold() not in reply.text.casefold()[-100:]
    answer = responses.read(response.instance.target, reply, response.shown_options)[1] if found else ""
    fields = {
        "judge": judge,
        "reply": responses.storable(reply.text),
        "answer": answer,
        "cost": reply.cost,
        "created_at": timezone.now(),
    }
    response.judgement = Judgement(response=response, **fields)
    changed = responses.score(response, use_verdict=False)
    with transaction.atomic():
        Judgement.objects.update_or_create(response=response, defaults=fields)
        responses.save_scores([response], [response] if changed else [])
    return changed
