import pytest
from django.contrib.auth.models import Permission
from django.db import connection
from django.test.utils import CaptureQueriesContext

from pixelproof.apps.catalog.models import Campaign, Dataset, Instance, Pattern, Standing
from pixelproof.apps.console import hooks
from pixelproof.apps.jobs.models import Job
from tests.support.factories import make_instance
from tests.support.samples import catalogue

MARKUP = "<script>alert(1)</script>"
RUN = {"isolation": "none", "libraries": {}, "seed": 1}
COUNTS = {"mode": "fresh", "scenes": 1, "agreed": 1, "quarantined": 0, "failed": 0}
MODELS = ["campaign", "world", "checkrun", "replay", "dataset"]


def furnish(slug, *, passed=True):
    """A world with one of everything, and markup wherever an author can put text."""
    world = catalogue(slug, campaign=MARKUP, oracle=f"# {MARKUP}", toml=f"[pixelproof]\ntitle = '{MARKUP}'")
    version, dataset = world.current, Dataset.objects.get_or_create(name=MARKUP, licence=MARKUP)[0]
    instance = make_instance(dataset, version=version, task=slug, question=MARKUP, extra={MARKUP: MARKUP})
    version.examples.create(position=0, seed=1, image=instance.image, questions=[{"text": MARKUP}])
    run = version.check_runs.create(
        passed=passed,
        checks=[{"name": "blank", "status": "warn", "detail": MARKUP, "explanation": MARKUP}],
        **RUN,
    )
    replay = version.replays.create(passed=passed, **RUN, **COUNTS)
    replay.failures.create(message=MARKUP, forward=MARKUP, traceback=MARKUP, image=instance.image)
    Pattern.objects.create(
        version=version, extent="focal", shape="compact", complete=True, stable=True, libraries={}
    )
    return [world.campaign, world, run, replay, dataset, instance]


def listed(organiser, url):
    return [str(row) for row in organiser.get(url).context["cl"].result_list]


def test_pages_cost_the_same_queries_however_much_they_show_and_keep_markup_as_text(organiser):
    urls = [record.get_absolute_url() for record in furnish("first")]
    urls += [f"/admin/catalog/{model}/" for model in MODELS]
    urls += [
        f"/api/v1/{name}/" for name in ("campaigns", "worlds", "checks", "replays", "patterns", "instances")
    ]

    def queries(url):
        organiser.get(url)  # a dataset's page keeps what it has worked out
        with CaptureQueriesContext(connection) as captured:
            reply = organiser.get(url)
        assert reply.status_code == 200
        assert url.startswith("/api") or MARKUP not in reply.text
        return len(captured)

    before = {url: queries(url) for url in urls}
    for slug in "abc":
        furnish(slug)
    assert {url: queries(url) for url in urls} == before


def test_worlds_are_filtered_by_their_latest_results(organiser):
    furnish("good")
    bad = furnish("bad", passed=False)[1]
    mended = furnish("mended", passed=False)[1]
    mended.current.replays.create(passed=True, **RUN, **COUNTS)
    catalogue("new")
    Standing.objects.create(version=bad.current, task="bad", audit="suspect", ruling="rejected")
    expected = {
        "replay_passed=yes": ["good", "mended"],
        "replay_passed=no": ["bad"],
        "replay_passed=never": ["new"],
        "checks_passed=no": ["bad", "mended"],
        "standing=rejected": ["bad"],
        "standing=suspect": [],
        "extent=focal&shape=compact": ["bad", "good", "mended"],
        "q=goo": ["good"],
    }
    assert {query: listed(organiser, f"/admin/catalog/world/?{query}") for query in expected} == expected


def test_a_worlds_page_leads_to_its_own_instances_and_history(organiser):
    furnish("other")
    _, world, run, replay, _, instance = furnish("tiny")
    context = organiser.get(world.get_absolute_url()).context
    ((_, count, gallery),) = context["datasets"]
    assert count == 1 and gallery.startswith(f"/datasets/{instance.dataset_id}/gallery/?task=")
    assert organiser.get(gallery).status_code == 200
    for url, record in [
        (context["replays_url"], replay),
        (context["check_runs_url"], run),
    ]:
        assert listed(organiser, url) == [str(record)]


def test_history_stays_with_its_version(organiser):
    _, world, _, replay, *_ = furnish("tiny")
    catalogue("tiny", campaign=MARKUP)
    assert replay.get_absolute_url() not in organiser.get(world.get_absolute_url()).text
    earlier = organiser.get(replay.version.get_absolute_url()).text
    assert replay.get_absolute_url() in earlier and 'value="replay"' not in earlier


@pytest.mark.parametrize(
    "query",
    ["world/?q=%00", "instance/?version=x", "instance/?profile=%00", "world/0/change/", "replay/x/change/"],
)
def test_a_bad_address_is_no_server_error(organiser, query):
    assert organiser.get(f"/admin/catalog/{query}").status_code in (302, 400, 404)


def test_other_apps_add_links_and_panels_that_only_organisers_see(
    organiser, client, django_user_model, monkeypatch
):
    campaign, world, *_, instance = furnish("tiny")
    for model in (Instance, Campaign):
        monkeypatch.setitem(hooks._on_pages, model, [])
    hooks.on_page(Instance)(lambda record: hooks.Link("Its reviews", f"/reviews/{record.pk}/"))
    hooks.on_page(Campaign)(
        lambda record: hooks.Panel("Episodes", "catalog/standing.html", {"status": "late"})
    )
    assert f'href="/reviews/{instance.pk}/"' in organiser.get(instance.get_absolute_url()).text
    assert ">late</span>" in organiser.get(campaign.get_absolute_url()).text

    viewer = django_user_model.objects.create(username="viewer", is_staff=True)
    viewer.user_permissions.set(Permission.objects.filter(codename__in=["view_instance", "view_world"]))
    client.force_login(viewer)
    page = client.get(instance.get_absolute_url())
    assert page.status_code == 200 and "Its reviews" not in page.text
    assert client.get(campaign.get_absolute_url()).status_code == 403
    assert client.post(f"/instances/{instance.pk}/mask/").status_code == 403
    client.post("/admin/catalog/world/", {"action": "replay", "_selected_action": world.pk})
    assert not Job.objects.exists()
