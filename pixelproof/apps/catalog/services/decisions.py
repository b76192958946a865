"""How a world's answers follow from its decisions, so that a correction can reach a scene's other questions.

It is read from the stored instances and runs no world code. They may lack some decisions, so it says that an
answer follows only where a missing one could not change that.
"""

from collections import defaultdict
from collections.abc import Mapping

from pixelproof.apps.catalog.models import Instance
from pixelproof.apps.catalog.services.standings import Subject


class Decisions:
    def __init__(self, about: Subject) -> None:
        rows = Instance.objects.filter(version=about.version_id).exclude(decision="")
        if not about.version_id:
            rows = rows.filter(dataset=about.dataset_id, task=about.task)
        seen: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        self._options: dict[str, set[str]] = defaultdict(set)
        for family, decision, answer, options in rows.values_list(
            "family", "decision", "answer", "options"
        ).distinct():
            seen[family][decision].add(answer)
            self._options[family].update(options)
        # For each prompt family, a decision's answer. One that varies from scene to scene is left out.
        self._answers = {
            family: {decision: each.pop() for decision, each in answers.items() if len(each) == 1}
            for family, answers in seen.items()
        }

    def answer(self, family: str, decision: str) -> str:
        """Empty where it is not known."""
        return decision if self._repeats_decision(family) else self._answers.get(family, {}).get(decision, "")

    def behind(self, family: str, answer: str) -> str:
        """The one decision that gives this answer; empty if there may be several, or none."""
        if self._repeats_decision(family):
            return answer
        if not all(map(self._is_one_to_one, self._answers)):
            return ""
        return next((each for each, given in self._answers.get(family, {}).items() if given == answer), "")

    def survives(self, corrections: Mapping[str, str], *, family: str, decision: str) -> bool:
        """Whether this family's answer still fits its scene's other questions after a world's corrections."""
        recorded = {name: answers[decision] for name, answers in self._answers.items() if decision in answers}
        changed = {name: corrections[answer] for name, answer in recorded.items() if answer in corrections}
        own = changed.get(family, recorded.get(family))
        for name, answer in changed.items():
            if name != family:
                now = self.behind(name, answer)
                implied = now and self.answer(family, now)
                # An answer that the adjudicator set stands unless it is contradicted. Any other must follow.
                if implied != own and (implied or family not in changed):
                    return False
        return True

    def _repeats_decision(self, family: str) -> bool:
        answers = self._answers.get(family)
        return bool(answers) and all(decision == answer for decision, answer in (answers or {}).items())

    def _is_one_to_one(self, family: str) -> bool:
        """Whether each of its options has been seen with one decision, so that no further decision is likely."""
        answers = self._answers[family]
        counts = any(decision.lstrip("-").isdigit() for decision in answers)  # there is always another count
        return not counts and sorted(answers.values()) == sorted(self._options[family])
