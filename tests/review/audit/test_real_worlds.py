"""Targeted studies of worlds that are really run."""

from pixelproof.apps.catalog.services.library import sync_library, sync_teaching_examples
from pixelproof.apps.jobs.models import Job
from pixelproof.apps.jobs.queue import cancel
from pixelproof.cli import serve
from review import demo
from review.models import Study
from tests.support.auditing import audited, work
from tests.support.reviewing import cast, open_study
from tests.support.samples import generated


def test_a_newcomer_catches_the_demos_planted_mistake_in_a_few_dozen_answers(
    command, client, organiser, run_jobs, monkeypatch
):
    quick = [world for world in sync_library() if world.slug in demo.HONEST_COMPANY]
    monkeypatch.setattr(demo, "sync_library", lambda: quick)
    _, banner = serve._demo("http://testserver")
    assert banner.count("/r/") == 2 and "http://testserver/studies/teaching-example/" in banner
    study = Study.objects.get(slug="teaching-example")
    (newcomer,) = cast(study)
    assert "slope" not in client.get(newcomer.link).text.lower()
    assert "planted" not in organiser.get(f"/studies/{study}/audit/").text
    assert not any(row["teaching_example"] for row in audited(command, study.dataset).values())
    answered = len(work(newcomer))
    run_jobs()
    answered += len(work(newcomer))
    statuses = {world: row["status"] for world, row in audited(command, study.dataset).items()}
    assert statuses == {"line_slope": "suspect", "acute_angle": "confirmed", "circles_touch": "confirmed"}
    assert answered <= 36
    assert "teaching example, with a planted mistake" in organiser.get(f"/studies/{study}/audit/").text


def test_fresh_instances_come_from_a_job_and_leave_the_dataset_as_it_was(command, run_jobs):
    dataset = generated(name="two", worlds=sync_teaching_examples(), per_world=2, difficulty=1).dataset
    study = open_study(dataset=dataset, reviewers=["A"], budget=40)
    (reviewer,) = cast(study)
    work(reviewer)
    assert reviewer.next().headers["Retry-After"]
    run_jobs()
    Job.objects.update(status="queued")  # as after a crash
    run_jobs()
    items = work(reviewer)
    assert {(each.instance.dataset.name, each.instance.difficulty) for each in items if each.targeted} == {
        ("fresh-for-study", 1)
    }
    assert dataset.instances.count() == 2 and study.reserves.count() + study.items.count() <= 18
    assert audited(command, dataset)["line_slope"]["status"] == "suspect"


def test_a_cancelled_draw_keeps_nobody_waiting():
    other = open_study(
        dataset=generated(name="one", worlds=sync_library()[:1], per_world=1).dataset,
        slug="other",
        budget=9,
    )
    cancel(job=Job.objects.get(params__study=other.pk))
    work(cast(other)[0])
    assert "Retry-After" not in cast(other)[0].next().headers
