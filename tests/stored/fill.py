"""Puts a few rows in every table, by using the product as people do. All of its reviews are simulated.

Wherever a user may type, it types AWKWARD.
"""

import json
import tempfile
from pathlib import Path
from unittest.mock import patch

from django.contrib.auth.models import Group, Permission, User
from django.test import Client

from pixelproof.apps.catalog.models import Dataset, Instance, World
from pixelproof.apps.catalog.params import Export
from pixelproof.apps.catalog.services.checks import record_verification
from pixelproof.apps.evaluations.models import Evaluator
from pixelproof.apps.jobs import queue, runner
from pixelproof.apps.jobs.models import Job
from pixelproof.engine.verify import verify
from review.audit.ranking import rank
from review.models import Study
from tests.stored import fill_loop
from tests.support import model_server, tiny
from tests.support.commands import Command
from tests.support.factories import png
from tests.support.releasing import edited
from tests.support.reviewing import ApiReviewer, cast, open_study

# A formula, an element, an attribute's end, a template, LaTeX, and text beyond ASCII. It fits in a name.
AWKWARD = "=1+1\"'><script>alert(7)</script>{{7|add:7}}\\input{x}%$&_#é😀"
PASSWORD = "a stored password"


def fill():
    with tempfile.TemporaryDirectory() as folder, model_server.serving() as server:
        organiser = _logins()
        _worlds(Path(folder))
        _benchmark(Path(folder))
        _models(server)
        _studies()
        _release(server)
        _jobs(organiser)
        _mended_benchmark(Path(folder))
    fill_loop.fill(AWKWARD)
    rank(dataset=Dataset.objects.get(name="imported"))
    Evaluator.objects.exclude(base_url="").update(
        base_url="http://model.invalid/v1"
    )  # its port is free again


def run(*words):
    done = Command()(*words)
    assert done.code == 0, (words, done.out, done.err)
    return done.json


def run_jobs():
    with patch.object(runner, "HEARTBEAT_SECONDS", 3600):  # it would wait for a test's transaction
        while job := Job.objects.filter(status="queued").order_by("pk").first():
            runner.run(job_id=job.pk)


def _logins():
    run("organiser", "organiser")
    organiser = User.objects.get(username="organiser")
    organiser.set_password(PASSWORD)
    organiser.save()
    client = Client()
    client.force_login(organiser)
    may_view = Permission.objects.get(codename="view_dataset")
    assert client.post("/admin/auth/group/add/", {"name": AWKWARD, "permissions": [may_view.pk]}).url
    viewer = User.objects.create_user("viewer", first_name=AWKWARD, is_staff=True)
    viewer.groups.add(Group.objects.get(name=AWKWARD))
    viewer.user_permissions.add(may_view)
    return client


def _worlds(folder):
    prompts = f"PROMPT_FAMILIES = {{'side': {'Is the red square on the left or right? ' + AWKWARD!r}}}"
    source = tiny.write(
        folder / "tiny", prompts=prompts, toml=f"title = {json.dumps(AWKWARD, ensure_ascii=False)}"
    )
    run("worlds", "add", source, "--campaign", AWKWARD, "--allow-duplicates", "--trust")
    run("generate", "drawn", "--world", "tiny", "--per-world", 8, "--trust")
    run("replay", "tiny", "--scenes", 4, "--seed", 1, "--trust")
    run("pattern", "tiny", "--trust")
    broken = tiny.world(oracle=f"def decision_from_image(image): raise ValueError({AWKWARD!r})")
    version = World.objects.get(slug="tiny").current
    record_verification(version=version, verification=verify(broken, seed=1, trust=True))


def _benchmark(folder):
    rows = []
    for number in range(8):
        (folder / f"{number}.png").write_bytes(png((32, 24)))
        rows.append(
            {
                "id": f"{AWKWARD} {number}",
                "image": f"{number}.png",
                "question": f"{AWKWARD}\nIs number {number} round?",
                "options": ["yes", "no", AWKWARD],
                "answer": AWKWARD if number == 1 else "yes",
                **dict.fromkeys(("task", "profile", "experiment"), AWKWARD if number % 2 else "Shapes"),
                AWKWARD: {"zebra": 0.1, "a": [None, 2**60, AWKWARD]},
            }
        )
    (folder / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    run("import", folder / "rows.jsonl", "--name", "imported", "--licence", AWKWARD, "--credit", AWKWARD)
    Dataset.objects.create(name=AWKWARD).left_out_rows.create(key=AWKWARD, split=AWKWARD, after=AWKWARD)
    Dataset.objects.get(name=AWKWARD).versions.create(number=1, source=AWKWARD, former_ids={"1": AWKWARD})


def _models(server):
    server.script = lambda seen: json.dumps({"answer": "yes", "confidence": 0.5, "rationale": AWKWARD})
    endpoint = ("--base-url", server.url, "--concurrency", 1, "--input-price", 0.1, "--output-price", 0.7)
    run("evaluate", "imported", "--model", "scripted", "--name", AWKWARD, "--tier", "frontier", *endpoint)
    server.script = lambda seen: "It is hard to say."
    run("evaluate", "imported", "--model", "vague", *endpoint)
    server.script = lambda seen: "<answer>no</answer>"
    run("predictions", "rescore", "imported", "--model", "vague", "--judge", AWKWARD)


def _studies():
    texts = dict.fromkeys(("title", "guidelines", "consent_text", "completion_code"), AWKWARD)
    study = open_study(
        slug="study",
        dataset=Dataset.objects.get(name="imported"),
        reviewers=["A", AWKWARD, "Gone"],
        stratify_by="profile",
        max_participants=2,
        **texts,
    )
    first, second, third = cast(study)
    third.skip(third.take(), reason=AWKWARD)
    run("study", "reviewer", "study", "revoke", "Gone")
    keys = first.review_all(note=AWKWARD)
    first.verdict(keys[0], ["image"], note=f"{AWKWARD}\nOn a second look.", pin={"x": 1 / 3, "y": 1e-9})
    for answer in (AWKWARD, "no", None, "yes", "no", "yes"):
        second.review(answer, flags=[] if answer == "yes" else ["answer"], note=AWKWARD)
    second.answer(second.take())  # and its verdict is still due
    ruled = study.items.order_by("pk").first().instance.key
    run("adjudicate", "instance", "study", ruled, "corrected", "--answer", "no", "--note", AWKWARD)
    run("adjudicate", "world", "study", AWKWARD, "valid", "--note", AWKWARD)
    made = run("adjudicate", "many", study.dataset.name, "invalid", "--state", "corrected", "--note", AWKWARD)
    run("adjudicate", "undo", made["number"])

    run(
        "study",
        "create",
        "targeted",
        "--dataset",
        "drawn",
        "--reviewers",
        "B",
        "--budget",
        6,
        "--reveal-batch",
        1,
    )
    ApiReviewer(Study.objects.get(slug="targeted").reviewers.get()).review("left")


def _release(server):
    server.script = lambda seen: edited()
    draft = Instance.objects.filter(dataset__name="drawn").earliest("pk").key
    run(
        "restyle",
        "drawn",
        "--id",
        draft,
        "--model",
        "scripted",
        "--base-url",
        server.url,
        "--prompt",
        AWKWARD,
    )
    run("release", "imported", "--version", "1.0.0", "--description", AWKWARD, "--creator", AWKWARD)


def _mended_benchmark(folder):
    """Questions with no image, several images and several answers; a hunt, a capped crowd, and errata."""
    asked = [
        {"images": ["0.png", "1.png"], "options": ["<image 1>", "<image 2>"], "answer": "<image 2>"},
        {
            "answer": "0.75",
            "accepted_answers": ["0.75", "3/4"],
            "unit": "cm",
            "precision": 2,
            "tolerance": 0.05,
        },
        {"images": ["2.png"], "options": ["yes", "no"], "answer": AWKWARD},
        *({"images": [f"{number}.png"], "options": ["yes", "no"], "answer": "yes"} for number in range(3, 8)),
    ]
    rows = [{"id": f"m{at}", "question": f"$x^{at}$? {AWKWARD}"} | row for at, row in enumerate(asked)]
    (folder / "mended.jsonl").write_text("\n".join(map(json.dumps, rows)))
    run("import", folder / "mended.jsonl", "--name", "mended", "--faulty", "keep")

    dataset = Dataset.objects.get(name="mended")
    open_study(slug="hunt", dataset=dataset, reviewers=["C", "D"], budget=4, hunt="instances")
    settings = {"ids": ["m3", "m4", "m5", "m6"], "max_items_per_reviewer": 3, "categories": True}
    first, *_ = cast(open_study(slug="capped", dataset=dataset, reviewers=["E", "F", "G"], **settings))
    first.review("no", ["answer"], category="wrong_key", sketch=[{"kind": "dot", "at": [0.5, 0.25]}])

    said = dict.fromkeys(("reason", "note", "source"), AWKWARD)
    errata = [
        {"id": "m1", "ruling": "valid", "accepted": ["0.8"], **said},
        {"id": "m7", "ruling": "rewritten", "question": AWKWARD, "category": "unclear_question", **said},
    ]
    (folder / "errata.jsonl").write_text("\n".join(map(json.dumps, errata)))
    run("errata", "import", "mended", folder / "errata.jsonl")


def _jobs(organiser):
    assert organiser.post("/api/v1/exports/", {"dataset": "imported", "format": "jsonl"}).status_code == 202
    run_jobs()
    queue.cancel(job=queue.submit_group({AWKWARD: Export(dataset=AWKWARD, format="jsonl")}, label=AWKWARD))
