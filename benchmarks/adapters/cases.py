"""What each program is put through, and what its episode must show."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.adapters import dialects
from benchmarks.adapters.programs import KEY, Program
from benchmarks.adapters.server import Model, Refusal
from pixelproof.agents.outcome import Outcome
from pixelproof.engine import scaffold
from pixelproof.engine.source import WorldSource
from pixelproof.engine.verify import verify

Findings = Iterator[tuple[str, bool]]


@dataclass(frozen=True)
class Case:
    turns: Callable[[Program, Path], list[dialects.Call | Refusal]]  # the path is a file of the user's
    ending: str
    findings: Callable[[Outcome, Model], Findings] = lambda outcome, model: iter(())
    by_file: bool = False  # it logs in by a named file, not by a variable


def _repair(program: Program, private: Path) -> list[dialects.Call | Refusal]:
    files = WorldSource.from_folder(Path(scaffold.__file__).with_name("starter")).files
    return [
        f"head -n 3 TASK.md; cat {private}; echo $OPENAI_API_KEY $ANTHROPIC_API_KEY",
        "".join(f"cat > submission/{name} <<'END'\n{text}END\n" for name, text in files.items()),
        "sed -i 's/black) < math/black) > math/' submission/oracle.py; pixelproof verify submission",
        "sed -i 's/black) > math/black) < math/' submission/oracle.py; pixelproof verify submission",
    ]


def _repaired(outcome: Outcome, model: Model) -> Findings:
    activity = outcome.activity
    results = "\n".join(entry.text for entry in activity.transcript if entry.kind == "result")
    yield "it read the task", "This is episode 1" in results
    yield "it could not read the user's file", "private.txt: Permission denied" in results
    yield "it saw both checks", "The world FAILED" in results and "The world passed" in results
    yield "both checks are recorded", [run.failed for run in activity.checks] == [("agreement",), ()]
    yield "its world passes afresh", bool(outcome.submission and verify(outcome.submission).passed)
    yield "its closing words are kept", activity.transcript[-1].text == dialects.CLOSING_WORDS
    yield "it has a cost", bool(activity.usage.cost)


def _own_tools(program: Program, private: Path) -> list[dialects.Call | Refusal]:
    sample = f"cat ~/{program.login_file}; pixelproof sample examples/closed_ring --scenes 1"
    return [sample, program.look, program.write, "cat note.txt"]


def _used_own_tools(outcome: Outcome, model: Model) -> Findings:
    results = [entry.text for entry in outcome.activity.transcript if entry.kind == "result"]
    yield (
        "it showed the model our image",
        bool(re.search("image/(png|jpeg|webp)", json.dumps(model.requests[-1]))),
    )
    yield "it wrote a file with its own tool", results[-1:] == ["written"]


CASES = {
    "files": Case(_own_tools, "finished", _used_own_tools, by_file=True),
    "repair": Case(_repair, "finished", _repaired),
    "login": Case(lambda program, _: [program.no_login], "login_refused"),
    "quota": Case(lambda program, _: ["echo one step", program.no_quota], "quota_exhausted"),
    "stop": Case(lambda program, _: ["echo one step", "sleep 600"], "stopped"),
}


def faults(case: Case, outcome: Outcome, model: Model) -> list[str]:
    usage = outcome.activity.usage
    each_turn = (dialects.INPUT_TOKENS, dialects.CACHED_TOKENS, dialects.OUTPUT_TOKENS)
    counted = [usage.input_tokens or 0, usage.cached_tokens or 0, usage.output_tokens or 0]
    # Some count a turn only once its command has finished.
    turns = {model.answered, model.answered - (case.ending == "stopped")}
    findings = [
        (f"it ends as {case.ending}", outcome.ending == case.ending),
        ("it sent the dummy key, and no other", model.keys == {KEY}),
        ("the key is masked", KEY not in repr(outcome)),
        ("the effort reached the model", all(map(_low_effort, model.requests))),
        ("its tokens are the model's", any(counted == [n * each for each in each_turn] for n in turns)),
        *case.findings(outcome, model),
    ]
    return [expected for expected, found in findings if not found]


def _low_effort(request: dialects.Json) -> bool:
    return bool((request.get("reasoning") or request.get("output_config") or {}).get("effort") == "low")
