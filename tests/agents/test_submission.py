import os
from pathlib import Path

import pytest

from pixelproof.agents.running.submission import copy_world
from pixelproof.errors import InputError
from tests.support import tiny

SUBMISSION = Path("submission")


@pytest.mark.parametrize("place", ["submission", "submission/world"])
def test_three_modules_are_enough_and_other_files_are_left(tmp_path, place):
    tiny.write(tmp_path / place)
    (tmp_path / place / "huge.bin").symlink_to("/dev/zero")
    source = copy_world(tmp_path, SUBMISSION)
    assert (source.id, source.files, source.folder) == ("world", tiny.files(), None)


def test_the_id_comes_from_the_candidate_or_else_the_title(tmp_path):
    tiny.write(tmp_path / SUBMISSION, toml='[pixelproof]\ntitle = "../Two squares!"')
    assert copy_world(tmp_path, SUBMISSION).id == "two_squares"
    (tmp_path / SUBMISSION / "candidate.json").write_text('{"candidate_id": "../mine"}')
    assert copy_world(tmp_path, SUBMISSION).id == "mine"


def test_an_absent_or_empty_folder_is_no_submission(tmp_path):
    assert copy_world(tmp_path, SUBMISSION) is None
    (tmp_path / SUBMISSION).mkdir()
    assert copy_world(tmp_path, SUBMISSION) is None
    (tmp_path / SUBMISSION / "main.py").touch()
    with pytest.raises(InputError, match=r"^submission holds no world"):
        copy_world(tmp_path, SUBMISSION)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: path.symlink_to(__file__), "oracle.py is a link"),
        (os.mkfifo, "submission/oracle.py is not a plain file"),
        (Path.mkdir, "submission/oracle.py is not a plain file"),
        (lambda path: (path.touch(), os.truncate(path, 2**36)), "submission/oracle.py is over the limit"),
        (lambda path: path.write_bytes(b"\xff\0"), "submission/oracle.py is not UTF-8"),
    ],
)
def test_only_small_plain_text_files_are_taken(tmp_path, make, message):
    (oracle := tiny.write(tmp_path / SUBMISSION) / "oracle.py").unlink()
    make(oracle)
    with pytest.raises(InputError, match=message):
        copy_world(tmp_path, SUBMISSION)


@pytest.mark.parametrize("link", ["submission", "submission/world"])
def test_a_link_to_somebody_elses_world_is_not_followed(tmp_path, link):
    (tmp_path / link).parent.mkdir(exist_ok=True)
    (tmp_path / link).symlink_to(tiny.write(tmp_path / "private"))
    with pytest.raises(InputError, match="is a link"):
        copy_world(tmp_path, SUBMISSION)
