import os
import stat
import zipfile

import pytest

from pixelproof.formats.reading import archives, source_tables, sources
from tests.support.factories import png
from tests.support.importing import make_benchmark, problems, zipped


def test_images_outside_the_folder_are_refused(command, tmp_path):
    outside, folder = tmp_path / "outside.png", tmp_path / "in"
    outside.write_bytes(png())
    paths = ["../outside.png", "..\\outside.png", str(outside), "link.png", "up/outside.png"]
    make_benchmark(folder, [{"image": path} for path in paths])
    (folder / "link.png").symlink_to(outside)
    (folder / "up").symlink_to(tmp_path)
    found = problems(command("import", folder, "--name", "d"))
    assert [row for row, message in found if "leads out of the folder" in message] == [1, 2, 3, 4, 5]


def test_a_url_a_pipe_and_an_impossible_name_are_refused(command, tmp_path):
    os.mkfifo(tmp_path / "pipe.png")
    images = ["https://example.invalid/a.png", "pipe.png", "images", "a\0/b.png", "\ud800.png", "x" * 500]
    found = problems(
        command("import", make_benchmark(tmp_path, [{"image": i} for i in images]), "--name", "d")
    )
    causes = ["is a URL", "not a plain file", "not a plain file", "missing", "missing", "too long"]
    assert all(cause in message for cause, (_, message) in zip(causes, found, strict=True))


@pytest.mark.parametrize(
    ("name", "mode", "cause"),
    [
        ("../x.png", stat.S_IFREG, "leads out of the folder"),
        ("/x.png", stat.S_IFREG, "leads out of the folder"),
        ("x.png", stat.S_IFLNK, "is a link"),
        ("./shapes.jsonl", stat.S_IFREG, "is there twice"),
    ],
)
def test_a_zip_with_an_unsafe_entry_is_refused(command, tmp_path, name, mode, cause):
    make_benchmark(tmp_path / "in", [{}])
    (tmp_path / "b.zip").write_bytes(zipped(tmp_path / "in"))
    with zipfile.ZipFile(tmp_path / "b.zip", "a") as archive:
        member = zipfile.ZipInfo(name)
        member.external_attr = mode << 16
        archive.writestr(member, "shapes.jsonl")
    finished = command("import", tmp_path / "b.zip", "--name", "d")
    assert (finished.code, cause in finished.err) == (2, True)


@pytest.mark.parametrize(
    ("module", "limit", "packed", "cause"),
    [
        (source_tables, "MAX_ROWS", False, "over 1 rows"),
        (sources, "MAX_FILES", False, "over 1 files"),
        (sources, "MAX_BYTES", False, "the file has over"),
        (archives, "MAX_FILES", True, "over 1 files"),
        (archives, "MAX_BYTES", True, "the file has over"),
        (archives, "MAX_UNPACKED", True, "would unpack to"),
    ],
)
def test_each_limit_is_enforced(command, tmp_path, monkeypatch, module, limit, packed, cause):
    make_benchmark(tmp_path / "in", [{}, {}])
    (tmp_path / "b.zip").write_bytes(zipped(tmp_path / "in"))
    monkeypatch.setattr(module, limit, 1)
    finished = command("import", tmp_path / ("b.zip" if packed else "in"), "--name", "d")
    assert (finished.code, cause in finished.err) == (2, True)


def test_a_zip_that_swells_is_refused_unopened(command, tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "_SMALL", 1000)
    with zipfile.ZipFile(tmp_path / "b.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("t.csv", bytes(1_000_000))
    assert "would unpack to 1 MB" in command("import", tmp_path / "b.zip", "--name", "d").err


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [("b.zip", b"PK", "not a readable zip"), ("t.csv", b"", "no rows"), ("gone", None, "does not exist")],
)
def test_a_useless_path_names_its_cause(command, tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    finished = command("import", tmp_path / name, "--name", "d")
    assert (finished.code, cause in finished.err) == (2, True)
