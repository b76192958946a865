"""Simulated reviewers whose answers depend on the instance, and datasets for them to audit."""

from pixelproof.apps.catalog.models import Dataset
from review.models import Assignment
from tests.support.factories import make_instance
from tests.support.replies import answer

SLOPES = ["rising", "falling", "level", "vertical"]
SWAP = {"rising": "falling", "falling": "rising"}


def add_world(dataset, task, answers=SLOPES, each=3, **fields):
    fields = {"options": list(answers)} | fields
    return [make_instance(dataset, task=task, answer=one, **fields) for _ in range(each) for one in answers]


def slopes(*tasks, each=3, name="slopes"):
    dataset = Dataset.objects.create(name=name)
    for task in tasks:
        add_world(dataset, task, each=each)
    return dataset


def sees_truly(instance):
    """The labels of a world whose name holds "slope" have rising and falling swapped."""
    return SWAP.get(instance.answer, instance.answer) if "slope" in instance.task else instance.answer


def work(reviewer, sees=sees_truly, most=1000):
    """Reviews until nothing is offered, flagging nothing. Returns the items in the order of their answers."""
    items = []
    while len(items) < most and (key := reviewer.take()):
        assignment = Assignment.objects.select_related("item__instance").get(key=key)
        if not assignment.answered_at:
            items.append(assignment.item)
            assert reviewer.answer(key, sees(assignment.item.instance)).status_code == 200
        else:
            assert reviewer.verdict(key).status_code == 200
    return items


def audited(command, dataset):
    return {row["world"]: row for row in command("audit", dataset.name).json["worlds"]}


def quiz(size=30, *, wrong=(), tasks=1, models=3):
    """Questions q0, q1, ... whose recorded answer is red. Of those numbered in `wrong`, the true answer is blue."""
    dataset = Dataset.objects.create(name="quiz")
    fields = {"options": ["red", "green", "blue", "grey"], "answer": "red", "images": 0}
    for number in range(size):
        make_instance(
            dataset, key=f"q{number}", question=f"Colour {number}?", task=f"task-{number % tasks}", **fields
        )
    quiz_answers(dataset, wrong=wrong, models=models)
    return dataset


def quiz_answers(dataset, *, wrong, models=3):
    """Each simulated model also slips on one question of its own."""
    instances = list(dataset.instances.order_by("pk"))
    for model in range(models):
        given = ["blue" if n in wrong else "grey" if n == 7 + model else "red" for n in range(len(instances))]
        answer(f"model-{model}", instances, given)


def hunt(reviewer, *, wrong=(), most=1000):
    """Reviews a quiz, and flags its wrong keys. Returns the items in the order of their verdicts."""
    items = []
    while len(items) < most and (key := reviewer.take()):
        assignment = Assignment.objects.select_related("item__instance").get(key=key)
        is_wrong = int(assignment.item.instance.key[1:]) in wrong
        if not assignment.answered_at:
            assert reviewer.answer(key, "blue" if is_wrong else "red").status_code == 200
        else:
            assert reviewer.verdict(key, ["answer"] * is_wrong).status_code == 200
            items.append(assignment.item)
    return items
