"""Plays random histories through the product, keeps a plain diary beside them, and compares the two."""

import csv
import io
import random
import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import combinations
from statistics import mean

import pytest

from pixelproof.apps.catalog.models import Dataset
from review.models import Assignment
from review.services.reviewers import manage
from review.services.studies import set_status
from tests.support.factories import make_instance
from tests.support.reviewing import ApiReviewer, open_study
from tests.support.rulings import rule_instance, rule_world

OPTIONS = ["red", "green", "blue", "grey"]
TASKS = {f"q{number}": f"task-{number % 3}" for number in range(18)}


@dataclass
class Review:
    reviewer: str
    key: str
    shown: str
    answer: str | None
    flags: list[str]
    at: int


@dataclass
class Diary:
    """What happened in one study."""

    row: object
    began: int
    closed: int | None = None
    done: list[Review] = field(default_factory=list)
    skips: list[tuple[str, str]] = field(default_factory=list)
    checks: list[tuple[str, bool]] = field(default_factory=list)
    excluded: set[str] = field(default_factory=set)

    @property
    def reviews(self):
        return [each for each in self.done if each.reviewer not in self.excluded]

    def of(self, key):
        return [each for each in self.reviews if each.key == key]

    def doubts(self, key):
        return [each for each in self.of(key) if each.flags or each.answer != each.shown]

    @property
    def cases(self):
        def is_case(own):
            others = Counter(each.answer for each in own if each.answer not in (None, each.shown))
            return any(each.flags for each in own) or max(others.values(), default=0) >= 2

        return {key for key in TASKS if is_case(self.of(key))}


@dataclass
class Ruling:
    about: str  # an instance's key, or a task
    kind: str
    study: Diary | None
    at: int


class Player:
    def __init__(self, seed):
        self.rng, self.now, self.studies, self.rulings = random.Random(seed), 0, [], []
        self.dataset = Dataset.objects.create(name="colours")
        fields = {"options": OPTIONS, "answer": "red", "images": 0}
        self.instances = {
            key: make_instance(self.dataset, key=key, question=f"{key}?", task=task, **fields)
            for key, task in TASKS.items()
        }

    def tick(self):
        self.now += 1
        return self.now

    def begin(self, **settings):
        slug = f"study-{len(self.studies)}"
        row = open_study(
            slug=slug, dataset=self.dataset, reviewers="ABC", seed=self.rng.randrange(99), **settings
        )
        self.studies.append(Diary(row, self.tick()))
        return self.studies[-1]

    def play(self, study, *, steps, named=(True, False)):
        for _ in range(steps):
            luck = self.rng.random()
            if luck < 0.12:
                self.rule(study, named)
            elif luck < 0.14:
                self.exclude(study)
            else:
                self.review(study, self.rng.choice(sorted({*"ABC"} - study.excluded)))

    def exclude(self, study):
        """At most one reviewer: the last to meet an attention check, if anyone has."""
        if not study.excluded:
            study.excluded.add(name := study.checks[-1][0] if study.checks else self.rng.choice("ABC"))
            manage(study=study.row, action="exclude", name=name, actor="organiser")

    def review(self, study, name):
        reviewer = ApiReviewer(study.row.reviewers.get(name=name))
        if not (taken := reviewer.take()):
            return
        item = Assignment.objects.select_related("item__instance").get(key=taken).item
        if item.role == "regular" and self.rng.random() < 0.08:
            assert reviewer.skip(taken).status_code < 300
            study.skips.append((name, item.instance.key))
            return
        answer = self.rng.choices(["red", "blue", "green", None], [10, 6, 1, 1])[0]
        shown = reviewer.answer(taken, answer).json()["recorded_answer"]
        verdicts = [self.rng.choices([[], ["answer"], ["image"]], [6, 2, 1])[0] for _ in range(2)]
        verdicts = verdicts[: self.rng.choice([1, 1, 2])]
        for flags in verdicts:
            assert reviewer.verdict(taken, flags).status_code == 200
        if item.role == "check":
            study.checks.append((name, verdicts[0] == ["answer"]))
        else:
            study.done.append(Review(name, item.instance.key, shown, answer, verdicts[-1], self.tick()))

    def rule(self, study, named=(True, False)):
        """On a case or any instance, or on its task; in the study, or with none named."""
        key = self.rng.choice(self.rng.choice([sorted(study.cases), []]) or list(TASKS))
        on_task, study = self.rng.random() < 0.2, study if self.rng.choice(named) else None
        about = TASKS[key] if on_task else key
        before = next((each.kind for each in reversed(self.rulings) if each.about == about), "withdrawn")
        kind = self.rng.choice(
            [each for each in ("valid", "invalid", "corrected", "withdrawn") if each != before]
        )
        said = {
            "study": study and study.row,
            "instance": self.instances[key],
            "ruling": kind,
            "actor": "judge",
        }
        if on_task:
            rule_world(corrections={"red": "blue"} if kind == "corrected" else None, **said)
        else:
            rule_instance(answer="blue" if kind == "corrected" else "", **said)
        self.rulings.append(Ruling(about, kind, study, self.tick()))

    def close(self, study):
        set_status(study=study.row, status="closed", actor="organiser")
        study.closed = self.tick()


class Recount:
    """The manual's rules, applied to the diary by plain loops."""

    def __init__(self, player, study):
        self.study, self.cases = study, study.cases
        self.held = dict(study.row.items.filter(role="regular").values_list("instance__key", "targeted"))
        self.complete = [key for key in self.held if len(study.of(key)) >= study.row.reviews_per_item]
        self.sample = [key for key in self.complete if not self.held[key]]
        later = min((each.began for each in player.studies if each.began > study.began), default=10**9)
        self.ruled = {}
        for each in player.rulings:
            if (
                not study.closed
                or each.at < study.closed
                or each.study is study
                or (
                    each.study is None
                    and (each.at < later or (self.is_own(each) and not self.is_recent(each.about)))
                )
            ):
                self.ruled[each.about] = each

    def is_own(self, ruling):
        on_a_case = any(ruling.about in (key, TASKS[key]) for key in self.cases)
        return ruling.study is self.study or (not ruling.study and on_a_case and ruling.at > self.study.began)

    def kind(self, about):
        return self.ruled[about].kind.replace("withdrawn", "") if about in self.ruled else ""

    def is_recent(self, about):
        return bool(self.kind(about)) and self.ruled[about].at > self.study.began

    def final(self, key):
        own, of_task = self.kind(key), self.kind(TASKS[key])
        return None if "invalid" in (own, of_task) else "blue" if (own or of_task) == "corrected" else "red"

    def waits(self, key):
        """A ruling from before the study settles no new doubt, unless it drops the instance."""
        if key not in self.cases:
            return False
        task = TASKS[key]
        raised = max(each.at for each in self.study.doubts(key))
        by_task = self.is_recent(task) and (self.kind(task) != "valid" or self.ruled[task].at > raised)
        return not (self.final(key) is None or self.is_recent(key) or by_task)

    def flags(self, key):
        return sum(bool(each.flags) for each in self.study.of(key))

    def outcome(self, key):
        return 0 if not self.flags(key) else 2 if self.flags(key) == len(self.study.of(key)) else 1

    def is_valid(self, key, answers=("red",)):
        return self.final(key) in answers and not (self.flags(key) and self.waits(key))

    def is_changed(self, key):
        return self.final(key) != self.study.of(key)[0].shown

    def is_settled(self, key):
        if key in self.cases:
            return not self.waits(key)
        return bool(self.kind(key)) or (self.final(key) != "red" and self.is_changed(key))

    def is_faulty(self, key):
        if self.is_settled(key):
            return self.is_changed(key)
        return 2 * self.flags(key) >= len(self.study.of(key))

    def rulings(self, *, own):
        """How many are on instances, and how many on tasks."""
        near = {*self.held, *map(TASKS.get, self.held)}
        found = [
            about in TASKS
            for about, each in self.ruled.items()
            if self.kind(about) and self.is_own(each) == own and (own or about in near)
        ]
        return [found.count(True), found.count(False)]


def published(organiser, study):
    def table(name):
        data = b"".join(organiser.get(f"/studies/{study.row.slug}/{name}.csv").streaming_content)
        return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))

    api = f"/api/v1/studies/{study.row.slug}"
    found = {name: organiser.get(f"{api}/{name}/").json() for name in ("report", "write-up")}
    return found | {name: table(name) for name in ("reviews", "items", "agreement")}


def stated(text, pattern):
    """The numbers in the sentence that fits. Each is 0 if the text has no such sentence."""
    found = re.search(pattern.replace("#", r"(\d+)"), text)
    return [int(each or 0) for each in found.groups()] if found else [0] * pattern.count("#")


def compare_files(found, count):
    study = count.study
    cells = ("item_id", "reviewer", "answer", "answer_matches", "valid", "final_answer", "final_matches")
    assert sorted(tuple(row[name] for name in cells) for row in found["reviews"]) == sorted(
        (
            *(each.key, each.reviewer, each.answer or "", str(int(each.answer == each.shown))),
            *(str(int(not each.flags)), final or "", str(int(each.answer == final)) if final else ""),
        )
        for each in study.reviews
        for final in [count.final(each.key)]
    )
    skips = Counter(key for name, key in study.skips if name not in study.excluded)
    names = ("neither", "one", "both") if study.row.reviews_per_item == 2 else ("none", "some", "all")
    cells = ("reviews", "skips", "outcome", "ruling", "world_ruling", "final_answer")
    assert {row["item_id"]: tuple(row[name] for name in cells) for row in found["items"]} == {
        key: (
            *(str(len(study.of(key))), str(skips[key])),
            f"flagged_by_{names[count.outcome(key)]}" if key in count.complete else "unfinished",
            *(count.kind(key), count.kind(TASKS[key]).replace("invalid", "rejected"), count.final(key) or ""),
        )
        for key in count.held
    }
    cells = ("instances", "flagged_by_neither", "flagged_by_one", "flagged_by_both", "skipped", "unfinished")
    for rows in (found["agreement"], [*found["report"]["groups"], found["report"] | {"group": "total"}]):
        for row in rows:
            drawn = [
                key for key in count.held if not count.held[key] and row["group"] in ("total", TASKS[key])
            ]
            outcomes = [count.outcome(key) for key in drawn if key in count.complete]
            assert [int(row[name]) for name in cells] == [
                *(len(outcomes), *map(outcomes.count, range(3))),
                *(sum(key in skips for key in drawn), len(drawn) - len(outcomes)),
            ]


def compare_report(report, count):
    study = count.study
    for row in report["reviewers"]:
        own = [each for each in study.done if each.reviewer == row["reviewer"]]
        checks = [passed for name, passed in study.checks if name == row["reviewer"]]
        skips = sum(name == row["reviewer"] for name, _ in study.skips)
        cells = [row[name] for name in ("reviews", "skipped", "checks", "checks_passed")]
        assert cells == [len(own), skips, len(checks), sum(checks)]
        assert row["flag_rate"]["value"] == (mean(bool(each.flags) for each in own) if own else None)
    assert [report["progress"][name] for name in ("reviews", "complete")] == [
        len(study.reviews),
        len(count.complete),
    ]
    reviews = [study.of(key) for key in count.sample]
    raised = Counter(flag for own in reviews for each in own for flag in each.flags)
    assert +Counter({use["flag"]: use["reviews"] for use in report["flags"]}) == raised
    assert report["cannot_tell"] == sum(each.answer is None for own in reviews for each in own)
    pairs = [pair for own in reviews for pair in combinations(own, 2)]
    for figure, values in (
        (report["accuracy"], [each.answer == each.shown for own in reviews for each in own]),
        (
            report["final_accuracy"],
            [each.answer == final for own in reviews for each in own if (final := count.final(each.key))],
        ),
        (report["percent_agreement"], [bool(a.flags) == bool(b.flags) for a, b in pairs]),
        (report["answers"]["pabak"], [((a.answer == b.answer) - 0.25) / 0.75 for a, b in pairs]),
    ):
        assert figure["value"] == (pytest.approx(mean(values)) if values else None)


def compare_write_up(write_up, count):
    study, text = count.study, write_up["methods"]
    kept = [passed for name, passed in study.checks if name not in study.excluded]
    waiting = sum(map(count.waits, count.cases))
    subjects = "(?:# single instances?)?(?: and )?(?:# whole)?"
    for pattern, numbers in {
        "In all, # reviewers? gave # review": [
            len({each.reviewer for each in study.reviews}),
            len(study.reviews),
        ],
        "passed # of the # they met": [sum(kept), len(kept)],
        "We excluded # reviewer": [len(study.excluded)],
        "raised # case": [len(count.cases)],
        f"which ruled on {subjects}": count.rulings(own=True),
        f"outside this study apply to {subjects}": count.rulings(own=False),
        "rest on # fully reviewed": [len(count.sample)],
    }.items():
        assert stated(text.replace(" once.", " 1 times."), pattern) == numbers, pattern
    skips = sum(name not in study.excluded for name, _ in study.skips)
    assert stated(text.replace(" once.", " 1 times."), "skipped an instance # times") == [skips]
    assert ("Nothing was adjudicated" in text) == (count.rulings(own=True) == [0, 0])
    assert write_up["cases_waiting"] == waiting
    assert stated(text, "For # cases? without") == [
        waiting * any(count.rulings(own=True) + count.rulings(own=False))
    ]
    (stratum,) = write_up["strata"]
    assert stratum["valid_before"] == sum(not count.flags(key) for key in count.sample)
    assert stratum["valid_after"] == sum(map(count.is_valid, count.sample))
    if count.sample:
        faults = {
            "before": sum(bool(count.flags(key)) for key in TASKS),
            "after": sum(not count.is_valid(key) for key in TASKS),
            "corrected": sum(not count.is_valid(key, ("red", "blue")) for key in TASKS),
        }
        assert stated(text, "instances, # flagged or faulty") == [faults["after"]]
        passed = sum(not count.flags(key) for key in count.complete)
        assert write_up["valid_share"]["before"]["low"] >= passed / len(TASKS) - 1e-9
        for stage, share in write_up["valid_share"].items():
            assert (
                0 <= share["low"] <= share["value"] <= share["high"] <= 1 - faults[stage] / len(TASKS) + 1e-9
            )
    if hunt := write_up["hunt"]:
        seen = [key for key in count.held if study.of(key)]
        faulty = [key for key in seen if count.is_faulty(key)]
        numbers = [
            sum(count.held[key] == side for key in keys) for side in (True, False) for keys in (faulty, seen)
        ]
        assert stated(text, "# of the # targeted instances and # of the # random") == numbers
        assert hunt["ruled"] == sum(map(count.is_settled, faulty))
        assert stated(text, "# of these rests? on reviewers' flags") == [len(faulty) - hunt["ruled"]]


@pytest.mark.parametrize("seed", range(4))
def test_every_count_equals_a_plain_recount_of_what_happened(seed, organiser):
    def check(study):
        found, count = published(organiser, study), Recount(player, study)
        compare_files(found, count)
        compare_report(found["report"], count)
        compare_write_up(found["write-up"], count)
        del found["report"]["caveats"]  # one of them tells of the later rulings that the figures leave out
        return found

    random.seed(seed)  # the order in which instances are offered
    player = Player(seed)
    designs = [{"sample": 6, "attention_checks": 1}, {"budget": 12, "hunt": "instances", "random_share": 0.4}]
    first = player.begin(**designs[seed % 2])
    player.play(first, steps=18)
    player.exclude(first)
    player.play(first, steps=5)
    check(first)
    player.close(first)
    for _ in range(3):
        player.rule(first)
    before = check(first)

    second = player.begin(**player.rng.choice([{"sample": 4}, {"budget": 8, "hunt": "instances"}]))
    player.play(second, steps=12, named=[True])
    for _ in range(3):
        player.rule(second, named=[True])
    assert check(first) == before
    player.close(second)
    for study in (first, second, first, first, second):
        player.rule(study)
    check(first)
    check(second)
