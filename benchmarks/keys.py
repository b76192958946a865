"""Gives each key back as a reply, in each usual wrapping, and then changed in meaning.

    python -m benchmarks.keys FOLDER [--show]

FOLDER holds public benchmarks as they are published, each in a folder of its own. The keys of the built-in worlds and
generated ones are added. Every key should be credited, and no changed one.
"""

import argparse
import json
import random
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from string import ascii_uppercase
from typing import Any

from benchmarks import bare
from pixelproof import paths
from pixelproof.answers import AnswerForm, Kind, Target, read_reply, row_kind
from pixelproof.engine.library import builtin_worlds
from pixelproof.engine.wording import Wording

WRAPPINGS = [
    "@",
    "Answer: @",
    "The answer is @.",
    "I looked at 3 parts of it.\n\n**Final answer:** @",
    "The answer is **@**.",
    "<think>Perhaps 17, or B.</think>\n<answer>@</answer>",
    "So we get\n\\[ \\boxed{@} \\]",
    "<|begin_of_box|>@<|end_of_box|>",
    "JSON",
]
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_OF_NUMBERS = [
    "-@",
    "\u2013@",
    "2(@)+1",
    "@\\pi",
    "@\\sqrt{2}",
    "\\sqrt{3}+@",
    "x + @",
    "@ - x",
    "\\frac{@}{7}",
    "@^{3}+1",
]
_OF_NUMBERS += [
    "<@",
    "> @",
    "\\geq @",
    "at least @",
    "more than @",
    "@ or more",
    "@ million",
    "minus @",
    "@ to 99999",
]
_QUALIFIERS = ["not @", "@ (reversed)", "almost @", "anything but @", "half of @"]
_SWAPS = [
    ("cm", "mm"),
    ("kg", "g"),
    ("mW", "MW"),
    ("Mb", "MB"),
    ("£", "$"),
    ("°C", "°F"),
    ("R", "r"),
    ("<", ">"),
    ("+", "-"),
]


def wrapped(answer: str) -> list[str]:
    return [
        json.dumps({"answer": answer}) if each == "JSON" else each.replace("@", answer) for each in WRAPPINGS
    ]


def changed(target: Target) -> list[str]:
    """The key with another sign, factor, term, bound, unit, case or qualifier."""
    key = target.answer
    found = [each.replace("@", key) for each in _QUALIFIERS]
    if _NUMBER.fullmatch(key) and float(key) > 0:
        found += [each.replace("@", key) for each in _OF_NUMBERS]
    if re.search(r"\d", key) and len(key) < 20 and not target.form.is_list:
        found += [
            key.replace(old, new, 1)
            for old, new in _SWAPS
            if re.search(rf"(?<![A-Za-z]){re.escape(old)}(?![A-Za-z\d])", key)
        ]
    in_millions = f"{key} million" if "million" in target.form.question else ""
    return [each for each in found if each not in (*target.form.options, in_millions)]


def failures(target: Target) -> tuple[list[str], list[str]]:
    """The right replies that are not credited, and the wrong ones that are."""

    def is_credited(reply: str) -> bool:
        return target.accepts(read_reply(reply, target.form))

    missed = [reply for reply in wrapped(target.answer) if not is_credited(reply)]
    return missed, [reply for each in changed(target) for reply in wrapped(each) if is_credited(reply)]


def target_of(question: str, answer: object, options: Any = ()) -> Target:
    kind = Kind.CHOICE if options else row_kind([str(answer)], Kind.INTEGER)
    return Target(AnswerForm(kind, tuple(map(str, options)), question=question), (str(answer),))


def of_worlds(scenes: int) -> Iterator[Target]:
    for world in builtin_worlds():
        renderer, _, prompts = bare.load(paths.WORLDS / world.id)
        for seed in range(scenes):
            scene = renderer.sample_scene(seed)
            fields = renderer.question_fields(scene) if hasattr(renderer, "question_fields") else {}
            texts = {
                name: tuple(map(str, v)) if isinstance(v, list) else str(v) for name, v in fields.items()
            }
            for family, question in prompts.PROMPT_FAMILIES.items():
                asked = Wording(question, tuple(prompts.candidates_for(family))).filled(texts)
                kind = Kind.CHOICE if asked.options else world.settings.answer_kind or Kind.TEXT
                form = AnswerForm(kind, asked.options, question=asked.question)
                yield Target(form, (prompts.correct_answer(family, renderer.analytic_gold(scene)),))


def generated(rounds: int) -> Iterator[Target]:
    shapes = [
        *(
            "#",
            "#.#",
            "-#",
            "#/97",
            "#%",
            "#°",
            "£#",
            "$#.50",
            "# cm",
            "# kg",
            "# mW",
            "# Mb",
            "#°C",
            "#,500 kg",
            "#-9#",
        ),
        *(
            "#:30",
            "#:15 pm",
            "#/#/2019",
            "May #, 2019",
            '#" x #"',
            "#x#",
            "1#0/80",
            "0#",
            "#0# 7#",
            "<#",
            "#+",
            "(#, -#)",
        ),
        *(
            r"#\sqrt{3}",
            r"\frac{#\pi}{101}",
            r"\pi(R^2-#)",
            "y = #x + #",
            r"\sin #x",
            "v#.#.#",
            "Model-# (tuned)",
            "St. Mary's",
        ),
        *(
            "Fig. #",
            "Smith et al. 20#",
            "salt & pepper",
            "black or white",
            "A - B #",
            "R#C#",
            "C++",
            "N/A",
            "#th",
            "U.S. Army",
        ),
    ]
    chance = random.Random(0)
    for shape in shapes * rounds:
        yield target_of("What does it show?", re.sub("#", lambda _: str(chance.randint(2, 28)), shape))


def of_benchmarks(folder: Path) -> Iterator[Target]:
    """One for each different key and set of options."""
    seen = set()
    for path in sorted([*folder.glob("*/*.json*"), *folder.glob("*/data/*.jsonl")]):
        for row in _rows(path):
            question = next(
                (row[name] for name in ("question", "query", "text", "sentence", "caption") if name in row),
                "",
            )
            options = tuple(row.get("options") or row.get("choices") or ())
            keys = [(answer, ()) for answer in row.get("direct_answers", ())]
            keys += [(vote["answer"], ()) for vote in row.get("answers", ())]
            if "correct_choice_idx" in row:
                keys.append((options[row["correct_choice_idx"]], options))
            for key in (str(row[name]) for name in ("answer", "gt_answer", "label") if name in row):
                is_letter = options and key not in options and key in ascii_uppercase
                keys.append((options[ascii_uppercase.index(key)] if is_letter else key, options))
            for pair in keys:
                if pair not in seen and pair[0].strip():
                    seen.add(pair)
                    yield target_of(question, *pair)


def _rows(path: Path) -> list[dict[str, Any]]:
    text = path.read_text(encoding="utf-8")
    try:
        whole = json.loads(text)
    except ValueError:
        return [json.loads(line) for line in text.split("\n") if line]
    if isinstance(whole, list):
        return whole
    rows: list[dict[str, Any]] = whole.get("annotations") or whole.get("questions") or list(whole.values())
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--show", action="store_true", help="print the first failure of each key")
    given = parser.parse_args()
    sources = {"worlds": of_worlds(3), "generated": generated(5), "benchmarks": of_benchmarks(given.folder)}
    for name, targets in sources.items():
        counts: Counter[str] = Counter()
        for target in targets:
            missed, credited = failures(target)
            counts.update(keys=1, missed=bool(missed), changes=len(changed(target)), credited=bool(credited))
            for reply in (missed[:1] + credited[:1]) * given.show:
                print(
                    "missed" if reply in missed else "credited",
                    ascii([target.answer, reply, target.form.kind]),
                )
        print(
            f"{name}: {counts['keys']} keys, {counts['missed']} missed in some wrapping; "
            f"{counts['changes']} changed keys, credited for {counts['credited']} keys"
        )


if __name__ == "__main__":
    main()
