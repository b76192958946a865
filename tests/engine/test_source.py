import os

import pytest

from pixelproof.engine.source import WorldSource
from pixelproof.errors import InputError
from tests.support import tiny

TOML = """
    [pixelproof]
    title = "Côté"
    profile = "Reveal_global_structure"
    answer_kind = "choice"
    difficulties = [3, 1, 2]
    default_difficulty = 2
    warnings.blank = "Why."
"""


def test_settings_come_from_world_toml():
    settings = tiny.world(toml=TOML).settings
    assert (settings.title, settings.profile, settings.answer_kind) == ("Côté", "global_structure", "choice")
    assert (settings.difficulties, settings.default_difficulty) == ((1, 2, 3), 2)
    assert settings.warnings == {"blank": "Why."}


def test_three_modules_are_enough_and_none_is_run(tmp_path):
    source = WorldSource.from_folder(tiny.write(tmp_path / "my world", renderer="raise SystemExit"))
    assert (source.id, source.settings.title, source.settings.difficulties) == ("my_world", "my_world", ())


def test_the_digest_follows_the_named_files_and_nothing_else(tmp_path):
    folder = tiny.write(tmp_path / "tiny")
    (folder / "__pycache__").mkdir()
    (folder / "notes.txt").write_text("notes")
    assert WorldSource.from_folder(folder) == tiny.world()
    assert tiny.world(oracle="# edited").digest != tiny.world().digest


@pytest.mark.parametrize(
    ("toml", "profile"),
    [
        ("[world]\nprofile = 'paper-semantic@0.3.0:reveal_global_structure'", "global_structure"),
        ("world = 1\n[direction]\nprofile = 'tracing'", "tracing"),
        ("world.profile = 'tracing'\npixelproof.profile = 'topology'", "topology"),
        ("world.profile = 4\ndirection.profile = 'any words at all'", None),
    ],
)
def test_a_published_profile_is_read(toml, profile):
    assert tiny.world(toml=toml).settings.profile == profile


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows_are_the_same_version(tmp_path, encoding):
    for name, text in tiny.files(toml=TOML).items():
        (tmp_path / name).write_text(text, encoding=encoding, newline="\r\n")
    assert WorldSource.from_folder(tmp_path).digest == tiny.world(toml=TOML).digest


def test_a_candidate_id_cannot_be_a_path(tmp_path):
    (tiny.write(tmp_path) / "candidate.json").write_text('{"candidate_id": "../../a b/c"}')
    assert WorldSource.from_folder(tmp_path).id == "a_b_c"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("world.toml", b"[pixelproof", "world.toml is not TOML"),
        ("world.toml", b"pixelproof = 1", "must be a table"),
        ("world.toml", b"pixelproof.answer_kind = 'multiple'", "answer_kind must be one of"),
        ("world.toml", b"pixelproof.difficulties = ['easy']", "whole numbers"),
        ("world.toml", b"pixelproof.default_difficulty = 4", "one of the difficulties"),
        ("world.toml", b"pixelproof.profile = 'tracing.'", "profile must be one word"),
        ("world.toml", b"pixelproof.title = 4", "title must be text"),
        ("candidate.json", b"{", "candidate.json is not JSON"),
        ("oracle.py", b"\n\n# caf\xe9", "not UTF-8"),
        ("oracle.py", b"# \xe9\npass", "Save it as UTF-8"),
        ("oracle.py", b"a\0", "not UTF-8 text"),
        pytest.param("oracle.py", b"#" * 2**21, "over the limit", id="huge"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, name, content, message):
    (tiny.write(tmp_path) / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        WorldSource.from_folder(tmp_path)


@pytest.mark.parametrize("replace", [lambda path: path.symlink_to(path.parents[1] / "secret"), os.mkfifo])
def test_a_link_out_of_the_folder_or_a_pipe_is_not_read(tmp_path, replace):
    (tmp_path / "secret").write_text("key = 1")
    replace(tiny.write(tmp_path / "tiny") / "world.toml")
    with pytest.raises(InputError, match="plain file"):
        WorldSource.from_folder(tmp_path / "tiny")
