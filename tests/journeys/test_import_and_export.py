import zipfile

import pytest
from playwright.sync_api import expect

from tests.support.browsing import assert_accessible
from tests.support.factories import png
from tests.support.importing import make_benchmark, stored, zipped
from tests.support.versions import Source

pytestmark = pytest.mark.browser


def test_an_organiser_uploads_maps_imports_and_exports(admin_page, live_server, run_jobs, tmp_path):
    page, folder = admin_page, tmp_path / "quiz"
    (folder / "old").mkdir(parents=True)
    for name in ("1.png", "2.png", "old/1.png"):
        (folder / name).write_bytes(png())
    (folder / "quiz.csv").write_text("Nr;Question;Says\n1;<b>How many?</b>;007\n2;How few?;NA\n")
    (tmp_path / "d.zip").write_bytes(zipped(folder))

    def finish_job(button):
        page.get_by_role("button", name=button, exact=True).click()
        expect(page.locator("#job-status")).to_have_text("Queued")
        run_jobs()
        expect(page.get_by_role("progressbar")).to_be_visible(timeout=30_000)
        page.get_by_role("link", name="See the result").click()

    def map_field(field, column):
        with page.expect_response(page.url):
            page.get_by_label(field, exact=True).fill(column)
            page.keyboard.press("Tab")

    page.goto(f"{live_server.url}/admin/catalog/dataset/")
    page.get_by_role("link", name="Import a dataset").click()
    assert_accessible(page)
    page.set_input_files("#id_file", tmp_path / "d.zip")
    page.get_by_role("button", name="Upload and preview").click()
    page.wait_for_selector("#preview")
    expect(page.locator("#preview")).to_contain_text("no column holds the image or the answer")

    map_field("answer", "Says")
    map_field("image", "old/{Nr}.png")
    expect(page.locator("#preview")).to_contain_text("<b>How many?</b>")
    assert_accessible(page)
    finish_job("Import")
    expect(page.get_by_role("row", name="the file is missing")).to_contain_text("3")
    assert_accessible(page)

    page.get_by_role("link", name="Back to the preview").click()
    expect(page.get_by_label("answer", exact=True)).to_have_value("Says")
    map_field("image", "{Nr}.png")
    expect(page.locator("#preview img")).to_have_count(2)
    finish_job("Import")
    assert stored("answer") == ["007", "NA"]

    page.get_by_role("link", name="Export", exact=True).click()
    page.get_by_label("Format").select_option("parquet")
    with page.expect_download() as download:
        finish_job("Export as a zip")
    assert zipfile.ZipFile(download.value.path()).namelist() == ["data.parquet"]


def test_an_organiser_chooses_a_reading_and_edits_and_saves_the_recipe(
    admin_page, live_server, run_jobs, tmp_path
):
    page, folder = admin_page, tmp_path / "quiz"
    make_benchmark(folder, [{"question": "Capital of France?", "options": ["Paris", "Rome"], "answer": 1}])
    (tmp_path / "d.zip").write_bytes(zipped(folder))
    page.goto(f"{live_server.url}/datasets/import/")
    page.set_input_files("#id_file", tmp_path / "d.zip")
    page.get_by_role("button", name="Upload and preview").click()
    expect(page.get_by_role("group", name="how does the key '1' name its option?")).to_contain_text("'Rome'")
    assert_accessible(page)

    page.get_by_role("button", name="positions from 1").click()
    expect(page.get_by_role("cell", name="Paris", exact=True)).to_be_visible()
    page.get_by_text("The whole recipe").click()
    page.get_by_role("button", name="Edit it").click()
    recipe = page.get_by_label("Recipe", exact=True)
    with page.expect_response(page.url):
        recipe.fill(recipe.input_value().replace("[fields]", "[fields]\ntask = '\"capitals\"'"))
        recipe.blur()
    expect(page.get_by_role("cell", name="capitals")).to_be_visible()
    assert_accessible(page)
    page.get_by_text("The whole recipe").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Save it as a file").click()

    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.locator("#job-status")).to_have_text("Queued")
    run_jobs()
    assert stored("answer", "task", "dataset__recipe") == [
        ("Paris", "capitals", download.value.path().read_text())
    ]


def test_an_organiser_sees_what_a_new_version_changes_and_then_takes_it(
    admin_page, live_server, run_jobs, command, tmp_path
):
    page, source = admin_page, Source(command, tmp_path / "quiz")
    dataset = source.first({name: {} for name in ("same", "rekeyed", "reworded", "redrawn", "gone")})
    edits = {"rekeyed": {"answer": "no"}, "reworded": {"question": "Is the <b>left</b> shape round?"}}
    source.write({"same": {}, **edits, "redrawn": {"image": "another"}, "new": {}})
    (tmp_path / "v2.zip").write_bytes(zipped(source.folder))

    def finish_job(button):
        page.get_by_role("button", name=button).click()
        expect(page.locator("#job-status")).to_have_text("Queued")
        run_jobs()
        page.get_by_role("link", name="See the result").click()

    page.goto(f"{live_server.url}/datasets/{dataset.pk}/versions/")
    page.get_by_role("link", name="Upload a new version").click()
    page.set_input_files("#id_file", tmp_path / "v2.zip")
    page.get_by_role("button", name="Upload and preview").click()
    page.wait_for_selector("#preview")
    finish_job("Show what would change")
    expect(page.locator(".sides .differs").filter(has_text="<b>left</b>")).to_be_visible()
    page.wait_for_function(
        "() => [...document.querySelectorAll('.sides img')].slice(0, 4).every((each) => each.naturalWidth)"
    )
    assert (dataset.version_number, page.locator(".sides img").count()) == (1, 8)
    assert_accessible(page)

    finish_job("Update the dataset")
    page.get_by_role("link", name="1 removed in version 2").click()
    expect(page.locator(".sides")).to_contain_text("gone")
    assert_accessible(page)
    page.get_by_role("link", name="Review what needs a look").click()
    expect(page.get_by_label("Only unreviewed instances")).to_be_checked()
