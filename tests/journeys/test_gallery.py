import pytest
from playwright.sync_api import expect

from pixelproof.apps.catalog.models import Instance
from review import demo_dataset
from review.gallery import grid
from tests.support.browsing import assert_accessible
from tests.support.factories import make_dataset, make_instance

pytestmark = pytest.mark.browser
_IN_VIEW = "(tiles) => tiles.filter((each) => each.getBoundingClientRect().bottom <= innerHeight).length"


def rulings():
    return list(Instance.objects.order_by("pk").values_list("ruling", flat=True))


def test_an_organiser_filters_selects_rules_on_many_and_undoes_it(admin_page, live_server, monkeypatch):
    page, dataset = admin_page, demo_dataset.planted_dataset()
    page.set_viewport_size({"width": 1280, "height": 720})
    page.reload()
    page.get_by_role("link", name=dataset.name, exact=True).click()
    assert_accessible(page)
    page.get_by_role("link", name="Gallery", exact=True).click()
    expect(page.locator(".tile")).to_have_count(60)
    assert page.locator(".tile").evaluate_all(_IN_VIEW) >= 40

    monkeypatch.setattr(grid, "PAGE_SIZE", 8)
    page.get_by_label("Task", exact=True).select_option("dots")
    page.wait_for_url("**/gallery/?task=dots")
    page.locator(".tile input").first.check()
    page.locator(".tile a").nth(2).click(modifiers=["Shift"])
    expect(page.locator("#selected-count")).to_have_text("3")
    page.get_by_label("All 20 that match").check()
    page.locator(".tile input").first.uncheck()
    page.emulate_media(color_scheme="dark")
    assert_accessible(page)
    page.get_by_role("button", name="Leave out").click()
    page.get_by_role("button", name="Leave out 19 instances").click()
    expect(page.locator(".tile.left-out")).to_have_count(7)
    assert rulings().count("invalid") == 19
    page.get_by_role("button", name="Undo", exact=True).click()
    expect(page.locator(".tile.unreviewed")).to_have_count(8)


def test_keys_open_a_picture_rule_on_it_and_move_on_to_the_next_page(admin_page, live_server, monkeypatch):
    monkeypatch.setattr(grid, "PAGE_SIZE", 3)
    page, dataset = admin_page, make_dataset(size=5)
    keys = list(dataset.instances.order_by("pk").values_list("key", flat=True))

    def shows(place):
        expect(page.locator("#closer[aria-busy=false] h2")).to_contain_text(f"{keys[place]} ")

    page.goto(f"{live_server.url}/datasets/{dataset.pk}/gallery/")
    expect(page.locator(".tile img").first).to_have_css("image-rendering", "pixelated")
    page.locator(".tile a").first.focus()
    for key, place in (("Enter", 0), ("ArrowRight", 1), ("2", 2)):
        page.keyboard.press(key)
        shows(place)
    expect(page.locator(".tile.corrected b")).to_have_text("no")
    assert_accessible(page)
    page.keyboard.down("x")
    shows(3)
    page.keyboard.down("x")  # it is still held
    page.keyboard.up("x")
    page.keyboard.press("v")
    shows(4)
    assert rulings() == ["", "corrected", "invalid", "valid", ""]
    page.keyboard.press("Escape")
    expect(page.locator(".tile a").last).to_be_focused()
    expect(page.get_by_role("link", name="Passed 1")).to_be_visible()
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("Space")
    expect(page.locator(".tile.passed input")).to_be_checked()


def test_a_ruling_in_place_shows_at_once_on_the_tile_of_a_copy(admin_page, live_server):
    page, dataset = admin_page, make_dataset(size=2)
    make_instance(dataset, image=dataset.instances.earliest("pk").image)
    page.goto(f"{live_server.url}/datasets/{dataset.pk}/gallery/")
    page.locator(".tile a").first.click()
    page.get_by_role("button", name="2 no").click()
    expect(page.locator(".tile b")).to_have_text(["no", "yes", "no"])
    expect(page.locator(".tile.corrected")).to_have_count(2)
