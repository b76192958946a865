import sys

import pytest
from django.db import connection

from pixelproof.apps.catalog.models import Dataset, Instance, StoredImage
from pixelproof.apps.catalog.params import Import
from pixelproof.apps.catalog.services.deleting import delete_dataset
from pixelproof.apps.catalog.services.images import original_bytes, store_image
from pixelproof.apps.catalog.services.importing import import_dataset, storing
from pixelproof.apps.jobs.registry import JobStopped
from pixelproof.errors import ConflictError, InputError
from tests.support.factories import make_dataset, png
from tests.support.importing import image_files, make_benchmark, problems
from tests.support.reviewing import open_study


def test_every_problem_is_listed_by_row_and_nothing_is_kept(command, tmp_path):
    (tmp_path / "cut.png").write_bytes(png()[:60])
    rows = [
        {},
        {"image": "gone.png", "question": " "},
        {"image": "cut.png"},
        {"options": ["a cat", "a dog"]},
        {"answer": None},
        {"image_sha256": "0" * 64},
        {"note": {"deep": "a\0b"}},
        {"id": "x" * 300},
    ]
    table = make_benchmark(tmp_path, rows)
    table.write_text(table.read_text() + '\n{"image": ')
    before = image_files()

    finished = command("import", table, "--name", "d")

    causes = [
        "'gone.png' cannot be used: the file is missing",
        "question is empty",
        "'cut.png' cannot be used",
    ]
    causes += ["not among the options", "answer is empty", "SHA-256", "NUL", "id has over", "not valid JSON"]
    assert (finished.code, finished.json["imported"]) == (2, 0)
    assert [row for row, _ in problems(finished)] == [2, 2, 3, 4, 5, 6, 7, 8, 9]
    assert all(cause in message for cause, (_, message) in zip(causes, problems(finished), strict=True))
    assert "shapes.jsonl, row 3" in finished.err
    assert (Dataset.objects.count(), StoredImage.objects.count(), image_files()) == (0, 0, before)


def test_a_dry_run_counts_and_stores_nothing(command, tmp_path):
    before = image_files()
    result = command("import", make_benchmark(tmp_path, [{}, {}]), "--name", "d", "--dry-run").json
    assert (result["imported"], result["new"], Dataset.objects.count(), image_files()) == (0, 2, 0, before)


def test_cancelling_while_files_are_written_removes_the_new_ones_only(db, tmp_path):
    table = make_benchmark(tmp_path, [{}] * 4)
    kept = store_image(data=(tmp_path / "images/shapes.jsonl-0.png").read_bytes())
    before = image_files()

    def cancel_once_two_are_written(done, total):
        if len(image_files() - before) == 2:
            raise JobStopped

    with pytest.raises(JobStopped):
        import_dataset(Import(file=table, name="d"), progress=cancel_once_two_are_written)
    assert (Dataset.objects.count(), image_files()) == (0, before)
    assert original_bytes(kept)


@pytest.mark.parametrize("batch", [1, 10])
def test_a_failure_among_the_inserts_undoes_rows_and_files(db, tmp_path, monkeypatch, batch):
    monkeypatch.setattr(storing, "_ROWS_AT_ONCE", batch)
    insert = storing.insert

    def fail_after_instances(model, *arguments, **options):
        insert(model, *arguments, **options)
        if model is Instance:
            raise OSError("No space left on device")

    monkeypatch.setattr(storing, "insert", fail_after_instances)
    before = image_files()
    with pytest.raises(OSError, match="No space"):
        import_dataset(Import(file=make_benchmark(tmp_path, [{}, {}]), name="d"))
    assert (Dataset.objects.count(), StoredImage.objects.count(), image_files()) == (0, 0, before)


@pytest.mark.parametrize("rows", [4, 5])
@pytest.mark.parametrize("there", [0, 3], ids=["new", "added to"])
def test_rows_that_go_in_batches_all_arrive_in_order(db, tmp_path, monkeypatch, rows, there):
    monkeypatch.setattr(storing, "_ROWS_AT_ONCE", 2)
    if there:
        make_dataset("d", there)
    table = make_benchmark(tmp_path, [{"id": f"row {n}"} for n in range(rows)])
    import_dataset(Import(file=table, name="d", licence="CC0-1.0", metric="anls"))
    dataset = Dataset.objects.get()
    assert (dataset.name, dataset.licence, dataset.metric) == ("d", "CC0-1.0", "anls")
    stored = dataset.instances.select_related("image").order_by("pk")[there:]
    assert [each.key for each in stored if original_bytes(each.image)] == [f"row {n}" for n in range(rows)]


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL needs no batches.")
def test_a_large_import_that_is_killed_never_has_its_name_and_the_next_one_clears_up(
    db, tmp_path, monkeypatch
):
    monkeypatch.setattr(storing, "_ROWS_AT_ONCE", 2)
    table = make_benchmark(tmp_path, [{}] * 5)

    def killed():
        with monkeypatch.context() as patch, pytest.raises(SystemExit):
            patch.setattr(storing, "apply_findings", lambda *_: sys.exit())
            patch.setattr(storing, "delete_unfinished", lambda: None)  # a killed process tidies nothing
            import_dataset(Import(file=table, name="d"))
        return Dataset.objects.get()

    left = killed()
    assert left.name == "d (unfinished import)"
    import_dataset(Import(file=table, name="d"))
    assert [(each.name, each.instances.count()) for each in Dataset.objects.all()] == [("d", 5)]

    delete_dataset(dataset=Dataset.objects.get())
    open_study(dataset=(left := killed()))
    with pytest.raises(ConflictError, match="is in use"):
        import_dataset(Import(file=table, name="d"))
    assert left.instances.count() == 5
    with pytest.raises(InputError, match="cannot end in"):
        import_dataset(Import(file=table, name="mine (unfinished import)"))


def test_a_broken_table_blocks_its_folder_and_an_unrelated_one_is_ignored(command, tmp_path):
    make_benchmark(tmp_path, [{}])
    (tmp_path / "config.json").write_text('{"version": 2}')
    result = command("import", tmp_path, "--name", "d", "--dry-run").json
    assert (result["new"], result["ignored_files"]) == (1, ["config.json"])

    (tmp_path / "more.json").write_text('[{"question": ')
    [problem] = command("import", tmp_path, "--name", "d").json["problems"]
    assert (problem["file"], problem["row"], Dataset.objects.count()) == ("more.json", None, 0)
