"""The README's story on the real server and worker, from an empty data folder."""

import csv
import socket

import pytest
from playwright.sync_api import expect

from tests.support.browsing import log_in
from tests.support.servers import installation, running

pytestmark = [pytest.mark.browser, pytest.mark.database]
SERVE = ("serve", "--demo", "--port", "0")


def review_one(tab):
    tab.wait_for_selector("#panel.question")
    tab.wait_for_function("() => document.querySelector('#viewer img').naturalWidth > 0")
    tab.get_by_role("button", name="I can’t tell").click()  # noqa: RUF001
    tab.get_by_role("button", name="My mistake").click()
    expect(tab.locator("#progress")).to_contain_text("1 of", timeout=30_000)


def test_the_demo_from_first_review_to_replay_and_again(page, tmp_path):
    with installation(tmp_path / "home") as env:
        with running(env, *SERVE) as (_, demo):
            for reviewer in demo["reviewers"]:
                tab = page.context.new_page()
                tab.goto(reviewer["invite_url"])
                expect(tab.locator("#progress")).to_contain_text("0 of")
                tab.get_by_role("button", name="Start reviewing").click()
                review_one(tab)

            log_in(page, demo["url"], demo["login"], demo["password"])
            page.goto(f"{demo['url']}/studies/demo/report/")
            with page.expect_download() as download:
                page.get_by_role("button", name="reviews.csv").click()
            with download.value.path().open(encoding="utf-8-sig") as file:
                assert sorted(row["reviewer"] for row in csv.DictReader(file)) == ["Reviewer A", "Reviewer B"]

            page.goto(f"{demo['url']}/admin/catalog/world/?q=acute_angle")
            page.check("#action-toggle")
            page.select_option("select[name=action]", "replay")
            page.click("button[name=index]")
            expect(page.locator("#job-status")).to_have_text("Done", timeout=180_000)
            expect(page.locator("#content")).to_contain_text("200")

        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.1", int(demo["url"].rpartition(":")[2])))
        with running(env, *SERVE) as (_, again):
            assert again["password"] == demo["password"]
            page.goto(again["reviewers"][0]["invite_url"])
            expect(page.locator("#progress")).to_contain_text("1 of")
