"""Simulated reviewers whose answers depend on the instance, and datasets for them to audit."""

from pixelproof.apps.catalog.models import Dataset
from review.models import Assignment
from tests.support.factories import make_instance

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
